//! Finds the declarations in a source file.

use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToUpperCamelCase};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, FnArg, Ident, Item, ItemFn, Lit, Meta, Pat, ReturnType, Token};

use crate::Bridge;
use crate::types::{self, Input};

pub struct Operation {
    pub module: String,
    pub function: String,
    pub java_name: String,
    pub doc: String,
    /// With their Java names.
    pub parameters: Vec<(String, Input)>,
    pub java_result: String,
    pub fallible: bool,
    pub traced_as: Option<String>,
    pub waits: bool,
    pub under_lock: bool,
}

impl Operation {
    /// Whether Java calls the native method through one that unpacks a `Call` or leaves a virtual thread.
    pub fn is_wrapped(&self) -> bool {
        self.waits || self.parameters.iter().any(|(_, input)| matches!(input, Input::Packed))
    }

    pub fn native_name(&self) -> String {
        format!("{}{}", self.java_name, if self.is_wrapped() { "Now" } else { "" })
    }

    /// The Java types and names of the native method's parameters.
    pub fn native_parameters(&self) -> Vec<(&str, &str)> {
        let mut native = if self.waits { vec![("long", "errand")] } else { Vec::new() };
        for (name, input) in &self.parameters {
            match input {
                Input::Value(java) => native.push((java.as_str(), name.as_str())),
                Input::Packed => native.extend([("int", "count"), ("long[]", "words"), ("Object[]", "objects")]),
                Input::Courier | Input::Env => {}
            }
        }
        native
    }
}

/// A class of constants.
pub struct Shared {
    pub name: String,
    pub doc: String,
    pub constants: Vec<Constant>,
}

pub struct Constant {
    pub name: String,
    pub doc: String,
    pub java_type: &'static str,
    pub value: i64,
}

impl Bridge {
    /// Adds what the source of `module` declares at its top level.
    pub(crate) fn add(&mut self, module: &str, source: &str) -> Result<(), String> {
        for item in syn::parse_file(source).map_err(|error| error.to_string())?.items {
            if let Item::Fn(function) = &item {
                let Some(marker) = find(&function.attrs, "operation") else { continue };
                let name = &function.sig.ident;
                let new = operation(module, function, marker).map_err(|fault| format!("`{name}`: {fault}"))?;
                if let Some(old) = self.operations.iter().find(|old| old.java_name == new.java_name) {
                    return Err(format!("`{name}`: {} has an operation of that name too", old.module));
                }
                self.operations.push(new);
            } else {
                self.shared.extend(shared(&item)?);
            }
        }
        Ok(())
    }
}

fn find<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.path().segments.last().is_some_and(|last| last.ident == name))
}

fn text(expression: &Expr) -> Option<String> {
    if let Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = expression { Some(text.value()) } else { None }
}

fn doc(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    lines.filter_map(|line| text(&line.meta.require_name_value().ok()?.value)).collect::<Vec<_>>().join(" ")
}

fn operation(module: &str, function: &ItemFn, marker: &Attribute) -> Result<Operation, String> {
    let declared = match &function.sig.output {
        ReturnType::Default => &syn::parse_quote!(()),
        ReturnType::Type(_, declared) => &**declared,
    };
    let success = types::success(declared);
    let mut operation = Operation {
        module: module.to_owned(),
        function: function.sig.ident.to_string(),
        java_name: function.sig.ident.to_string().to_lower_camel_case(),
        doc: doc(&function.attrs),
        parameters: function.sig.inputs.iter().map(parameter).collect::<Result<_, _>>()?,
        java_result: types::java_type(success.unwrap_or(declared))?,
        fallible: success.is_some(),
        traced_as: None,
        waits: false,
        under_lock: false,
    };
    let options = match marker.meta {
        Meta::Path(_) => Punctuated::<Expr, Token![,]>::new(),
        _ => marker.parse_args_with(Punctuated::parse_terminated).map_err(|error| error.to_string())?,
    };
    for option in options {
        match (text(&option), option.to_token_stream().to_string().as_str()) {
            (Some(name), _) => operation.traced_as = Some(name),
            (_, "waits") => operation.waits = true,
            (_, "under_lock") => operation.under_lock = true,
            (_, other) => return Err(format!("expected a name in quotes, `waits` or `under_lock`, not `{other}`")),
        }
    }
    if operation.waits && !(operation.fallible && ["void", "long"].contains(&operation.java_result.as_str())) {
        return Err("an operation that waits returns a `Result` of nothing, an `i64` or a handle".into());
    }
    Ok(operation)
}

fn parameter(parameter: &FnArg) -> Result<(String, Input), String> {
    if let FnArg::Typed(typed) = parameter
        && let Pat::Ident(pattern) = &*typed.pat
    {
        return Ok((pattern.ident.to_string().to_lower_camel_case(), types::input(&typed.ty)?));
    }
    Err("each parameter needs a plain name".into())
}

fn shared(item: &Item) -> Result<Option<Shared>, String> {
    let (name, attributes) = match item {
        Item::Mod(item) => (&item.ident, &item.attrs),
        Item::Enum(item) => (&item.ident, &item.attrs),
        Item::Struct(item) => (&item.ident, &item.attrs),
        _ => return Ok(None),
    };
    if find(attributes, "shared").is_none() {
        return Ok(None);
    }
    let constants = constants(item).map_err(|fault| format!("`{name}`: {fault}"))?;
    Ok(Some(Shared { name: name.to_string().to_upper_camel_case(), doc: doc(attributes), constants }))
}

fn constants(item: &Item) -> Result<Vec<Constant>, String> {
    let int = |name: &Ident, attributes: &[Attribute], value| Constant {
        name: name.to_string().to_shouty_snake_case(),
        doc: doc(attributes),
        java_type: "int",
        value,
    };
    let mut constants = Vec::new();
    match item {
        Item::Enum(item) => {
            for (variant, position) in item.variants.iter().zip(0..) {
                if variant.discriminant.is_some() {
                    return Err("a variant's code is its position, and cannot be given".into());
                }
                constants.push(int(&variant.ident, &variant.attrs, position));
            }
            constants.push(int(&syn::parse_quote!(COUNT), &[], item.variants.len() as i64));
        }
        Item::Struct(item) => {
            for (field, position) in item.fields.iter().zip(0..) {
                constants.push(int(field.ident.as_ref().ok_or("its fields need names")?, &field.attrs, position));
            }
            constants.push(int(&syn::parse_quote!(WORDS), &[], item.fields.len() as i64));
        }
        Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
            for item in items {
                let Item::Const(item) = item else { return Err("it may hold only constants".into()) };
                let value = integer(&item.expr).ok_or_else(|| format!("`{}` is no integer literal", item.ident))?;
                let java_type = if item.ty.to_token_stream().to_string() == "i64" { "long" } else { "int" };
                constants.push(Constant { java_type, ..int(&item.ident, &item.attrs, value) });
            }
        }
        _ => return Err("it must be written inline".into()),
    }
    Ok(constants)
}

fn integer(expression: &Expr) -> Option<i64> {
    match expression {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) => literal.base10_parse().ok(),
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => Some(-integer(expr)?),
        _ => None,
    }
}
