//! Reads a kernel's options and signature, and refuses what is wrong in their form. Types are left to the compiler.

use proc_macro2::{Literal, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::{ParseStream, Parser};
use syn::{
    Attribute, Error, Expr, ExprLit, ExprRange, ExprUnary, FnArg, Ident, ItemFn, Lit, LitStr, Pat, RangeLimits, Result,
    ReturnType, Signature, Token, Type, UnOp,
};

const MAX_PARAMETERS: usize = 255;
const MAX_VARIANTS: i128 = 64;

pub struct Kernel {
    /// Without its parameters' `per_index` attributes and doc comments.
    pub function: ItemFn,
    pub part: Parameter,
    pub parameters: Vec<Parameter>,
    pub specialized: Vec<Specialized>,
    pub check: Option<Expr>,
    pub coarse: bool,
    pub in_place: bool,
    pub overwrites: bool,
    /// Each a format and its text. Only Gangway's own kernels have any.
    pub attachments: Vec<(LitStr, Expr)>,
}

pub struct Parameter {
    pub ident: Ident,
    pub ty: Type,
    pub per_index: Option<PerIndex>,
    pub doc: Vec<Attribute>,
}

pub enum PerIndex {
    Literal(u32),
    /// The position of the parameter that holds the count.
    Parameter(usize),
}

pub struct Specialized {
    pub position: usize,
    /// `None` stands for every value of the type.
    pub values: Option<Vec<TokenStream>>,
}

impl Kernel {
    pub fn new(options: TokenStream, function: TokenStream) -> Result<Self> {
        Self::of(options, syn::parse2(function)?)
    }

    pub fn of(options: TokenStream, mut function: ItemFn) -> Result<Self> {
        check_signature(&function.sig)?;
        let (part, parameters) = parameters(&mut function.sig)?;
        let mut kernel = Self {
            function,
            part,
            parameters,
            specialized: Vec::new(),
            check: None,
            coarse: false,
            in_place: false,
            overwrites: false,
            attachments: Vec::new(),
        };
        syn::meta::parser(|option| kernel.option(&option)).parse2(options)?;
        Ok(kernel)
    }

    fn option(&mut self, option: &ParseNestedMeta<'_>) -> Result<()> {
        if option.path.is_ident("specialize") {
            return option.parse_nested_meta(|entry| self.specialize(&entry));
        } else if option.path.is_ident("check") {
            if self.check.replace(option.value()?.parse()?).is_some() {
                return Err(option.error("a kernel has one `check`"));
            }
        } else if option.path.is_ident("coarse") {
            self.coarse = true;
        } else if option.path.is_ident("in_place") {
            self.in_place = true;
        } else if option.path.is_ident("overwrites") {
            self.overwrites = true;
        } else if option.path.is_ident("attach") {
            let list;
            syn::parenthesized!(list in option.input);
            let entry =
                |input: ParseStream<'_>| Ok((input.parse()?, input.parse::<Token![=]>().and_then(|_| input.parse())?));
            self.attachments.extend(list.parse_terminated(entry, Token![,])?);
        } else {
            return Err(option.error("expected `specialize(..)`, `check = ..`, `coarse`, `in_place` or `overwrites`"));
        }
        Ok(())
    }

    fn specialize(&mut self, entry: &ParseNestedMeta<'_>) -> Result<()> {
        let position = position_of(&self.parameters, entry.path.require_ident()?)?;
        if self.specialized.iter().any(|other| other.position == position) {
            return Err(entry.error("this parameter is specialized already"));
        }
        let values = if entry.input.peek(Token![=]) { Some(values(&entry.value()?.parse()?)?) } else { None };
        self.specialized.push(Specialized { position, values });
        Ok(())
    }
}

fn check_signature(signature: &Signature) -> Result<()> {
    let refuse = |tokens: &dyn ToTokens, message| Err(Error::new_spanned(tokens, message));
    if signature.generics.lt_token.is_some() || signature.generics.where_clause.is_some() {
        refuse(&signature.generics, "a kernel cannot be generic; call a generic function from it")
    } else if let Some(token) = &signature.asyncness {
        refuse(token, "a kernel cannot be `async`")
    } else if let Some(token) = &signature.unsafety {
        refuse(token, "a kernel cannot be `unsafe`, since Java can pass it anything; use an `unsafe` block inside")
    } else if let Some(abi) = &signature.abi {
        refuse(abi, "a kernel is a plain Rust function; `export!` makes the C entry point")
    } else if let ReturnType::Type(_, ty) = &signature.output {
        refuse(ty, "a kernel returns nothing; write results to a `&mut [T]` or a `&mut Accumulator<T>`")
    } else if signature.inputs.len() > MAX_PARAMETERS + 1 {
        refuse(&signature.ident, "a kernel may have 255 parameters at most, after its `Part`")
    } else {
        Ok(())
    }
}

fn parameters(signature: &mut Signature) -> Result<(Parameter, Vec<Parameter>)> {
    let (mut parameters, mut shares) = (Vec::new(), Vec::new());
    for input in &mut signature.inputs {
        let FnArg::Typed(input) = input else {
            return Err(Error::new_spanned(input, "a kernel is a free function, and takes no `self`"));
        };
        let ident = match &*input.pat {
            Pat::Ident(pattern) if pattern.by_ref.is_none() && pattern.subpat.is_none() => pattern.ident.clone(),
            Pat::Wild(pattern) if parameters.is_empty() => Ident::new("__part", pattern.underscore_token.span),
            pattern => return Err(Error::new_spanned(pattern, "a kernel's parameter needs a plain name")),
        };
        let attributes = input.attrs.extract_if(.., |attribute| attribute.path().is_ident("per_index"));
        shares.extend(attributes.map(|attribute| (parameters.len(), attribute)));
        let doc = input.attrs.extract_if(.., |attribute| is_doc(attribute)).collect();
        parameters.push(Parameter { ident, ty: (*input.ty).clone(), per_index: None, doc });
    }
    if !parameters.first().is_some_and(|first| is_part(&first.ty)) {
        let place: &dyn ToTokens = parameters.first().map_or(&signature.ident, |first| &first.ty);
        return Err(Error::new_spanned(place, "a kernel's first parameter is `part: Part`, the indices to work on"));
    }
    let part = parameters.remove(0);
    for (place, attribute) in shares {
        let per_index = per_index(&attribute, &parameters)?;
        if place == 0 || parameters[place - 1].per_index.replace(per_index).is_some() {
            return Err(Error::new_spanned(attribute, "`per_index` goes once on a `&mut [T]` parameter"));
        }
    }
    Ok((part, parameters))
}

pub fn is_doc(attribute: &Attribute) -> bool {
    attribute.path().is_ident("doc")
}

fn is_part(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_part(&group.elem),
        Type::Path(path) => path.path.segments.last().is_some_and(|segment| segment.ident == "Part"),
        _ => false,
    }
}

