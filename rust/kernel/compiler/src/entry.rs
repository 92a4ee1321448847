//! Lowers a kernel's function, with its arguments made of a launch's.

use gangway_portable::{Action, Home, Input, Kernel, Kind, MAX_LOCAL_BYTES, Op, Parameter, Type, Value};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{FnArg, Ident, Pat, PatType, Result};

use crate::check::{Checker, Context};
use crate::items::{Definition, word};
use crate::lower::{Lowerer, Stop, Val};
use crate::program::Program;
use crate::refuse;
use crate::types::{Shape, Ty};

pub struct Entry {
    pub name: Ident,
    pub kernel: Kernel,
    /// Where each site is.
    pub places: Vec<Span>,
    /// The types of the parameters in a kernel over a `Part`.
    pub parameters: Vec<TokenStream>,
    /// For each, what the host's code makes of it: a number of its type in the form, or a slice of numbers.
    pub arguments: Vec<TokenStream>,
}

/// A parameter's type, taken apart.
struct Taken {
    kind: Kind,
    /// The number, `bool` or enum.
    unit: Ty,
    /// There if the elements are arrays.
    width: Option<u64>,
    /// Whether the body gets one element of a share, and no slice.
    is_single: bool,
}

fn take_apart(ty: &Ty) -> Option<Taken> {
    let first = |ty: &Ty| ty.arguments()[0].clone();
    let (kind, element, is_single) = match ty.shape()? {
        Shape::Array => (Kind::Block, ty.clone(), false),
        Shape::Reference { mutable } => match (first(ty).shape()?, mutable, first(ty)) {
            (Shape::Slice, false, slice) if first(&slice).shape() == Some(Shape::Atomic) => {
                (Kind::Scatter, first(&first(&slice)), false)
            }
            (Shape::Slice, _, slice) => (if mutable { Kind::Share } else { Kind::Read }, first(&slice), false),
            (Shape::Accumulator, true, target) => (Kind::Accumulator, first(&target), false),
            (Shape::Accumulators, true, target) => (Kind::Accumulators, first(&target), false),
            (_, true, target) => (Kind::Share, target, true),
            _ => return None,
        },
        _ => return Some(Taken { kind: Kind::Value, unit: ty.clone(), width: None, is_single: false }),
    };
    let (unit, width) = element.array().map_or((element.clone(), None), |(unit, width)| (unit.clone(), Some(width)));
    matches!(unit.shape()?, Shape::Scalar(ty) if ty != Type::Bool).then_some(Taken { kind, unit, width, is_single })
}

pub fn lower<'a>(program: &'a Program<'a>, function: usize) -> Result<Entry> {
    let declared = &program.items.functions[function];
    let (name, span) = (declared.name, declared.name.span());
    let Definition::Code(signature, _) = declared.definition else {
        refuse!(span, "a kernel is a function; write one")
    };
    if Checker::is_generic(program, function) {
        refuse!(span, "a kernel cannot be generic; call a generic function from it");
    }
    let inputs: Vec<_> =
        signature.inputs.iter().filter_map(|it| if let FnArg::Typed(it) = it { Some(it) } else { None }).collect();
    let mut checker = Checker::new(program, Context::at(declared.scope));
    let types: Vec<_> = checker.signature(signature)?.0.iter().map(|ty| checker.table.finished(ty)).collect();
    if types.first().and_then(Ty::shape) != Some(Shape::Index) {
        refuse!(
            inputs.first().map_or(span, |first| first.ty.span()),
            "a portable kernel's first parameter is `at: Index`"
        );
    }
    let mut entry = Entry {
        name: name.clone(),
        kernel: Kernel::default(),
        places: Vec::new(),
        parameters: Vec::new(),
        arguments: Vec::new(),
    };
    let mut kernel = Kernel { name: word(name), ..Kernel::default() };
    let mut all = Vec::new();
    for (input, ty) in inputs[1..].iter().zip(&types[1..]) {
        let Pat::Ident(pattern) = &*input.pat else {
            refuse!(input.pat.span(), "a kernel's parameter needs a plain name")
        };
        let is_enum = |unit: &Ty| matches!(unit.shape(), Some(Shape::Adt(adt)) if program.items.adts[adt].variants.iter().all(|it| it.fields.is_empty()) && program.items.adts[adt].is_enum);
        let Some(taken) = take_apart(ty).filter(|it| it.unit.scalar().is_some() || is_enum(&it.unit)) else {
            refuse!(
                input.ty.span(),
                "a portable kernel cannot take this; use a number, `bool`, a `JavaEnum`, `[T; N]`, `&[T]`, `&mut T`, \
                 `#[per_index(n)] &mut [T]`, a slice of atomics or an accumulator, where `T` is a number of a fixed size"
            );
        };
        entry.describe(program, &taken, input)?;
        let (ty, width) = (taken.unit.scalar().unwrap_or(Type::U32), taken.width.unwrap_or(1));
        kernel.parameters.push(Parameter { name: word(&pattern.ident), kind: taken.kind, ty, width });
        all.push(taken);
    }
    let mut lowerer = Lowerer::new(program, kernel, span);
    let (mut arguments, mut outputs) = (vec![Val::UNIT], Vec::new());
    for (position, (taken, input)) in all.iter().zip(&inputs[1..]).enumerate() {
        arguments.push(argument(program, &mut lowerer, position, taken, input, &mut outputs)?);
    }
    match lowerer.inline(program.instance(function, &[], span)?, false, arguments) {
        Err(Stop::Refused(error)) => return Err(error),
        Err(Stop::Diverged) => {}
        Ok(_) => outputs.into_iter().for_each(|(variable, array, index)| {
            let value = lowerer.builder.produce(Action::Get(variable), lowerer.builder.kernel.arrays[array].ty, &[]);
            lowerer.builder.perform(Action::Store(array), &[index, value]);
        }),
    }
    entry.places = std::mem::take(&mut lowerer.places);
    entry.kernel = gangway_portable::passes::optimize(lowerer.finish(), false);
    if entry.kernel.local_bytes() > MAX_LOCAL_BYTES {
        refuse!(
            span,
            "an index may keep {MAX_LOCAL_BYTES} bytes in arrays and their copies; take a `#[per_index(n)] &mut [T]`"
        );
    }
    Ok(entry)
}

