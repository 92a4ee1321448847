//! Writes a portable module: its own items, and for each kernel the type of a kernel over a `Part`.

use gangway_portable_compiler::{Compiled, Strategy, check_size, compile, is_kernel};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Error, FnArg, Item, ItemFn, ItemMod, Meta, Pat, Result, parse_quote};

use crate::{expand, parse};

pub fn module(options: TokenStream, tokens: TokenStream) -> Result<TokenStream> {
    check_size(&tokens)?;
    let strategy = match options.to_string().as_str() {
        "" => Strategy::Cheapest,
        "lanes" => Strategy::Lanes,
        "one_by_one" => Strategy::OneByOne,
        _ => return Err(Error::new_spanned(options, "expected `lanes`, `one_by_one` or nothing")),
    };
    let cure = "`#[portable]` goes on an inline module, as in `mod kernels { .. }`";
    let mut module: ItemMod =
        syn::parse2(tokens).map_err(|error| Error::new(error.span(), format!("{error}; {cure}")))?;
    let Some((_, items)) = &mut module.content else { return Err(Error::new_spanned(&module.ident, cure)) };
    let mut compiled = compile(items, strategy);
    let mut more = compiled.as_ref().err().map_or(TokenStream::new(), Error::to_compile_error);
    for item in items.iter_mut() {
        match item {
            Item::Fn(function) if function.attrs.iter().any(is_kernel) => {
                let own = compiled.as_mut().ok().and_then(|all| all.iter().find(|one| one.name == function.sig.ident));
                more.extend(kernel(function, own).unwrap_or_else(Error::into_compile_error));
            }
            // Its author may well import the attribute, which is gone by the time that rustc looks.
            Item::Use(import) if import.tree.to_token_stream().to_string().contains(" kernel") => {
                import.attrs.push(parse_quote!(#[allow(unused_imports)]));
            }
            _ => {}
        }
    }
    items.push(Item::Verbatim(more));
    module
        .attrs
        .push(parse_quote!(#[allow(unused_parens, unused_braces, clippy::double_parens, clippy::unnecessary_cast)]));
    Ok(module.into_token_stream())
}

/// Takes the kernel's attributes off its function. One that did not compile gets an empty body, for `export!` to name.
fn kernel(function: &mut ItemFn, compiled: Option<&Compiled>) -> Result<TokenStream> {
    let attributes: Vec<_> = function.attrs.extract_if(.., |attribute| is_kernel(attribute)).collect();
    let mut twin = function.clone();
    function.attrs.push(parse_quote!(#[allow(dead_code, clippy::too_many_arguments)]));
    for input in &mut function.sig.inputs {
        let FnArg::Typed(input) = input else { continue };
        input.attrs.retain(|attribute| !parse::is_doc(attribute));
        for attribute in input.attrs.extract_if(.., |attribute| attribute.path().is_ident("per_index")) {
            // The count may have no other use.
            let count = attribute.parse_args::<syn::Ident>().ok();
            function.block.stmts.splice(..0, count.map(|count| parse_quote!(let _ = &#count;)));
        }
    }
    let (name, visibility) = (&function.sig.ident, &function.vis);
    let Some(Compiled { parameters, host, stored, open_cl, .. }) = compiled else {
        let stand_in = parse::Kernel::new(quote!(), quote!(#visibility fn #name(_: ::gangway_kernel::Part) {}))?;
        return Ok(expand::body(&stand_in));
    };
    let mut names = Vec::new();
    let types = [quote!(::gangway_kernel::Part)].into_iter().chain(parameters.iter().cloned());
    for (input, ty) in twin.sig.inputs.iter_mut().zip(types) {
        let FnArg::Typed(input) = input else { continue };
        *input.ty = syn::parse2(ty)?;
        if let Pat::Ident(pattern) = &mut *input.pat {
            pattern.mutability = None;
        } else {
            *input.pat = parse_quote!(__part);
        }
        names.push(input.pat.clone());
    }
    let numbered = (0..parameters.len()).map(|position| format_ident!("__{position}"));
    twin.attrs.retain(parse::is_doc);
    twin.block = parse_quote!({ let (__part, #(#numbered,)*) = (#(#names,)*); });
    twin.block.stmts.push(syn::Stmt::Expr(syn::Expr::Verbatim(host.clone()), None));
    let options = if let Meta::List(list) = &attributes[0].meta { list.tokens.clone() } else { TokenStream::new() };
    let mut kernel = parse::Kernel::of(options, twin)?;
    kernel.attachments.push((parse_quote!("portable"), parse_quote!(#stored)));
    if let Some(check) = &mut kernel.check {
        let index = &kernel.part.ident;
        *check = parse_quote!({ #[allow(unused_variables)] let #index = ::gangway_kernel::__private::Whole(#index); #check });
    }
    let body = expand::body(&kernel);
    Ok(quote! {
        #body

        impl #name {
            /// The OpenCL C that this kernel is translated to.
            #[allow(dead_code)]
            pub const OPEN_CL: &'static str = #open_cl;
        }
    })
}
