//! Writes the trait implementations.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Ident, Path};

use crate::parse::{Enum, Variant};

pub fn impls(Enum { ident, root, class, variants, doc }: &Enum) -> TokenStream {
    let type_name = ident.unraw().to_string();
    let java_class = class.as_ref().map(|class| java_class(ident, root, class));
    let class = option(class.as_ref());
    let catch_all = option(variants.iter().position(|variant| variant.catch_all));
    let words = variants.len().div_ceil(64);
    let idents: Vec<_> = variants.iter().map(|variant| &variant.ident).collect();
    let ordinals: Vec<_> = (0..variants.len()).collect();
    let infos =
        variants.iter().map(|Variant { name, aliases, .. }| quote!(#root::VariantInfo::new(#name, &[#(#aliases),*])));
    let docs = [doc].into_iter().chain(variants.iter().map(|variant| &variant.doc));
    let docs = docs.map(|lines| quote!(::core::concat!(#(#lines, "\n"),*)));

    quote! {
        #java_class

        #[automatically_derived]
        #[allow(deprecated)]
        impl #root::JavaEnum for #ident {
            const INFO: &'static #root::EnumInfo =
                &#root::EnumInfo::new(#type_name, #class, &[#(#infos),*], #catch_all).documented(&[#(#docs),*]);
            const VARIANTS: &'static [Self] = &[#(#ident::#idents),*];
            type Words = [::core::primitive::u64; #words];

            #[inline]
            fn ordinal(self) -> ::core::primitive::usize {
                match self { #(#ident::#idents => #ordinals,)* }
            }
        }

        #[automatically_derived]
        impl ::core::fmt::Display for #ident {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(#root::JavaEnum::name(*self))
            }
        }

        #[automatically_derived]
        impl ::core::str::FromStr for #ident {
            type Err = #root::ParseError;

            fn from_str(name: &::core::primitive::str) -> ::core::result::Result<Self, #root::ParseError> {
                #root::__private::parse(name)
            }
        }
    }
}

fn java_class(ident: &Ident, root: &Path, class: &str) -> TokenStream {
    quote! {
        #[automatically_derived]
        #[allow(deprecated)]
        impl #root::JavaClass for #ident {
            const CLASS: &'static ::core::primitive::str = #class;

            #[inline]
            fn slot() -> &'static #root::__private::Slot<Self> {
                static SLOT: #root::__private::Slot<#ident> = #root::__private::Slot::new();
                &SLOT
            }
        }
    }
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
