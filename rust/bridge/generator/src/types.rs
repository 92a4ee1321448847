//! The Java form of each Rust type that can cross. `values.rs` of `gangway-jni` converts the values.

use quote::ToTokens;
use syn::{GenericArgument, PathArguments, Type, TypeParamBound};

/// What a parameter of an operation takes from Java.
pub enum Input {
    /// One value of this Java type.
    Value(String),
    /// `&impl Packed`: a `Call`, which crosses as its count and its two arrays.
    Packed,
    /// `&mut impl Courier`: nothing. The operation delivers the log's records before its end.
    Courier,
    /// `&mut JNIEnv`: nothing. The operation is one of `gangway-jni`'s own.
    Env,
}

pub fn input(rust: &Type) -> Result<Input, String> {
    let Type::Reference(reference) = rust else { return java_type(rust).map(Input::Value) };
    match split(&reference.elem) {
        Some((name, _)) if name == "Packed" => Ok(Input::Packed),
        Some((name, _)) if name == "Courier" => Ok(Input::Courier),
        Some((name, _)) if name == "JNIEnv" => Ok(Input::Env),
        _ => Err(unknown(rust)),
    }
}

/// What a `Result` or an `Outcome` holds, if the type is one.
pub fn success(rust: &Type) -> Option<&Type> {
    split(rust).filter(|(name, _)| name == "Result" || name == "Outcome")?.1
}

pub fn java_type(rust: &Type) -> Result<String, String> {
    match rust {
        Type::Tuple(tuple) if tuple.elems.is_empty() => return Ok("void".into()),
        Type::Array(array) => return Ok(java_type(&array.elem)? + "[]"),
        _ => {}
    }
    let (name, argument) = split(rust).ok_or_else(|| unknown(rust))?;
    Ok(match (name.as_str(), argument) {
        ("bool", None) => "boolean".into(),
        ("i32", None) | ("Ordinal", Some(_)) => "int".into(),
        ("i64", None) | ("Handle", Some(_)) => "long".into(),
        ("JObject", None) => "Object".into(),
        ("JClass", None) => "Class<?>".into(),
        ("Vec", Some(element)) => java_type(element)? + "[]",
        ("EnumSet", Some(element)) => format!("java.util.Set<{}>", java_type(element)?),
        // `None` is null, or the handle 0.
        ("Option", Some(value)) => java_type(value)?,
        // A `String`, or an enum whose twin has its name.
        (_, None) if name.starts_with(char::is_uppercase) => name,
        _ => return Err(unknown(rust)),
    })
}

/// The last name in a type's or a trait's path, and its first type argument.
fn split(rust: &Type) -> Option<(String, Option<&Type>)> {
    let path = match rust {
        Type::Path(rust) => &rust.path,
        Type::ImplTrait(rust) => match rust.bounds.first()? {
            TypeParamBound::Trait(bound) => &bound.path,
            _ => return None,
        },
        _ => return None,
    };
    let last = path.segments.last()?;
    let argument = match &last.arguments {
        PathArguments::AngleBracketed(list) => list.args.iter().find_map(|argument| match argument {
            GenericArgument::Type(argument) => Some(argument),
            _ => None,
        }),
        _ => None,
    };
    Some((last.ident.to_string(), argument))
}

fn unknown(rust: &Type) -> String {
    format!("the type `{}` cannot cross to Java", rust.to_token_stream())
}
