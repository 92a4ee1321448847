//! Rewrites the module's own functions, so that their integers wrap in every build.
//!
//! Literals get their inferred types too. If rustc would have inferred another, the module does not compile.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Ident, Item, Lit};

pub type Rewrites = HashMap<*const Expr, Rewrite>;

pub struct Rewrite {
    pub change: Change,
    pub ty: String,
    /// Whether the type may be another in another instance.
    pub is_generic: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Literal,
    /// With the number of references before each operand's integer.
    Operator([usize; 2]),
    Method,
}

struct Rewriter<'a>(&'a Rewrites);

pub fn rewrite(items: &mut [Item], rewrites: &Rewrites) {
    items.iter_mut().for_each(|item| Rewriter(rewrites).visit_item_mut(item));
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Some(rewrite) = self.0.get(&std::ptr::from_ref(expr)) {
            apply(rewrite, expr);
        }
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}

fn apply(Rewrite { change, ty, is_generic }: &Rewrite, expr: &mut Expr) {
    let span = Span::mixed_site();
    let number = Ident::new(ty, span);
    let operand = |operand: &Expr, references: usize| {
        (0..references).fold(operand.to_token_stream(), |inner, _| quote_spanned!(span=> *(#inner)))
    };
    let call = |name: &str, operands: TokenStream| {
        let name = format_ident!("wrapping_{name}");
        if *is_generic {
            quote_spanned!(span=> ::gangway_kernel::__private::#name(#operands))
        } else {
            quote_spanned!(span=> #number::#name(#operands))
        }
    };
    let tokens = match (*change, &mut *expr) {
        (Change::Literal, Expr::Lit(literal)) => {
            let (text, at) = (format!("{}{ty}", literal.lit.to_token_stream()), literal.lit.span());
            match literal.lit {
                Lit::Float(_) => literal.lit = syn::LitFloat::new(&text.replace(".f", ".0f"), at).into(),
                _ => literal.lit = syn::LitInt::new(&text, at).into(),
            }
            return;
        }
        (Change::Operator([references, _]), Expr::Unary(unary)) => call("neg", operand(&unary.expr, references)),
        (Change::Operator([these, those]), Expr::Binary(binary)) => {
            let (name, assigns) = match binary.op {
                BinOp::Add(_) => ("add", false),
                BinOp::Sub(_) => ("sub", false),
                BinOp::Mul(_) => ("mul", false),
                BinOp::Shl(_) => ("shl", false),
                BinOp::Shr(_) => ("shr", false),
                BinOp::AddAssign(_) => ("add", true),
                BinOp::SubAssign(_) => ("sub", true),
                BinOp::MulAssign(_) => ("mul", true),
                BinOp::ShlAssign(_) => ("shl", true),
                _ => ("shr", true),
            };
            let (left, mut right) = (operand(&binary.left, these), operand(&binary.right, those));
            if name.starts_with("sh") && !is_generic {
                right = quote_spanned!(span=> (#right) as u32);
            }
            let change = match is_generic {
                true => call(&format!("{name}_assign"), quote_spanned!(span=> place, operand)),
                false => [quote_spanned!(span=> *place =), call(name, quote_spanned!(span=> *place, operand))]
                    .into_iter()
                    .collect(),
            };
            match assigns {
                true => quote_spanned!(span=> { let operand = #right; let place = &mut #left; #change; }),
                false => call(name, quote_spanned!(span=> #left, #right)),
            }
        }
        (Change::Method, Expr::MethodCall(method)) => {
            let receiver = &method.receiver;
            let fold = |start: TokenStream, step: TokenStream| quote_spanned!(span=> #receiver.fold(#start, |all: #number, one| all.#step(*::core::borrow::Borrow::<#number>::borrow(&one))));
            match method.method.to_string().as_str() {
                "abs" | "pow" => return method.method = format_ident!("wrapping_{}", method.method),
                "next_power_of_two" => quote_spanned!(span=> #receiver.checked_next_power_of_two().unwrap_or(0)),
                "next_multiple_of" => {
                    let step = &method.args[0];
                    quote_spanned!(span=> match (#receiver.clone(), #step) { (value, step) => #number::div_ceil(value, step).wrapping_mul(step) })
                }
                _ if *is_generic => return,
                "sum" => fold(quote_spanned!(span=> 0), quote_spanned!(span=> wrapping_add)),
                _ => fold(quote_spanned!(span=> 1), quote_spanned!(span=> wrapping_mul)),
            }
        }
        (Change::Method, Expr::Call(syn::ExprCall { func, .. })) => {
            if let Expr::Path(path) = &mut **func
                && let Some(last) =
                    path.path.segments.last_mut().filter(|last| last.ident == "abs" || last.ident == "pow")
            {
                last.ident = format_ident!("wrapping_{}", last.ident);
            }
            return;
        }
        _ => return,
    };
    *expr = Expr::Verbatim(tokens);
}
