//! Chooses the temporaries that are written where they are used, so that the source has expressions as its author's did.

use std::collections::{HashMap, HashSet};

use crate::{Action, Kernel, Statement, Value, each_statement};

/// The most operations in one expression.
const LARGEST: usize = 8;

pub fn choose(kernel: &Kernel) -> HashSet<Value> {
    let mut inlined = HashSet::new();
    block(kernel, &kernel.body, &super::uses(kernel), &mut inlined);
    inlined
}

fn block(kernel: &Kernel, statements: &[Statement], uses: &HashMap<Value, usize>, inlined: &mut HashSet<Value>) {
    // For each value, the last of these statements that has it in its text, and whether that is in an inner block.
    let mut last_use: HashMap<Value, (usize, bool)> = HashMap::new();
    let mut next_set: HashMap<usize, usize> = HashMap::new();
    let mut sizes = vec![0; statements.len()];
    for (at, statement) in statements.iter().enumerate().rev() {
        let mut written_at = at;
        if let Some(result @ Value::Temporary(_, number)) = statement.result
            && let Some(&(used_at, is_inside)) = last_use.get(&result)
        {
            let is_single = !is_inside && uses[&result] == 1 && !kernel.names.contains_key(&number);
            let fits = match statement.action {
                Action::Get(variable) => {
                    next_set.get(&variable).is_none_or(|&set| set >= used_at + usize::from(is_inside))
                }
                Action::Compute(_) => is_single && sizes[used_at] < LARGEST,
                Action::Load(array) => is_single && sizes[used_at] < LARGEST && kernel.is_read_only(array),
                _ => false,
            };
            if fits {
                inlined.insert(result);
                sizes[used_at] += 1;
                written_at = used_at;
            }
        }
        let mut note = |operands: &[Value], place: (usize, bool)| {
            for &operand in operands {
                last_use.entry(operand).and_modify(|last| *last = place.max(*last)).or_insert(place);
            }
        };
        note(&statement.operands, (written_at, statement.action.repeats()));
        for inner in &statement.blocks {
            each_statement(inner, &mut |inside| note(&inside.operands, (at, true)));
            block(kernel, inner, uses, inlined);
        }
        each_statement(&statements[at..=at], &mut |inside| {
            if let Action::Set(variable) = inside.action {
                next_set.insert(variable, at);
            }
        });
    }
}
