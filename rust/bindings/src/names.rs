//! Makes Java names, which are legal and differ from one another, of any text.

use std::collections::HashSet;

use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToUpperCamelCase};

const RESERVED: &str = "_ abstract assert boolean break byte case catch char class const continue default do double \
    else enum extends false final finally float for goto if implements import instanceof int interface long native \
    new null package private protected public return short static strictfp super switch synchronized this throw \
    throws transient true try void volatile while";

fn is_part(c: char) -> bool {
    c.is_alphabetic() || c.is_ascii_digit() || c == '_' || c == '$'
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(is_part)
        && !RESERVED.split(' ').any(|word| word == name)
}

/// `top_k` as `topK`.
pub fn member(name: &str) -> String {
    legal(&name.to_lower_camel_case(), "unnamed")
}

/// `top_k` and `TopK` as `TOP_K`.
pub fn constant(name: &str) -> String {
    legal(&name.to_shouty_snake_case(), "UNNAMED")
}

/// `top_k` as `TopK`. A name that suits a class already, such as `RGB`, stays.
pub fn class(name: &str) -> String {
    let suits = name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric);
    legal(&if suits { name.to_owned() } else { name.to_upper_camel_case() }, "Unnamed")
}

fn legal(name: &str, unnamed: &str) -> String {
    let name: String = name.chars().filter(|&c| is_part(c)).collect();
    match name.chars().next() {
        None => unnamed.to_owned(),
        Some('0'..='9') => format!("_{name}"),
        Some(_) => name,
    }
}

/// The names that are taken.
#[derive(Clone, Default)]
pub struct Scope(HashSet<String>);

impl Scope {
    /// Takes `name`, with as many underscores after it as make it legal and new.
    pub fn claim(&mut self, mut name: String) -> String {
        while !is_identifier(&name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}
