//! The functions of the prelude that have no body. An iterator is a count, and a way to get the item at a position.

use std::rc::Rc;

use gangway_portable::{Action, Atomic, Input, Op, Type, Value};

use super::{Flow, Lowerer, Val};
use crate::items::word;
use crate::refuse;
use crate::types::{Shape, Ty};

#[derive(Debug, PartialEq)]
pub enum Items {
    /// The numbers from this one on, and whether the last is one past what the count can hold.
    Numbers(Value, Value),
    /// References to the elements from this one on.
    Elements(Val),
    /// Slices: the first element, their length, the distance between their starts, and where one is cut short.
    Pieces(Val, Value, Value, Option<Value>),
    /// Those at `start + position * step`.
    Picked(Rc<Items>, Value, Value),
    Pairs(Rc<Items>, Rc<Items>),
    Copies(Rc<Items>),
}

impl Items {
    fn overlong(&self) -> Option<Value> {
        match self {
            Self::Numbers(_, overlong) => Some(*overlong),
            Self::Picked(inner, ..) => inner.overlong(),
            _ => None,
        }
    }
}

impl Lowerer<'_> {
    fn of(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.builder.compute(op, &[a, b])
    }

    pub(super) fn item(&mut self, items: &Items, counter: Value) -> Flow<Val> {
        let at = self.builder.cast(counter, Type::U64);
        Ok(match items {
            Items::Numbers(start, _) => {
                let offset = self.builder.cast(counter, start.ty());
                Val::Number(self.of(Op::Add, *start, offset))
            }
            Items::Elements(first) => self.advance(first, at, true).borrowed(),
            Items::Pieces(first, length, step, end) => {
                let start = self.of(Op::Mul, at, *step);
                let left = end.map_or(*length, |end| self.of(Op::Sub, end, start));
                Val::Sequence(Box::new(self.advance(first, start, false)), self.of(Op::Min, *length, left), false)
                    .borrowed()
            }
            Items::Picked(inner, start, step) => {
                let distance = self.of(Op::Mul, at, *step);
                let position = self.of(Op::Add, *start, distance);
                self.item(inner, position)?
            }
            Items::Pairs(left, right) => Val::Record(vec![self.item(left, counter)?, self.item(right, counter)?]),
            Items::Copies(inner) => {
                self.item(inner, counter).and_then(|it| self.target(&it)).and_then(|it| self.read(&it, true))?
            }
        })
    }

    fn range(&mut self, range: &Val, is_closed: bool) -> Flow<Val> {
        let start = self.field(range, 0).and_then(|start| self.number(&start))?;
        let Ok(end) = self.field(range, 1).and_then(|end| self.number(&end)) else {
            return Ok(Val::Iterator(Value::index(u64::MAX), Rc::new(Items::Numbers(start, Value::FALSE))));
        };
        if !start.ty().is_integer() {
            refuse!(self.span, "a loop counts in integers; convert the counter with `as`");
        }
        let ty = if start.ty().bits() + u32::from(is_closed) > 32 { Type::U64 } else { Type::U32 };
        let last = self.of(Op::Max, end, start);
        let span = self.of(Op::Sub, last, start);
        let span = self.builder.cast(span, start.ty().integer(false));
        let (mut count, mut overlong) = (self.builder.cast(span, ty), Value::FALSE);
        if is_closed {
            let (has_any, most) = (self.of(Op::Le, start, end), Value::integer(ty, -2));
            if start.ty().bits() == 64 {
                (overlong, count) = (self.of(Op::Lt, most, count), self.of(Op::Min, count, most));
            }
            let one = self.builder.cast(has_any, ty);
            count = self.of(Op::Add, count, one);
        }
        Ok(Val::Iterator(count, Rc::new(Items::Numbers(start, overlong))))
    }

    fn adapt(&mut self, name: &str, count: Value, items: Rc<Items>, other: Option<&Val>) -> Flow<Val> {
        let (count, zero, one) = (self.builder.cast(count, Type::U64), Value::index(0), Value::index(1));
        if let Some(overlong) = items.overlong().filter(|_| matches!(name, "rev" | "len" | "every")) {
            let fits = self.builder.compute(Op::Not, &[overlong]);
            self.check(fits, "a range has more than `u64::MAX` items")?;
        }
        let (count, items) = match (name, other) {
            ("len", _) => return Ok(Val::Number(count)),
            ("shared", _) => return Ok(Val::Iterator(count, items)),
            ("copied", _) => (count, Items::Copies(items)),
            ("rev", _) => (count, Items::Picked(items, self.of(Op::Sub, count, one), Value::index(u64::MAX))),
            ("enumerate", _) => (count, Items::Pairs(Rc::new(Items::Numbers(zero, Value::FALSE)), items)),
            ("zip", Some(Val::Iterator(limit, others))) => {
                let limit = self.builder.cast(*limit, Type::U64);
                (self.of(Op::Min, count, limit), Items::Pairs(items, others.clone()))
            }
            ("take", Some(&Val::Number(most))) => (self.of(Op::Min, count, most), Items::Picked(items, zero, one)),
            ("skip", Some(&Val::Number(skipped))) => {
                let end = self.of(Op::Max, count, skipped);
                (self.of(Op::Sub, end, skipped), Items::Picked(items, skipped, one))
            }
            ("every", Some(&Val::Number(step))) => {
                let (whole, rest) = (self.of(Op::Div, count, step), self.of(Op::Rem, count, step));
                let partial = self.of(Op::Min, rest, one);
                (self.of(Op::Add, whole, partial), Items::Picked(items, zero, step))
            }
            _ => return self.unclear(),
        };
        Ok(Val::Iterator(count, Rc::new(items)))
    }

    fn default(&mut self, ty: &Ty) -> Flow<Val> {
        if let Some(own) = self.overload(ty, "Default", "default", &[], &[])? {
            return Ok(own);
        }
        let adt = if let Some(Shape::Adt(adt)) = ty.shape() { Some(&self.program.items.adts[adt]) } else { None };
        Ok(match (ty.shape(), adt.filter(|adt| adt.is_enum), self.zero(ty)?) {
            (_, Some(adt), Val::Record(mut all)) => {
                let marked =
                    adt.variants.iter().position(|it| it.attributes.iter().any(|it| it.path().is_ident("default")));
                all[0] = Val::Number(Value::Constant(Type::U32, marked.unwrap_or(0) as u64));
                Val::Record(all)
            }
            (Some(Shape::Adt(_) | Shape::Tuple), ..) => {
                Val::Record(self.checker().fields(ty, 0)?.iter().map(|field| self.default(field)).collect::<Flow<_>>()?)
            }
            (Some(Shape::Array), ..) if ty.arguments()[0].scalar().is_none() => {
                let elements = (0..ty.array().map_or(0, |it| it.1.min(32))).map(|_| self.default(&ty.arguments()[0]));
                elements.collect::<Flow<_>>().and_then(|elements| self.array(elements, ty))?
            }
            (.., zero) => zero,
        })
    }

    fn convert(&mut self, from: &Ty, to: &Ty, value: &Val) -> Flow<Val> {
        match to.scalar() {
            _ if from == to => Ok(value.clone()),
            Some(to) if from.scalar().is_some() => {
                let number = self.number(value)?;
                let number = if number.ty() == Type::Bool { self.builder.cast(number, Type::U8) } else { number };
                Ok(Val::Number(self.builder.cast(number, to)))
            }
            _ => match self.overload(to, "From", "from", std::slice::from_ref(from), std::slice::from_ref(value))? {
                Some(converted) => Ok(converted),
                None => refuse!(
                    self.span,
                    "this conversion is not portable, or its type is not clear; write `as`, or a function"
                ),
            },
        }
    }

    pub(super) fn builtin(&mut self, function: usize, generics: &[Ty], arguments: &[Val], result: &Ty) -> Flow<Val> {
        let name = word(self.program.items.functions[function].name);
        let this = self.checker().context_of(function, generics, false)?.generic("Self").unwrap_or(Ty::UNIT);
        let mut numbers = |from: usize| {
            arguments[from..].iter().filter(|it| **it != Val::UNIT).map(|it| self.number(it)).collect::<Flow<Vec<_>>>()
        };
        Ok(match (this.shape(), name.as_str(), arguments) {
            (_, "default", _) => self.default(&this)?,
            (_, "from", [value]) => self.convert(&generics[1], &this, value)?,
            (Some(Shape::Index), ..) => {
                let axis = ["x", "y", "z", "width", "height", "depth"].iter().position(|it| *it == name);
                let input =
                    axis.map_or(Input::Linear, |at| if at < 3 { Input::Position(at) } else { Input::Size(at - 3) });
                Val::Number(Value::Input(Type::U64, input))
            }
            (Some(Shape::Adt(adt)), _, [range]) => {
                self.range(range, self.program.items.adts[adt].name == "ops_RangeInclusive")?
            }
            (Some(Shape::Iterator), _, [Val::Iterator(count, items), rest @ ..]) => {
                self.adapt(&name, *count, items.clone(), rest.first())?
            }
            (Some(Shape::Slice | Shape::Accumulator | Shape::Accumulators), _, [slice, ..]) => {
                let (numbers, (first, length, is_fixed)) = (numbers(1)?, self.sequence(slice)?);
                match (name.as_str(), &numbers[..], &first) {
                    ("len", ..) => Val::Number(length),
                    ("part", &[start, length], _) => {
                        Val::Sequence(Box::new(self.advance(&first, start, false)), length, is_fixed).borrowed()
                    }
                    ("pieces" | "cut_pieces", &[size, step, count], _) => {
                        let end = (name == "cut_pieces").then_some(length);
                        Val::Iterator(count, Rc::new(Items::Pieces(first, size, step, end)))
                    }
                    ("combine", &[ref index @ .., value], &Val::Cell { home, .. }) => {
                        let index = index.first().copied().unwrap_or(Value::index(0));
                        self.check_bounds(index, length)?;
                        self.access(home, Action::Combine, None, &[index, value]);
                        Val::UNIT
                    }
                    _ => Val::Iterator(length, Rc::new(Items::Elements(first))),
                }
            }
            (Some(Shape::Atomic), _, [atomic, ..]) => {
                let (numbers, Val::Cell { home, index, .. }) = (numbers(1)?, self.target(atomic)?) else {
                    return self.unclear();
                };
                let action = |array| Action::Atomic(array, Atomic::named(&name).unwrap_or(Atomic::Exchange));
                let found = self.access(home, action, result.scalar(), &[vec![index], numbers].concat());
                result.scalar().map_or(Val::UNIT, |_| Val::Number(found))
            }
            _ => {
                let (operands, Some(ty)) = (numbers(0)?, result.scalar()) else { return self.unclear() };
                let value = match Op::named(&name) {
                    Some(op) => self.builder.compute(op, &operands),
                    None => self.builder.produce(Action::Compute(Op::Bits), ty, &operands),
                };
                Val::Number(self.builder.cast(value, ty))
            }
        })
    }
}
