//! The `JavaEnum` derive. Use it through `gangway-enums`, which documents it.

#![forbid(unsafe_code)]

mod expand;
mod parse;

use proc_macro::TokenStream;
use syn::{DeriveInput, Path, parse_macro_input, parse_quote};

/// Implements `JavaEnum`, `Display` and `FromStr` for an enum without fields.
#[proc_macro_derive(JavaEnum, attributes(java))]
pub fn java_enum(input: TokenStream) -> TokenStream {
    derive(input, parse_quote!(::gangway_enums))
}

/// Implements `JavaEnum`, `Display` and `FromStr` for an enum without fields.
// A derive cannot tell through which crate it was imported, and a plug-in depends on gangway-kernel alone.
#[proc_macro_derive(KernelJavaEnum, attributes(java))]
pub fn kernel_java_enum(input: TokenStream) -> TokenStream {
    derive(input, parse_quote!(::gangway_kernel::__enums))
}

fn derive(input: TokenStream, default_root: Path) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    match parse::Enum::new(&input, default_root) {
        Ok(parsed) => expand::impls(&parsed).into(),
        Err(error) => error.into_compile_error().into(),
    }
}
