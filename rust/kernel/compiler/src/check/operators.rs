//! Operators, which are built in for numbers and calls for all else.

use gangway_portable::{Op, Type};
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{BinOp, Result, UnOp};

use super::calls::Wanted;
use super::{Checker, start_of};
use crate::items::{PRELUDE, trait_of};
use crate::plain::Change;
use crate::refuse;
use crate::tree::{Comparison, Expr, Node};
use crate::types::{Class, Shape, Ty};

/// The operation, its trait, and whether it assigns.
fn arithmetic(op: BinOp) -> Option<(Op, &'static str, bool)> {
    macro_rules! table {
        ($($plain:ident $assigning:ident $op:ident,)+) => {
            match op {
                $(BinOp::$plain(_) => Some((Op::$op, stringify!($plain), false)),
                  BinOp::$assigning(_) => Some((Op::$op, stringify!($assigning), true)),)+
                _ => None,
            }
        };
    }
    table! {
        Add AddAssign Add, Sub SubAssign Sub, Mul MulAssign Mul, Div DivAssign Div, Rem RemAssign Rem,
        BitAnd BitAndAssign And, BitOr BitOrAssign Or, BitXor BitXorAssign Xor, Shl ShlAssign Shl, Shr ShrAssign Shr,
    }
}

fn of_trait(this: &Ty, name: &str, span: Span) -> Wanted {
    let method = name.replace("Assign", "_assign").replace("Mut", "_mut").to_lowercase();
    Wanted { this: this.clone(), name: method, of_trait: Some(name.into()), span }
}

fn is_literal(expr: &syn::Expr) -> bool {
    match expr {
        syn::Expr::Paren(it) => is_literal(&it.expr),
        syn::Expr::Group(it) => is_literal(&it.expr),
        other => matches!(other, syn::Expr::Lit(_)),
    }
}