fn per_index(input: &PatType) -> Option<&syn::Attribute> {
    input.attrs.iter().find(|attribute| attribute.path().is_ident("per_index"))
}

impl Entry {
    fn describe(&mut self, program: &Program<'_>, taken: &Taken, input: &PatType) -> Result<()> {
        if per_index(input).is_some() != (taken.kind == Kind::Share && !taken.is_single) {
            refuse!(
                input.ty.span(),
                "an index has its own elements; write `&mut T` for one, or `#[per_index(n)] &mut [T]`"
            );
        }
        let (unit, name): (TokenStream, _) =
            (taken.unit.show(&program.items).parse()?, format_ident!("__{}", self.parameters.len()));
        let element = taken.width.map(|width| width as usize).map_or(unit.clone(), |width| quote!([#unit; #width]));
        self.parameters.push(if taken.is_single { quote!(&mut [#element]) } else { input.ty.to_token_stream() });
        self.arguments.push(match (taken.kind, taken.unit.shape(), taken.width) {
            (Kind::Value, Some(Shape::Adt(_)), _) => quote!(::gangway_kernel::JavaEnum::ordinal(#name) as u32),
            (Kind::Value, Some(Shape::Size(_)), _) => quote!(#name as u64),
            (Kind::Block, ..) => quote!(&#name[..]),
            (Kind::Read, _, Some(_)) => quote!(#name.as_flattened()),
            (Kind::Share, _, Some(_)) => quote!(#name.as_flattened_mut()),
            _ => quote!(#name),
        });
        Ok(())
    }
}

/// A single output is a variable, which is stored once all is done; `outputs` gets where.
fn argument(
    program: &Program<'_>,
    lowerer: &mut Lowerer<'_>,
    position: usize,
    taken: &Taken,
    input: &PatType,
    outputs: &mut Vec<(usize, usize, Value)>,
) -> Result<Val> {
    let Parameter { name, kind, ty, width } = lowerer.builder.kernel.parameters[position].clone();
    if kind == Kind::Value {
        let number = Val::Number(Value::Input(ty, Input::Argument(position)));
        let Some(Shape::Adt(adt)) = taken.unit.shape() else { return Ok(number) };
        return Ok(Val::Record(
            [number].into_iter().chain(program.items.adts[adt].variants.iter().map(|_| Val::UNIT)).collect(),
        ));
    }
    let (array, linear) =
        (lowerer.add_array(&name, ty, Home::Parameter(position)), Value::Input(Type::U64, Input::Linear));
    let sequence = |first, length, is_fixed| Val::Sequence(Box::new(first), length, is_fixed);
    let first = taken.width.map_or(lowerer.first_of(array, &[0]), |_| {
        sequence(lowerer.first_of(array, &[0, width]), Value::index(width), false)
    });
    Ok(match (kind, per_index(input)) {
        (Kind::Block, _) => sequence(lowerer.first_of(array, &[width]), Value::index(width), true),
        (Kind::Accumulator, _) => sequence(first, Value::index(1), false).borrowed(),
        (Kind::Share, None) if taken.width.is_some() => lowerer.advance(&first, linear, true).borrowed(),
        (Kind::Share, None) => {
            let (variable, old) = (
                lowerer.add_variable(&format!("own_{name}"), ty),
                lowerer.builder.produce(Action::Load(array), ty, &[linear]),
            );
            lowerer.builder.perform(Action::Set(variable), &[old]);
            outputs.push((variable, array, linear));
            Val::Variable(variable).borrowed()
        }
        (Kind::Share, Some(attribute)) => {
            let named = attribute.parse_args::<Ident>().ok().map(|name| word(&name));
            let parameters = &lowerer.builder.kernel.parameters;
            let count =
                match parameters.iter().position(|it| Some(&it.name) == named.as_ref() && it.kind == Kind::Value) {
                    Some(other) => Value::Input(parameters[other].ty, Input::Argument(other)),
                    None => Value::index(
                        attribute.parse_args::<syn::LitInt>().and_then(|count| count.base10_parse()).map_err(|_| {
                            syn::Error::new_spanned(
                                attribute,
                                "`per_index` takes a positive integer, or the name of an integer parameter",
                            )
                        })?,
                    ),
                };
            let count = lowerer.builder.cast(count, Type::U64);
            let start = lowerer.builder.compute(Op::Mul, &[linear, count]);
            sequence(lowerer.advance(&first, start, false), count, false).borrowed()
        }
        _ => sequence(first, Value::Input(Type::U64, Input::Length(position)), false).borrowed(),
    })
}
