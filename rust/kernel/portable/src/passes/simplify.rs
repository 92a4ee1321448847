//! Builds a kernel anew, so that the builder folds what it can. On the way it replaces a `Get` by the value that was
//! last set, takes constant branches, turns small branches into `Select`s, and may unroll short loops.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem;

use crate::{Action, Builder, Kernel, Op, Statement, Value, each_statement};

/// The most statements in a branch that is computed whether it is taken or not.
const FLAT_STATEMENTS: usize = 12;
const UNROLLED_ROUNDS: u64 = 16;
/// The most statements that one loop, and then the whole kernel, may grow to by unrolling.
const UNROLLED_STATEMENTS: usize = 320;
const UNROLLED_KERNEL: usize = 2000;

/// The values that variables are known to hold.
type Held = BTreeMap<usize, Value>;

struct Pass {
    builder: Builder,
    names: BTreeMap<usize, String>,
    values: HashMap<Value, Value>,
    labels: HashMap<usize, usize>,
    held: Held,
    /// How many statements unrolling may still add.
    room: usize,
}

pub fn run(mut kernel: Kernel, unroll: bool) -> Kernel {
    let (body, names) = (mem::take(&mut kernel.body), mem::take(&mut kernel.names));
    let room = if unroll { UNROLLED_KERNEL.saturating_sub(size(&body)) } else { 0 };
    let (values, labels, held) = Default::default();
    let mut pass = Pass { builder: Builder::new(kernel), names, values, labels, held, room };
    pass.block(&body);
    pass.builder.finish()
}

fn size(block: &[Statement]) -> usize {
    let mut count = 0;
    each_statement(block, &mut |_| count += 1);
    count
}

fn assigned(statement: &Statement) -> BTreeSet<usize> {
    let mut variables = BTreeSet::new();
    each_statement(std::slice::from_ref(statement), &mut |inner| {
        if let Action::Set(variable) = inner.action {
            variables.insert(variable);
        }
    });
    variables
}

fn is_flat(block: &[Statement]) -> bool {
    let is_cheap = |statement: &Statement| match statement.action {
        Action::Compute(op) => op.is_cheap(),
        action => matches!(action, Action::Get(_) | Action::Set(_)),
    };
    block.len() <= FLAT_STATEMENTS && block.iter().all(is_cheap)
}

impl Pass {
    /// Whether its end can be reached.
    fn block(&mut self, block: &[Statement]) -> bool {
        block.iter().all(|statement| self.statement(statement))
    }

    fn inner(&mut self, fill: impl FnOnce(&mut Self)) -> Vec<Statement> {
        let held = self.held.clone();
        self.builder.open();
        fill(self);
        self.held = held;
        self.builder.close()
    }

    fn operands(&self, statement: &Statement) -> Vec<Value> {
        statement.operands.iter().map(|operand| *self.values.get(operand).unwrap_or(operand)).collect()
    }

    fn define(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
        if let Value::Temporary(_, number) = old
            && let Some(name) = self.names.get(&number)
        {
            self.builder.name(new, name);
        }
    }

    fn get(&mut self, variable: usize) -> Value {
        let ty = self.builder.kernel.variables[variable].ty;
        *self.held.entry(variable).or_insert_with(|| self.builder.produce(Action::Get(variable), ty, &[]))
    }

    fn set(&mut self, variable: usize, value: Value) {
        if self.held.insert(variable, value) != Some(value) {
            self.builder.perform(Action::Set(variable), &[value]);
        }
    }

    fn forget(&mut self, statement: &Statement) {
        assigned(statement).iter().for_each(|variable| _ = self.held.remove(variable));
    }

    fn statement(&mut self, statement: &Statement) -> bool {
        let operands = self.operands(statement);
        match (statement.action, statement.result) {
            (Action::Get(variable), Some(result)) => {
                let value = self.get(variable);
                self.define(result, value);
            }
            (Action::Set(variable), _) => self.set(variable, operands[0]),
            (Action::If, _) => return self.branch(statement, operands[0]),
            (Action::Break(label), _) => {
                self.builder.perform(Action::Break(self.labels[&label]), &[]);
                return false;
            }
            (Action::Block(label) | Action::Loop(label) | Action::For(label), _) => {
                let new = self.builder.label();
                self.labels.insert(label, new);
                self.labelled(statement, new, &operands);
            }
            (action, Some(result)) => {
                let value = self.builder.produce(action, result.ty(), &operands);
                self.define(result, value);
            }
            (action, None) => {
                self.builder.perform(action, &operands);
                return !matches!((action, &operands[..]), (Action::Check(_), [Value::FALSE]));
            }
        }
        true
    }

