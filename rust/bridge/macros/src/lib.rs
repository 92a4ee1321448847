//! The attributes that declare the bridge. `gangway-bridge-generator` reads them from the source.

#![forbid(unsafe_code)]

mod export;

use proc_macro::TokenStream;
use quote::quote;
use syn::{Item, ItemFn, parse_macro_input};

/// Makes a function a static method of `Native.java`, with the same name in camel case.
///
/// | option | meaning |
/// | --- | --- |
/// | `"Device.name"` | how a trace of the log names the call. Housekeeping has none, and leaves no record |
/// | `waits` | it may wait for a device, so a virtual thread makes it as an errand (`waiting.rs`) |
/// | `under_lock` | Java holds a lock, under which no log sink may run, so records stay for a later call |
///
/// The function may return a `Result`, and may panic: Java gets an exception either way. `types.rs` of the generator
/// lists the types that can cross.
#[proc_macro_attribute]
pub fn operation(_options: TokenStream, function: TokenStream) -> TokenStream {
    let function = parse_macro_input!(function as ItemFn);
    // Its one caller is its export, in another crate.
    quote!(#[inline] #function).into()
}

/// Exports a function as a static native method: `#[export(package = "dev.gangway", class = "Native")]`.
///
/// The function has the method's name, and takes a `&mut JNIEnv` first. Its other parameters and its result are
/// `bool`s, or types that JNI passes as they are. It must not panic.
#[proc_macro_attribute]
pub fn export(options: TokenStream, function: TokenStream) -> TokenStream {
    let mut place = export::Place::default();
    let parser = syn::meta::parser(|option| place.read(&option));
    parse_macro_input!(options with parser);
    export::expand(&place, &parse_macro_input!(function as ItemFn))
}

/// Gives Java an item's numbers, as the constants of a class in `Shared.java`.
///
/// | item | Java's constants | Rust gains |
/// | --- | --- | --- |
/// | a module of integer constants | their values | |
/// | an enum | each variant's position, and `COUNT` | `from_code`, which panics on any other number |
/// | a struct of `i64`s | each field's position, and `WORDS` | `WORDS` and `into_words` |
#[proc_macro_attribute]
pub fn shared(_: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as Item);
    let methods = match &item {
        Item::Enum(item) => {
            let (name, variants, codes) = (&item.ident, item.variants.iter().map(|variant| &variant.ident), 0i64..);
            let arms = variants.zip(codes).map(|(variant, code)| quote!(#code => Self::#variant));
            quote! {
                impl #name {
                    #[inline]
                    pub fn from_code(code: i64) -> Self {
                        match code {
                            #(#arms,)*
                            _ => panic!("no {} has the code {code}", stringify!(#name)),
                        }
                    }
                }
            }
        }
        Item::Struct(item) => {
            let (name, count, fields) = (&item.ident, item.fields.len(), item.fields.members());
            quote! {
                impl #name {
                    pub const WORDS: usize = #count;

                    pub fn into_words(self) -> [i64; #count] {
                        [#(self.#fields),*]
                    }
                }
            }
        }
        _ => quote!(),
    };
    quote!(#item #methods).into()
}
