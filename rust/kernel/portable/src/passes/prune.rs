//! Removes the statements on which no effect depends.

use std::collections::HashSet;

use crate::{Action, Home, Kernel, Statement, Value};

#[derive(PartialEq, Eq, Hash)]
enum Need {
    Value(Value),
    Variable(usize),
    Array(usize),
}

pub fn run(kernel: &mut Kernel) {
    let outputs = kernel.arrays.iter().enumerate().filter(|(_, array)| matches!(array.home, Home::Parameter(_)));
    let mut needed: HashSet<_> = outputs.map(|(number, _)| Need::Array(number)).collect();
    loop {
        let before = needed.len();
        mark(&kernel.body, &mut needed);
        if needed.len() == before {
            return sweep(&mut kernel.body, &needed);
        }
    }
}

fn matters(statement: &Statement, needed: &HashSet<Need>) -> bool {
    match statement.action {
        Action::Compute(_) | Action::Get(_) | Action::Load(_) => {
            statement.result.is_some_and(|result| needed.contains(&Need::Value(result)))
        }
        Action::Set(variable) => needed.contains(&Need::Variable(variable)),
        Action::Store(array) => needed.contains(&Need::Array(array)),
        Action::If | Action::Block(_) | Action::For(_) => false,
        _ => true,
    }
}

/// Whether anything in the block matters.
fn mark(block: &[Statement], needed: &mut HashSet<Need>) -> bool {
    let mut any = false;
    for statement in block.iter().rev() {
        let inside = statement.blocks.iter().fold(false, |any, inner| mark(inner, needed) | any);
        if inside || matters(statement, needed) {
            any = true;
            needed.extend(statement.operands.iter().map(|&operand| Need::Value(operand)));
            needed.extend(match statement.action {
                Action::Get(variable) => Some(Need::Variable(variable)),
                Action::Load(array) => Some(Need::Array(array)),
                _ => None,
            });
        }
    }
    any
}

fn sweep(block: &mut Vec<Statement>, needed: &HashSet<Need>) {
    block.retain_mut(|statement| {
        statement.blocks.iter_mut().for_each(|inner| sweep(inner, needed));
        statement.blocks.iter().any(|inner| !inner.is_empty()) || matters(statement, needed)
    });
}