    fn labelled(&mut self, statement: &Statement, label: usize, operands: &[Value]) {
        let body = &statement.blocks[0];
        if let (Some(counter), &[Value::Constant(ty, rounds)]) = (statement.result, operands)
            && self.unrolls(body, rounds)
        {
            let round = |pass: &mut Self, round| {
                pass.define(counter, Value::Constant(ty, round));
                pass.block(body)
            };
            let block = self.inner(|pass| _ = (0..rounds).all(|number| round(pass, number)));
            self.builder.nest(Action::Block(label), None, &[], vec![block]);
            return self.forget(statement);
        }
        if statement.action.repeats() {
            self.forget(statement);
        }
        let counter = statement.result.map(|old| (old, self.builder.temporary(old.ty())));
        let block = self.inner(|pass| {
            if let Some((old, new)) = counter {
                pass.define(old, new);
                pass.builder.assume_below(new, operands[0]);
            }
            pass.block(body);
        });
        let action = match statement.action {
            Action::Block(_) => Action::Block(label),
            Action::Loop(_) => Action::Loop(label),
            _ => Action::For(label),
        };
        self.builder.nest(action, counter.map(|(_, new)| new), operands, vec![block]);
        self.forget(statement);
    }

    /// Inner loops go first, so an outer one is weighed in a later round, at its true size.
    fn unrolls(&mut self, body: &[Statement], rounds: u64) -> bool {
        let mut has_loop = false;
        each_statement(body, &mut |statement| has_loop |= statement.action.repeats());
        let grown = size(body).saturating_mul(rounds as usize);
        let fits = rounds <= UNROLLED_ROUNDS && !has_loop && grown <= UNROLLED_STATEMENTS.min(self.room);
        self.room -= if fits { grown } else { 0 };
        fits || rounds <= 1
    }

    fn branch(&mut self, statement: &Statement, condition: Value) -> bool {
        if let Some(bit) = condition.constant() {
            return self.block(&statement.blocks[usize::from(bit == 0)]);
        }
        for (side, block) in statement.blocks.iter().enumerate() {
            // A branch that only fails is a check.
            if let [Statement { action: check @ Action::Check(_), operands, .. }] = &block[..]
                && operands[..] == [Value::FALSE]
            {
                let holds = if side == 0 { self.builder.compute(Op::Not, &[condition]) } else { condition };
                self.builder.perform(*check, &[holds]);
                return self.block(&statement.blocks[1 - side]);
            }
        }
        if statement.blocks.iter().all(|block| is_flat(block)) {
            let variables = assigned(statement);
            variables.iter().for_each(|&variable| _ = self.get(variable));
            let [then, otherwise] = [0, 1].map(|side| self.speculate(&statement.blocks[side]));
            for variable in variables {
                let choices = [&then, &otherwise].map(|side| *side.get(&variable).unwrap_or(&self.held[&variable]));
                let value = self.builder.compute(Op::Select, &[condition, choices[0], choices[1]]);
                self.set(variable, value);
            }
            return true;
        }
        // What follows an exit needs no mask of its own.
        let leaves =
            |side: usize| statement.blocks[side].last().is_some_and(|it| matches!(it.action, Action::Break(_)));
        if let Some(side) = (0..2).find(|&side| leaves(side) && !leaves(1 - side)) {
            let mut blocks = vec![Vec::new(), Vec::new()];
            blocks[side] = self.inner(|pass| _ = pass.block(&statement.blocks[side]));
            self.builder.nest(Action::If, None, &[condition], blocks);
            return self.block(&statement.blocks[1 - side]);
        }
        let mut goes_on = false;
        let blocks = statement.blocks.iter().map(|block| self.inner(|pass| goes_on |= pass.block(block))).collect();
        self.builder.nest(Action::If, None, &[condition], blocks);
        self.forget(statement);
        goes_on
    }

    /// Computes a flat block, and gives what it would set.
    fn speculate(&mut self, block: &[Statement]) -> Held {
        let mut changes = Held::new();
        for statement in block {
            match (statement.action, statement.result) {
                (Action::Set(variable), _) => _ = changes.insert(variable, self.operands(statement)[0]),
                (Action::Get(variable), Some(result)) if changes.contains_key(&variable) => {
                    self.define(result, changes[&variable]);
                }
                _ => _ = self.statement(statement),
            }
        }
        changes
    }
}
