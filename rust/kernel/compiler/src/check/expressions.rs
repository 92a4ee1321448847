//! Expressions. A hint is what the context would like; it is not enforced here.

use gangway_portable::Type;
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Lit, Member, RangeLimits, Result};

use super::paths::Meaning;
use super::{Checker, start_of};
use crate::items::word;
use crate::plain::Change;
use crate::tree::{Expr, Node};
use crate::types::{Class, Shape, Ty};
use crate::{macros, refuse};

impl Checker<'_> {
    /// It only hands on, so that its frame, which long expressions repeat, stays small.
    pub(super) fn expr(&mut self, whole: &syn::Expr, hint: Option<&Ty>) -> Result<Expr> {
        use syn::Expr::*;
        match whole {
            Paren(syn::ExprParen { expr, .. }) | Group(syn::ExprGroup { expr, .. }) => self.expr(expr, hint),
            Lit(it) => self.literal(Some(whole), &it.lit, hint),
            Path(it) => self.path_value(it.qself.as_ref(), &it.path),
            Unary(it) => self.unary(whole, it, hint),
            Binary(it) => self.binary(whole, it),
            Cast(it) => self.cast(it),
            Index(it) => self.element(it),
            Field(it) => self.field(it),
            Call(it) => self.call(whole, it, hint),
            MethodCall(it) => self.method(whole, it, hint),
            Struct(it) => self.record(it, hint),
            Range(it) => self.range(it),
            Assign(_) | Reference(_) | Tuple(_) | Array(_) | Repeat(_) | Macro(_) => self.compose(whole, hint),
            _ => self.control(whole, hint),
        }
    }

    /// Takes the hint's type arguments, if it is the same kind of type.
    pub(super) fn follow_hint(&mut self, ty: &Ty, hint: Option<&Ty>) {
        let mark = self.table.mark();
        if hint.is_some_and(|hint| self.shape(hint) == self.shape(ty) && !self.table.unify(ty, hint)) {
            self.table.roll_back(mark);
        }
    }

    pub(super) fn literal(&mut self, whole: Option<&syn::Expr>, literal: &Lit, hint: Option<&Ty>) -> Result<Expr> {
        let span = literal.span();
        let (node, class) = match literal {
            Lit::Bool(it) => return Ok(Expr::new(Node::Integer(it.value.into()), Ty::BOOL, span)),
            Lit::Byte(it) => {
                return Ok(Expr::new(Node::Integer(it.value().into()), Ty::of(Shape::Scalar(Type::U8)), span));
            }
            Lit::Int(it) if it.suffix().starts_with('f') => (Node::Real(it.base10_digits().into()), Class::Float),
            Lit::Int(it) => (Node::Integer(it.base10_parse()?), Class::Integer),
            Lit::Float(it) => (Node::Real(it.base10_digits().into()), Class::Float),
            // It is the text of an `expect`, which a device cannot have.
            Lit::Str(_) if hint.and_then(|hint| self.shape(hint)) == Some(Shape::Never) => {
                return Ok(Expr::new(Node::Block(Vec::new(), None), Ty::NEVER, span));
            }
            _ => refuse!(span, "text is not portable; write numbers, or bytes such as `b'a'`"),
        };
        if !literal.suffix().is_empty() {
            let Some(ty) = Ty::primitive(literal.suffix()) else {
                refuse!(span, "the type `{}` is not portable; use one of 64 bits at most", literal.suffix());
            };
            return Ok(Expr::new(node, ty, span));
        }
        let hint = hint.filter(|hint| self.table.class(hint) == Some(class)).cloned();
        let ty = hint.unwrap_or_else(|| self.table.unknown(class));
        self.changes.extend(whole.map(|whole| (std::ptr::from_ref(whole), Change::Literal, ty.clone())));
        Ok(Expr::new(node, ty, span))
    }

    pub(super) fn position(&mut self, ty: &Ty, variant: usize, member: &Member) -> Result<(usize, Ty)> {
        let position = match (self.shape(ty), member) {
            (Some(Shape::Tuple | Shape::Adt(_)), Member::Unnamed(index)) => Some(index.index as usize),
            (Some(Shape::Adt(adt)), Member::Named(name)) => {
                let fields = self.program.items.adts[adt].variants.get(variant).into_iter().flat_map(|it| it.fields);
                fields.into_iter().position(|field| field.ident.as_ref().map(word) == Some(word(name)))
            }
            _ => None,
        };
        match position.map(|at| Ok::<_, syn::Error>(self.fields(ty, variant)?.get(at).map(|ty| (at, ty.clone())))) {
            Some(Ok(Some(found))) => Ok(found),
            Some(Err(error)) => Err(error),
            _ => refuse!(
                member.span(),
                "`{}` has no such field; check the name, or write the value's type",
                self.show(ty)
            ),
        }
    }

    fn field(&mut self, field: &syn::ExprField) -> Result<Expr> {
        let base = self.expr(&field.base, None)?;
        let (span, (base, _)) = (base.span, self.peel(base));
        let (position, ty) = self.position(&base.ty, 0, &field.member)?;
        Ok(Expr::new(Node::Field(base, position), ty, span))
    }

    pub(super) fn constructor(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path) -> Result<(Ty, Option<usize>)> {
        match self.meaning(qself, path)? {
            Meaning::Constructor(ty, variant) => Ok((ty, variant)),
            _ => refuse!(path.span(), "this is no struct or variant of this module; define it here"),
        }
    }

    fn record(&mut self, record: &syn::ExprStruct, hint: Option<&Ty>) -> Result<Expr> {
        let (ty, variant) = self.constructor(record.qself.as_ref(), &record.path)?;
        self.follow_hint(&ty, hint);
        let mut fields = Vec::new();
        for field in &record.fields {
            let (position, wanted) = self.position(&ty, variant.unwrap_or(0), &field.member)?;
            fields.push((position, self.coerced(&field.expr, &wanted)?));
        }
        let rest = record.rest.as_ref().map(|rest| self.coerced(rest, &ty)).transpose()?;
        Ok(Expr::new(Node::Record(variant, fields, rest), ty, record.path.span()))
    }

    fn range(&mut self, range: &syn::ExprRange) -> Result<Expr> {
        let name = match (&range.start, &range.end, range.limits) {
            (None, None, _) => "ops_RangeFull",
            (Some(_), None, _) => "ops_RangeFrom",
            (None, Some(_), RangeLimits::HalfOpen(_)) => "ops_RangeTo",
            (None, Some(_), RangeLimits::Closed(_)) => "ops_RangeToInclusive",
            (Some(_), Some(_), RangeLimits::HalfOpen(_)) => "ops_Range",
            (Some(_), Some(_), RangeLimits::Closed(_)) => "ops_RangeInclusive",
        };
        let ty = self.adt(self.program.items.standard(name), Vec::new());
        let bounds = range.start.iter().chain(&range.end).enumerate();
        let bounds =
            bounds.map(|(at, bound)| Ok((at, self.coerced(bound, &ty.arguments()[0])?))).collect::<Result<_>>()?;
        Ok(Expr::new(
            Node::Record(None, bounds, None),
            ty,
            range.start.as_deref().map_or(range.limits.span(), start_of),
        ))
    }

    /// The left of `=`, which may take a tuple or an array apart.
    fn assignee(&mut self, left: &syn::Expr) -> Result<Expr> {
        let span = start_of(left);
        match left {
            syn::Expr::Infer(_) => Ok(Expr::new(Node::Ignored, self.any(), span)),
            syn::Expr::Tuple(tuple) => {
                let fields = tuple.elems.iter().map(|field| self.assignee(field)).collect::<Result<Vec<_>>>()?;
                Ok(Self::tuple(fields, span))
            }
            syn::Expr::Array(array) => {
                let (element, length) = (self.any(), Ty::of(Shape::Constant(array.elems.len() as u64)));
                let places =
                    array.elems.iter().map(|place| self.assignee(place).and_then(|it| self.coerce(it, &element)));
                let places = places.collect::<Result<_>>()?;
                Ok(Expr::new(Node::Array(places), Ty::Known(Shape::Array, vec![element, length]), span))
            }
            _ => match self.expr(left, None)? {
                place if place.is_place() => self.mutably(place),
                _ => refuse!(span, "this cannot be assigned to here; take the value apart with `let`"),
            },
        }
    }

    fn tuple(fields: Vec<Expr>, span: Span) -> Expr {
        let ty = Ty::Known(Shape::Tuple, fields.iter().map(|field| field.ty.clone()).collect());
        Expr::new(Node::Record(None, fields.into_iter().enumerate().collect(), None), ty, span)
    }

    fn compose(&mut self, whole: &syn::Expr, hint: Option<&Ty>) -> Result<Expr> {
        let (span, hint) = (start_of(whole), hint.map(|hint| self.table.head(hint)));
        let inner = |at: usize, shapes: &[Shape]| {
            hint.as_ref()
                .filter(|hint| hint.shape().is_some_and(|it| shapes.contains(&it)))?
                .arguments()
                .get(at)
                .cloned()
        };
        let element = inner(0, &[Shape::Array, Shape::Slice]).unwrap_or_else(|| self.any());
        let (node, ty) = match whole {
            syn::Expr::Assign(it) => {
                let left = self.assignee(&it.left)?;
                let right = self.coerced(&it.right, &left.ty)?;
                (Node::Assign(None, left, right), Ty::UNIT)
            }
            syn::Expr::Reference(it) => {
                let target = hint.as_ref().and_then(|hint| self.target(hint));
                let place = self.expr(&it.expr, target.as_ref())?;
                return self.borrow(place, it.mutability.is_some());
            }
            syn::Expr::Tuple(it) => {
                let fields = it.elems.iter().enumerate().map(|(at, field)| match inner(at, &[Shape::Tuple]) {
                    Some(ty) => self.coerced(field, &ty),
                    None => self.expr(field, None),
                });
                return Ok(Self::tuple(fields.collect::<Result<_>>()?, span));
            }
            syn::Expr::Array(it) => {
                let elements = it.elems.iter().map(|one| self.coerced(one, &element)).collect::<Result<_>>()?;
                (
                    Node::Array(elements),
                    Ty::Known(Shape::Array, vec![element, Ty::of(Shape::Constant(it.elems.len() as u64))]),
                )
            }
            syn::Expr::Repeat(it) => (
                Node::Repeat(self.coerced(&it.expr, &element)?),
                Ty::Known(Shape::Array, vec![element, self.length(&it.len)?]),
            ),
            syn::Expr::Macro(it) => {
                let (name, span) = macros::name_of(&it.mac);
                let first = it.mac.tokens.clone().into_iter().next();
                let text = first.and_then(|first| syn::parse2::<syn::LitStr>(first.into()).ok());
                let message = match (text, name.as_str()) {
                    (Some(text), _) => text.value().replace("{{", "{").replace("}}", "}"),
                    (None, "panic") => "explicit panic".into(),
                    (None, "unreachable") => "entered unreachable code".into(),
                    (None, _) => "not implemented".into(),
                };
                return Ok(Expr::new(Node::Panic(message), Ty::NEVER, span));
            }
            _ => unreachable!("`expr` passes no other"),
        };
        Ok(Expr::new(node, ty, span))
    }
}
