//! Types and generic parameters, as they are written.

use gangway_portable::Type;
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{GenericArgument, GenericParam, Generics, PathArguments, PathSegment, Result, TypeParamBound};

use super::Checker;
use crate::items::{Definition, Named, PRELUDE, trait_of, word};
use crate::program::Program;
use crate::types::{Shape, Ty};
use crate::{constant, refuse};

/// What the names in a type mean.
#[derive(Clone, Default)]
pub struct Context {
    pub scope: usize,
    /// Those of the `impl`, of the function, and then `Self`. That of an `impl Trait` has no name.
    pub generics: Vec<(String, Ty)>,
    /// The types of constant parameters.
    pub constants: Vec<(String, Ty)>,
    pub owner: Option<usize>,
    /// How many `impl Trait`s have been read.
    anonymous: usize,
}

impl Context {
    pub fn at(scope: usize) -> Self {
        Self { scope, ..Self::default() }
    }

    pub fn generic(&self, name: &str) -> Option<Ty> {
        self.generics.iter().rev().find(|(known, _)| known == name).map(|(_, ty)| ty.clone())
    }
}

fn parameters(generics: &Generics) -> impl Iterator<Item = (String, Option<&syn::Type>)> {
    generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(it) => Some((word(&it.ident), None)),
        GenericParam::Const(it) => Some((word(&it.ident), Some(&it.ty))),
        GenericParam::Lifetime(_) => None,
    })
}

/// Each with its type, if it is a constant.
fn parameters_of<'a>(program: &Program<'a>, function: usize) -> Vec<(String, Option<&'a syn::Type>)> {
    struct Count(usize);
    impl Visit<'_> for Count {
        fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
            self.0 += 1;
        }
    }
    let function = &program.items.functions[function];
    let mut all: Vec<_> =
        function.owner.into_iter().flat_map(|it| parameters(&program.items.impls[it].0.generics)).collect();
    if let Definition::Code(signature, _) = function.definition {
        let mut anonymous = Count(0);
        signature.inputs.iter().for_each(|input| anonymous.visit_fn_arg(input));
        all.extend(parameters(&signature.generics).chain((0..anonymous.0).map(|number| (number.to_string(), None))));
    }
    all
}

impl<'a> Checker<'a> {
    pub fn is_generic(program: &Program<'_>, function: usize) -> bool {
        !parameters_of(program, function).is_empty()
    }

    /// Whether its expressions can have other types in another instance.
    pub(super) fn has_type_parameters(program: &Program<'_>, function: usize) -> bool {
        program.items.functions[function].inherited.is_some()
            || parameters_of(program, function).iter().any(|it| it.1.is_none())
    }

    /// Unknown arguments for all that a function is generic over.
    pub fn unknown_generics(&mut self, function: usize) -> Vec<Ty> {
        parameters_of(self.program, function).iter().map(|_| self.any()).collect()
    }

    /// How many of a function's generic parameters are its `impl`'s.
    pub(super) fn outer_generics(&self, function: usize) -> usize {
        let items = &self.program.items;
        items.functions[function].owner.map_or(0, |owner| parameters(&items.impls[owner].0.generics).count())
    }

    /// The context of a function, from `inside` it or from a caller.
    pub fn context_of(&mut self, number: usize, generics: &[Ty], inside: bool) -> Result<Context> {
        let function = &self.program.items.functions[number];
        let marks = inside && function.scope != PRELUDE;
        let mark = |name: &str, ty: Ty| {
            (name.to_owned(), if marks { Ty::Parameter(name.to_owned(), Box::new(ty)) } else { ty })
        };
        let mut context = Context { scope: function.scope, owner: function.owner, ..Context::default() };
        for ((name, constant), ty) in parameters_of(self.program, number).into_iter().zip(generics) {
            context.generics.push(mark(&name, ty.clone()));
            if let Some(constant) = constant {
                let ty = self.within(Context::at(function.scope), |this| this.ty(constant))?;
                context.constants.push((name, ty));
            }
        }
        let Some((block, scope)) = function.owner.map(|owner| self.program.items.impls[owner]) else {
            return Ok(context);
        };
        let outer = Context { scope, ..context.clone() };
        let this = self.within(outer.clone(), |this| this.ty(&block.self_ty))?;
        let Some(inherited) = function.inherited else {
            context.generics.push(("Self".into(), this));
            return Ok(context);
        };
        let given = self.within(outer, |this| trait_of(block).map_or(Ok(Vec::new()), |it| this.arguments(it)))?;
        context.generics.extend(parameters(inherited).zip(given).map(|((name, _), ty)| mark(&name, ty)));
        context.generics.push(mark("Self", this));
        Ok(context)
    }

