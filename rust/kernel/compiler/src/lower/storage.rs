//! Values and places, as trees whose leaves are single numbers.

use std::rc::Rc;

use gangway_portable::{Action, Array, Home, MAX_LOCAL_BYTES, Op, Type, Value, Variable};

use super::builtin::Items;
use super::{Flow, Lowerer, Owner};
use crate::constant::Known;
use crate::refuse;
use crate::types::{Shape, Ty};

/// A shorter array is copied without a loop.
const LOOPED_COPY: u64 = 5;

#[derive(Clone, Debug, PartialEq)]
pub enum Val {
    Number(Value),
    Variable(usize),
    /// An element of an array, whose [`Owner::code`] is `home`. It has a stride for each sequence around it, outermost
    /// first.
    Cell {
        ty: Type,
        home: Value,
        index: Value,
        strides: Vec<u64>,
    },
    /// A tuple or a struct. An enum is the position of its variant, and then a record for each variant.
    Record(Vec<Val>),
    /// An array or a slice: its first element, its length, and whether nothing will change it.
    Sequence(Box<Val>, Value, bool),
    Reference(Box<Val>),
    /// A reference as numbers: the form of its target, and a record of what fills that in.
    Pointer(Rc<Val>, Box<Val>),
    /// A `u32` or `u64` count of items.
    Iterator(Value, Rc<Items>),
    /// `_` on the left of `=`.
    Nowhere,
    /// An array on the left of `=`.
    Places(Vec<Val>),
}

impl Val {
    pub const UNIT: Self = Self::Record(Vec::new());

    pub fn borrowed(self) -> Self {
        Self::Reference(Box::new(self))
    }

    /// Visits all in it, outermost first.
    pub fn each(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        match self {
            Self::Record(fields) => fields.iter_mut().for_each(|field| field.each(visit)),
            Self::Sequence(inner, ..) | Self::Reference(inner) | Self::Pointer(_, inner) => inner.each(visit),
            _ => {}
        }
    }

    fn fixed(mut self) -> Self {
        self.each(&mut |part| {
            if let Self::Sequence(.., is_fixed) = part {
                *is_fixed = true;
            }
        });
        self
    }

    pub(super) fn cell(ty: Type, home: Value, lengths: &[u64]) -> Self {
        let strides = (1..=lengths.len()).map(|from| lengths[from..].iter().product()).collect();
        Self::Cell { ty, home, index: Value::index(0), strides }
    }
}

