//! Wraps a function in the symbol that the JVM looks up for a native method.

use proc_macro::TokenStream;
use quote::{format_ident, quote};
use syn::meta::ParseNestedMeta;
use syn::{FnArg, ItemFn, LitStr, ReturnType, Type};

/// The class that declares the method.
#[derive(Default)]
pub struct Place {
    package: String,
    class: String,
}

impl Place {
    pub fn read(&mut self, option: &ParseNestedMeta<'_>) -> syn::Result<()> {
        let field = match option.path.require_ident()?.to_string().as_str() {
            "package" => &mut self.package,
            "class" => &mut self.class,
            _ => return Err(option.error("the options are `package` and `class`")),
        };
        *field = option.value()?.parse::<LitStr>()?.value();
        Ok(())
    }
}

pub fn expand(place: &Place, function: &ItemFn) -> TokenStream {
    let (name, generics) = (&function.sig.ident, &function.sig.generics);
    let symbol = format!("Java.{}.{}.{name}", place.package, place.class).replace('_', "_1").replace('.', "_");
    let symbol = format_ident!("{symbol}");
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for input in function.sig.inputs.iter().skip(1) {
        let FnArg::Typed(input) = input else { unreachable!("only the first can be `self`") };
        let parameter = &input.pat;
        // A `jboolean` is a byte, and a `bool` that is neither 0 nor 1 would be undefined.
        parameters.push(if is_bool(&input.ty) { quote!(#parameter: u8) } else { quote!(#input) });
        arguments.push(if is_bool(&input.ty) { quote!(#parameter != 0) } else { quote!(#parameter) });
    }
    let call = quote!(#name(&mut env, #(#arguments),*));
    let (output, body) = match &function.sig.output {
        ReturnType::Type(_, result) if is_bool(result) => (quote!(-> u8), quote!(u8::from(#call))),
        output => (quote!(#output), call),
    };
    quote! {
        #[inline(always)]
        #function

        #[unsafe(no_mangle)]
        extern "system" fn #symbol #generics(
            mut env: ::jni::JNIEnv #generics,
            _class: ::jni::sys::jclass,
            #(#parameters),*
        ) #output {
            #body
        }
    }
    .into()
}

fn is_bool(of: &Type) -> bool {
    matches!(of, Type::Path(named) if named.path.is_ident("bool"))
}