fn per_index(attribute: &Attribute, parameters: &[Parameter]) -> Result<PerIndex> {
    if let Ok(name) = attribute.parse_args::<Ident>() {
        return position_of(parameters, &name).map(PerIndex::Parameter);
    }
    let count = integer(&attribute.parse_args()?).and_then(|count| u32::try_from(count).ok());
    count.filter(|&count| count > 0).map(PerIndex::Literal).ok_or_else(|| {
        Error::new_spanned(attribute, "`per_index` takes a positive integer, or the name of an integer parameter")
    })
}

fn position_of(parameters: &[Parameter], name: &Ident) -> Result<usize> {
    parameters.iter().position(|parameter| parameter.ident == *name).ok_or_else(|| {
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.ident.unraw().to_string()).collect();
        Error::new_spanned(name, format!("the kernel has no parameter `{name}`; it has {}", names.join(", ")))
    })
}

fn values(list: &Expr) -> Result<Vec<TokenStream>> {
    let values = match list {
        Expr::Array(array) => Some(array.elems.iter().map(ToTokens::to_token_stream).collect()),
        Expr::Range(range) => range_values(range),
        _ => None,
    };
    values.filter(|values: &Vec<_>| !values.is_empty()).ok_or_else(|| {
        Error::new_spanned(list, "expected 1 to 64 values: a list such as `[7, 10]`, or a range such as `1..=3`")
    })
}

fn range_values(range: &ExprRange) -> Option<Vec<TokenStream>> {
    let (start, end) = (integer(range.start.as_ref()?)?, integer(range.end.as_ref()?)?);
    let end = end.checked_add(matches!(range.limits, RangeLimits::Closed(_)).into())?;
    let literals = (start..end).map(|value| Literal::i128_unsuffixed(value).into_token_stream());
    (end.checked_sub(start)? <= MAX_VARIANTS).then(|| literals.collect())
}

fn integer(expression: &Expr) -> Option<i128> {
    match expression {
        Expr::Group(group) => integer(&group.expr),
        Expr::Lit(ExprLit { lit: Lit::Int(literal), .. }) => literal.base10_parse().ok(),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => integer(expr).map(|value| -value),
        _ => None,
    }
}
