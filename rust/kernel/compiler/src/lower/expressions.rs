//! Operators, calls, and the making of values.

use gangway_portable::{Op, Type, Value};

use super::{Flow, Lowerer, Val};
use crate::check::{Context, Wanted};
use crate::items::{Definition, PRELUDE, word};
use crate::tree::{Comparison, Expr, Node};
use crate::types::{Shape, Ty};
use crate::{constant, refuse};

impl Lowerer<'_> {
    /// It only hands on, so that its frame, which long expressions repeat, stays small.
    pub(super) fn expression(&mut self, expr: &Expr) -> Flow<Val> {
        match &*expr.node {
            Node::Binary(op, left, right) => {
                let (left, right) = (self.scalar(left)?, self.scalar(right)?);
                self.arithmetic(*op, left, right).map(Val::Number)
            }
            Node::Call(function, generics, arguments) => {
                let generics: Vec<_> = generics.iter().map(|ty| self.ty(ty)).collect();
                let arguments = arguments.iter().map(|argument| self.value(argument)).collect::<Flow<_>>()?;
                let result = self.ty(&expr.ty);
                self.call(*function, &generics, arguments, &result)
            }
            Node::Block(statements, value) => {
                statements.iter().try_for_each(|statement| self.place(statement).map(drop))?;
                value.as_ref().map_or(Ok(Val::UNIT), |value| self.value(value))
            }
            Node::And(..) | Node::Or(..) | Node::Labelled(..) | Node::Let(..) | Node::Test(..) | Node::If(..) => {
                self.control(expr)
            }
            Node::Match(..) | Node::Loop(_) | Node::For(..) | Node::Break(..) | Node::Panic(_) => self.control(expr),
            _ => self.simple(expr),
        }
    }

    fn simple(&mut self, expr: &Expr) -> Flow<Val> {
        let ty = self.ty(&expr.ty);
        Ok(match (&*expr.node, ty.scalar()) {
            (Node::Integer(number), Some(scalar)) => Val::Number(Value::integer(scalar, *number)),
            (Node::Real(digits), Some(scalar)) => {
                let real = if scalar == Type::F32 { digits.parse::<f32>().map(f64::from) } else { digits.parse() };
                let Ok(real) = real else { return self.unclear() };
                Val::Number(Value::Constant(scalar, scalar.round(real)))
            }
            (Node::Local(local), _) => self.frame().locals.get(local).cloned().map_or_else(|| self.unclear(), Ok)?,
            (Node::Ignored, _) => Val::Nowhere,
            (Node::Unary(op, operand), _) => {
                Val::Number(self.scalar(operand).map(|it| self.builder.compute(*op, &[it]))?)
            }
            (Node::Compare(comparison, left, right), _) => {
                let of = self.ty(&left.ty);
                let left = if of.scalar().is_some() { self.value(left)? } else { self.place(left)? };
                let right = self.place(right)?;
                Val::Number(self.compare(*comparison, &of, &left, &right)?)
            }
            (Node::Cast(value), Some(to)) => {
                let (from, value) = (self.ty(&value.ty), self.value(value)?);
                let number = if let Some(Shape::Adt(adt)) = from.shape() {
                    self.discriminant(adt, &value)?
                } else {
                    self.number(&value)?
                };
                Val::Number(self.builder.cast(number, to))
            }
            (Node::Assign(op, left, right), _) => {
                let (mut value, place) = (self.value(right)?, self.assignee(left)?);
                if let Some(op) = op {
                    let (old, operand) = (self.number(&place)?, self.number(&value)?);
                    value = Val::Number(self.arithmetic(*op, old, operand)?);
                }
                self.write(&place, &value).map(|()| Val::UNIT)?
            }
            (Node::Borrow(target), _)
                if target.is_place() || ty.shape() == Some(Shape::Reference { mutable: false }) =>
            {
                self.place(target)?.borrowed()
            }
            (Node::Borrow(target), _) => {
                let value = self.value(target)?;
                let place = if let Val::Sequence(..) = value {
                    self.allocate_like(&value, "temporary", &[])?
                } else {
                    self.allocate(&ty.arguments()[0], "temporary")?
                };
                self.write(&place, &value).map(|()| place.borrowed())?
            }
            (Node::Deref(reference), _) => self.place(reference).and_then(|reference| self.target(&reference))?,
            (Node::Field(record, position), _) => {
                self.place(record).and_then(|record| self.field(&record, *position))?
            }
            (Node::Element(sequence, index), _) => {
                let ((first, length, _), index) =
                    (self.place(sequence).and_then(|it| self.sequence(&it))?, self.scalar(index)?);
                self.check_bounds(index, length)?;
                self.advance(&first, index, true)
            }
            (Node::Record(variant, fields, rest), _) => self.record(&ty, *variant, fields, rest.as_ref())?,
            (Node::Array(elements), _) => {
                let elements = elements.iter().map(|element| self.value(element)).collect::<Flow<_>>()?;
                self.array(elements, &ty)?
            }
            (Node::Repeat(element), _) => {
                let (mut first, length) = (self.value(element)?, ty.array().map_or(0, |(_, length)| length));
                first.each(&mut |part| {
                    if let Val::Cell { strides, .. } = part {
                        strides.insert(0, 0);
                    }
                });
                Val::Sequence(Box::new(first), Value::index(length), true)
            }
            _ => return self.unclear(),
        })
    }

    fn assignee(&mut self, left: &Expr) -> Flow<Val> {
        match &*left.node {
            Node::Record(_, fields, _) => {
                fields.iter().map(|(_, it)| self.assignee(it)).collect::<Flow<_>>().map(Val::Record)
            }
            Node::Array(places) => {
                places.iter().map(|place| self.assignee(place)).collect::<Flow<_>>().map(Val::Places)
            }
            _ => self.place(left),
        }
    }

    fn record(&mut self, ty: &Ty, variant: Option<usize>, fields: &[(usize, Expr)], rest: Option<&Expr>) -> Flow<Val> {
        let given = fields.iter().map(|(at, field)| Ok((*at, self.value(field)?))).collect::<Flow<Vec<_>>>()?;
        let mut own = match rest.map(|rest| self.value(rest)).transpose()? {
            Some(Val::Record(own)) => own,
            _ => vec![Val::UNIT; given.len()],
        };
        for (at, value) in given {
            let Some(field) = own.get_mut(at) else { return self.unclear() };
            *field = value;
        }
        let Some(variant) = variant else { return Ok(Val::Record(own)) };
        let Val::Record(mut all) = self.zero(ty)? else { return self.unclear() };
        (all[0], all[variant + 1]) = (Val::Number(Value::Constant(Type::U32, variant as u64)), Val::Record(own));
        Ok(Val::Record(all))
    }

    fn discriminant(&mut self, adt: usize, value: &Val) -> Flow<Value> {
        let (adt, tag) = (&self.program.items.adts[adt], self.field(value, 0).and_then(|tag| self.number(&tag))?);
        let position = self.builder.cast(tag, Type::I64);
        let representation = adt.attributes.iter().filter(|it| it.path().is_ident("repr"));
        let ty = representation.filter_map(|it| Ty::primitive(&it.parse_args::<syn::Ident>().ok()?.to_string())).next();
        let ty = ty.unwrap_or(Ty::of(Shape::Size(Type::I64)));
        let mut offset = Value::integer(Type::I64, 0);
        for (variant, at) in adt.variants.iter().zip(0..) {
            let Some(written) = variant.discriminant else { continue };
            let own = constant::integer(self.program, Context::at(adt.scope), written, Some(&ty))? - at;
            let is_earlier = self.builder.compute(Op::Lt, &[tag, Value::integer(Type::U32, at)]);
            offset = self.builder.compute(Op::Select, &[is_earlier, offset, Value::integer(Type::I64, own)]);
        }
        Ok(self.builder.compute(Op::Add, &[position, offset]))
    }

    fn arithmetic(&mut self, op: Op, left: Value, mut right: Value) -> Flow<Value> {
        let ty = left.ty();
        if matches!(op, Op::Shl | Op::Shr) {
            right = self.builder.cast(right, ty);
        } else if right.ty() != ty {
            return self.unclear();
        } else if matches!(op, Op::Div | Op::Rem) && ty.is_integer() {
            let mut differs = |value, number| {
                let equal = self.builder.compute(Op::Eq, &[value, Value::integer(ty, number)]);
                self.builder.compute(Op::Not, &[equal])
            };
            let (is_some, others) = (differs(right, 0), [differs(left, ty.range().0), differs(right, -1)]);
            let verb = if op == Op::Div { "divide" } else { "calculate the remainder" };
            self.check(
                is_some,
                &format!("attempt to {verb} {}", if op == Op::Div { "by zero" } else { "with a divisor of zero" }),
            )?;
            if ty.is_signed() {
                let fits = self.builder.compute(Op::Or, &others);
                self.check(fits, &format!("attempt to {verb} with overflow"))?;
            }
        }
        Ok(self.builder.compute(op, &[left, right]))
    }

    pub(super) fn compare(&mut self, comparison: Comparison, ty: &Ty, left: &Val, right: &Val) -> Flow<Value> {
        match comparison {
            Comparison::Eq => self.relate(Op::Eq, ty, left, right),
            Comparison::Ne => self.relate(Op::Eq, ty, left, right).map(|equal| self.builder.compute(Op::Not, &[equal])),
            Comparison::Lt => self.relate(Op::Lt, ty, left, right),
            Comparison::Le => self.relate(Op::Le, ty, left, right),
            Comparison::Gt => self.relate(Op::Lt, ty, right, left),
            Comparison::Ge => self.relate(Op::Le, ty, right, left),
        }
    }

    /// `Eq`, `Lt` or `Le`, as Rust derives them.
    fn relate(&mut self, op: Op, ty: &Ty, left: &Val, right: &Val) -> Flow<Value> {
        if ty.scalar() == Some(Type::Bool) && op == Op::Eq {
            let (left, right) = (self.number(left)?, self.number(right)?);
            let opposite = self.builder.compute(Op::Not, &[right]);
            return Ok(self.builder.compute(Op::Xor, &[left, opposite]));
        } else if let Some(scalar) = ty.scalar() {
            let both = [self.number(left)?, self.number(right)?]
                .map(|it| self.builder.cast(it, if scalar == Type::Bool { Type::U8 } else { scalar }));
            return Ok(self.builder.compute(op, &both));
        }
        let operands = [ty.clone().reference(false), ty.clone().reference(false)];
        if let Some(own) =
            self.overload(ty, "PartialEq", "eq", &operands, &[left.clone().borrowed(), right.clone().borrowed()])?
        {
            return if op == Op::Eq {
                self.number(&own)
            } else {
                refuse!(self.span, "a type with its own `eq` has no order here; compare its fields")
            };
        }
        let mut pairs = Vec::new();
        match ty.shape() {
            Some(Shape::Reference { .. }) => {
                pairs.push((ty.arguments()[0].clone(), self.target(left)?, self.target(right)?))
            }
            Some(Shape::Array | Shape::Slice) if op == Op::Eq => {
                let ((these, length, _), (those, other, _)) = (self.sequence(left)?, self.sequence(right)?);
                let (equal, count) =
                    (self.builder.compute(Op::Eq, &[length, other]), self.builder.compute(Op::Min, &[length, other]));
                let all = self.allocate(&Ty::BOOL, "equal")?;
                self.write(&all, &Val::Number(equal))?;
                self.repeat(count, |this, at| {
                    let (left, right) = (this.advance(&these, at, true), this.advance(&those, at, true));
                    let both = [this.number(&all)?, this.relate(op, &ty.arguments()[0], &left, &right)?];
                    let still = this.builder.compute(Op::And, &both);
                    this.write(&all, &Val::Number(still))
                })?;
                return self.number(&all);
            }
            Some(Shape::Adt(adt)) if self.program.items.adts[adt].is_enum => {
                return self.relate_variants(op, adt, ty, left, right);
            }
            Some(Shape::Adt(_) | Shape::Tuple) => {
                for (at, field) in self.checker().fields(ty, 0)?.into_iter().enumerate() {
                    pairs.push((field, self.field(left, at)?, self.field(right, at)?));
                }
            }
            _ => refuse!(self.span, "these cannot be compared here; compare their elements in a loop"),
        }
        pairs.iter().rev().try_fold(if op == Op::Lt { Value::FALSE } else { Value::TRUE }, |rest, (ty, left, right)| {
            let equal = self.relate(Op::Eq, ty, left, right)?;
            let less = if op == Op::Eq { Value::FALSE } else { self.relate(Op::Lt, ty, left, right)? };
            let later = self.builder.compute(Op::And, &[equal, rest]);
            Ok(self.builder.compute(Op::Or, &[less, later]))
        })
    }

    fn relate_variants(&mut self, op: Op, adt: usize, ty: &Ty, left: &Val, right: &Val) -> Flow<Value> {
        let variants = &self.program.items.adts[adt].variants;
        let mut tag = |value| self.field(value, 0).and_then(|tag| self.number(&tag));
        let tags = [tag(left)?, tag(right)?];
        let order = match op != Op::Eq && variants.iter().any(|variant| variant.discriminant.is_some()) {
            true => [self.discriminant(adt, left)?, self.discriminant(adt, right)?],
            false => tags,
        };
        let (mut holds, is_same) = (self.builder.compute(op, &order), self.builder.compute(Op::Eq, &tags));
        for (at, _) in variants.iter().enumerate().filter(|(_, variant)| !variant.fields.is_empty()) {
            let is_this = self.builder.compute(Op::Eq, &[tags[0], Value::Constant(Type::U32, at as u64)]);
            let are_both = self.builder.compute(Op::And, &[is_same, is_this]);
            let fields = Ty::Known(Shape::Tuple, self.checker().fields(ty, at)?);
            let (left, right) = (self.field(left, at + 1)?, self.field(right, at + 1)?);
            holds = self.lazily(are_both, holds, &mut |this| this.relate(op, &fields, &left, &right))?;
        }
        Ok(holds)
    }

    /// Calls the module's own `impl` of a trait, if it has one.
    pub(super) fn overload(
        &mut self,
        this: &Ty,
        of_trait: &str,
        name: &str,
        types: &[Ty],
        arguments: &[Val],
    ) -> Flow<Option<Val>> {
        let wanted = Wanted { this: this.clone(), name: name.into(), of_trait: Some(of_trait.into()), span: self.span };
        let mut checker = self.checker();
        let Some(found) = checker.implementation(&wanted, types)? else { return Ok(None) };
        let generics: Vec<_> = found.generics.iter().map(|ty| checker.table.finished(ty)).collect();
        self.call(found.function, &generics, arguments.to_vec(), this).map(Some)
    }

    fn call(&mut self, number: usize, generics: &[Ty], arguments: Vec<Val>, result: &Ty) -> Flow<Val> {
        let function = &self.program.items.functions[number];
        let is_prelude = function.scope == PRELUDE;
        match function.definition {
            Definition::Constant(..) => {
                let known = self.program.constant(number, generics, self.span)?;
                self.known(&word(function.name), &[&known], &[])
            }
            Definition::Code(_, body) if is_prelude && body.stmts.is_empty() => {
                self.builtin(number, generics, &arguments, result)
            }
            Definition::Code(..) => {
                self.inline(self.program.instance(number, generics, self.span)?, is_prelude, arguments)
            }
        }
    }
}
