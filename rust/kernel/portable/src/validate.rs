//! Checks that a kernel is well formed, so that an emitter can trust its numbers, types and scopes.
//!
//! It does not prove that the accesses are inside their arrays: a plug-in is native code, and is trusted anyway.

use std::collections::HashSet;

use crate::{Action, Atomic, Home, Input, Kernel, Kind, Statement, Type, Value};

/// How deep blocks may nest.
pub const MAX_DEPTH: usize = 100;
/// The most that an index may have in local arrays, and a kernel in one table.
pub const MAX_LOCAL_BYTES: u64 = 64 << 10;

struct Checker<'a> {
    kernel: &'a Kernel,
    visible: HashSet<Value>,
    temporaries: HashSet<usize>,
    labels: HashSet<usize>,
    open_labels: Vec<usize>,
}

pub fn kernel(kernel: &Kernel) -> Result<(), String> {
    for parameter in &kernel.parameters {
        let is_wide = matches!(parameter.kind, Kind::Block | Kind::Read | Kind::Share);
        let widest = if is_wide { 1 << 16 } else { 1 };
        if !(1..=widest).contains(&parameter.width) || (parameter.ty == Type::Bool && parameter.kind != Kind::Value) {
            return Err(format!("the parameter {} has an impossible type", parameter.name));
        }
    }
    for array in &kernel.arrays {
        let is_sound = match &array.home {
            Home::Parameter(at) => {
                kernel.parameters.get(*at).is_some_and(|it| it.ty == array.ty && it.kind != Kind::Value)
            }
            Home::Local(length) => *length > 0,
            Home::Table(table) => !table.is_empty() && table.iter().all(|&bits| holds(array.ty, bits)),
        };
        if !is_sound {
            return Err(format!("the array {} does not fit its home", array.name));
        }
    }
    let (visible, temporaries, labels, open_labels) = Default::default();
    Checker { kernel, visible, temporaries, labels, open_labels }.block(&kernel.body)?;
    if kernel.local_bytes() > MAX_LOCAL_BYTES {
        return Err(format!("its local arrays have more than {MAX_LOCAL_BYTES} bytes"));
    }
    Ok(())
}

fn holds(ty: Type, bits: u64) -> bool {
    ty.wrap(bits.into()) == bits
}

impl Checker<'_> {
    fn block(&mut self, block: &[Statement]) -> Result<(), String> {
        for statement in block {
            let Statement { result, action, operands, blocks } = statement;
            let is_sound = operands.iter().all(|&operand| self.knows(operand))
                && self.fits(statement).unwrap_or(false)
                && result.is_none_or(|result| self.define(result))
                && action.label().is_none_or(|label| self.labels.insert(label));
            if !is_sound {
                return Err(format!("{action:?} cannot take {:.200} and give {result:?}", format!("{operands:?}")));
            }
            self.open_labels.extend(action.label());
            blocks.iter().try_for_each(|inner| self.block(inner))?;
            if action.label().is_some() {
                self.open_labels.pop();
                result.iter().for_each(|counter| _ = self.visible.remove(counter));
            }
        }
        block.iter().filter_map(|statement| statement.result).for_each(|result| _ = self.visible.remove(&result));
        Ok(())
    }

    fn define(&mut self, result: Value) -> bool {
        matches!(result, Value::Temporary(_, number) if self.temporaries.insert(number)) && self.visible.insert(result)
    }

    fn knows(&self, value: Value) -> bool {
        let parameter = |position: usize| self.kernel.parameters.get(position);
        match value {
            Value::Constant(ty, bits) => holds(ty, bits),
            Value::Temporary(..) => self.visible.contains(&value),
            Value::Input(ty, Input::Argument(at)) => {
                parameter(at).is_some_and(|it| it.kind == Kind::Value && it.ty == ty)
            }
            Value::Input(ty, _) if ty != Type::U64 => false,
            Value::Input(_, Input::Length(at)) => parameter(at).is_some_and(|it| it.kind.has_length()),
            Value::Input(_, Input::Position(axis) | Input::Size(axis)) => axis < 3,
            Value::Input(_, Input::Linear) => true,
        }
    }

    fn fits(&self, Statement { result, action, operands, blocks }: &Statement) -> Option<bool> {
        let kernel = self.kernel;
        let (result, types) = (result.map(Value::ty), operands.iter().map(|value| value.ty()).collect::<Vec<_>>());
        let is = |gives: Option<Type>, takes: &[Type]| result == gives && types == takes;
        let element = action.array().map_or(Some(Type::Bool), |array| Some(kernel.arrays.get(array)?.ty))?;
        let kind = action.array().and_then(|array| kernel.kind_of(array));
        let is_plain = matches!(kind, None | Some(Kind::Block | Kind::Read | Kind::Share));
        let fits = match *action {
            Action::Compute(op) => op.fits(result?, operands),
            Action::Get(variable) => is(Some(kernel.variables.get(variable)?.ty), &[]),
            Action::Set(variable) => is(None, &[kernel.variables.get(variable)?.ty]),
            Action::Load(_) => is_plain && is(Some(element), &[Type::U64]),
            Action::Store(array) => is_plain && !kernel.is_read_only(array) && is(None, &[Type::U64, element]),
            Action::Atomic(_, op) => {
                let suits =
                    !element.is_float() || !matches!(op, Atomic::Exchange | Atomic::And | Atomic::Or | Atomic::Xor);
                let gives = (op != Atomic::Store).then_some(element);
                kind == Some(Kind::Scatter) && suits && is(gives, &[Type::U64, element, element][..=op.arity()])
            }
            Action::Combine(_) => {
                matches!(kind?, Kind::Accumulator | Kind::Accumulators) && is(None, &[Type::U64, element])
            }
            Action::Check(site) => site < kernel.sites.len() && is(None, &[Type::Bool]),
            Action::Bounds(site) => site < kernel.sites.len() && is(None, &[Type::U64; 2]),
            Action::If => is(None, &[Type::Bool]),
            Action::Block(_) | Action::Loop(_) => is(None, &[]),
            Action::For(_) => [Type::U32, Type::U64].into_iter().any(|ty| is(Some(ty), &[ty])),
            Action::Break(label) => self.open_labels.contains(&label) && is(None, &[]),
        };
        Some(fits && blocks.len() == if *action == Action::If { 2 } else { action.label().iter().len() })
    }
}
