//! Expands the macros of the language in place, so that `panic!` is the only one left for the later steps.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::parse::ParseStream;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ImplItem, Item, Macro, Pat, Result, Stmt, Token};

use crate::items::{attributes_of, is_for_tests};
use crate::refuse;

struct Expander(Vec<Result<()>>);

pub fn expand(items: &mut [Item]) -> Result<()> {
    let mut expander = Expander(Vec::new());
    items.iter_mut().for_each(|item| expander.visit_item_mut(item));
    crate::all(expander.0.into_iter()).map(drop)
}

pub fn name_of(call: &Macro) -> (String, Span) {
    let span = call.path.segments.first().map_or(call.bang_token.span, |first| first.ident.span());
    (call.path.segments.last().map_or(String::new(), |last| last.ident.to_string()), span)
}

/// The expression, unless it is a panic already.
fn expansion(call: &Macro) -> Result<Option<Expr>> {
    let (name, span) = name_of(call);
    let assertion = |input: ParseStream<'_>| {
        let mut condition = input.parse::<Expr>()?.into_token_stream();
        if name != "assert" {
            let right: Expr = input.parse::<Token![,]>().and_then(|_| input.parse())?;
            let sign = if name == "assert_eq" { quote_spanned!(span=> ==) } else { quote_spanned!(span=> !=) };
            condition = quote_spanned!(span=> (#condition) #sign (#right));
        }
        input.parse::<Option<Token![,]>>()?;
        let mut message: TokenStream = input.parse()?;
        if message.is_empty() {
            message =
                format!("assertion failed: {condition}").replace('{', "{{").replace('}', "}}").into_token_stream();
        }
        Ok(quote_spanned!(span=> match (#condition) { true => {} false => ::core::panic!(#message) }))
    };
    let test = |input: ParseStream<'_>| {
        let value: Expr = input.parse()?;
        let pattern = input.parse::<Token![,]>().and_then(|_| Pat::parse_multi_with_leading_vert(input))?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?.into_iter();
        input.parse::<Option<Token![,]>>()?;
        Ok(quote_spanned!(span=> (match (#value) { #pattern #(if #guard)* => true, _ => false })))
    };
    match name.as_str() {
        "panic" | "unreachable" | "unimplemented" | "todo" => Ok(None),
        "assert" | "assert_eq" | "assert_ne" => syn::parse2(call.parse_body_with(assertion)?).map(Some),
        "matches" => syn::parse2(call.parse_body_with(test)?).map(Some),
        "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
            refuse!(span, "a kernel means the same in every build; write `{}!`", &name["debug_".len()..])
        }
        "vec" => {
            refuse!(span, "a portable kernel cannot allocate; write an array of a fixed size, such as `[0.0; 16]`")
        }
        "print" | "println" | "eprint" | "eprintln" | "dbg" => {
            refuse!(
                span,
                "a portable kernel cannot print; write the value to an output, or call the function in a test"
            )
        }
        _ => Err(Error::new(
            span,
            format!("`{name}!` is not portable; write a function, or use `assert!`, `matches!` or `panic!`"),
        )),
    }
}

impl VisitMut for Expander {
    fn visit_item_mut(&mut self, item: &mut Item) {
        if !is_for_tests(attributes_of(item)) {
            visit_mut::visit_item_mut(self, item);
        }
    }

    fn visit_impl_item_mut(&mut self, item: &mut ImplItem) {
        if !matches!(item, ImplItem::Fn(function) if is_for_tests(&function.attrs)) {
            visit_mut::visit_impl_item_mut(self, item);
        }
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(call) = statement {
            let expression = syn::ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() };
            *statement = Stmt::Expr(expression.into(), call.semi_token);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if let Expr::Macro(call) = expression
            && call.attrs.is_empty()
        {
            match expansion(&call.mac) {
                Ok(Some(expanded)) => *expression = expanded,
                other => self.0.push(other.map(drop)),
            }
        }
        visit_mut::visit_expr_mut(self, expression);
    }
}
