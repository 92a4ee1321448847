//! Turns early exits into branches: `Block { If c { a; Break }; b }` becomes `If c { a } else { b }`.

use std::mem;

use crate::{Action, Statement, each_statement};

/// Each exit nests what follows it one level deeper, so long chains are left alone.
const MOST_EXITS: usize = 6;
const DEEPEST: usize = 24;

pub fn run(block: &mut Vec<Statement>) {
    rewrite(block, 0);
}

fn rewrite(block: &mut Vec<Statement>, depth: usize) {
    for mut statement in mem::take(block) {
        if let Action::Block(label) = statement.action
            && depth < DEEPEST
            && exits(&statement.blocks[0], label) <= MOST_EXITS
        {
            branch(&mut statement.blocks[0], label);
        }
        statement.blocks.iter_mut().for_each(|inner| rewrite(inner, depth + 1));
        match statement.action {
            Action::Block(label) if exits(&statement.blocks[0], label) == 0 => block.append(&mut statement.blocks[0]),
            _ => block.push(statement),
        }
    }
}

fn exits(block: &[Statement], label: usize) -> usize {
    let mut count = 0;
    each_statement(block, &mut |statement| count += usize::from(statement.action == Action::Break(label)));
    count
}

/// The end of `block` is the end of the `Block` with `label`.
fn branch(block: &mut Vec<Statement>, label: usize) {
    let leaves = |inner: &Vec<Statement>| inner.last().is_some_and(|last| last.action == Action::Break(label));
    if leaves(block) {
        block.pop();
    }
    if let Some(at) = block.iter().position(|one| one.action == Action::If && one.blocks.iter().any(leaves)) {
        let mut rest = block.split_off(at + 1);
        if let Some(staying) = block[at].blocks.iter_mut().find(|inner| !leaves(inner)) {
            staying.append(&mut rest);
        }
    }
    if let Some(Statement { action: Action::If, blocks, .. }) = block.last_mut() {
        blocks.iter_mut().for_each(|inner| branch(inner, label));
    }
}