    pub(super) fn note_bounds(&mut self, number: usize) {
        let function = &self.program.items.functions[number];
        let own =
            if let Definition::Code(signature, _) = function.definition { Some(&signature.generics) } else { None };
        for generics in function.owner.map(|owner| &self.program.items.impls[owner].0.generics).into_iter().chain(own) {
            let inline = generics.type_params().map(|parameter| (word(&parameter.ident), &parameter.bounds));
            let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(|predicate| {
                let syn::WherePredicate::Type(predicate) = predicate else { return None };
                let syn::Type::Path(bounded) = &predicate.bounded_ty else { return None };
                Some((word(bounded.path.get_ident()?), &predicate.bounds))
            });
            for (name, bound) in
                inline.chain(clauses).flat_map(|(name, all)| all.iter().map(move |it| (name.clone(), it)))
            {
                let TypeParamBound::Trait(bound) = bound else { continue };
                let Some(last) = bound.path.segments.last() else { continue };
                let argument = match &last.arguments {
                    PathArguments::AngleBracketed(list) => list.args.first(),
                    _ => None,
                };
                let argument = if let Some(GenericArgument::Type(ty)) = argument { Some(ty) } else { None };
                self.bounds.push((name, word(&last.ident), argument));
            }
        }
    }

    /// The `X` of the only bound `Trait<X>` that a type parameter has.
    pub(super) fn bound_argument(&mut self, ty: &Ty, name: &str) -> Result<Option<Ty>> {
        let parameter = self.table.parameter(ty);
        let found: Vec<_> = self.bounds.iter().filter(|it| Some(&it.0) == parameter.as_ref() && it.1 == name).collect();
        if let [&(_, _, Some(argument))] = found[..] { self.ty(argument).map(Some) } else { Ok(None) }
    }

