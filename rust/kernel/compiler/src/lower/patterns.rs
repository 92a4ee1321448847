//! Tests a value against a pattern, and binds its parts.

use gangway_portable::{Op, Type, Value};

use super::{Flow, Lowerer, Val};
use crate::tree::{Comparison, Pattern};

impl Lowerer<'_> {
    pub(super) fn local_place(&mut self, local: usize) -> Flow<Val> {
        let instance = self.frame().instance.clone();
        self.allocate(&instance.table.finished(&instance.locals[local].ty), &instance.locals[local].name)
    }

    /// The inner patterns, each with its part of a value that has the right variant or length.
    fn parts<'p>(&mut self, pattern: &'p Pattern, value: &Val) -> Flow<Vec<(&'p Pattern, Val)>> {
        Ok(match pattern {
            Pattern::Bind { inner, .. } => vec![(inner, value.clone())],
            Pattern::Deref(inner) => vec![(inner, self.target(value)?)],
            Pattern::Record(variant, fields) => {
                let record = variant.map_or(Ok(value.clone()), |variant| self.field(value, variant + 1))?;
                fields.iter().map(|(at, field)| Ok((field, self.field(&record, *at)?))).collect::<Flow<_>>()?
            }
            Pattern::Slice(before, rest) => {
                let (first, length, is_fixed) = self.sequence(value)?;
                let mut all: Vec<_> =
                    before.iter().zip(0..).map(|(it, at)| (it, self.advance(&first, Value::index(at), true))).collect();
                if let Some((middle, after)) = rest {
                    let mut from_end =
                        |count: usize| self.builder.compute(Op::Sub, &[length, Value::index(count as u64)]);
                    let (count, places) =
                        (from_end(before.len() + after.len()), (1..=after.len()).map(from_end).collect::<Vec<_>>());
                    let start = self.advance(&first, Value::index(before.len() as u64), false);
                    all.push((middle, Val::Sequence(Box::new(start), count, is_fixed)));
                    all.extend(after.iter().rev().zip(places).map(|(it, at)| (it, self.advance(&first, at, true))));
                }
                all
            }
            _ => Vec::new(),
        })
    }

    pub(super) fn matches(&mut self, pattern: &Pattern, value: &Val) -> Flow<Value> {
        let mut compare = |comparison, bound: Option<&crate::tree::Expr>| {
            let Some(bound) = bound else { return Ok(Value::TRUE) };
            let (ty, bound) = (self.ty(&bound.ty), self.value(bound)?);
            self.compare(comparison, &ty, value, &bound)
        };
        let own = match pattern {
            Pattern::Equal(other) => compare(Comparison::Eq, Some(other))?,
            Pattern::Range(start, end, is_closed) => {
                let below = if *is_closed { Comparison::Le } else { Comparison::Lt };
                let both = [compare(Comparison::Ge, start.as_ref())?, compare(below, end.as_ref())?];
                self.builder.compute(Op::And, &both)
            }
            Pattern::Record(Some(variant), _) => {
                let tag = self.field(value, 0).and_then(|tag| self.number(&tag))?;
                self.builder.compute(Op::Eq, &[tag, Value::Constant(Type::U32, *variant as u64)])
            }
            Pattern::Slice(before, rest) => {
                let least = Value::index((before.len() + rest.as_ref().map_or(0, |(_, after)| after.len())) as u64);
                let (_, length, _) = self.sequence(value)?;
                self.builder.compute(if rest.is_some() { Op::Le } else { Op::Eq }, &[least, length])
            }
            Pattern::Or(cases, _) => cases.iter().try_fold(Value::FALSE, |any, case| {
                self.matches(case, value).map(|this| self.builder.compute(Op::Or, &[any, this]))
            })?,
            _ => Value::TRUE,
        };
        self.lazily(own, Value::FALSE, &mut |this| {
            this.parts(pattern, value)?.iter().try_fold(Value::TRUE, |all, (inner, part)| {
                this.matches(inner, part).map(|one| this.builder.compute(Op::And, &[all, one]))
            })
        })
    }

    /// The value is known to match.
    pub(super) fn bind(&mut self, pattern: &Pattern, value: &Val) -> Flow<()> {
        match pattern {
            Pattern::Bind { local, by_reference, .. } => {
                let instance = self.frame().instance.clone();
                let (declared, source) =
                    (&instance.locals[*local], if *by_reference { value.clone().borrowed() } else { value.clone() });
                let bound = if declared.mutable {
                    self.local_place(*local).and_then(|place| self.write(&place, &source).map(|()| place))?
                } else {
                    self.read(&source, true)?
                };
                if let (Val::Number(number), false) = (&bound, self.frame().is_prelude) {
                    self.builder.name(*number, &declared.name);
                }
                self.frame().locals.insert(*local, bound);
            }
            Pattern::Or(cases, locals) if !locals.is_empty() => {
                let places =
                    locals.iter().map(|&local| Ok((local, self.local_place(local)?))).collect::<Flow<Vec<_>>>()?;
                self.bind_first(cases, value, &places)?;
                self.frame().locals.extend(places);
            }
            _ => {}
        }
        self.parts(pattern, value)?.iter().try_for_each(|(inner, part)| self.bind(inner, part))
    }

    fn bind_first(&mut self, cases: &[Pattern], value: &Val, places: &[(usize, Val)]) -> Flow<()> {
        let matches = if cases.len() == 1 { Value::TRUE } else { self.matches(&cases[0], value)? };
        self.branch(matches, &mut |this, holds| {
            if !holds {
                return this.bind_first(&cases[1..], value, places);
            }
            this.bind(&cases[0], value)?;
            places.iter().try_for_each(|(local, place)| {
                let bound = this.frame().locals[local].clone();
                this.write(place, &bound)
            })
        })
    }
}
