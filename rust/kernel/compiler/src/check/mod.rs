//! Infers the types of one instance of a function, in the order that rustc does, and refuses what is not portable.
//!
//! A generic function is checked once for each list of arguments, so bounds hardly matter.

mod calls;
mod control;
mod expressions;
mod operators;
mod paths;
mod patterns;
mod written;

use std::mem;

pub use calls::Wanted;
pub use paths::real_constant;
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{FnArg, Result, ReturnType};
pub use written::Context;

use crate::items::{Definition, PRELUDE};
use crate::plain::{Change, Rewrite};
use crate::program::Program;
use crate::refuse;
use crate::tree::{Expr, Instance, Local, Node, Pattern, RETURN};
use crate::types::{Class, Shape, Table, Ty};

pub struct Checker<'a> {
    program: &'a Program<'a>,
    context: Context,
    pub table: Table,
    locals: Vec<Local>,
    /// The locals in scope, oldest first.
    visible: Vec<usize>,
    labels: Vec<Label>,
    /// How many labels have been made.
    label_count: usize,
    /// Changes to the plain function, each made if its type turns out to need it.
    changes: Vec<(*const syn::Expr, Change, Ty)>,
    /// The bounds of type parameters: a parameter, a trait, and its first argument.
    bounds: Vec<(String, String, Option<&'a syn::Type>)>,
}

/// What a `break` can leave.
struct Label {
    name: Option<String>,
    number: usize,
    /// The label of a loop's body, which `continue` leaves.
    body: Option<usize>,
    ty: Ty,
    is_used: bool,
}

impl<'a> Checker<'a> {
    pub fn new(program: &'a Program<'a>, context: Context) -> Self {
        let (table, locals, visible, labels, changes, bounds) = Default::default();
        Self { program, context, table, locals, visible, labels, label_count: RETURN + 1, changes, bounds }
    }

    pub fn function(program: &'a Program<'a>, number: usize, generics: &[Ty]) -> Result<Instance> {
        let function = &program.items.functions[number];
        let mut checker = Self::new(program, Context::at(function.scope));
        checker.context = checker.context_of(number, generics, true)?;
        checker.note_bounds(number);
        let (signature, block) = match function.definition {
            Definition::Code(signature, block) => (signature, block),
            Definition::Constant(ty, value) => {
                let ty = checker.ty(ty)?;
                return checker.constant(value, &ty);
            }
        };
        if let Some(token) = signature.asyncness.map(|it| it.span).or(signature.unsafety.map(|it| it.span)) {
            refuse!(token, "a portable function is a plain one; remove this word");
        }
        let (types, result) = checker.signature(signature)?;
        let parameters = signature.inputs.iter().zip(&types).map(|(input, ty)| match input {
            FnArg::Typed(input) => checker.pattern(&input.pat, ty),
            FnArg::Receiver(input) => {
                let local =
                    checker.declare("self".into(), ty.clone(), input.mutability.is_some() && input.reference.is_none());
                Ok(Pattern::Bind { local, by_reference: false, inner: Box::new(Pattern::Any) })
            }
        });
        let parameters = parameters.collect::<Result<_>>()?;
        checker.labels.push(Label { name: None, number: RETURN, body: None, ty: result.clone(), is_used: false });
        let body = checker.block(block, Some(&result))?;
        let mut body = checker.coerce(body, &result)?;
        if checker.labels[0].is_used {
            body = Expr::new(Node::Labelled(RETURN, body), result, signature.ident.span());
        }
        if function.scope != PRELUDE {
            checker.publish_changes(Self::has_type_parameters(program, number));
        }
        Ok(Instance { parameters, body, locals: checker.locals, table: checker.table })
    }

    /// An expression that is evaluated at compile time, where rustc refuses any overflow.
    pub fn constant(mut self, value: &syn::Expr, ty: &Ty) -> Result<Instance> {
        let body = self.coerced(value, ty)?;
        Ok(Instance { parameters: Vec::new(), body, locals: self.locals, table: self.table })
    }

    /// The types of the parameters, and of the result.
    pub fn signature(&mut self, signature: &syn::Signature) -> Result<(Vec<Ty>, Ty)> {
        let parameters = signature.inputs.iter().map(|input| match input {
            FnArg::Receiver(input) => self.ty(&input.ty),
            FnArg::Typed(input) => self.ty(&input.ty),
        });
        let parameters = parameters.collect::<Result<_>>()?;
        match &signature.output {
            ReturnType::Default => Ok((parameters, Ty::UNIT)),
            ReturnType::Type(_, ty) => Ok((parameters, self.ty(ty)?)),
        }
    }

