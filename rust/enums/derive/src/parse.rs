//! Reads the enum and its `#[java(..)]` attributes, and refuses what cannot match a Java enum.

use std::collections::HashMap;

use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, Ident, LitStr, Path, Result};

pub struct Enum {
    pub ident: Ident,
    /// Where the generated code finds `gangway_enums`.
    pub root: Path,
    pub class: Option<String>,
    pub variants: Vec<Variant>,
    pub doc: Vec<Expr>,
}

pub struct Variant {
    pub ident: Ident,
    pub name: String,
    pub aliases: Vec<String>,
    pub catch_all: bool,
    pub doc: Vec<Expr>,
}

impl Enum {
    pub fn new(input: &DeriveInput, default_root: Path) -> Result<Self> {
        let ident = input.ident.clone();
        let Data::Enum(data) = &input.data else {
            return Err(Error::new(ident.span(), "JavaEnum can only be derived for an enum"));
        };
        if !input.generics.params.is_empty() {
            return Err(Error::new_spanned(&input.generics, "a JavaEnum cannot be generic"));
        }
        if data.variants.is_empty() {
            return Err(Error::new(ident.span(), "a JavaEnum needs at least one variant"));
        }

        let (mut class, mut root) = (None, None);
        for_each_option(&input.attrs, |option| {
            if option.path.is_ident("class") {
                set_once(&mut class, class_name(&option.value()?.parse()?)?, &option)
            } else if option.path.is_ident("crate") {
                set_once(&mut root, option.value()?.parse::<LitStr>()?.parse()?, &option)
            } else {
                Err(option.error("expected `class` or `crate`; `name`, `alias` and `catch_all` go on a variant"))
            }
        })?;

        let variants = data.variants.iter().map(Variant::new).collect::<Result<Vec<_>>>()?;
        check_distinct(&variants)?;
        Ok(Self { ident, root: root.unwrap_or(default_root), class, variants, doc: doc_lines(&input.attrs) })
    }
}

impl Variant {
    fn new(variant: &syn::Variant) -> Result<Self> {
        let ident = variant.ident.clone();
        if !matches!(variant.fields, Fields::Unit) {
            let message = format!("`{ident}` has fields, but a Java constant can only match a unit variant");
            return Err(Error::new(ident.span(), message));
        }

        let (mut name, mut catch_all, mut aliases) = (None, None, Vec::new());
        for_each_option(&variant.attrs, |option| {
            if option.path.is_ident("name") {
                set_once(&mut name, constant_name(&option.value()?.parse()?)?, &option)
            } else if option.path.is_ident("alias") {
                aliases.push(constant_name(&option.value()?.parse()?)?);
                Ok(())
            } else if option.path.is_ident("catch_all") {
                set_once(&mut catch_all, (), &option)
            } else {
                Err(option.error("expected `name`, `alias` or `catch_all`; `class` and `crate` go on the enum"))
            }
        })?;

        let name = name.unwrap_or_else(|| ident.unraw().to_string());
        Ok(Self { ident, name, aliases, catch_all: catch_all.is_some(), doc: doc_lines(&variant.attrs) })
    }
}

fn doc_lines(attributes: &[Attribute]) -> Vec<Expr> {
    let docs = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    docs.filter_map(|doc| Some(doc.meta.require_name_value().ok()?.value.clone())).collect()
}

fn check_distinct(variants: &[Variant]) -> Result<()> {
    let mut owners = HashMap::new();
    let mut catch_all = None;
    for variant in variants {
        let refuse = |message: String| Err(Error::new(variant.ident.span(), message));
        for name in std::iter::once(&variant.name).chain(&variant.aliases) {
            if let Some(owner) = owners.insert(name, &variant.ident) {
                return refuse(format!("the Java name `{name}` already belongs to `{owner}`"));
            }
        }
        if variant.catch_all
            && let Some(first) = catch_all.replace(&variant.ident)
        {
            return refuse(format!("only one variant can be the catch-all, and `{first}` already is"));
        }
    }
    Ok(())
}

fn for_each_option(attributes: &[Attribute], mut visit: impl FnMut(ParseNestedMeta) -> Result<()>) -> Result<()> {
    attributes.iter().filter(|a| a.path().is_ident("java")).try_for_each(|a| a.parse_nested_meta(&mut visit))
}

fn set_once<T>(slot: &mut Option<T>, value: T, option: &ParseNestedMeta) -> Result<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(option.error("this option is given twice")),
    }
}

fn constant_name(literal: &LitStr) -> Result<String> {
    let name = literal.value();
    if is_java_identifier(&name) {
        Ok(name)
    } else {
        Err(Error::new(literal.span(), format!("{name:?} cannot be the name of a Java constant")))
    }
}

fn class_name(literal: &LitStr) -> Result<String> {
    let name = literal.value().replace('/', ".");
    if name.split('.').all(is_java_identifier) {
        Ok(name)
    } else {
        Err(Error::new(literal.span(), "expected a class name such as \"com.example.Outer$Color\""))
    }
}

/// Errs on the side of accepting: Java allows most characters outside ASCII.
fn is_java_identifier(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii();
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(allowed)
}
