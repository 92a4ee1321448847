//! Finds the checks that can be made once: for a long span of a row, or for all rounds of a loop.
//!
//! A *steady* value of a block is uniform or a ramp, and comes only from what is known before the block. So it can be
//! computed ahead, for any number of lanes, whatever branch or loop it is in.

use std::collections::{HashMap, HashSet};

use gangway_portable::{Action, Home, Kernel, Op, Statement, Type, Value, each_statement};

use super::shapes::{Shape, Shapes};

pub struct Steady<'a> {
    kernel: &'a Kernel,
    block: &'a [Statement],
    /// The values that the block makes, and that are not steady.
    changing: HashSet<Value>,
    /// What computes the steady values, in order.
    pub computations: Vec<&'a Statement>,
}

impl<'a> Steady<'a> {
    /// `counter` is that of the loop whose body the block is.
    pub fn find(kernel: &'a Kernel, shapes: &Shapes, block: &'a [Statement], counter: Option<Value>) -> Self {
        let mut steady = Self { kernel, block, changing: counter.into_iter().collect(), computations: Vec::new() };
        each_statement(block, &mut |statement| {
            let Some(result) = statement.result else { return };
            let needs_no_lanes = match statement.action {
                Action::Compute(Op::Select) => shapes.is_uniform(result),
                Action::Compute(_) => shapes.of(result) != Shape::Varying,
                _ => false,
            };
            if needs_no_lanes && statement.operands.iter().all(|operand| !steady.changing.contains(operand)) {
                steady.computations.push(statement);
            } else {
                steady.changing.insert(result);
            }
        });
        steady
    }

    /// The bounds checks against a steady length, and the loads and stores of arguments, whose index is a ramp.
    fn accesses(&self, shapes: &Shapes) -> Vec<&'a Statement> {
        let mut accesses = Vec::new();
        each_statement(self.block, &mut |statement| {
            let Statement { action, operands, .. } = statement;
            let counts = match *action {
                Action::Bounds(_) => shapes.is_uniform(operands[1]) && !self.changing.contains(&operands[1]),
                Action::Load(array) | Action::Store(array) => {
                    let array = &self.kernel.arrays[array];
                    matches!(array.home, Home::Parameter(_)) && array.ty != Type::Bool
                }
                _ => false,
            };
            accesses.extend((counts && matches!(shapes.of(operands[0]), Shape::Ramp { .. })).then_some(statement));
        });
        accesses
    }

    /// Those accesses whose index is steady.
    pub fn checks(&self, shapes: &Shapes) -> Vec<&'a Statement> {
        self.accesses(shapes).into_iter().filter(|access| !self.changing.contains(&access.operands[0])).collect()
    }

    /// Those accesses whose index is the counter plus some steady values, each with these values.
    pub fn slides(&self, shapes: &Shapes, counter: Value) -> Vec<(&'a Statement, Vec<Value>)> {
        let mut terms = HashMap::from([(counter, Vec::new())]);
        each_statement(self.block, &mut |statement| {
            if let (Action::Compute(Op::Add), Some(sum), &[a, b]) =
                (statement.action, statement.result, &statement.operands[..])
            {
                let (sliding, steady) = if self.changing.contains(&a) { (a, b) } else { (b, a) };
                if let Some(others) = terms.get(&sliding).filter(|_| !self.changing.contains(&steady)) {
                    terms.insert(sum, [&others[..], &[steady]].concat());
                }
            }
        });
        let with_terms = |access: &'a Statement| Some((access, terms.get(&access.operands[0])?.clone()));
        self.accesses(shapes).into_iter().filter_map(with_terms).collect()
    }
}
