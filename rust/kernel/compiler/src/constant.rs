//! Evaluates a constant: lowers it like a kernel, and runs that.

use std::collections::HashMap;
use std::rc::Rc;

use gangway_portable::{Action, Home, Kernel, Statement, Value};
use syn::Result;

use crate::check::{Checker, Context};
use crate::lower::{Lowerer, Owner, Stop, Val};
use crate::program::Program;
use crate::refuse;
use crate::tree::Instance;
use crate::types::Ty;

const MOST_STEPS: usize = 2_000_000;
const FAILS: &str = "this constant panics, or takes too long to compute; pass its value as an argument";

pub enum Known {
    Number(Value),
    Record(Vec<Known>),
    Array(Vec<Known>),
    /// It has one target.
    Reference(Vec<Known>),
}

impl Known {
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Number(_) => &[],
            Self::Record(parts) | Self::Array(parts) | Self::Reference(parts) => parts,
        }
    }
}

/// An integer of the type `ty`, or else an array's length.
pub fn integer<'a>(program: &'a Program<'a>, context: Context, written: &syn::Expr, ty: Option<&Ty>) -> Result<i128> {
    let span = syn::spanned::Spanned::span(written);
    let instance = || Checker::new(program, context).constant(written, ty.unwrap_or(&Ty::USIZE)).map(Rc::new);
    match program.nested(span, || evaluate(program, instance()?))? {
        Known::Number(Value::Constant(ty, bits)) => Ok(ty.number(bits)),
        _ => refuse!(span, "this is no integer; write one"),
    }
}

pub fn evaluate<'a>(program: &'a Program<'a>, instance: Rc<Instance>) -> Result<Known> {
    let span = instance.body.span;
    let mut lowerer = Lowerer::new(program, Kernel::default(), span);
    let value = match lowerer.inline(instance, false, Vec::new()) {
        Ok(value) => value,
        Err(Stop::Refused(error)) => return Err(error),
        Err(Stop::Diverged) => Val::Nowhere,
    };
    let kernel = lowerer.finish();
    let mut machine =
        Machine { kernel: &kernel, values: HashMap::new(), cells: HashMap::new(), steps: 0, failure: FAILS };
    machine
        .run(&kernel.body)
        .and_then(|_| machine.known(&value, &[]))
        .ok_or_else(|| syn::Error::new(span, machine.failure))
}

struct Machine<'a> {
    kernel: &'a Kernel,
    values: HashMap<Value, Value>,
    /// An array and an index, or a variable and nothing.
    cells: HashMap<(usize, Option<u64>), Value>,
    steps: usize,
    failure: &'static str,
}

impl Machine<'_> {
    fn value(&self, value: Value) -> Value {
        *self.values.get(&value).unwrap_or(&value)
    }

    fn step(&mut self) -> Option<()> {
        self.steps += 1;
        (self.steps < MOST_STEPS).then_some(())
    }

    fn load(&self, array: usize, index: u64) -> Option<Value> {
        match &self.kernel.arrays[array].home {
            Home::Table(table) => Some(Value::Constant(self.kernel.arrays[array].ty, *table.get(index as usize)?)),
            _ => self.cells.get(&(array, Some(index))).copied(),
        }
    }

    /// The label that the block breaks to, if any.
    fn run(&mut self, block: &[Statement]) -> Option<Option<usize>> {
        for Statement { result, action, operands, blocks } in block {
            self.step()?;
            let operands: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
            let (first, mut exit) = (operands.first().and_then(|first| first.constant()), None);
            match *action {
                Action::Compute(op) => {
                    let ty = (*result)?.ty();
                    self.values.insert((*result)?, Value::Constant(ty, op.evaluate(ty, &operands)?));
                }
                Action::Get(variable) => _ = self.values.insert((*result)?, *self.cells.get(&(variable, None))?),
                Action::Set(variable) => _ = self.cells.insert((variable, None), operands[0]),
                Action::Load(array) => _ = self.values.insert((*result)?, self.load(array, first?)?),
                Action::Store(array) => _ = self.cells.insert((array, first), operands[1]),
                Action::Check(_) if first? != 0 => {}
                Action::Bounds(_) if first? < operands[1].constant()? => {}
                Action::If => exit = self.run(&blocks[usize::from(first? == 0)])?,
                Action::Break(label) => exit = Some(label),
                Action::Block(_) | Action::Loop(_) | Action::For(_) => {
                    for round in 0..first.unwrap_or(if action.repeats() { u64::MAX } else { 1 }) {
                        self.values.extend(result.map(|counter| (counter, Value::Constant(counter.ty(), round))));
                        exit = self.step().and_then(|()| self.run(&blocks[0]))?;
                        if exit.is_some() {
                            break;
                        }
                    }
                }
                _ => return None,
            }
            if exit.is_some() && exit != action.label() {
                return Some(exit);
            }
        }
        Some(None)
    }

    /// `positions` are those in the sequences around it.
    fn known(&mut self, value: &Val, positions: &[u64]) -> Option<Known> {
        self.step()?;
        Some(match value {
            Val::Number(number) => Known::Number(self.value(*number)),
            Val::Cell { home, index, strides, .. } => {
                let Owner::Array(array) = Owner::of(self.value(*home))? else { return None };
                let offset: u64 = strides.iter().zip(positions).map(|(stride, position)| stride * position).sum();
                Known::Number(self.load(array, self.value(*index).constant()? + offset)?)
            }
            Val::Record(fields) => {
                Known::Record(fields.iter().map(|field| self.known(field, positions)).collect::<Option<_>>()?)
            }
            Val::Reference(target) => Known::Reference(vec![self.known(target, positions)?]),
            Val::Sequence(first, length, _) => {
                let elements =
                    (0..self.value(*length).constant()?).map(|at| self.known(first, &[positions, &[at]].concat()));
                Known::Array(elements.collect::<Option<_>>()?)
            }
            Val::Pointer(..) => {
                self.failure = "a constant array or enum cannot hold references; keep values, or indices";
                return None;
            }
            _ => return None,
        })
    }
}