impl Checker<'_> {
    /// Whether it is a number or `bool`, or a reference to one, as far as is known.
    fn is_primitive(&self, ty: &Ty) -> bool {
        match self.target(ty) {
            Some(target) => self.is_primitive(&target),
            None => matches!(self.shape(ty), None | Some(Shape::Scalar(_) | Shape::Size(_) | Shape::Never)),
        }
    }

    pub(super) fn unary(&mut self, whole: &syn::Expr, unary: &syn::ExprUnary, hint: Option<&Ty>) -> Result<Expr> {
        let span = unary.op.span();
        let (op, name) = match unary.op {
            UnOp::Neg(_) => (Op::Neg, "Neg"),
            UnOp::Not(_) => (Op::Not, "Not"),
            _ => {
                let operand = self.expr(&unary.expr, None)?;
                let Some(target) = self.target(&operand.ty) else {
                    refuse!(span, "`{}` is no reference; remove the `*`", self.show(&operand.ty));
                };
                return Ok(Expr::new(Node::Deref(operand), target, span));
            }
        };
        let operand = self.expr(&unary.expr, hint)?;
        if !self.is_primitive(&operand.ty) {
            return self.operator_call(&of_trait(&operand.ty, name, span), vec![operand]);
        }
        let (operand, references) = self.peel(operand);
        let ty = operand.ty.clone();
        if op == Op::Neg && !is_literal(&unary.expr) {
            self.changes.push((whole, Change::Operator([references, 0]), ty.clone()));
        }
        Ok(Expr::new(Node::Unary(op, operand), ty, span))
    }

    pub(super) fn binary(&mut self, whole: &syn::Expr, binary: &syn::ExprBinary) -> Result<Expr> {
        let span = start_of(whole);
        if let BinOp::And(_) | BinOp::Or(_) = binary.op {
            let (left, right) = (self.coerced(&binary.left, &Ty::BOOL)?, self.coerced(&binary.right, &Ty::BOOL)?);
            let node = if let BinOp::And(_) = binary.op { Node::And(left, right) } else { Node::Or(left, right) };
            return Ok(Expr::new(node, Ty::BOOL, span));
        }
        let (left, right) = (self.expr(&binary.left, None)?, self.expr(&binary.right, None)?);
        self.operate(whole, binary, left, right)
    }

    #[inline(never)]
    fn operate(&mut self, whole: &syn::Expr, binary: &syn::ExprBinary, left: Expr, right: Expr) -> Result<Expr> {
        let (span, sign) = (left.span, binary.op.span());
        let Some((op, name, assigns)) = arithmetic(binary.op) else { return self.compare(binary.op, left, right) };
        let left = if assigns { self.mutably(left)? } else { left };
        if !self.is_primitive(&left.ty) || !self.is_primitive(&right.ty) {
            let wanted = of_trait(&left.ty, name, sign);
            return self.operator_call(&wanted, vec![if assigns { left.borrowed(true) } else { left }, right]);
        }
        let ((left, these), (right, those)) = (self.peel(left), self.peel(right));
        let (ty, is_parameter) = (left.ty.clone(), self.table.parameter(&left.ty).is_some());
        if !matches!(op, Op::Shl | Op::Shr) {
            self.unify(&right.ty, &ty, sign)?;
        } else if is_parameter {
            // Only the bound knows the type of the count.
            self.changes.retain(|(at, change, _)| *change != Change::Literal || !std::ptr::eq(*at, &*binary.right));
        }
        if matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Shr) && !(is_parameter && these + those > 0) {
            self.changes.push((whole, Change::Operator([these, those]), ty.clone()));
        }
        Ok(match assigns {
            true => Expr::new(Node::Assign(Some(op), left, right), Ty::UNIT, span),
            false => Expr::new(Node::Binary(op, left, right), ty, span),
        })
    }

    fn compare(&mut self, op: BinOp, left: Expr, right: Expr) -> Result<Expr> {
        let comparison = match op {
            BinOp::Eq(_) => Comparison::Eq,
            BinOp::Ne(_) => Comparison::Ne,
            BinOp::Lt(_) => Comparison::Lt,
            BinOp::Le(_) => Comparison::Le,
            BinOp::Gt(_) => Comparison::Gt,
            _ => Comparison::Ge,
        };
        let (span, (left, _), (right, _)) = (left.span, self.peel(left), self.peel(right));
        self.unify(&self.unsized_for(&right.ty, &left.ty), &self.unsized_for(&left.ty, &right.ty), op.span())?;
        Ok(Expr::new(Node::Compare(comparison, left, right), Ty::BOOL, span))
    }

    pub(super) fn cast(&mut self, cast: &syn::ExprCast) -> Result<Expr> {
        let ty = self.ty(&cast.ty)?;
        // As in rustc, a literal takes the type that it is cast to, but nothing else does.
        let mut inner = &*cast.expr;
        while let syn::Expr::Paren(syn::ExprParen { expr, .. }) | syn::Expr::Unary(syn::ExprUnary { expr, .. }) = inner
        {
            inner = expr;
        }
        let value = self.expr(&cast.expr, is_literal(inner).then_some(&ty))?;
        if self.target(&ty).is_some() {
            return self.coerce(value, &ty);
        }
        if self.table.class(&ty).is_none() && self.shape(&ty) != Some(Shape::Scalar(Type::Bool)) {
            refuse!(cast.ty.span(), "`as` gives only numbers here; write a function that makes a `{}`", self.show(&ty));
        }
        let span = value.span;
        Ok(Expr::new(Node::Cast(value), ty, span))
    }

    pub(super) fn element(&mut self, indexing: &syn::ExprIndex) -> Result<Expr> {
        let base = self.expr(&indexing.expr, None)?;
        let (span, (base, _), index) = (start_of(&indexing.expr), self.peel(base), self.expr(&indexing.index, None)?);
        let call = match self.table.head(&base.ty) {
            Ty::Known(Shape::Array | Shape::Slice, arguments) => {
                if self.table.class(&index.ty).is_some_and(|class| class != Class::Float) {
                    let index = self.coerce(index, &Ty::USIZE)?;
                    return Ok(Expr::new(Node::Element(base, index), arguments[0].clone(), span));
                }
                let bracket = indexing.bracket_token.span.open();
                self.call_method(index, "cut", base.borrowed(false), bracket)?
            }
            _ => self.operator_call(&of_trait(&base.ty, "Index", span), vec![base.borrowed(false), index])?,
        };
        let target = self.target(&call.ty).unwrap_or(Ty::UNIT);
        Ok(Expr::new(Node::Deref(call), target, span))
    }

    /// The same place to be written, which `IndexMut` reaches where `Index` did.
    pub(super) fn mutably(&mut self, Expr { node, ty, span }: Expr) -> Result<Expr> {
        let items = &self.program.items;
        let is_index = |function: usize| {
            let implemented = items.functions[function].owner.and_then(|owner| trait_of(items.impls[owner].0));
            implemented.is_some_and(|it| it.ident == "Index")
        };
        let is_cut =
            |function: usize| items.functions[function].scope == PRELUDE && items.functions[function].name == "cut";
        let node = match *node {
            Node::Field(base, position) => Node::Field(self.mutably(base)?, position),
            Node::Element(base, index) => Node::Element(self.mutably(base)?, index),
            Node::Deref(reference) => Node::Deref(self.mutably(reference)?),
            Node::Borrow(target) => Node::Borrow(self.mutably(target)?),
            Node::Call(function, _, mut arguments) if is_index(function) && arguments.len() == 2 => {
                let (base, _) = self.peel(arguments.remove(0));
                let wanted = of_trait(&base.ty, "IndexMut", span);
                return self
                    .mutably(base)
                    .and_then(|base| self.operator_call(&wanted, vec![base.borrowed(true), arguments.remove(0)]));
            }
            Node::Call(function, generics, arguments) if is_cut(function) => {
                Node::Call(function, generics, arguments.into_iter().map(|it| self.mutably(it)).collect::<Result<_>>()?)
            }
            other => other,
        };
        Ok(Expr::new(node, ty, span))
    }

    pub(super) fn borrow(&mut self, place: Expr, mutable: bool) -> Result<Expr> {
        Ok(if mutable { self.mutably(place)? } else { place }.borrowed(mutable))
    }
}
