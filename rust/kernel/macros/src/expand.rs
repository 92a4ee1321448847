//! Writes a kernel's items: its function, and a type of the same name that implements `Body`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Ident};

use crate::parse::{Kernel, Parameter, PerIndex, Specialized, is_doc};

pub fn items(kernel: &Kernel) -> TokenStream {
    let Kernel { function, part, parameters, .. } = kernel;
    let (visibility, ident, body) = (&function.vis, &function.sig.ident, body(kernel));
    let docs = function.attrs.iter().filter(|attribute| is_doc(attribute));
    let (idents, types): (Vec<_>, Vec<_>) = std::iter::once(part).chain(parameters).map(|p| (&p.ident, &p.ty)).unzip();
    quote! {
        #(#docs)*
        #[allow(dead_code, clippy::too_many_arguments, clippy::used_underscore_binding)]
        #[inline]
        #visibility fn #ident(#(#idents: #types),*) {
            #ident::body::<{ ::gangway_kernel::__private::GENERAL }, 0>(#(#idents),*)
        }

        #body
    }
}

/// The type alone.
pub fn body(kernel: &Kernel) -> TokenStream {
    let Kernel { function, parameters, coarse, in_place, overwrites, .. } = kernel;
    let (attributes, visibility, block) = (&function.attrs, &function.vis, &function.block);
    let (ident, inputs) = (&function.sig.ident, &function.sig.inputs);
    let name = ident.unraw().to_string();
    let lints = attributes.iter().filter(|a| !["doc", "inline"].iter().any(|name| a.path().is_ident(name)));
    let hints = [(coarse, quote!(COARSE)), (in_place, quote!(IN_PLACE)), (overwrites, quote!(OVERWRITES))]
        .into_iter()
        .filter(|(given, _)| **given);
    let hints = hints.fold(quote!(0), |all, (_, hint)| quote!(#all | ::gangway_kernel::abi::#hint));
    let count = parameters.len();
    let attachments = kernel.attachments.iter().map(|(format, text)| quote!((#format, #text)));
    let documented = parameters.iter().map(|one| (format!("doc.{}", one.ident.unraw()), &one.doc));
    let docs = [("doc".to_owned(), attributes)].into_iter().chain(documented);
    let attachments = attachments.chain(docs.filter_map(|(format, attributes)| doc_attachment(&format, attributes)));
    let descriptions = parameters.iter().map(description);
    let (value_lists, variants) = variants(kernel);
    let (check, run) = (check(kernel), run(kernel));

    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #visibility enum #ident {}

        impl #ident {
            #value_lists

            #[allow(clippy::too_many_arguments)]
            #(#lints)*
            #[inline(always)]
            fn body<const __VARIANT: usize, const __LEVEL: u8>(#inputs) #block
        }

        const _: usize =
            ::gangway_kernel::__private::variant_count(<#ident as ::gangway_kernel::__private::Body>::AXES);

        #[automatically_derived]
        unsafe impl ::gangway_kernel::__private::Body for #ident {
            const NAME: &'static str = #name;
            const HINTS: u32 = #hints;
            const PARAMETER_COUNT: usize = #count;
            const ATTACHMENTS: &'static [(&'static str, &'static str)] = &[#(#attachments),*];

            fn parameters() -> ::std::vec::Vec<::gangway_kernel::__private::Described> {
                ::std::vec![#(#descriptions),*]
            }

            #variants
            #check
            #run
        }
    }
}

fn doc_attachment(format: &str, attributes: &[Attribute]) -> Option<TokenStream> {
    let docs = attributes.iter().filter(|attribute| is_doc(attribute));
    let lines: Vec<_> = docs.filter_map(|doc| Some(&doc.meta.require_name_value().ok()?.value)).collect();
    (!lines.is_empty()).then(|| quote!((#format, ::core::concat!(#(#lines, "\n"),*))))
}

/// A local that the author's own tokens cannot see.
fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

fn as_parameter(Parameter { ty, .. }: &Parameter) -> TokenStream {
    quote_spanned!(ty.span()=> <#ty as ::gangway_kernel::__private::Parameter<'_, _>>)
}

fn description(Parameter { ident, ty, per_index, .. }: &Parameter) -> TokenStream {
    let name = ident.unraw().to_string();
    let plain = quote!(::gangway_kernel::__private::describe_parameter::<#ty, _>(#name));
    let (factor, parameter) = match *per_index {
        None => return plain,
        Some(PerIndex::Literal(count)) => (count, 0),
        Some(PerIndex::Parameter(position)) => (1, position as u32 + 1),
    };
    quote!(::gangway_kernel::__private::describe_share::<#ty>(#plain, #factor, #parameter))
}

fn value_list(axis: usize) -> Ident {
    format_ident!("VALUES_{axis}")
}

fn choice(axis: usize, variant: &TokenStream) -> TokenStream {
    quote!(::gangway_kernel::__private::Axis::choice(Self::AXES, #axis, #variant))
}

/// The lists of specialized values, and the items of `Body` that describe the variants.
fn variants(Kernel { parameters, specialized, .. }: &Kernel) -> (TokenStream, TokenStream) {
    let (mut lists, mut axes, mut constants) = (TokenStream::new(), Vec::new(), Vec::new());
    for (axis, Specialized { position, values }) in specialized.iter().enumerate() {
        let (ty, list, open) = (&parameters[*position].ty, value_list(axis), values.is_some());
        let values = match values {
            Some(values) => quote!(&[#(#values),*]),
            None => quote!(<#ty as ::gangway_kernel::__private::Finite<_>>::ALL),
        };
        lists.extend(quote!(const #list: &'static [#ty] = #values;));
        axes.push(quote!(::gangway_kernel::__private::Axis { values: Self::#list.len(), open: #open }));
        let (choice, parameter) = (choice(axis, &quote!(__variant)), *position as u64);
        constants.push(quote! {
            #choice.map(|__choice| ::gangway_kernel::abi::Constant {
                parameter: #parameter,
                bits: <#ty as ::gangway_kernel::__private::Value<_>>::encode(Self::#list[__choice]),
            })
        });
    }
    let items = quote! {
        const AXES: &'static [::gangway_kernel::__private::Axis] = &[#(#axes),*];

        fn constants(__variant: usize) -> ::std::vec::Vec<::gangway_kernel::abi::Constant> {
            [::core::option::Option::None, #(#constants),*].into_iter().flatten().collect()
        }
    };
    (lists, items)
}

fn check(Kernel { part, parameters, check, .. }: &Kernel) -> TokenStream {
    let (call, has_check) = (local("__call"), check.is_some());
    let body = check.as_ref().map_or(quote!(::core::result::Result::Ok(())), |check| {
        let part = &part.ident;
        let bindings = parameters.iter().enumerate().map(|(position, parameter)| {
            let (ident, name, ty) = (&parameter.ident, parameter.ident.unraw().to_string(), as_parameter(parameter));
            quote!(#[allow(unused_variables)] let #ident = #ty::checked(#call.argument(#position), #name);)
        });
        quote!(#[allow(unused_variables)] let #part = #call.part(); #(#bindings)* #check)
    });
    quote! {
        const HAS_CHECK: bool = #has_check;

        fn check(#call: &::gangway_kernel::__private::Call<'_>) -> ::core::result::Result<(), ::std::string::String> {
            #body
        }
    }
}

fn run(Kernel { parameters, specialized, .. }: &Kernel) -> TokenStream {
    let call = local("__call");
    let slots: Vec<_> = (0..parameters.len()).map(|position| local(&format!("__slot_{position}"))).collect();
    let types: Vec<_> = parameters.iter().map(as_parameter).collect();
    let loads = parameters.iter().zip(&types).enumerate().map(|(position, (parameter, ty))| {
        let per_index = match parameter.per_index {
            None => quote!(1),
            Some(PerIndex::Literal(count)) => quote!(#count as usize),
            Some(PerIndex::Parameter(other)) => {
                let ty = &parameters[other].ty;
                quote!(<#ty as ::gangway_kernel::__private::Count>::count(#call.argument(#other).value))
            }
        };
        let load = quote!(#ty::load(#call, #position, #per_index));
        let Some(axis) = specialized.iter().position(|axis| axis.position == position) else { return load };
        let (choice, list) = (choice(axis, &quote!(__VARIANT)), value_list(axis));
        quote! {
            match const { #choice } {
                ::core::option::Option::Some(__choice) => Self::#list[__choice],
                ::core::option::Option::None => #load,
            }
        }
    });
    quote! {
        #[inline(always)]
        unsafe fn run<const __VARIANT: usize, const __LEVEL: u8>(#call: &::gangway_kernel::__private::Call<'_>) {
            #(let mut #slots = unsafe { #loads };)*
            Self::body::<__VARIANT, __LEVEL>(#call.part(), #(unsafe { #types::lend(&mut #slots) }),*)
        }
    }
}
