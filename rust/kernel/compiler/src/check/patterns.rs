//! Patterns, with Rust's default binding modes.

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Pat, RangeLimits, Result, Token};

use super::Checker;
use super::paths::Meaning;
use crate::items::{Definition, Named, word};
use crate::refuse;
use crate::tree::Pattern;
use crate::types::{Shape, Ty};

/// `Some` once a reference has been matched through, with whether all of them were mutable.
type Mode = Option<bool>;

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(it) => it.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
        other => matches!(other, Pat::Rest(_)),
    }
}

impl Checker<'_> {
    pub(super) fn pattern(&mut self, pattern: &Pat, ty: &Ty) -> Result<Pattern> {
        self.matching(pattern, ty, None, self.locals.len())
    }

    fn names_constant(&self, name: &syn::Ident) -> bool {
        let items = &self.program.items;
        match items.resolve(self.context.scope, &[word(name)]).0 {
            Named::Variant(..) | Named::Adt(_) => true,
            Named::Function(function) => matches!(items.functions[function].definition, Definition::Constant(..)),
            Named::External(path) => path.len() > 1 && word(name).starts_with(char::is_uppercase),
            _ => false,
        }
    }

    /// The locals from `first` on are of this whole pattern.
    fn matching(&mut self, pattern: &Pat, ty: &Ty, mode: Mode, first: usize) -> Result<Pattern> {
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => return Ok(Pattern::Any),
            Pat::Paren(it) => return self.matching(&it.pat, ty, mode, first),
            Pat::Ident(it) if !self.names_constant(&it.ident) => {
                let reference = if it.by_ref.is_some() { Some(it.mutability.is_some()) } else { mode };
                let (name, own) =
                    (word(&it.ident), reference.map_or(ty.clone(), |mutable| ty.clone().reference(mutable)));
                // The alternatives of `|` bind the same locals.
                let local = match (first..self.locals.len()).find(|&local| self.locals[local].name == name) {
                    Some(local) => self.unify(&own, &self.locals[local].ty.clone(), it.ident.span()).map(|()| local)?,
                    None => self.declare(name, own, it.mutability.is_some() && it.by_ref.is_none()),
                };
                let inner =
                    it.subpat.as_ref().map_or(Ok(Pattern::Any), |(_, inner)| self.matching(inner, ty, mode, first))?;
                return Ok(Pattern::Bind { local, by_reference: reference.is_some(), inner: Box::new(inner) });
            }
            Pat::Or(it) => {
                let cases =
                    it.cases.iter().map(|case| self.matching(case, ty, mode, first)).collect::<Result<Vec<_>>>()?;
                let mut locals = Vec::new();
                cases[0].locals(&mut locals);
                return Ok(Pattern::Or(cases, locals));
            }
            Pat::Reference(it) => {
                let target = self.any();
                self.unify(&target.clone().reference(it.mutability.is_some()), ty, it.and_token.span)?;
                return Ok(Pattern::Deref(Box::new(self.matching(&it.pat, &target, None, first)?)));
            }
            _ => {}
        }
        if let (Some(Shape::Reference { mutable }), Some(target)) = (self.shape(ty), self.target(ty)) {
            let mode = Some(mutable && mode != Some(false));
            return Ok(Pattern::Deref(Box::new(self.matching(pattern, &target, mode, first)?)));
        }
        let span = pattern.span();
        Ok(match pattern {
            Pat::Lit(it) => Pattern::Equal(self.literal(None, &it.lit, Some(ty)).and_then(|it| self.coerce(it, ty))?),
            Pat::Ident(it) => self.named_pattern(None, &it.ident.clone().into(), ty)?,
            Pat::Path(it) => self.named_pattern(it.qself.as_ref(), &it.path, ty)?,
            Pat::Range(it) => {
                let [start, end] =
                    [&it.start, &it.end].map(|bound| bound.as_ref().map(|it| self.coerced(it, ty)).transpose());
                Pattern::Range(start?, end?, matches!(it.limits, RangeLimits::Closed(_)))
            }
            Pat::Tuple(it) => {
                if !it.elems.iter().any(is_rest) {
                    let fields = it.elems.iter().map(|_| self.any()).collect();
                    self.unify(&Ty::Known(Shape::Tuple, fields), ty, span)?;
                }
                self.positional(None, &it.elems, ty, mode, first)?
            }
            Pat::TupleStruct(it) => {
                let (own, variant) = self.constructor(it.qself.as_ref(), &it.path)?;
                self.unify(&own, ty, span)?;
                self.positional(variant, &it.elems, ty, mode, first)?
            }
            Pat::Struct(it) => {
                let (own, variant) = self.constructor(it.qself.as_ref(), &it.path)?;
                self.unify(&own, ty, span)?;
                let fields = it.fields.iter().map(|field| {
                    let (position, ty) = self.position(ty, variant.unwrap_or(0), &field.member)?;
                    Ok((position, self.matching(&field.pat, &ty, mode, first)?))
                });
                Pattern::Record(variant, fields.collect::<Result<_>>()?)
            }
            Pat::Slice(it) => self.elements(it, ty, mode, first)?,
            _ => refuse!(span, "this pattern is not portable; test the value with `if`"),
        })
    }

    fn named_pattern(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path, ty: &Ty) -> Result<Pattern> {
        if let Meaning::Constructor(own, variant) = self.meaning(qself, path)? {
            return self.unify(&own, ty, path.span()).map(|()| Pattern::Record(variant, Vec::new()));
        }
        let value = self.path_value(qself, path)?;
        Ok(Pattern::Equal(self.coerce(value, ty)?))
    }

    fn positional(
        &mut self,
        variant: Option<usize>,
        patterns: &Punctuated<Pat, Token![,]>,
        ty: &Ty,
        mode: Mode,
        first: usize,
    ) -> Result<Pattern> {
        let (types, rest) = (self.fields(ty, variant.unwrap_or(0))?, patterns.iter().position(is_rest));
        if patterns.len() > types.len() + rest.iter().len() {
            refuse!(patterns.span(), "`{}` has fewer fields; write a pattern for each", self.show(ty));
        }
        let fields = patterns.iter().enumerate().filter(|(at, _)| Some(*at) != rest).map(|(at, pattern)| {
            let at = if rest.is_some_and(|rest| at > rest) { at + types.len() - patterns.len() } else { at };
            Ok((at, self.matching(pattern, &types[at], mode, first)?))
        });
        Ok(Pattern::Record(variant, fields.collect::<Result<_>>()?))
    }

    fn elements(&mut self, slice: &syn::PatSlice, ty: &Ty, mode: Mode, first: usize) -> Result<Pattern> {
        let (count, rest) = (slice.elems.len() as u64, slice.elems.iter().position(is_rest));
        let array =
            |element: &Ty, length| Ty::Known(Shape::Array, vec![element.clone(), Ty::of(Shape::Constant(length))]);
        if self.shape(ty) != Some(Shape::Slice) && rest.is_none() {
            let element = self.any();
            self.unify(&array(&element, count), ty, slice.span())?;
        }
        let Ty::Known(Shape::Array | Shape::Slice, arguments) = self.table.head(ty) else {
            refuse!(slice.span(), "`{}` is not known to be an array; write its type", self.show(ty));
        };
        let middle = match arguments.get(1).and_then(|length| self.shape(length)) {
            Some(Shape::Constant(length)) => array(&arguments[0], (length + 1).saturating_sub(count)),
            _ => ty.clone(),
        };
        let patterns = slice.elems.iter().enumerate().map(|(at, pattern)| {
            self.matching(pattern, if Some(at) == rest { &middle } else { &arguments[0] }, mode, first)
        });
        let mut before = patterns.collect::<Result<Vec<_>>>()?;
        let rest = rest.map(|at| {
            let after = before.split_off(at + 1);
            (Box::new(before.remove(at)), after)
        });
        Ok(Pattern::Slice(before, rest))
    }
}
