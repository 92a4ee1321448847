//! Branches, loops and `let`.

use gangway_portable::{Action, Op, Value};

use super::{Flow, Lowerer, Stop, Val};
use crate::tree::{Arm, Expr, Node, Pattern};
use crate::types::Ty;

type Then<'t, 'a> = &'t mut dyn FnMut(&mut Lowerer<'a>) -> Flow<()>;

fn has_test(condition: &Expr) -> bool {
    match &*condition.node {
        Node::And(left, right) => has_test(left) || has_test(right),
        node => matches!(node, Node::Test(..)),
    }
}

impl<'a> Lowerer<'a> {
    fn store(&mut self, place: &Val, expr: Option<&Expr>) -> Flow<()> {
        expr.map_or(Ok(()), |expr| self.value(expr).and_then(|value| self.write(place, &value)))
    }

    fn leave(&mut self, label: usize) -> Flow<()> {
        self.builder.perform(Action::Break(label), &[]);
        Err(Stop::Diverged)
    }

    /// Runs `then` if the condition holds, with what it binds.
    fn when(&mut self, condition: &Expr, then: Then<'_, 'a>) -> Flow<()> {
        match &*condition.node {
            Node::And(left, right) if has_test(condition) => self.when(left, &mut |this| this.when(right, then)),
            Node::Test(pattern, value) => self.place(value).and_then(|value| self.when_matched(pattern, &value, then)),
            _ => self
                .scalar(condition)
                .and_then(|it| self.branch(it, &mut |this, holds| if holds { then(this) } else { Ok(()) })),
        }
    }

    fn when_matched(&mut self, pattern: &Pattern, value: &Val, then: Then<'_, 'a>) -> Flow<()> {
        let matches = self.matches(pattern, value)?;
        self.branch(matches, &mut |this, holds| {
            if holds { this.bind(pattern, value).and_then(|()| then(this)) } else { Ok(()) }
        })
    }

    /// A block whose value `fill` writes, and which it may leave by its label.
    fn exits(&mut self, ty: &Ty, fill: impl FnOnce(&mut Self, usize, &Val) -> Flow<()>) -> Flow<Val> {
        let (label, result) = (self.builder.label(), self.allocate(ty, "value")?);
        let (body, mut goes_on) = self.block(|this| fill(this, label, &result))?;
        gangway_portable::each_statement(&body, &mut |statement| goes_on |= statement.action == Action::Break(label));
        self.builder.nest(Action::Block(label), None, &[], vec![body]);
        if goes_on { self.take(&result) } else { Err(Stop::Diverged) }
    }

    fn choose(&mut self, ty: &Ty, value: &Val, arms: &[Arm]) -> Flow<Val> {
        self.exits(ty, |this, label, result| {
            for (at, Arm { pattern, guard, body }) in arms.iter().enumerate() {
                let mut take = |this: &mut Self| this.store(result, Some(body)).and_then(|()| this.leave(label));
                match (guard, pattern) {
                    (None, _) if at + 1 == arms.len() => this.bind(pattern, value).and_then(|()| take(this))?,
                    (None, _) => this.when_matched(pattern, value, &mut take)?,
                    // The guard is tried for each alternative that matches.
                    (Some(guard), Pattern::Or(cases, locals)) if !locals.is_empty() => {
                        cases
                            .iter()
                            .try_for_each(|it| this.when_matched(it, value, &mut |this| this.when(guard, &mut take)))?;
                    }
                    (Some(guard), _) => this.when_matched(pattern, value, &mut |this| this.when(guard, &mut take))?,
                }
            }
            Err(Stop::Diverged)
        })
    }

