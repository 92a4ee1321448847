//! Generates the kernel that gives a user's body its sections, clauses and constants.
//!
//! The adapter's parameters are what the device needs; a prologue turns them into what the body declares. As a rule
//! the adapter then calls the user's kernel. OpenCL leaves that undefined for a kernel that declares `__local`
//! variables, so such a kernel is edited in place instead. Generated statements have no line breaks, so that they
//! also fit in a macro.

use std::fmt::Write;
use std::ops::Range;

use gangway_hal::{ElementType, Reduction, Result, bail};

use super::outline::Definition;
use super::reduction::{self, Fold};
use super::signature::{Declaration, Scalar, Space, Type};
use super::tokens::{is_word_character, place};
use super::{OpenClBody, array_reduction};

const ENTRY: &str = "gangway_entry";
/// The second stage of the reductions.
pub(crate) const FINISHER: &str = "gangway_finish";

/// How the adapter supplies one of the body's parameters, and what it takes for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Takes the same argument.
    Direct,
    /// Takes nothing: these bits are compiled in.
    Fixed(u64),
    /// Takes a buffer and a byte offset.
    Shifted,
    /// Takes local memory and its length in these units, and zeroes it.
    Zeroed(ElementType),
    /// Takes local memory, its length in these units, and a buffer and byte offset to fill it from.
    Staged(ElementType),
    /// Takes local memory for the accumulators of a group.
    Reduced(Reduction, ElementType),
    /// The same for an array of accumulators each. It also takes their number, and the result's buffer and byte offset.
    ReducedArray(Reduction, ElementType),
}

/// The kernel to adapt.
pub(crate) struct Subject<'a> {
    pub body: &'a OpenClBody,
    pub declarations: &'a [Declaration],
    pub types: &'a [Type],
    pub required_group: Option<[usize; 3]>,
    pub declares_local: bool,
    pub cpu: bool,
}

#[derive(Default)]
struct Parts {
    header: String,
    parameters: Vec<String>,
    prologue: String,
    /// The expression for each of the body's parameters.
    values: Vec<String>,
    epilogue: String,
}

/// The whole text to build, and the name of the kernel to launch, unless it keeps its own.
pub(crate) fn generate(subject: &Subject<'_>, roles: &[Role]) -> Result<(String, Option<&'static str>)> {
    let parts = parts(subject, roles);
    if subject.declares_local {
        return edit_in_place(subject, &parts);
    }
    let Parts { header, parameters, prologue, values, epilogue } = &parts;
    let body = subject.body;
    let attribute = subject
        .required_group
        .map_or(String::new(), |[x, y, z]| format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) "));
    let wrapper = format!(
        "__kernel {attribute}void {ENTRY}({}) {{\n{prologue}\n{}({});\n{epilogue}\n}}",
        parameters.join(", "),
        body.name(),
        values.join(", ")
    );
    Ok((body.assemble(header, body.source(), &wrapper), Some(ENTRY)))
}

