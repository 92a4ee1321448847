//! Writes a kernel as OpenCL C 1.2, in which a work-item is an index.
//!
//! A work-item that fails a check notes that in the fault record, and returns. The record has [`RECORD_WORDS`] `uint`s:
//! the ticket of the last launch that failed, twice the site plus 1 for a failed `Bounds`, and that one's index and
//! length, each with its low half first.

mod expression;
mod inlining;
mod names;
mod support;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Write;

use expression::{Expression, c_type, literal, stored_type};
use names::Names;
use support::Support;

use crate::{Action, Home, Input, Kernel, Kind, Statement, Type, Value, each_statement};

pub const RECORD_WORDS: usize = 6;

pub struct Translation {
    pub source: String,
    /// The name of its `__kernel`.
    pub entry: String,
    /// What that takes after the kernel's own arguments, of which `Accumulators` are plain `__global` data.
    pub hidden: Vec<Hidden>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// A `ulong`: the elements in the array at this position.
    Length(usize),
    /// A `uint`: the plug-in ABI's code for the operator of the reduction at this position.
    Operator(usize),
    Record,
    /// A `uint` that the record does not hold yet.
    Ticket,
}

struct Writer<'a> {
    kernel: &'a Kernel,
    names: Names,
    support: Support,
    parameters: Vec<String>,
    hidden: Vec<(Hidden, String)>,
    variables: BTreeMap<usize, String>,
    arrays: BTreeMap<usize, String>,
    inputs: BTreeMap<Input, String>,
    inlined: HashSet<Value>,
    values: HashMap<Value, Expression>,
    /// The labels of the enclosing loops, and those that a `goto` names.
    loops: Vec<usize>,
    targets: BTreeSet<usize>,
    text: String,
    indent: usize,
}

pub fn translate(kernel: &Kernel) -> Translation {
    let mut names = Names::default();
    // OpenCL C has hundreds of built-in functions, whose names a kernel may not have.
    let entry = names.claim(&format!("{}_kernel", kernel.name));
    let parameters = kernel.parameters.iter().map(|parameter| names.claim(&parameter.name)).collect();
    let mut writer = Writer {
        kernel,
        names,
        support: Support::default(),
        parameters,
        hidden: Vec::new(),
        variables: BTreeMap::new(),
        arrays: BTreeMap::new(),
        inputs: BTreeMap::new(),
        inlined: inlining::choose(kernel),
        values: HashMap::new(),
        loops: Vec::new(),
        targets: BTreeSet::new(),
        text: String::new(),
        indent: 0,
    };
    writer.normalize_accumulators();
    writer.block(&kernel.body);
    let (signature, (tables, declarations)) = (writer.signature(), writer.declarations());
    let mut source = String::from("#pragma OPENCL FP_CONTRACT OFF\n");
    if kernel.needs_doubles() {
        source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    }
    if kernel.needs_wide_atomics() {
        source += "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n";
    }
    let Writer { support, text, hidden, .. } = writer;
    let _ =
        write!(source, "\n{}{tables}__kernel void {entry}({signature}) {{\n{declarations}{text}}}\n", support.text());
    Translation { source, entry, hidden: hidden.into_iter().map(|(hidden, _)| hidden).collect() }
}