    fn conditional(&mut self, ty: &Ty, condition: &Expr, then: &Expr, otherwise: Option<&Expr>) -> Flow<Val> {
        if has_test(condition) {
            return self.exits(ty, |this, label, result| {
                this.when(condition, &mut |this| this.store(result, Some(then)).and_then(|()| this.leave(label)))?;
                this.store(result, otherwise)
            });
        }
        let (condition, side) = (self.scalar(condition)?, |holds| if holds { Some(then) } else { otherwise });
        if let Some(bit) = condition.constant() {
            return side(bit != 0).map_or(Ok(Val::UNIT), |taken| self.value(taken));
        }
        let result = self.allocate(ty, "value")?;
        self.branch(condition, &mut |this, holds| this.store(&result, side(holds)))?;
        self.take(&result)
    }

    fn declare(&mut self, pattern: &Pattern, value: Option<&Expr>, otherwise: Option<&Expr>) -> Flow<()> {
        let Some(value) = value else {
            let mut locals = Vec::new();
            pattern.locals(&mut locals);
            return locals
                .into_iter()
                .try_for_each(|local| self.local_place(local).map(|it| _ = self.frame().locals.insert(local, it)));
        };
        let value = self.place(value)?;
        if let Some(otherwise) = otherwise {
            let matches = self.matches(pattern, &value)?;
            self.branch(matches, &mut |this, holds| if holds { Ok(()) } else { this.place(otherwise).map(drop) })?;
        }
        self.bind(pattern, &value)
    }

    pub(super) fn control(&mut self, expr: &Expr) -> Flow<Val> {
        let ty = self.ty(&expr.ty);
        match &*expr.node {
            Node::If(condition, then, otherwise) => return self.conditional(&ty, condition, then, otherwise.as_ref()),
            Node::Match(value, arms) => return self.place(value).and_then(|value| self.choose(&ty, &value, arms)),
            Node::And(left, right) | Node::Or(left, right) => {
                let (left, is_and) = (self.scalar(left)?, matches!(*expr.node, Node::And(..)));
                let goes_on = if is_and { left } else { self.builder.compute(Op::Not, &[left]) };
                let otherwise = if is_and { Value::FALSE } else { Value::TRUE };
                return self.lazily(goes_on, otherwise, &mut |this| this.scalar(right)).map(Val::Number);
            }
            Node::Labelled(own, inner) => {
                return self.exits(&ty, |this, label, result| {
                    this.frame().labels.insert(*own, (label, result.clone()));
                    this.store(result, Some(inner))
                });
            }
            Node::Let(pattern, value, otherwise) => self.declare(pattern, value.as_ref(), otherwise.as_ref())?,
            Node::Loop(body) => {
                let (label, (body, _)) = (self.builder.label(), self.block(|this| this.place(body).map(drop))?);
                self.builder.nest(Action::Loop(label), None, &[], vec![body]);
                return Err(Stop::Diverged);
            }
            Node::For(pattern, items, body) => {
                let Val::Iterator(count, items) = self.value(items)? else { return self.unclear() };
                self.repeat(count, |this, counter| {
                    let item = this.item(&items, counter)?;
                    this.bind(pattern, &item).and_then(|()| this.place(body).map(drop))
                })?;
            }
            Node::Break(own, value) => {
                let (label, result) = self.frame().labels[own].clone();
                self.store(&result, value.as_ref()).and_then(|()| self.leave(label))?;
            }
            Node::Panic(message) => self.check(Value::FALSE, message)?,
            _ => return self.unclear(),
        }
        Ok(Val::UNIT)
    }

    /// `if condition { test } else { otherwise }`.
    pub(super) fn lazily(
        &mut self,
        condition: Value,
        otherwise: Value,
        test: &mut dyn FnMut(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        if let Some(bit) = condition.constant() {
            return if bit != 0 { test(self) } else { Ok(otherwise) };
        }
        let result = self.allocate(&Ty::BOOL, "holds")?;
        self.branch(condition, &mut |this, holds| {
            let value = if holds { test(this)? } else { otherwise };
            this.write(&result, &Val::Number(value))
        })?;
        self.number(&result)
    }
}