fn parts(subject: &Subject<'_>, roles: &[Role]) -> Parts {
    let mut parts = Parts::default();
    let (mut folds, mut arrays, mut filling) = (Vec::new(), Vec::new(), String::new());
    // A CPU runs one plain loop faster than a strided one for each work-item.
    let share = |i: usize| match subject.cpu {
        true => {
            format!("if (gangway_item == 0) for (size_t gangway_at = 0; gangway_at < gangway_length_{i}; gangway_at++)")
        }
        false => format!(
            "for (size_t gangway_at = gangway_item; gangway_at < gangway_length_{i}; gangway_at += gangway_items)"
        ),
    };
    for (i, ((declared, of), role)) in subject.declarations.iter().zip(subject.types).zip(roles).enumerate() {
        // Such a type as an array has no name that could stand here; the pointer is converted through `void*`.
        let nameable =
            *of != Type::Unsized && declared.type_name.chars().all(|next| next == ' ' || is_word_character(next));
        let restrict = if declared.restrict && declared.space != Space::Value { " restrict" } else { "" };
        let same = declared.spelled_with(if nameable { &declared.type_name } else { "ulong" });
        let same = format!("{same}{restrict} gangway_{i}");
        let space = declared.space.keyword();
        let pointer = |address: String| format!("({space}void*)({address})");
        let unit = |element| Scalar::of(element, false).name;
        let mut value =
            if declared.space == Space::Value { format!("gangway_{i}") } else { pointer(format!("gangway_{i}")) };
        match *role {
            Role::Direct => parts.parameters.push(same),
            Role::Fixed(bits) => {
                value = literal(of, bits);
                let _ = writeln!(parts.header, "#define GANGWAY_FIXED_{} {value}", declared.name);
            }
            Role::Shifted => {
                parts.parameters.push(format!("{same}, ulong gangway_offset_{i}"));
                value = pointer(format!("({space}uchar*)gangway_{i} + gangway_offset_{i}"));
            }
            Role::Zeroed(element) => {
                parts.parameters.push(format!("{same}, ulong gangway_length_{i}"));
                let _ = write!(filling, "{} ((__local {}*)gangway_{i})[gangway_at] = 0; ", share(i), unit(element));
            }
            Role::Staged(element) => {
                let (unit, share) = (unit(element), share(i));
                parts.parameters.push(format!(
                    "{same}, ulong gangway_length_{i}, __global const uchar* gangway_from_{i}, ulong gangway_offset_{i}"
                ));
                let from = format!("((__global const {unit}*)(gangway_from_{i} + gangway_offset_{i}))");
                let _ = write!(filling, "{share} ((__local {unit}*)gangway_{i})[gangway_at] = {from}[gangway_at]; ");
            }
            Role::Reduced(operator, element) | Role::ReducedArray(operator, element) => {
                let scalar = Scalar::of(element, of.lane().is_none_or(|lane| lane.signed));
                let options = subject.body.options();
                let finite = options.contains("-cl-finite-math-only") || options.contains("-cl-fast-relaxed-math");
                let fold = Fold { index: i, slot: folds.len(), operator, scalar, finite };
                parts.parameters.push(format!("__local {}* gangway_{i}", scalar.name));
                if let Role::ReducedArray(..) = role {
                    parts.parameters.push(array_reduction::parameters(&fold));
                    parts.prologue += &array_reduction::prologue(&fold);
                    value = pointer(format!("gangway_{i} + gangway_item * gangway_length_{i}"));
                    arrays.push(fold);
                } else {
                    let _ = write!(parts.prologue, "gangway_{i}[gangway_item] = {}; ", fold.identity());
                    value = pointer(format!("gangway_{i} + gangway_item"));
                    folds.push(fold);
                }
            }
        }
        parts.values.push(value);
    }
    if !filling.is_empty() {
        parts.prologue.insert_str(0, &(filling + "barrier(CLK_LOCAL_MEM_FENCE); "));
    }
    if !parts.prologue.is_empty() {
        parts.prologue.insert_str(
            0,
            "const size_t gangway_item = \
             get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)); \
             const size_t gangway_items = get_local_size(0) * get_local_size(1) * get_local_size(2); ",
        );
    }
    if !folds.is_empty() {
        parts.parameters.push(reduction::PARAMETERS.into());
        parts.header += &reduction::definitions(&folds, subject.cpu, FINISHER);
        parts.epilogue = reduction::epilogue(&folds, subject.cpu);
    }
    for fold in &arrays {
        parts.header += &array_reduction::definitions(fold);
        parts.epilogue += &array_reduction::epilogue(fold);
    }
    parts
}

/// An expression with exactly these bits. That of an integer also works in `#if`.
fn literal(of: &Type, bits: u64) -> String {
    let Scalar { element, signed, .. } = of.lane().expect("a constant is a number or an enum");
    let unused = 64 - 8 * element.bytes();
    let number = (bits << unused) as i64 >> unused;
    match element {
        ElementType::Float => format!("as_float({bits:#x}u)"),
        ElementType::Double => format!("as_double({bits:#x}ul)"),
        _ if !signed => format!("{bits}u"),
        // The smallest number has no literal: its magnitude does not fit its type.
        _ if number < 0 => format!("({} - 1)", number + 1),
        _ => number.to_string(),
    }
}