impl Writer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.text, "{}{}", "    ".repeat(self.indent), line.as_ref());
    }

    fn hidden(&mut self, wanted: Hidden) -> String {
        if let Some((_, name)) = self.hidden.iter().find(|(hidden, _)| *hidden == wanted) {
            return name.clone();
        }
        let name = match wanted {
            Hidden::Length(position) => self.names.claim(&format!("{}_length", self.parameters[position])),
            Hidden::Operator(position) => self.names.claim(&format!("{}_operator", self.parameters[position])),
            Hidden::Record => "gangway_record".into(),
            Hidden::Ticket => "gangway_ticket".into(),
        };
        self.hidden.push((wanted, name.clone()));
        name
    }

    fn signature(&mut self) -> String {
        let mut all = Vec::new();
        for (parameter, name) in self.kernel.parameters.iter().zip(&self.parameters) {
            let ty = stored_type(parameter.ty);
            all.push(match parameter.kind {
                Kind::Value => format!("{ty} {name}"),
                Kind::Block => format!("{} {name}", self.support.block(parameter.ty, parameter.width)),
                Kind::Read => format!("__global const {ty}* restrict {name}"),
                Kind::Share => format!("__global {ty}* restrict {name}"),
                Kind::Scatter | Kind::Accumulators => format!("__global {ty}* {name}"),
                Kind::Accumulator => format!("__local {ty}* {name}"),
            });
        }
        all.extend(self.hidden.iter().map(|(hidden, name)| match hidden {
            Hidden::Length(_) => format!("ulong {name}"),
            Hidden::Operator(_) | Hidden::Ticket => format!("uint {name}"),
            Hidden::Record => format!("__global uint* {name}"),
        }));
        all.iter().map(|one| format!("\n        {one}")).collect::<Vec<_>>().join(",")
    }

    /// Those outside the function, and those at its start.
    fn declarations(&self) -> (String, String) {
        let (mut tables, mut text) = (String::new(), String::new());
        for (input, name) in &self.inputs {
            let value = match input {
                Input::Position(axis) => format!("get_global_id({axis})"),
                Input::Size(axis) => format!("get_global_size({axis})"),
                _ => "((ulong)get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + \
                      get_global_id(0)"
                    .into(),
            };
            let _ = writeln!(text, "    const ulong {name} = {value};");
        }
        for (&number, name) in &self.variables {
            let _ = writeln!(text, "    {} {name} = 0;", c_type(self.kernel.variables[number].ty));
        }
        for (&number, name) in &self.arrays {
            let array = &self.kernel.arrays[number];
            // Not every compiler takes a bit pattern for a constant, so such a table holds integers.
            let ty = self.table_type(number);
            let _ = match &array.home {
                Home::Local(length) => writeln!(text, "    {} {name}[{length}];", stored_type(ty)),
                Home::Table(table) => {
                    let numbers: Vec<_> = table.iter().map(|&bits| literal(ty, bits).bare()).collect();
                    let rows: Vec<_> = numbers.chunks(8).map(|row| row.join(", ")).collect();
                    writeln!(tables, "__constant {} {name}[] = {{{}}};\n", stored_type(ty), rows.join(",\n    "))
                }
                Home::Parameter(_) => Ok(()),
            };
        }
        (tables, text)
    }

    fn table_type(&self, array: usize) -> Type {
        let crate::Array { ty, home, .. } = &self.kernel.arrays[array];
        let is_odd = |table: &[u64]| ty.is_float() && table.iter().any(|&bits| !ty.real(bits).is_finite());
        if matches!(home, Home::Table(table) if is_odd(table)) { ty.integer(false) } else { *ty }
    }

    fn variable(&mut self, number: usize) -> String {
        let name = &self.kernel.variables[number].name;
        self.variables.entry(number).or_insert_with(|| self.names.claim(name)).clone()
    }

    fn array(&mut self, number: usize) -> String {
        let array = &self.kernel.arrays[number];
        match array.home {
            Home::Parameter(at) if self.kernel.parameters[at].kind == Kind::Block => {
                format!("{}.at", self.parameters[at])
            }
            Home::Parameter(at) => self.parameters[at].clone(),
            // A table is outside the function, where it would meet the built-in functions.
            Home::Table(_) => {
                self.arrays.entry(number).or_insert_with(|| self.names.claim(&format!("{}_table", array.name))).clone()
            }
            Home::Local(_) => self.arrays.entry(number).or_insert_with(|| self.names.claim(&array.name)).clone(),
        }
    }

    fn value(&mut self, value: Value) -> Expression {
        let mut input = |input, name: &str| self.inputs.entry(input).or_insert_with(|| self.names.claim(name)).clone();
        Expression::atom(match value {
            Value::Constant(ty, bits) => return literal(ty, bits),
            Value::Temporary(..) => return self.values[&value].clone(),
            Value::Input(_, Input::Argument(position)) => self.parameters[position].clone(),
            Value::Input(_, Input::Length(position)) => self.hidden(Hidden::Length(position)),
            Value::Input(_, at @ Input::Position(axis)) => input(at, ["at_x", "at_y", "at_z"][axis]),
            Value::Input(_, at @ Input::Size(axis)) => input(at, ["at_width", "at_height", "at_depth"][axis]),
            Value::Input(_, at @ Input::Linear) => input(at, "at_linear"),
        })
    }

    fn claim(&mut self, value: Value, otherwise: &str) -> String {
        let given = if let Value::Temporary(_, number) = value { self.kernel.names.get(&number) } else { None };
        let name = self.names.claim(given.map_or(otherwise, String::as_str));
        self.values.insert(value, Expression::atom(name.clone()));
        name
    }

    fn define(&mut self, result: Option<Value>, expression: Expression) {
        match result {
            Some(result) if self.inlined.contains(&result) => _ = self.values.insert(result, expression),
            Some(result) => {
                let name = self.claim(result, "t");
                self.line(format!("const {} {name} = {};", c_type(result.ty()), expression.bare()));
            }
            None => self.line(format!("{};", expression.bare())),
        }
    }

    /// `And` and `Or` leave 0 or 1 also in the accumulators that no index reaches.
    fn normalize_accumulators(&mut self) {
        let kernel = self.kernel;
        for (at, parameter) in kernel.parameters.iter().enumerate().filter(|(_, it)| it.kind == Kind::Accumulators) {
            let (length, operator) = (self.hidden(Hidden::Length(at)), self.hidden(Hidden::Operator(at)));
            let function = self.support.normalize(parameter.ty);
            let first = self.value(Value::Input(Type::U64, Input::Linear));
            self.line(format!("    {function}({operator}, {}, {first}, {length});", self.parameters[at]));
        }
    }

    fn block(&mut self, block: &[Statement]) {
        self.indent += 1;
        block.iter().for_each(|statement| self.statement(statement));
        self.indent -= 1;
    }

    fn fail(&mut self, condition: &str, code: usize, numbers: &str) {
        let (record, ticket, function) =
            (self.hidden(Hidden::Record), self.hidden(Hidden::Ticket), self.support.fail());
        self.line(format!("if ({condition}) {{ {function}({record}, {ticket}, {code}, {numbers}); return; }}"));
    }

    fn statement(&mut self, statement: &Statement) {
        let Statement { result, action, blocks, .. } = statement;
        let operands: Vec<_> = statement.operands.iter().map(|&operand| self.value(operand)).collect();
        let element = |writer: &mut Self, array| format!("{}[{}]", writer.array(array), operands[0].bare());
        match *action {
            Action::Compute(op) => {
                let (from, to) = (statement.operands[operands.len() - 1].ty(), result.map_or(Type::Bool, Value::ty));
                let expression = expression::compute(op, from, to, &operands, &mut self.support);
                self.define(*result, expression);
            }
            Action::Get(variable) => {
                let name = self.variable(variable);
                self.define(*result, Expression::atom(name));
            }
            Action::Set(variable) => {
                let name = self.variable(variable);
                self.line(format!("{name} = {};", operands[0].bare()));
            }
            Action::Load(array) => {
                let (ty, element) = (self.kernel.arrays[array].ty, element(self, array));
                let text = if self.table_type(array) == ty { element } else { format!("as_{}({element})", c_type(ty)) };
                self.define(*result, Expression::atom(text));
            }
            Action::Store(array) => {
                let element = element(self, array);
                self.line(format!("{element} = {};", operands[1].bare()));
            }
            Action::Atomic(array, op) => {
                let function = self.support.atomic(op, self.kernel.arrays[array].ty);
                let rest: String = operands[1..].iter().map(|operand| format!(", {}", operand.bare())).collect();
                let call = format!("{function}(&{}{rest})", element(self, array));
                self.define(*result, Expression::atom(call));
            }
            Action::Combine(array) => {
                let Home::Parameter(position) = self.kernel.arrays[array].home else { return };
                let (operator, element) = (self.hidden(Hidden::Operator(position)), element(self, array));
                let (ty, value) = (self.kernel.arrays[array].ty, operands[1].bare());
                let line = match self.kernel.parameters[position].kind {
                    Kind::Accumulator => {
                        format!("{element} = {}({operator}, {element}, {value});", self.support.combine(ty))
                    }
                    _ => format!("{}({operator}, &{element}, {value});", self.support.accumulate(ty)),
                };
                self.line(line);
            }
            Action::Check(site) => self.fail(&operands[0].negated().bare(), 2 * site, "0, 0"),
            Action::Bounds(site) => {
                let (index, length) = (&operands[0], &operands[1]);
                self.fail(&format!("{index} >= {length}"), 2 * site + 1, &format!("{index}, {length}"));
            }
            Action::If => self.branch(&operands[0], &blocks[0], &blocks[1]),
            Action::Break(label) if self.loops.last() == Some(&label) => self.line("break;"),
            Action::Break(label) => {
                self.targets.insert(label);
                self.line(format!("goto end_{label};"));
            }
            Action::Block(label) | Action::Loop(label) | Action::For(label) => {
                let head = match (action, result) {
                    (Action::Block(_), _) => "{".to_owned(),
                    (_, None) => "for (;;) {".to_owned(),
                    (_, Some(counter)) => {
                        let (ty, name) = (c_type(counter.ty()), self.claim(*counter, "n"));
                        format!("for ({ty} {name} = 0; {name} < {}; {name}++) {{", operands[0])
                    }
                };
                self.line(head);
                self.loops.extend(action.repeats().then_some(label));
                self.block(&blocks[0]);
                self.loops.retain(|&open| open != label);
                self.line(if self.targets.contains(&label) { format!("}} end_{label}: ;") } else { "}".into() });
            }
        }
    }

    fn branch(&mut self, condition: &Expression, then: &[Statement], otherwise: &[Statement]) {
        if then.is_empty() && !otherwise.is_empty() {
            return self.branch(&condition.negated(), otherwise, then);
        }
        self.line(format!("if ({}) {{", condition.bare()));
        self.block(then);
        if !otherwise.is_empty() {
            self.line("} else {");
            self.block(otherwise);
        }
        self.line("}");
    }
}

/// How often each value is an operand.
fn uses(kernel: &Kernel) -> HashMap<Value, usize> {
    let mut counts = HashMap::new();
    each_statement(&kernel.body, &mut |statement| {
        // These write their operands more than once, or evaluate them again.
        let weight = if matches!(statement.action, Action::Bounds(_) | Action::For(_)) { 2 } else { 1 };
        statement.operands.iter().for_each(|&operand| *counts.entry(operand).or_default() += weight);
    });
    counts
}
