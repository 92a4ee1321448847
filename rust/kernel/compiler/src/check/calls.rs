//! Finds the function that a call, a method or an operator means.

use proc_macro2::Span;
use syn::Result;

use super::paths::Meaning;
use super::{Checker, start_of};
use crate::items::{Definition, PRELUDE, trait_of, word};
use crate::plain::Change;
use crate::refuse;
use crate::tree::{Expr, Node};
use crate::types::{Class, Shape, Ty};

/// A function or constant that an `impl` for `this` should have.
pub struct Wanted {
    pub this: Ty,
    pub name: String,
    pub of_trait: Option<String>,
    pub span: Span,
}

/// A function with unknown types for its generic parameters.
#[derive(Clone)]
pub struct Candidate {
    pub function: usize,
    pub generics: Vec<Ty>,
    this: Ty,
    parameters: Vec<Ty>,
    result: Ty,
}

impl Checker<'_> {
    fn candidate(&mut self, function: usize, this: Option<&Ty>) -> Result<Option<Candidate>> {
        let generics = self.unknown_generics(function);
        let context = self.context_of(function, &generics, false)?;
        let own = context.generic("Self").unwrap_or(Ty::UNIT);
        // The signature may have types that follow from `Self`.
        let mark = self.table.mark();
        let fits = this.is_none_or(|this| self.table.unify(&own, this) && self.is_in_class(function, &generics));
        let signature = fits.then(|| {
            self.within(context, |this| match this.program.items.functions[function].definition {
                Definition::Code(signature, _) => this.signature(signature),
                Definition::Constant(ty, _) => Ok((Vec::new(), this.ty(ty)?)),
            })
        });
        self.table.roll_back(mark);
        Ok(signature.transpose()?.map(|(parameters, result)| Candidate {
            function,
            generics,
            this: own,
            parameters,
            result,
        }))
    }

    /// The prelude has `impl`s for all integers, or all floating-point numbers.
    fn is_in_class(&self, function: usize, generics: &[Ty]) -> bool {
        let function = &self.program.items.functions[function];
        let Some(owner) = function.owner.filter(|_| function.scope == PRELUDE) else { return true };
        let first = self.program.items.impls[owner].0.generics.type_params().next();
        let Some(syn::TypeParamBound::Trait(bound)) = first.and_then(|first| first.bounds.first()) else { return true };
        match self.table.class(&generics[0]) {
            _ if bound.path.is_ident("Plain") => {
                matches!(self.shape(&generics[0]), Some(Shape::Scalar(_) | Shape::Size(_) | Shape::Tuple))
                    || matches!(self.table.class(&generics[0]), Some(Class::Integer | Class::Float))
                    || matches!(self.shape(&generics[0]), Some(Shape::Adt(adt)) if self.program.items.adts[adt].scope != PRELUDE)
            }
            Some(Class::Integer) => !bound.path.is_ident("Float"),
            Some(Class::Float) => !bound.path.is_ident("Integer"),
            _ => false,
        }
    }

    /// Lower comes first: a type's own functions, the module's traits, and then the traits of `std`.
    fn rank(&self, function: usize, is_parameter: bool) -> usize {
        let function = &self.program.items.functions[function];
        let block = function.owner.map(|owner| self.program.items.impls[owner].0);
        match block.and_then(trait_of) {
            Some(_) if function.scope == PRELUDE => 3,
            Some(_) => 1,
            None if is_parameter => 2,
            None => 0,
        }
    }

    /// The candidates of the best rank that pass `test`. It leaves no trace in the types.
    fn candidates(&mut self, wanted: &Wanted, test: impl Fn(&mut Self, &Candidate) -> bool) -> Result<Vec<Candidate>> {
        let (items, mut found) = (&self.program.items, Vec::new());
        for &function in items.members.get(&wanted.name).into_iter().flatten() {
            let of_trait = items.functions[function].owner.and_then(|owner| trait_of(items.impls[owner].0));
            if wanted.of_trait.as_ref().is_some_and(|name| of_trait.is_none_or(|it| it.ident != name)) {
                continue;
            }
            let Some(candidate) = self.candidate(function, Some(&wanted.this))? else { continue };
            let mark = self.table.mark();
            if self.table.unify(&candidate.this, &wanted.this) && test(self, &candidate) {
                found.push(candidate);
            }
            self.table.roll_back(mark);
        }
        let is_parameter = self.table.parameter(&wanted.this).is_some();
        let best = found.iter().map(|it| self.rank(it.function, is_parameter)).min();
        found.retain(|it| Some(self.rank(it.function, is_parameter)) == best);
        Ok(found)
    }

    fn accepts(&mut self, candidate: &Candidate, arguments: &[Ty]) -> bool {
        candidate.parameters.len() == arguments.len()
            && candidate.parameters.iter().zip(arguments).all(|(wanted, found)| {
                match (self.target(found), self.target(wanted)) {
                    (Some(found), Some(wanted)) => self.table.unify(&self.unsized_for(&found, &wanted), &wanted),
                    _ => self.table.unify(found, wanted),
                }
            })
    }

    /// The module's own function of a trait for these arguments, if it has one.
    pub fn implementation(&mut self, wanted: &Wanted, arguments: &[Ty]) -> Result<Option<Candidate>> {
        let is_own = |this: &Self, it: &Candidate| this.program.items.functions[it.function].scope != PRELUDE;
        let mut found = self.candidates(wanted, |this, it| is_own(this, it) && this.accepts(it, arguments))?;
        if found.len() > 1 {
            refuse!(wanted.span, "several `impl`s could be meant here; write the types of the operands");
        }
        Ok(found.pop().inspect(|it| _ = self.table.unify(&it.this, &wanted.this) && self.accepts(it, arguments)))
    }

    pub(super) fn operator_call(&mut self, wanted: &Wanted, arguments: Vec<Expr>) -> Result<Expr> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let Some(Candidate { function, generics, result, .. }) = self.implementation(wanted, &types)? else {
            let (this, name) = (self.show(&wanted.this), wanted.of_trait.as_deref().unwrap_or_default());
            refuse!(
                wanted.span,
                "`{this}` has no such operator here; implement `{name}` for these types in this module"
            );
        };
        Ok(Expr::new(Node::Call(function, generics, arguments), result, wanted.span))
    }

    pub(super) fn member_constant(&mut self, wanted: &Wanted) -> Result<Option<Expr>> {
        let items = &self.program.items;
        let found = self
            .candidates(wanted, |_, it| matches!(items.functions[it.function].definition, Definition::Constant(..)))?;
        let Ok([Candidate { function, generics, this, result, .. }]) = <[_; 1]>::try_from(found) else {
            return Ok(None);
        };
        self.unify(&this, &wanted.this, wanted.span)?;
        Ok(Some(Expr::new(Node::Call(function, generics, Vec::new()), result, wanted.span)))
    }

    /// Chooses among the candidates by the arguments, of which `given` have been checked.
    fn apply(
        &mut self,
        wanted: &Wanted,
        mut candidates: Vec<Candidate>,
        written: &[Ty],
        mut given: Vec<Expr>,
        mut rest: Vec<&syn::Expr>,
        hint: Option<&Ty>,
    ) -> Result<Expr> {
        let Wanted { this, name, span, .. } = wanted;
        if candidates.len() > 1 {
            for argument in rest.drain(..) {
                given.push(self.expr(argument, None)?);
            }
            let types: Vec<_> = given.iter().map(|argument| argument.ty.clone()).collect();
            for hint in [None, hint] {
                let (is_open, mark) = (candidates.len() > 1, self.table.mark());
                candidates.retain(|it| {
                    let fits = self.table.unify(&it.this, this) && self.accepts(it, &types);
                    let fits = fits && hint.is_none_or(|hint| self.table.unify(&it.result, hint));
                    self.table.roll_back(mark);
                    fits || !is_open
                });
            }
        }
        let Ok([candidate]) = <[_; 1]>::try_from(candidates) else {
            refuse!(
                *span,
                "it is not clear which `{name}` this is; write the types, as in `<f32 as Trait>::{name}(..)`"
            );
        };
        let Candidate { function, generics, this: own, parameters, result } = candidate;
        if parameters.len() != given.len() + rest.len() {
            refuse!(*span, "`{name}` takes another number of arguments; give it those that it declares");
        }
        self.unify(&own, this, *span)?;
        for (ty, generic) in written.iter().zip(&generics[self.outer_generics(function)..]) {
            self.unify(ty, generic, *span)?;
        }
        let mut arguments = Vec::new();
        for (argument, ty) in given.into_iter().zip(&parameters) {
            arguments.push(self.coerce(argument, ty)?);
        }
        for (argument, ty) in rest.into_iter().zip(&parameters[arguments.len()..]) {
            arguments.push(self.coerced(argument, ty)?);
        }
        // These go by a bound, or by the items' type.
        let implied = match name.as_str() {
            _ if self.program.items.functions[function].scope != PRELUDE => None,
            "from" => self.bound_argument(this, "From")?.map(|ty| (ty, parameters[0].clone())),
            "into" => self.bound_argument(this, "Into")?.map(|ty| (ty, result.clone())),
            "sum" | "product" => Some((self.target(&generics[0]).unwrap_or(generics[0].clone()), result.clone())),
            _ => None,
        };
        implied.map_or(Ok(()), |(found, wanted)| self.unify(&found, &wanted, *span))?;
        Ok(Expr::new(Node::Call(function, generics, arguments), result, *span))
    }

    pub(super) fn call(&mut self, whole: &syn::Expr, call: &syn::ExprCall, hint: Option<&Ty>) -> Result<Expr> {
        let syn::Expr::Path(path) = &*call.func else {
            refuse!(start_of(&call.func), "only a named function can be called here; write one");
        };
        let (span, rest) = (start_of(&call.func), call.args.iter().collect());
        let (wanted, candidates, written) = match self.meaning(path.qself.as_ref(), &path.path)? {
            Meaning::Value(_) => refuse!(span, "this is no function; call one by its name"),
            Meaning::Constructor(ty, variant) => {
                self.follow_hint(&ty, hint);
                let types = self.fields(&ty, variant.unwrap_or(0))?;
                if types.len() != call.args.len() {
                    refuse!(span, "this has {} fields; give a value for each", types.len());
                }
                let fields = call
                    .args
                    .iter()
                    .zip(&types)
                    .enumerate()
                    .map(|(at, (field, ty))| Ok((at, self.coerced(field, ty)?)));
                return Ok(Expr::new(Node::Record(variant, fields.collect::<Result<_>>()?, None), ty, span));
            }
            Meaning::Function(function, written) => {
                let name = word(self.program.items.functions[function].name);
                let candidates = self.candidate(function, None)?.into_iter().collect();
                (Wanted { this: Ty::UNIT, name, of_trait: None, span }, candidates, written)
            }
            Meaning::Member(wanted, written) => {
                // Which `default` or `from` is meant is settled when the types are known.
                let is_late = matches!(wanted.name.as_str(), "default" | "from") && self.shape(&wanted.this).is_none();
                let is_standard =
                    |this: &Self, it: &Candidate| this.program.items.functions[it.function].scope == PRELUDE;
                let mut candidates = self.candidates(&wanted, |this, it| !is_late || is_standard(this, it))?;
                if wanted.name == "from" && self.table.class(&wanted.this).is_some() {
                    candidates = self.candidates(&wanted, |this, it| is_standard(this, it))?;
                }
                if candidates.is_empty() {
                    return Err(self.no_member(&wanted));
                }
                (wanted, candidates, written)
            }
        };
        let call = self.apply(&wanted, candidates, &written, Vec::new(), rest, hint)?;
        self.note_overflow(whole, &call);
        Ok(call)
    }

    pub(super) fn method(&mut self, whole: &syn::Expr, call: &syn::ExprMethodCall, hint: Option<&Ty>) -> Result<Expr> {
        let receiver = self.expr(&call.receiver, None)?;
        let written = call.turbofish.as_ref().map_or(Ok(Vec::new()), |list| self.argument_list(list))?;
        let (name, span) = (word(&call.method), call.method.span());
        let (wanted, candidates, receiver) = self.probe(receiver, &name, span)?;
        let call = self.apply(&wanted, candidates, &written, vec![receiver], call.args.iter().collect(), hint)?;
        self.note_overflow(whole, &call);
        Ok(call)
    }

    /// Notes a call of `std` that would panic on overflow in a debug build.
    fn note_overflow(&mut self, whole: &syn::Expr, call: &Expr) {
        let Node::Call(function, ..) = *call.node else { return };
        let function = &self.program.items.functions[function];
        if function.scope == PRELUDE
            && ["abs", "pow", "sum", "product", "next_power_of_two", "next_multiple_of"]
                .iter()
                .any(|it| function.name == it)
        {
            self.changes.push((whole, Change::Method, call.ty.clone()));
        }
    }

    /// The items of what a `for` can go through.
    pub(super) fn iterator(&mut self, source: Expr) -> Result<Expr> {
        let (span, shown) = (source.span, self.show(&source.ty));
        let Ok((wanted, candidates, source)) = self.probe(source, "into_iter", span) else {
            refuse!(span, "a loop cannot go through `{shown}`; give it a range, an array or a slice");
        };
        self.apply(&wanted, candidates, &[], vec![source], Vec::new(), None)
    }

    pub(super) fn call_method(&mut self, receiver: Expr, name: &str, argument: Expr, span: Span) -> Result<Expr> {
        let (wanted, candidates, receiver) = self.probe(receiver, name, span)?;
        self.apply(&wanted, candidates, &[], vec![receiver, argument], Vec::new(), None)
    }

    /// Rust's search: at each dereference of the receiver, a method that takes it by value, and then by reference.
    fn probe(&mut self, mut receiver: Expr, name: &str, span: Span) -> Result<(Wanted, Vec<Candidate>, Expr)> {
        let mut first = None;
        loop {
            let (ty, head) = (receiver.ty.clone(), self.table.head(&receiver.ty));
            if self.table.class(&ty) == Some(Class::Any) {
                refuse!(span, "the type before `.{name}` is not known yet; write it where the value is declared");
            }
            for borrow in [None, Some(false), Some(true)] {
                let taken = borrow.map_or(ty.clone(), |mutable| ty.clone().reference(mutable));
                for this in self.target(&taken).into_iter().chain([taken.clone()]) {
                    let wanted = Wanted { this, name: name.to_owned(), of_trait: None, span };
                    let items = &self.program.items;
                    let candidates = self.candidates(&wanted, |this, it| {
                        matches!(items.functions[it.function].definition, Definition::Code(signature, _) if signature.receiver().is_some())
                            && this.table.unify(&it.parameters[0], &taken)
                    })?;
                    if !candidates.is_empty() {
                        return Ok((
                            wanted,
                            candidates,
                            if let Some(mutable) = borrow { self.borrow(receiver, mutable)? } else { receiver },
                        ));
                    }
                }
            }
            let is_range = |adt: usize| {
                self.program.items.adts[adt].scope == PRELUDE
                    && word(self.program.items.adts[adt].name).starts_with("ops_Range")
            };
            receiver = match head {
                Ty::Known(Shape::Reference { .. }, _) => {
                    Expr::new(Node::Deref(receiver), head.arguments()[0].clone(), span)
                }
                Ty::Known(Shape::Array, arguments) => {
                    Expr { ty: Ty::Known(Shape::Slice, arguments[..1].to_vec()), ..receiver }
                }
                Ty::Known(Shape::Adt(adt), _) if is_range(adt) && name != "into_iter" => {
                    first = Some(ty);
                    self.iterator(receiver)?
                }
                _ => {
                    return Err(self.no_member(&Wanted {
                        this: first.unwrap_or(ty),
                        name: name.into(),
                        of_trait: None,
                        span,
                    }));
                }
            };
        }
    }

    fn no_member(&self, Wanted { this, name, span, .. }: &Wanted) -> syn::Error {
        let cure = match self.shape(this) {
            Some(Shape::Iterator | Shape::Slice) => "write a `for` loop",
            Some(Shape::Adt(adt)) if self.program.items.adts[adt].scope != PRELUDE => "define it in this module",
            Some(Shape::Adt(_)) => "write a `for` loop, or a `match`",
            _ => "write it as a function in this module",
        };
        syn::Error::new(*span, format!("`{name}` of `{}` is not portable; {cure}", self.show(this)))
    }
}
