//! Chooses how many indices run at once, by a rough count of cycles for each index.

use gangway_portable::{Action, Kernel, Kind, Op, Statement};

use super::operations::has_formula;
use super::shapes::{Shape, Shapes};
use crate::Strategy;

/// Each lane has its own copy of the local arrays, and of each value in a build without optimisation, on the stack.
const MOST_LOCAL_BYTES: u64 = 2 << 10;
const MOST_STATEMENTS: usize = 600;
/// Beyond this, a second vector costs more in registers and compile time than it gains.
const DOUBLED_STATEMENTS: usize = 150;
/// In a kernel with more work than this, the checks are a few percent of it.
const CYCLES_FOR_EACH_CHECK: f64 = 5.0;
/// How often a loop is taken to repeat.
const ROUNDS: f64 = 12.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    One,
    Vector,
    /// Two vectors, so that one works while the other waits for its last result.
    Doubled,
}

/// The width, and whether a build without optimisation must do with one index at a time.
pub fn width(kernel: &Kernel, strategy: Strategy) -> (Width, bool) {
    let size = size(kernel);
    let (alone, together) = cycles(kernel, &Shapes::find(kernel, true), &kernel.body, 0);
    let width = match strategy {
        Strategy::OneByOne => Width::One,
        Strategy::Cheapest if alone < together || kernel.local_bytes() > MOST_LOCAL_BYTES => Width::One,
        _ if size <= DOUBLED_STATEMENTS && kernel.any(has_long_chain) => Width::Doubled,
        _ => Width::Vector,
    };
    (width, size > MOST_STATEMENTS && strategy == Strategy::Cheapest)
}

/// Whether each of its steps waits for the last.
fn has_long_chain(statement: &Statement) -> bool {
    statement.action.repeats()
        || matches!(statement.action, Action::Compute(op) if has_formula(op, statement.operands[0].ty()))
}

/// Whether a second body without this many checks saves enough to be worth its compile time.
pub fn repays_second_body(kernel: &Kernel, shapes: &Shapes, checks: usize) -> bool {
    checks > 0
        && size(kernel) <= MOST_STATEMENTS
        && cycles(kernel, shapes, &kernel.body, 0).1 <= CYCLES_FOR_EACH_CHECK * checks as f64
}

fn size(kernel: &Kernel) -> usize {
    let mut size = 0;
    gangway_portable::each_statement(&kernel.body, &mut |_| size += 1);
    size
}

/// One by one, and in lanes.
fn cycles(kernel: &Kernel, shapes: &Shapes, block: &[Statement], loops: usize) -> (f64, f64) {
    let mut total = (0.0, 0.0);
    for Statement { action, operands, blocks, .. } in block {
        let index = operands.first().map(|&first| shapes.of(first));
        let (alone, together) = match *action {
            _ if operands.iter().all(|&operand| shapes.is_uniform(operand)) => (0.3, 0.03),
            Action::Compute(Op::Div | Op::Rem) if operands[0].ty().is_integer() => (4.0, 1.5),
            Action::Compute(op) if has_formula(op, operands[0].ty()) => (15.0, 3.0),
            Action::Compute(op) if op.is_approximate() => (15.0, 16.0),
            Action::Compute(Op::Div | Op::Sqrt) => (4.0, 0.5),
            Action::Load(array) | Action::Store(array) => match index {
                Some(Shape::Uniform | Shape::Ramp { step: Some(0 | 1), .. }) => (0.5, 0.1),
                Some(Shape::Ramp { .. }) if loops > 1 && kernel.is_read_only(array) => (0.5, 0.2),
                Some(Shape::Ramp { .. }) => (0.5, 1.0),
                _ => (0.5, 2.0),
            },
            Action::Combine(array) if kernel.kind_of(array) == Some(Kind::Accumulator) => (2.0, 0.4),
            Action::Atomic(..) | Action::Combine(_) => (2.0, 2.5),
            _ => (0.3, 0.08),
        };
        total = (total.0 + alone, total.1 + together);
        for inner in blocks {
            let (alone, together) = cycles(kernel, shapes, inner, loops + usize::from(action.repeats()));
            let rounds = if action.repeats() { ROUNDS } else { 1.0 };
            let idle = if action.repeats() && action.label().is_some_and(|label| shapes.regions.contains(&label)) {
                1.5
            } else {
                1.0
            };
            total = (total.0 + rounds * alone, total.1 + rounds * idle * together);
        }
    }
    total
}