/// Why an adapter of a kernel that declares `__local` variables may fail, and the cure.
pub(crate) fn needs_edit(kernel: &str) -> String {
    format!(
        "the kernel {kernel} declares __local variables, so sections, clauses and variants need an edit of its \
         definition, which is not to be found in the source; write its name, parameters and braces out in one place, or \
         take its local memory as a parameter (Var.local)"
    )
}

/// The compiler checks the edit: one that is in the wrong place does not build.
fn edit_in_place(subject: &Subject<'_>, parts: &Parts) -> Result<(String, Option<&'static str>)> {
    let (body, outline) = (subject.body, subject.body.outline());
    let mut definitions = outline.definitions_of(body.name());
    let in_macro = definitions.is_empty();
    if in_macro {
        let names: Vec<&str> = subject.declarations.iter().map(|declared| declared.name.as_str()).collect();
        definitions = outline.templates_of(&names);
    }
    if definitions.is_empty() {
        bail!(Kernel, "{}", needs_edit(body.name()));
    }
    let (source, mut edited, mut copied) = (body.source(), String::new(), 0);
    for (span, text) in definitions.iter().flat_map(|definition| edits(subject, parts, definition, in_macro)) {
        edited += &source[copied..span.start];
        edited += &text;
        copied = span.end;
    }
    edited += &source[copied..];
    // This conflicts with a definition that has not been edited.
    let prototype = format!("__kernel void {}({});", body.name(), parts.parameters.join(", "));
    let after = if in_macro { &prototype } else { "" };
    // The new name keeps clear of a prototype. A macro may make several kernels, which keep their own.
    Ok((body.assemble(&parts.header, &edited, after), (!in_macro).then_some(ENTRY)))
}

/// The spans to replace, in order.
fn edits(
    subject: &Subject<'_>,
    parts: &Parts,
    definition: &Definition<'_>,
    in_macro: bool,
) -> Vec<(Range<usize>, String)> {
    let source = subject.body.source();
    let (open, close) = (definition.body[0], definition.body[definition.body.len() - 1]);
    let list = definition.parameters[0].start..definition.parameters[definition.parameters.len() - 1].end();
    let written = definition.split_parameters();
    let mut opening = format!("{{ {}", parts.prologue);
    for (index, (declared, value)) in subject.declarations.iter().zip(&parts.values).enumerate() {
        // The user's own words are best: in a macro, the driver's type is that of one instance only.
        let own = written.get(index).and_then(|tokens| tokens.first().zip(tokens.last()));
        let own = own.filter(|(_, last)| written.len() == parts.values.len() && last.text == declared.name);
        let _ = match own
            .map(|(first, last)| &source[first.start..last.end()])
            .filter(|own| in_macro || !own.contains('#'))
        {
            Some(own) => write!(opening, "{own} = {value}; "),
            None => write!(opening, "{} {} = {value}; ", declared.spelled_with(&declared.type_name), declared.name),
        };
    }
    // The label must be in the same function, and only outside one may a function be declared `static`.
    opening += "if (0) goto gangway_done; ";
    let mut closing = format!("gangway_done: ; {}}} static void gangway_outside(void);", parts.epilogue);
    let parameters = format!("({})", parts.parameters.join(", "));
    // An early return must not skip the epilogue.
    if in_macro {
        let returns = definition.body.iter().filter(|token| token.text == "return");
        let returns = returns.map(|token| (token.start..token.end(), "goto gangway_done".into()));
        let start = [(list, parameters), (open.start..open.end(), opening)];
        return start.into_iter().chain(returns).chain([(close.start..close.end(), closing)]).collect();
    }
    let line = |at: usize| place(source, at).1;
    let redirect = !parts.epilogue.is_empty();
    let _ = write!(
        opening,
        "\n{}#line {}\n",
        if redirect { "#define return goto gangway_done\n" } else { "" },
        line(open.start)
    );
    let _ = write!(closing, "\n{}#line {}\n", if redirect { "#undef return\n" } else { "" }, line(close.start));
    vec![
        (definition.span().start..list.end, format!("{ENTRY}{parameters}")),
        (open.start..open.end(), opening),
        (close.start..close.end(), closing),
    ]
}
