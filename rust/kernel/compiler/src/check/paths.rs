//! What a path stands for in an expression or a pattern.

use gangway_portable::Type;
use proc_macro2::Span;
use syn::Result;
use syn::spanned::Spanned;

use super::Checker;
use super::calls::Wanted;
use crate::items::{Definition, Named, word};
use crate::refuse;
use crate::tree::{Expr, Node};
use crate::types::{Shape, Ty};

pub enum Meaning {
    Value(Expr),
    /// A struct, or an enum and one of its variants.
    Constructor(Ty, Option<usize>),
    /// A free function, and the generic arguments that are written.
    Function(usize, Vec<Ty>),
    /// A function in an `impl`, and likewise.
    Member(Wanted, Vec<Ty>),
}

/// The type and digits of a constant such as `f32::consts::PI`.
pub fn real_constant(path: &[String]) -> Option<(Type, String)> {
    let [ty, module, name] = path else { return None };
    macro_rules! digits {
        ($($name:ident)+) => {
            match (ty.as_str(), module.as_str(), name.as_str()) {
                $(("f32", "consts", stringify!($name)) => Some((Type::F32, std::f32::consts::$name.to_string())),
                  ("f64", "consts", stringify!($name)) => Some((Type::F64, std::f64::consts::$name.to_string())),)+
                _ => None,
            }
        };
    }
    digits!(
        E FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8 LN_10 LN_2
        LOG10_2 LOG10_E LOG2_10 LOG2_E PI SQRT_2 TAU
    )
}

/// A constant such as `i32::MAX`.
fn number_constant(ty: &Ty, name: &str, span: Span) -> Option<Expr> {
    let scalar = ty.scalar()?;
    macro_rules! digits {
        ($($name:ident)+) => {
            match (scalar, name) {
                $((Type::F32, stringify!($name)) => Node::Real(format!("{:e}", f32::$name)),
                  (Type::F64, stringify!($name)) => Node::Real(format!("{:e}", f64::$name)),)+
                (_, "MIN") => Node::Integer(scalar.range().0),
                (_, "MAX") => Node::Integer(scalar.range().1),
                (_, "BITS") => return Some(Expr::new(Node::Integer(scalar.bits().into()), Ty::primitive("u32")?, span)),
                _ => return None,
            }
        };
    }
    Some(Expr::new(digits!(MIN MAX EPSILON MIN_POSITIVE INFINITY NEG_INFINITY NAN), ty.clone(), span))
}

impl Checker<'_> {
    pub(super) fn meaning(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path) -> Result<Meaning> {
        let (last, items) = (&path.segments[path.segments.len() - 1], &self.program.items);
        let (name, span) = (word(&last.ident), last.ident.span());
        let value = |node, ty| Ok(Meaning::Value(Expr::new(node, ty, span)));
        if qself.is_none() && path.segments.len() == 1 {
            if let Some(&local) = self.visible.iter().rev().find(|&&local| self.locals[local].name == name) {
                return value(Node::Local(local), self.locals[local].ty.clone());
            }
            if let Some((_, ty)) = self.context.constants.iter().find(|(known, _)| *known == name)
                && let Some(Shape::Constant(number)) = self.context.generic(&name).and_then(|it| self.shape(&it))
            {
                return value(Node::Integer(number.into()), ty.clone());
            }
        }
        let (named, used) = self.named(path);
        let (written, left) = (self.arguments(last)?, path.segments.len() - used);
        let wanted = |this, of_trait| Wanted { this, name: name.clone(), of_trait, span };
        match (named, left) {
            _ if qself.is_some() => {}
            (Named::Function(function), 0) => {
                let Definition::Constant(ty, _) = items.functions[function].definition else {
                    return Ok(Meaning::Function(function, written));
                };
                let ty = self.within(super::Context::at(items.functions[function].scope), |this| this.ty(ty))?;
                return value(Node::Call(function, Vec::new(), Vec::new()), ty);
            }
            (Named::Variant(adt, variant), 0) => {
                let owner = path.segments.iter().rev().nth(1).filter(|_| written.is_empty());
                let written = owner.map_or(Ok(written), |owner| self.arguments(owner))?;
                return Ok(Meaning::Constructor(self.adt(adt, written), Some(variant)));
            }
            (Named::Trait(of_trait), 1) => return Ok(Meaning::Member(wanted(self.any(), Some(of_trait)), written)),
            (Named::External(words), _) => {
                let words = [words, (left == 1).then(|| name.clone()).into_iter().collect()].concat();
                if let Some((ty, digits)) = real_constant(&words) {
                    return value(Node::Real(digits), Ty::of(Shape::Scalar(ty)));
                }
                match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                    [.., "Default", "default"] => return Ok(Meaning::Member(wanted(self.any(), None), written)),
                    [.., "Ordering", "Relaxed"] => {
                        return value(Node::Block(Vec::new(), None), Ty::of(Shape::Ordering));
                    }
                    [.., "Ordering", "Acquire" | "Release" | "AcqRel" | "SeqCst"] => {
                        refuse!(span, "devices order nothing between indices; write `Ordering::Relaxed`")
                    }
                    [.., ty, name] => {
                        if let Some(found) = Ty::primitive(ty).and_then(|ty| number_constant(&ty, name, span)) {
                            return Ok(Meaning::Value(found));
                        }
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        let (Some(ty), rest) = self.path_type(qself, path)? else {
            refuse!(path.span(), "`{name}` is not in this module, nor in the portable part of `std`; define it here");
        };
        let head = self.table.head(&ty);
        let adt = if let Some(Shape::Adt(adt)) = head.shape() { Some(&items.adts[adt]) } else { None };
        match adt {
            Some(adt) if rest.is_empty() && !adt.is_enum => return Ok(Meaning::Constructor(ty, None)),
            _ if rest.is_empty() => refuse!(span, "`{name}` is a type, and no value; name one of its values"),
            _ => {}
        }
        if let Some(at) = adt.and_then(|adt| adt.variants.iter().position(|it| adt.is_enum && word(it.name) == name)) {
            return Ok(Meaning::Constructor(ty, Some(at)));
        }
        let of_trait = qself.filter(|it| it.position > 0).map(|it| word(&path.segments[it.position - 1].ident));
        if let Some(found) = number_constant(&head, &name, span).filter(|_| of_trait.is_none())
            && self.table.parameter(&ty).is_none()
        {
            return Ok(Meaning::Value(found));
        }
        Ok(Meaning::Member(wanted(ty, of_trait), written))
    }

    /// A path that is not called.
    pub(super) fn path_value(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path) -> Result<Expr> {
        let span = path.span();
        match self.meaning(qself, path)? {
            Meaning::Value(value) => return Ok(value),
            Meaning::Constructor(ty, variant) if self.fields(&ty, variant.unwrap_or(0))?.is_empty() => {
                return Ok(Expr::new(Node::Record(variant, Vec::new(), None), ty, span));
            }
            Meaning::Member(wanted, _) => {
                if let Some(constant) = self.member_constant(&wanted)? {
                    return Ok(constant);
                }
            }
            _ => {}
        }
        refuse!(span, "this is no portable constant, and a function cannot be passed around; call it")
    }
}