impl Lowerer<'_> {
    pub fn add_array(&mut self, name: &str, ty: Type, home: Home) -> usize {
        let arrays = &mut self.builder.kernel.arrays;
        let same = |array: &Array| matches!(home, Home::Table(_)) && array.ty == ty && array.home == home;
        arrays.iter().position(same).unwrap_or_else(|| {
            arrays.push(Array { name: name.into(), ty, home });
            arrays.len() - 1
        })
    }

    /// The element at the start of an array that has elements of these lengths.
    pub fn first_of(&self, array: usize, lengths: &[u64]) -> Val {
        Val::cell(self.builder.kernel.arrays[array].ty, Owner::Array(array).code(), lengths)
    }

    pub fn add_variable(&mut self, name: &str, ty: Type) -> usize {
        self.builder.kernel.variables.push(Variable { name: name.into(), ty });
        self.builder.kernel.variables.len() - 1
    }

    fn leaf(&mut self, name: &str, ty: Type, lengths: &[u64]) -> Flow<Val> {
        if lengths.is_empty() {
            return Ok(Val::Variable(self.add_variable(name, ty)));
        }
        let length = lengths.iter().fold(1u64, |all, &one| all.saturating_mul(one.max(1)));
        if length.saturating_mul(ty.bytes()) > MAX_LOCAL_BYTES {
            refuse!(
                self.span,
                "an index may keep {MAX_LOCAL_BYTES} bytes in arrays; take a `#[per_index(n)] &mut [T]`"
            );
        }
        let array = self.add_array(name, ty, Home::Local(length));
        Ok(self.first_of(array, lengths))
    }

    /// A value of this type whose numbers are all zero.
    pub(super) fn zero(&mut self, ty: &Ty) -> Flow<Val> {
        let mut parts = |this: &mut Self, variant| -> Flow<Val> {
            let fields = this.checker().fields(ty, variant)?;
            Ok(Val::Record(fields.iter().map(|field| this.zero(field)).collect::<Flow<_>>()?))
        };
        Ok(match ty.shape() {
            Some(Shape::Scalar(scalar) | Shape::Size(scalar)) => Val::Number(Value::Constant(scalar, 0)),
            Some(Shape::Adt(adt)) if self.program.items.adts[adt].is_enum => {
                let tag = Ok(Val::Number(Value::Constant(Type::U32, 0)));
                let variants =
                    (0..self.program.items.adts[adt].variants.len()).map(|variant| self.deeper(variant, &mut parts));
                Val::Record([tag].into_iter().chain(variants).collect::<Flow<_>>()?)
            }
            Some(Shape::Adt(_) | Shape::Tuple) => self.deeper(0, &mut parts)?,
            Some(Shape::Array | Shape::Slice) => {
                let length = Value::index(ty.array().map_or(0, |(_, length)| length));
                Val::Sequence(Box::new(self.zero(&ty.arguments()[0])?), length, true)
            }
            Some(Shape::Reference { mutable }) => self.zero(&ty.arguments()[0])?.null_reference(!mutable),
            Some(shape @ (Shape::Atomic | Shape::Accumulator | Shape::Accumulators)) => {
                let Some(number) = ty.arguments()[0].scalar() else { return self.unclear() };
                let cell = Val::null(number, &[]);
                if shape == Shape::Atomic { cell } else { Val::Sequence(Box::new(cell), Value::index(0), false) }
            }
            Some(Shape::Iterator) => Val::Nowhere,
            _ => Val::UNIT,
        })
    }

    fn deeper(&mut self, variant: usize, parts: &mut dyn FnMut(&mut Self, usize) -> Flow<Val>) -> Flow<Val> {
        (self.depth, self.steps) = (self.depth + 8, self.steps + 1);
        if self.depth > 2 * super::DEEPEST_EXPRESSION || self.steps > super::MOST_STEPS {
            refuse!(self.span, "this type contains itself, or is too large; keep indices into a slice");
        }
        parts(self, variant).inspect(|_| self.depth -= 8)
    }

    /// A new place for a value of this type.
    pub(super) fn allocate(&mut self, ty: &Ty, name: &str) -> Flow<Val> {
        let form = self.zero(ty)?;
        self.allocate_like(&form, name, &[])
    }

    pub(super) fn allocate_like(&mut self, form: &Val, name: &str, lengths: &[u64]) -> Flow<Val> {
        Ok(match form {
            Val::Number(value) => self.leaf(name, value.ty(), lengths)?,
            Val::Variable(variable) => self.leaf(name, self.builder.kernel.variables[*variable].ty, lengths)?,
            Val::Cell { ty, .. } => self.leaf(name, *ty, lengths)?,
            Val::Record(fields) => {
                Val::Record(fields.iter().map(|it| self.allocate_like(it, name, lengths)).collect::<Flow<_>>()?)
            }
            Val::Sequence(first, length, _) => {
                let Some(count) = length.constant() else { return self.unclear() };
                Val::Sequence(Box::new(self.allocate_like(first, name, &[lengths, &[count]].concat())?), *length, false)
            }
            Val::Pointer(target, parts) => {
                Val::Pointer(target.clone(), Box::new(self.allocate_like(parts, name, lengths)?))
            }
            Val::Reference(_) => refuse!(self.span, "a reference cannot be repeated here; list the array's elements"),
            _ => refuse!(self.span, "an iterator cannot be chosen or changed; write it in the head of its `for`"),
        })
    }

    /// Moves on by `count` elements, and with `enter` leaves the sequence for that element.
    pub fn advance(&mut self, first: &Val, count: Value, enter: bool) -> Val {
        let mut moved = first.clone();
        moved.each(&mut |part| {
            if let Val::Cell { index, strides, .. } = part {
                let stride = if enter { strides.remove(0) } else { strides[0] };
                let distance = self.builder.compute(Op::Mul, &[count, Value::index(stride)]);
                *index = self.builder.compute(Op::Add, &[*index, distance]);
            }
        });
        moved
    }

    pub(super) fn number(&mut self, place: &Val) -> Flow<Value> {
        let kernel = &self.builder.kernel;
        Ok(match *place {
            Val::Number(value) => value,
            Val::Variable(variable) => self.builder.produce(Action::Get(variable), kernel.variables[variable].ty, &[]),
            Val::Cell { ty, home, index, .. } => self.access(home, Action::Load, Some(ty), &[index]),
            Val::Reference(_) | Val::Pointer(..) => return self.target(place).and_then(|target| self.number(&target)),
            _ => return self.unclear(),
        })
    }

    pub(super) fn target(&mut self, reference: &Val) -> Flow<Val> {
        if let Val::Reference(target) = self.read(reference, false)? { Ok(*target) } else { self.unclear() }
    }

    pub(super) fn sequence(&mut self, place: &Val) -> Flow<(Val, Value, bool)> {
        match place {
            Val::Sequence(first, length, is_fixed) => Ok(((**first).clone(), *length, *is_fixed)),
            _ => self.target(place).and_then(|target| self.sequence(&target)),
        }
    }

    pub(super) fn field(&self, record: &Val, position: usize) -> Flow<Val> {
        match record {
            Val::Record(fields) if position < fields.len() => Ok(fields[position].clone()),
            _ => self.unclear(),
        }
    }

    /// The value in a place. Without `copy`, its arrays stay where they are.
    pub(super) fn read(&mut self, place: &Val, copy: bool) -> Flow<Val> {
        Ok(match place {
            Val::Variable(_) | Val::Cell { .. } => Val::Number(self.number(place)?),
            Val::Record(fields) => Val::Record(fields.iter().map(|field| self.read(field, copy)).collect::<Flow<_>>()?),
            Val::Sequence(.., false) if copy => {
                let duplicate = self.allocate_like(place, "copy", &[])?;
                self.write(&duplicate, place)?;
                duplicate.fixed()
            }
            Val::Pointer(form, parts) => self.read_pointer(form, parts)?,
            _ => place.clone(),
        })
    }

    /// The value in a place that nothing will write again while the value is used.
    pub(super) fn take(&mut self, place: &Val) -> Flow<Val> {
        fn fix(value: Val) -> Val {
            match value {
                Val::Record(fields) => Val::Record(fields.into_iter().map(fix).collect()),
                Val::Sequence(..) => value.fixed(),
                other => other,
            }
        }
        self.read(place, false).map(fix)
    }

    pub(super) fn write(&mut self, place: &Val, source: &Val) -> Flow<()> {
        match (place, source) {
            (Val::Nowhere, _) => {}
            (Val::Variable(variable), _) => {
                self.number(source).map(|it| self.builder.perform(Action::Set(*variable), &[it]))?
            }
            (Val::Cell { home, index, .. }, _) => {
                self.number(source).map(|value| self.access(*home, Action::Store, None, &[*index, value]))?;
            }
            (Val::Record(places), Val::Record(values)) if places.len() == values.len() => {
                places.iter().zip(values).try_for_each(|(place, value)| self.write(place, value))?;
            }
            (Val::Places(places), Val::Sequence(first, ..)) => {
                for (place, at) in places.iter().zip(0..) {
                    let value = self.advance(first, Value::index(at), true);
                    self.write(place, &value)?;
                }
            }
            (Val::Sequence(to, length, _), Val::Sequence(from, ..)) => {
                let copy = |this: &mut Self, at| {
                    let (to, from) = (this.advance(to, at, true), this.advance(from, at, true));
                    this.write(&to, &from)
                };
                match length.constant() {
                    Some(short @ ..LOOPED_COPY) => (0..short).try_for_each(|at| copy(self, Value::index(at)))?,
                    _ => self.repeat(*length, copy)?,
                }
            }
            (Val::Pointer(form, parts), _) => self.write_pointer(form, parts, source)?,
            _ => refuse!(self.span, "this cannot be changed here; keep it in a `let mut`, and write its type"),
        }
        Ok(())
    }

    /// A constant's value. `all` has what is at one place in each element of the arrays around it.
    pub(super) fn known(&mut self, name: &str, all: &[&Known], lengths: &[u64]) -> Flow<Val> {
        let inside = |position: Option<usize>| -> Vec<&Known> {
            let parts = all.iter().map(|one| one.parts());
            position.map_or_else(|| parts.clone().flatten().collect(), |at| parts.clone().map(|it| &it[at]).collect())
        };
        Ok(match all.first() {
            None => Val::UNIT,
            Some(Known::Number(value)) if lengths.is_empty() => Val::Number(*value),
            Some(Known::Number(value)) => {
                let bits = all.iter().filter_map(|one| if let Known::Number(it) = one { it.constant() } else { None });
                let table = self.add_array(name, value.ty(), Home::Table(bits.collect()));
                self.first_of(table, lengths)
            }
            Some(Known::Record(fields)) => Val::Record(
                (0..fields.len()).map(|at| self.known(name, &inside(Some(at)), lengths)).collect::<Flow<_>>()?,
            ),
            Some(Known::Array(elements)) => {
                let first = self.known(name, &inside(None), &[lengths, &[elements.len() as u64]].concat())?;
                Val::Sequence(Box::new(first), Value::index(elements.len() as u64), true)
            }
            Some(Known::Reference(_)) if lengths.is_empty() => self.known(name, &inside(None), &[])?.borrowed(),
            Some(Known::Reference(_)) => {
                refuse!(self.span, "a constant array cannot hold references; keep values, or indices")
            }
        })
    }

    pub(super) fn array(&mut self, elements: Vec<Val>, ty: &Ty) -> Flow<Val> {
        let constant = |value: &Val| {
            if let Val::Number(it @ Value::Constant(..)) = value { Some(Known::Number(*it)) } else { None }
        };
        if let Some(all) = elements.iter().map(constant).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()) {
            return self.known("array", &[&Known::Array(all)], &[]);
        }
        let array = self.allocate(ty, "array")?;
        let (first, ..) = self.sequence(&array)?;
        for (element, at) in elements.iter().zip(0..) {
            let place = self.advance(&first, Value::index(at), true);
            self.write(&place, element)?;
        }
        Ok(array.fixed())
    }
}