    fn publish_changes(&mut self, is_generic: bool) {
        let mut rewrites = self.program.rewrites.borrow_mut();
        for (at, change, ty) in mem::take(&mut self.changes) {
            let ty = self.table.finished(&ty);
            if ty.scalar().is_some_and(|scalar| scalar.is_integer() || change == Change::Literal) {
                rewrites.insert(at, Rewrite { change, ty: ty.show(&self.program.items), is_generic });
            }
        }
    }

    fn declare(&mut self, name: String, ty: Ty, mutable: bool) -> usize {
        self.locals.push(Local { name, ty, mutable });
        self.visible.push(self.locals.len() - 1);
        self.locals.len() - 1
    }

    /// Runs `check`, and then forgets the locals that it declared.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let visible = self.visible.len();
        let result = check(self);
        self.visible.truncate(visible);
        result
    }

    fn any(&mut self) -> Ty {
        self.table.unknown(Class::Any)
    }

    fn shape(&self, ty: &Ty) -> Option<Shape> {
        self.table.head(ty).shape()
    }

    fn show(&self, ty: &Ty) -> String {
        match (self.table.head(ty), self.table.class(ty)) {
            (Ty::Unknown(_), Some(Class::Any)) => "_".into(),
            _ => self.table.finished(ty).show(&self.program.items),
        }
    }

    fn unify(&mut self, found: &Ty, wanted: &Ty, span: Span) -> Result<()> {
        if !self.table.unify(found, wanted) {
            refuse!(
                span,
                "expected `{}`, found `{}`; write the types out, or convert with `as`",
                self.show(wanted),
                self.show(found)
            );
        }
        Ok(())
    }

    /// What a reference points at.
    fn target(&self, ty: &Ty) -> Option<Ty> {
        match self.table.head(ty) {
            Ty::Known(Shape::Reference { .. }, mut target) => target.pop(),
            _ => None,
        }
    }

    /// Follows all references, and tells how many there were.
    fn peel(&self, mut expr: Expr) -> (Expr, usize) {
        let mut count = 0;
        while let Some(target) = self.target(&expr.ty) {
            let span = expr.span;
            (expr, count) = (Expr::new(Node::Deref(expr), target, span), count + 1);
        }
        (expr, count)
    }

    fn coerced(&mut self, expr: &syn::Expr, ty: &Ty) -> Result<Expr> {
        let expr = self.expr(expr, Some(ty))?;
        self.coerce(expr, ty)
    }

    fn coerce(&mut self, mut expr: Expr, ty: &Ty) -> Result<Expr> {
        let span = expr.span;
        match (self.shape(&expr.ty), self.shape(ty)) {
            (Some(Shape::Never), _) => return Ok(expr),
            (Some(Shape::Iterator), _) => {}
            (_, Some(Shape::Iterator)) => expr = self.iterator(expr)?,
            (Some(Shape::Reference { .. }), Some(Shape::Reference { .. })) => {
                let (mut found, wanted) =
                    (self.target(&expr.ty).expect("it is one"), self.target(ty).expect("it is one"));
                while let Some(further) = self.target(&found)
                    && !matches!(self.shape(&wanted), None | Some(Shape::Reference { .. }))
                {
                    (expr, found) = (Expr::new(Node::Deref(expr), found, span), further);
                }
                self.unify(&self.unsized_for(&found, &wanted), &wanted, span)?;
                return Ok(Expr { ty: ty.clone(), ..expr });
            }
            _ => {}
        }
        self.unify(&expr.ty, ty, span).map(|()| expr)
    }

    /// An array as a slice, if one is wanted.
    fn unsized_for(&self, found: &Ty, wanted: &Ty) -> Ty {
        match (self.table.head(found), self.shape(wanted)) {
            (Ty::Known(Shape::Array, arguments), Some(Shape::Slice)) => {
                Ty::Known(Shape::Slice, arguments[..1].to_vec())
            }
            _ => found.clone(),
        }
    }
}

/// Where an expression starts, without printing all of it as `Spanned` does.
fn start_of(expr: &syn::Expr) -> Span {
    use syn::Expr::*;
    match expr {
        Assign(it) => start_of(&it.left),
        Binary(it) => start_of(&it.left),
        Call(it) => start_of(&it.func),
        Cast(it) => start_of(&it.expr),
        Field(it) => start_of(&it.base),
        Group(it) => start_of(&it.expr),
        Index(it) => start_of(&it.expr),
        MethodCall(it) => start_of(&it.receiver),
        Array(it) => it.bracket_token.span.open(),
        Block(it) => it.block.brace_token.span.open(),
        ForLoop(it) => it.for_token.span,
        If(it) => it.if_token.span,
        Loop(it) => it.loop_token.span,
        Match(it) => it.match_token.span,
        Paren(it) => it.paren_token.span.open(),
        Reference(it) => it.and_token.span,
        Tuple(it) => it.paren_token.span.open(),
        Unary(it) => it.op.span(),
        While(it) => it.while_token.span,
        other => other.span(),
    }
}
