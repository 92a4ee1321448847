//! Blocks, branches and loops.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Pat, Result, Stmt};

use super::{Checker, Label, start_of};
use crate::refuse;
use crate::tree::{Arm, Expr, Node, RETURN};
use crate::types::{Shape, Ty};

impl Checker<'_> {
    fn diverges(&self, expr: &Expr) -> bool {
        self.shape(&expr.ty) == Some(Shape::Never)
    }

    pub(super) fn block(&mut self, block: &syn::Block, hint: Option<&Ty>) -> Result<Expr> {
        let outer = self.context.scope;
        self.context.scope = self.program.items.scope_of(block).unwrap_or(outer);
        let (statements, value) = self.scoped(|this| {
            let (mut statements, mut value) = (Vec::new(), None);
            for (at, statement) in block.stmts.iter().enumerate() {
                match statement {
                    Stmt::Local(local) => statements.push(this.local(local)?),
                    Stmt::Expr(expr, None) if at + 1 == block.stmts.len() => value = Some(this.expr(expr, hint)?),
                    Stmt::Expr(expr, _) => statements.push(this.expr(expr, None)?),
                    Stmt::Item(_) | Stmt::Macro(_) => {}
                }
            }
            Ok((statements, value))
        })?;
        self.context.scope = outer;
        let (ty, span) = match &value {
            Some(value) => (value.ty.clone(), value.span),
            None if statements.iter().any(|it| self.diverges(it)) => (Ty::NEVER, block.brace_token.span.open()),
            None => (Ty::UNIT, block.brace_token.span.open()),
        };
        Ok(Expr::new(Node::Block(statements, value), ty, span))
    }

    fn local(&mut self, local: &syn::Local) -> Result<Expr> {
        let (pattern, written) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(self.ty(&typed.ty)?)),
            pattern => (pattern, None),
        };
        let ty = written.unwrap_or_else(|| self.any());
        let value = local.init.as_ref().map(|init| self.coerced(&init.expr, &ty)).transpose()?;
        let otherwise = local.init.iter().flat_map(|init| &init.diverge).next();
        let otherwise = otherwise.map(|(_, otherwise)| self.expr(otherwise, None)).transpose()?;
        let own = if value.as_ref().is_some_and(|value| self.diverges(value)) { Ty::NEVER } else { Ty::UNIT };
        Ok(Expr::new(Node::Let(self.pattern(pattern, &ty)?, value, otherwise), own, local.let_token.span))
    }

    /// The type that the arms of a branch are coerced to.
    fn common(&mut self, hint: Option<&Ty>) -> Ty {
        hint.filter(|hint| self.target(hint).is_some()).cloned().unwrap_or_else(|| self.any())
    }

    fn branch(&mut self, branch: &syn::ExprIf, hint: Option<&Ty>) -> Result<Expr> {
        let ty = if branch.else_branch.is_some() { self.common(hint) } else { Ty::UNIT };
        let (condition, then) = self.scoped(|this| {
            let (condition, then) = (this.coerced(&branch.cond, &Ty::BOOL)?, this.block(&branch.then_branch, hint)?);
            Ok((condition, this.coerce(then, &ty)?))
        })?;
        let otherwise =
            branch.else_branch.as_ref().map(|(_, it)| self.expr(it, hint).and_then(|it| self.coerce(it, &ty)));
        let otherwise = otherwise.transpose()?;
        let diverges = self.diverges(&then) && otherwise.as_ref().is_some_and(|it| self.diverges(it));
        Ok(Expr::new(Node::If(condition, then, otherwise), if diverges { Ty::NEVER } else { ty }, branch.if_token.span))
    }

    fn choice(&mut self, choice: &syn::ExprMatch, hint: Option<&Ty>) -> Result<Expr> {
        let (value, ty) = (self.expr(&choice.expr, None)?, self.common(hint));
        let arms = choice.arms.iter().map(|arm| {
            self.scoped(|this| {
                let pattern = this.pattern(&arm.pat, &value.ty)?;
                let guard = arm.guard.as_ref().map(|(_, guard)| this.coerced(guard, &Ty::BOOL)).transpose()?;
                let body = this.expr(&arm.body, hint)?;
                Ok(Arm { pattern, guard, body: this.coerce(body, &ty)? })
            })
        });
        let arms = arms.collect::<Result<Vec<_>>>()?;
        let ty = if arms.iter().all(|arm| self.diverges(&arm.body)) { Ty::NEVER } else { ty };
        Ok(Expr::new(Node::Match(value, arms), ty, choice.match_token.span))
    }

    /// Checks what a `break` can leave. `inside` is given the label that `continue` goes to.
    fn labelled(
        &mut self,
        name: Option<&syn::Label>,
        is_loop: bool,
        ty: Ty,
        inside: impl FnOnce(&mut Self, usize) -> Result<Expr>,
    ) -> Result<Expr> {
        let (number, name) = (self.label_count, name.map(|label| label.name.ident.to_string()));
        self.label_count += 2;
        self.labels.push(Label { name, number, body: is_loop.then_some(number + 1), ty: ty.clone(), is_used: false });
        let inner = self.scoped(|this| inside(this, number + 1))?;
        let inner = self.coerce(inner, &ty)?;
        let span = inner.span;
        Ok(match self.labels.pop().is_some_and(|label| label.is_used) {
            true => Expr::new(Node::Labelled(number, inner), ty, span),
            false => inner,
        })
    }

    fn loop_body(&mut self, body: &syn::Block, label: usize) -> Result<Expr> {
        let body = self.block(body, None)?;
        let span = body.span;
        Ok(Expr::new(Node::Labelled(label, body), Ty::UNIT, span))
    }

    /// The place in `labels` of what a `break` or `continue` means.
    fn label(&self, name: Option<&syn::Lifetime>, span: Span) -> Result<usize> {
        let name = name.map(|name| name.ident.to_string());
        match self
            .labels
            .iter()
            .rposition(|label| if name.is_some() { label.name == name } else { label.body.is_some() })
        {
            Some(position) => Ok(position),
            None => refuse!(span, "there is no such loop around this; remove it"),
        }
    }

    fn leave(&mut self, position: usize, value: Option<&syn::Expr>, span: Span) -> Result<Expr> {
        let Some(label) = self.labels.get_mut(position) else {
            refuse!(span, "a constant cannot return; write its value")
        };
        label.is_used = true;
        let (number, ty) = (label.number, label.ty.clone());
        let value = match value {
            Some(value) => Some(self.coerced(value, &ty)?),
            None => self.unify(&Ty::UNIT, &ty, span).map(|()| None)?,
        };
        Ok(Expr::new(Node::Break(number, value), Ty::NEVER, span))
    }

    pub(super) fn control(&mut self, whole: &syn::Expr, hint: Option<&Ty>) -> Result<Expr> {
        match whole {
            syn::Expr::If(it) => self.branch(it, hint),
            syn::Expr::Match(it) => self.choice(it, hint),
            syn::Expr::Block(it) if it.label.is_none() => self.block(&it.block, hint),
            syn::Expr::Const(it) => self.block(&it.block, hint),
            _ => self.looping(whole, hint),
        }
    }

    fn looping(&mut self, whole: &syn::Expr, hint: Option<&Ty>) -> Result<Expr> {
        use syn::Expr::*;
        let (span, ty) = (start_of(whole), self.common(hint));
        match whole {
            Block(it) => self.labelled(it.label.as_ref(), false, ty, |this, _| this.block(&it.block, hint)),
            Loop(it) => self.labelled(it.label.as_ref(), true, ty, |this, next| {
                Ok(Expr::new(Node::Loop(this.loop_body(&it.body, next)?), Ty::NEVER, span))
            }),
            While(it) => self.labelled(it.label.as_ref(), true, Ty::UNIT, |this, next| {
                let (condition, body) = (this.coerced(&it.cond, &Ty::BOOL)?, this.loop_body(&it.body, next)?);
                let exit = this.leave(this.labels.len() - 1, None, span)?;
                Ok(Expr::new(
                    Node::Loop(Expr::new(Node::If(condition, body, Some(exit)), Ty::UNIT, span)),
                    Ty::NEVER,
                    span,
                ))
            }),
            ForLoop(it) => {
                let source = self.expr(&it.expr, None)?;
                let items = self.iterator(source)?;
                let item = self.table.head(&items.ty).arguments().first().cloned().unwrap_or(Ty::UNIT);
                self.labelled(it.label.as_ref(), true, Ty::UNIT, |this, next| {
                    let pattern = this.pattern(&it.pat, &item)?;
                    Ok(Expr::new(Node::For(pattern, items, this.loop_body(&it.body, next)?), Ty::UNIT, span))
                })
            }
            Let(it) => {
                let value = self.expr(&it.expr, None)?;
                Ok(Expr::new(Node::Test(self.pattern(&it.pat, &value.ty)?, value), Ty::BOOL, span))
            }
            Break(it) => self.leave(self.label(it.label.as_ref(), span)?, it.expr.as_deref(), span),
            Return(it) => self.leave(RETURN, it.expr.as_deref(), span),
            Continue(it) => match self.labels[self.label(it.label.as_ref(), span)?].body {
                Some(body) => Ok(Expr::new(Node::Break(body, None), Ty::NEVER, span)),
                None => refuse!(span, "only a loop can be continued; write `break`"),
            },
            Closure(it) => refuse!(it.or1_token.span, "closures are not portable; write a `for` loop, or a function"),
            Unsafe(it) => {
                refuse!(it.unsafe_token.span, "`unsafe` is not portable; index as usual, since checks cost little")
            }
            Try(it) => {
                refuse!(it.question_token.span, "`?` is not portable; write `let Some(x) = .. else {{ return .. }}`")
            }
            other => refuse!(other.span(), "this is not portable; compute with numbers, arrays, structs and enums"),
        }
    }
}