    pub fn within<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.context, context);
        let result = read(self);
        self.context = outer;
        result
    }

    fn context_for(generics: &Generics, scope: usize, arguments: &[Ty]) -> Context {
        let generics = parameters(generics).map(|(name, _)| name).zip(arguments.iter().cloned()).collect();
        Context { scope, generics, ..Context::default() }
    }

    /// The types of the fields of a tuple, or of one variant.
    pub fn fields(&mut self, ty: &Ty, variant: usize) -> Result<Vec<Ty>> {
        let head = self.table.head(ty);
        let Some(Shape::Adt(adt)) = head.shape() else { return Ok(head.arguments().to_vec()) };
        let adt = &self.program.items.adts[adt];
        let mut context = Self::context_for(adt.generics, adt.scope, head.arguments());
        context.generics.push(("Self".into(), head));
        self.within(context, |this| adt.variants[variant].fields.iter().map(|field| this.ty(&field.ty)).collect())
    }

    pub fn ty(&mut self, written: &syn::Type) -> Result<Ty> {
        use syn::Type::*;
        Ok(match written {
            Paren(it) => self.ty(&it.elem)?,
            Group(it) => self.ty(&it.elem)?,
            Infer(_) => self.any(),
            Never(_) => Ty::NEVER,
            Reference(it) => self.ty(&it.elem)?.reference(it.mutability.is_some()),
            Slice(it) => Ty::Known(Shape::Slice, vec![self.ty(&it.elem)?]),
            Array(it) => Ty::Known(Shape::Array, vec![self.ty(&it.elem)?, self.length(&it.len)?]),
            Tuple(it) => Ty::Known(Shape::Tuple, it.elems.iter().map(|one| self.ty(one)).collect::<Result<_>>()?),
            Path(it) => match self.path_type(it.qself.as_ref(), &it.path)? {
                (Some(ty), []) => ty,
                (Some(ty), [name]) => self.associated(&ty, &name.ident)?,
                _ => return Err(Self::no_type(&it.path)),
            },
            ImplTrait(it) => {
                self.context.anonymous += 1;
                match self.context.generic(&(self.context.anonymous - 1).to_string()) {
                    Some(ty) => ty,
                    None => refuse!(it.impl_token.span, "a portable function names the type of its result; write it"),
                }
            }
            Ptr(it) => refuse!(it.star_token.span, "raw pointers are not portable; use a slice and an index"),
            other => refuse!(
                other.span(),
                "functions and trait objects are no values here; `match` on an enum, or be generic"
            ),
        })
    }

    fn no_type(path: &syn::Path) -> syn::Error {
        let name = path.segments.last().map_or(String::new(), |last| word(&last.ident));
        let cure = match name.as_str() {
            "i128" | "u128" => "use two 64-bit integers",
            "char" => "use `u8` or `u32`",
            "Vec" | "Box" | "String" | "str" => "use a slice, or an array of a fixed size",
            "Part" | "Private" => "take `at: Index` and keep local arrays, or move the kernel out of this module",
            _ => "use numbers, `bool`, tuples, arrays, slices, `Option`, and this module's own structs and enums",
        };
        syn::Error::new_spanned(path, format!("the type `{name}` is not portable; {cure}"))
    }

    /// An array's length, or another constant argument.
    pub(super) fn length(&mut self, written: &syn::Expr) -> Result<Ty> {
        if let syn::Expr::Infer(_) = written {
            return Ok(self.any());
        }
        if let syn::Expr::Path(it) = written
            && let Some(ty) = it.path.get_ident().and_then(|name| self.context.generic(&word(name)))
        {
            return Ok(ty);
        }
        let mut context = self.context.clone();
        context.generics.iter_mut().for_each(|(_, ty)| *ty = self.table.finished(ty));
        let number = constant::integer(self.program, context, written, None)?;
        Ok(Ty::of(Shape::Constant(number as u64)))
    }

    pub(super) fn arguments(&mut self, segment: &PathSegment) -> Result<Vec<Ty>> {
        match &segment.arguments {
            PathArguments::AngleBracketed(list) => self.argument_list(list),
            _ => Ok(Vec::new()),
        }
    }

    pub(super) fn argument_list(&mut self, list: &syn::AngleBracketedGenericArguments) -> Result<Vec<Ty>> {
        let arguments = list.args.iter().filter_map(|argument| match argument {
            // The name of a constant is parsed as a type.
            GenericArgument::Type(syn::Type::Path(it)) if matches!(self.named(&it.path), (Named::Function(_), _)) => {
                Some(self.length(&syn::ExprPath { attrs: Vec::new(), qself: None, path: it.path.clone() }.into()))
            }
            GenericArgument::Type(ty) => Some(self.ty(ty)),
            GenericArgument::Const(value) => Some(self.length(value)),
            _ => None,
        });
        arguments.collect()
    }

    pub(super) fn named(&self, path: &syn::Path) -> (Named, usize) {
        let words: Vec<_> = path.segments.iter().map(|segment| word(&segment.ident)).collect();
        match self.context.generic(&words[0]) {
            Some(_) => (Named::External(Vec::new()), 1),
            None => self.program.items.resolve(self.context.scope, &words),
        }
    }

    pub(super) fn adt(&mut self, adt: usize, mut arguments: Vec<Ty>) -> Ty {
        arguments.resize_with(parameters(self.program.items.adts[adt].generics).count(), || self.any());
        Ty::Known(Shape::Adt(adt), arguments)
    }

    /// The type that a path starts with, if it does, and the segments after that. Two are already too many.
    pub(super) fn path_type<'p>(
        &mut self,
        qself: Option<&syn::QSelf>,
        path: &'p syn::Path,
    ) -> Result<(Option<Ty>, &'p [PathSegment])> {
        let last = path.segments.last().map_or(&[][..], std::slice::from_ref);
        if let Some(qself) = qself {
            return Ok((Some(self.ty(&qself.ty)?), last));
        }
        let (named, used) = self.named(path);
        let (segment, items) = (&path.segments[used - 1], &self.program.items);
        let rest = match path.segments.len() - used {
            0 => &[][..],
            1 => last,
            _ => return Ok((None, last)),
        };
        if let Some(ty) = self.context.generic(&word(&path.segments[0].ident)) {
            return Ok((Some(ty), rest));
        }
        let ty = match named {
            Named::Adt(adt) => Some(self.arguments(segment).map(|arguments| self.adt(adt, arguments))?),
            Named::Alias(alias) => {
                let ((alias, scope), mut arguments) = (items.aliases[alias], self.arguments(segment)?);
                arguments.resize_with(parameters(&alias.generics).count(), || self.any());
                let context = Self::context_for(&alias.generics, scope, &arguments);
                Some(self.program.nested(path.span(), || self.within(context, |this| this.ty(&alias.ty)))?)
            }
            Named::External(words) => self.external_type(&words, segment)?,
            _ => None,
        };
        Ok((ty, rest))
    }

    fn external_type(&mut self, words: &[String], segment: &PathSegment) -> Result<Option<Ty>> {
        let name = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [name] | ["primitive", name] | ["sync", "atomic", name] => name,
            _ => return Ok(None),
        };
        let first = self.arguments(segment)?.into_iter().next().unwrap_or_else(|| self.any());
        let atomic = name.strip_prefix("Atomic").and_then(|number| Type::named(&number.to_lowercase()));
        let (is_prelude, number) = (self.context.scope == PRELUDE, self.table.head(&first));
        Ok(match (name, atomic) {
            (_, Some(number)) => Some(Ty::Known(Shape::Atomic, vec![Ty::of(Shape::Scalar(number))])),
            ("Index", _) => Some(Ty::of(Shape::Index)),
            ("Ordering", _) => Some(Ty::of(Shape::Ordering)),
            ("Accumulator", _) => Some(Ty::Known(Shape::Accumulator, vec![first])),
            ("Accumulators", _) => Some(Ty::Known(Shape::Accumulators, vec![first])),
            ("Atomic", _) if is_prelude => Some(Ty::Known(Shape::Atomic, vec![first])),
            ("Iter", _) if is_prelude => Some(Ty::Known(Shape::Iterator, vec![first])),
            ("Unsigned" | "Signed", _) if is_prelude => Some(match number.shape() {
                Some(Shape::Scalar(ty)) => Ty::of(Shape::Scalar(ty.integer(name == "Signed"))),
                Some(Shape::Size(ty)) => Ty::of(Shape::Size(ty.integer(name == "Signed"))),
                _ => self.any(),
            }),
            ("Bytes", _) if is_prelude => {
                let length = number.scalar().map_or_else(|| self.any(), |ty| Ty::of(Shape::Constant(ty.bytes())));
                Some(Ty::Known(Shape::Array, vec![Ty::of(Shape::Scalar(Type::U8)), length]))
            }
            _ => Ty::primitive(name),
        })
    }

    /// The type `name` of the `impl` that we are in, or else of the only one for `ty` that has it.
    fn associated(&mut self, ty: &Ty, name: &syn::Ident) -> Result<Ty> {
        let (items, span) = (&self.program.items, name.span());
        let declared = |owner: usize| {
            items.impls[owner].0.items.iter().find_map(|item| match item {
                syn::ImplItem::Type(it) if it.ident == *name => Some(&it.ty),
                _ => None,
            })
        };
        let is_self = self.context.generic("Self").as_ref() == Some(ty);
        if let Some(written) = self.context.owner.filter(|_| is_self).and_then(declared) {
            return self.program.nested(span, || self.ty(written));
        }
        if name == "Output" && self.table.head(ty).scalar().is_some() {
            return Ok(ty.clone());
        }
        let mut found = Vec::new();
        for (owner, written) in (0..items.impls.len()).filter_map(|owner| Some((owner, declared(owner)?))) {
            let (block, scope) = items.impls[owner];
            let arguments: Vec<_> = parameters(&block.generics).map(|_| self.any()).collect();
            let mut context = Self::context_for(&block.generics, scope, &arguments);
            let (this, mark) = (self.within(context.clone(), |this| this.ty(&block.self_ty))?, self.table.mark());
            if self.table.unify(&this, ty) {
                context.generics.push(("Self".into(), this));
                let ty = self.program.nested(span, || self.within(context, |this| this.ty(written)))?;
                found.push(self.table.finished(&ty));
            }
            self.table.roll_back(mark);
        }
        found.dedup();
        self.only(found, span, name)
    }

    fn only(&self, mut found: Vec<Ty>, span: Span, name: &syn::Ident) -> Result<Ty> {
        match (found.pop(), found.is_empty()) {
            (Some(ty), true) => Ok(ty),
            _ => refuse!(span, "it is not clear which `{name}` this is; write the type itself"),
        }
    }
}
