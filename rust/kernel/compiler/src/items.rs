//! The items of the module and of the prelude, and what a path names.

use std::collections::HashMap;

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Fields, Generics, Ident, ImplItem, Item, Result, Signature, TraitItem, UseTree};

use crate::refuse;

pub const PRELUDE: usize = 0;
const MODULE: usize = 1;
/// The traits of the standard library that a module may implement.
const TRAITS: &str = "Add Sub Mul Div Rem Neg Not BitAnd BitOr BitXor Shl Shr AddAssign SubAssign MulAssign DivAssign \
    RemAssign BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign Index IndexMut PartialEq Eq Clone Copy Default \
    From";

#[derive(Clone, Debug, PartialEq)]
pub enum Named {
    Function(usize),
    Adt(usize),
    Variant(usize, usize),
    Alias(usize),
    Trait(String),
    /// Something of `std` or `gangway_kernel`, by its path in there, or a primitive type, or nothing at all.
    External(Vec<String>),
}

/// A function or a constant, free or in an `impl`.
#[derive(Clone)]
pub struct Function<'a> {
    pub name: &'a Ident,
    pub attributes: &'a [Attribute],
    pub definition: Definition<'a>,
    pub scope: usize,
    pub owner: Option<usize>,
    /// The generics of the trait whose default this is.
    pub inherited: Option<&'a Generics>,
}

#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Code(&'a Signature, &'a Block),
    Constant(&'a syn::Type, &'a Expr),
}

/// A struct, which has one variant, or an enum.
pub struct Adt<'a> {
    pub name: &'a Ident,
    pub attributes: &'a [Attribute],
    pub generics: &'a Generics,
    pub is_enum: bool,
    pub variants: Vec<Variant<'a>>,
    pub scope: usize,
}

pub struct Variant<'a> {
    pub name: &'a Ident,
    pub attributes: &'a [Attribute],
    pub fields: &'a Fields,
    pub discriminant: Option<&'a Expr>,
}

#[derive(Default)]
struct Scope {
    parent: Option<usize>,
    names: HashMap<String, Named>,
    imports: HashMap<String, Vec<String>>,
    globs: Vec<Vec<String>>,
}

#[derive(Default)]
pub struct Items<'a> {
    pub functions: Vec<Function<'a>>,
    pub adts: Vec<Adt<'a>>,
    pub aliases: Vec<(&'a syn::ItemType, usize)>,
    pub impls: Vec<(&'a syn::ItemImpl, usize)>,
    /// The functions and constants of all `impl`s, by name.
    pub members: HashMap<String, Vec<usize>>,
    traits: HashMap<String, (&'a syn::ItemTrait, usize)>,
    scopes: Vec<Scope>,
    /// The scopes of blocks that have items.
    blocks: HashMap<*const Block, usize>,
}

pub fn word(ident: &Ident) -> String {
    ident.unraw().to_string()
}

pub fn is_for_tests(attributes: &[Attribute]) -> bool {
    let is_test = |one: &Attribute| one.parse_args::<Ident>().is_ok_and(|condition| condition == "test");
    attributes.iter().any(|one| one.path().is_ident("test") || (one.path().is_ident("cfg") && is_test(one)))
}

pub fn attributes_of(item: &Item) -> &[Attribute] {
    macro_rules! of {
        ($($variant:ident)+) => { match item { $(Item::$variant(item) => &item.attrs,)+ _ => &[] } };
    }
    of!(Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait TraitAlias Type Union Use)
}

pub fn trait_of(block: &syn::ItemImpl) -> Option<&syn::PathSegment> {
    block.trait_.as_ref()?.1.segments.last()
}

struct Collector<'a> {
    items: Items<'a>,
    scope: usize,
    errors: Vec<Result<()>>,
}

impl<'a> Items<'a> {
    pub fn collect(prelude: &'a [Item], module: &'a [Item]) -> Result<Self> {
        let items = Self { scopes: vec![Scope::default(), Scope::default()], ..Self::default() };
        let mut collector = Collector { items, scope: PRELUDE, errors: Vec::new() };
        prelude.iter().for_each(|item| collector.visit_item(item));
        collector.scope = MODULE;
        module.iter().for_each(|item| collector.visit_item(item));
        let Collector { mut items, mut errors, .. } = collector;
        errors.extend((0..items.impls.len()).map(|owner| items.inherit(owner)));
        crate::all(errors.into_iter()).map(|_| items)
    }

    pub fn kernels(&self) -> impl Iterator<Item = usize> {
        let is_kernel = |function: &Function<'_>| function.attributes.iter().any(crate::is_kernel);
        (0..self.functions.len()).filter(move |&number| is_kernel(&self.functions[number]))
    }

    pub fn scope_of(&self, block: &Block) -> Option<usize> {
        self.blocks.get(&std::ptr::from_ref(block)).copied()
    }

    /// The struct or enum of the prelude with this name.
    pub fn standard(&self, name: &str) -> usize {
        self.adts.iter().position(|adt| adt.scope == PRELUDE && adt.name == name).expect("the prelude has it")
    }

    fn add(&mut self, function: Function<'a>) {
        let (name, number) = (word(function.name), self.functions.len());
        match function.owner {
            Some(_) => self.members.entry(name).or_default().push(number),
            None => _ = self.scopes[function.scope].names.insert(name, Named::Function(number)),
        }
        self.functions.push(function);
    }

    /// Gives an `impl` the defaults of its trait.
    fn inherit(&mut self, owner: usize) -> Result<()> {
        let Some(name) = trait_of(self.impls[owner].0).map(|segment| &segment.ident) else { return Ok(()) };
        let Some(&(declared, scope)) = self.traits.get(&word(name)) else {
            let imported = self.scopes[self.impls[owner].1].imports.get(&word(name)).and_then(|path| path.last());
            if let Some(own) = imported.filter(|&own| name != own) {
                refuse!(name.span(), "a trait keeps its name here; write a path that ends in `{own}`");
            }
            if self.impls[owner].1 != PRELUDE && !TRAITS.split_whitespace().any(|known| name == known) {
                refuse!(
                    name.span(),
                    "a portable module cannot implement `{name}`; derive it, write a method, or move the `impl` out"
                );
            }
            return Ok(());
        };
        for item in &declared.items {
            let (name, attributes, definition) = match item {
                TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(block), .. }) => {
                    (&sig.ident, attrs, Definition::Code(sig, block))
                }
                TraitItem::Const(syn::TraitItemConst { attrs, ident, ty, default: Some((_, value)), .. }) => {
                    (ident, attrs, Definition::Constant(ty, value))
                }
                _ => continue,
            };
            let (owner, inherited) = (Some(owner), Some(&declared.generics));
            if !self.members.get(&word(name)).is_some_and(|all| all.iter().any(|&it| self.functions[it].owner == owner))
            {
                self.add(Function { name, attributes, definition, scope, owner, inherited });
            }
        }
        Ok(())
    }

    /// What the start of a path names, and how many segments that takes.
    pub fn resolve(&self, scope: usize, path: &[String]) -> (Named, usize) {
        self.resolve_within(scope, path, 0)
    }

    fn resolve_within(&self, scope: usize, path: &[String], depth: usize) -> (Named, usize) {
        let (mut named, mut used) = match path {
            [first, second, ..] if first == "self" => (self.look_up(MODULE, second, depth), 2),
            [first, ..] => (self.look_up(scope, first, depth), 1),
            [] => (Named::External(Vec::new()), 0),
        };
        while let Some(next) = path.get(used).and_then(|name| self.inside(&named, name)) {
            (named, used) = (next, used + 1);
        }
        (named, used)
    }

    fn inside(&self, named: &Named, name: &str) -> Option<Named> {
        match named {
            Named::Adt(adt) if self.adts[*adt].is_enum => {
                let position = self.adts[*adt].variants.iter().position(|variant| variant.name.unraw() == name)?;
                Some(Named::Variant(*adt, position))
            }
            Named::External(path) => {
                let path = [&path[..], &[name.to_owned()]].concat();
                let key = path.join("_");
                let standard = self.scopes[PRELUDE].names.get(&key).filter(|_| path.len() > 1).cloned();
                // A type ends the path, and what follows is one of its members.
                let is_module = |word: &String| word.starts_with(char::is_lowercase);
                let is_primitive = |word: &str| crate::types::Ty::primitive(word).is_some();
                let goes_on = match &path[..] {
                    [.., owner, _] => is_module(owner) && (!is_primitive(owner) || name == "consts"),
                    _ => true,
                };
                standard.or(goes_on.then_some(Named::External(path)))
            }
            _ => None,
        }
    }

    fn look_up(&self, mut scope: usize, name: &str, depth: usize) -> Named {
        let follow = |scope, path: &[String]| {
            let (named, used) = self.resolve_within(scope, path, depth + 1);
            (used == path.len()).then_some(named)
        };
        loop {
            let Scope { parent, names, imports, globs } = &self.scopes[scope];
            if let Some(named) = names.get(name) {
                return named.clone();
            }
            // Imports can name each other in a circle, which rustc refuses.
            if depth < 4 && !["std", "core", "gangway_kernel"].contains(&name) {
                if let Some(path) = imports.get(name) {
                    return follow(scope, path).unwrap_or_else(|| Named::External(path.clone()));
                }
                let mut found =
                    globs.iter().filter(|_| depth < 2).filter_map(|glob| self.inside(&follow(scope, glob)?, name));
                let is_certain = |named: &Named| match named {
                    Named::External(path) => crate::check::real_constant(path).is_some(),
                    _ => true,
                };
                if let Some(named) = found.find(is_certain) {
                    return named;
                }
            }
            match parent {
                Some(parent) => scope = *parent,
                None => break,
            }
        }
        match name {
            "std" | "core" | "gangway_kernel" => Named::External(Vec::new()),
            "Option" | "Result" => Named::Adt(self.standard(name)),
            "None" | "Some" => Named::Variant(self.standard("Option"), usize::from(name == "Some")),
            "Ok" | "Err" => Named::Variant(self.standard("Result"), usize::from(name == "Err")),
            "size_of" => self.scopes[PRELUDE].names["mem_size_of"].clone(),
            _ => Named::External(vec![name.to_owned()]),
        }
    }
}

impl<'a> Collector<'a> {
    fn declare(&mut self, name: &Ident, named: Named) {
        self.items.scopes[self.scope].names.insert(word(name), named);
    }

    fn function(
        &mut self,
        name: &'a Ident,
        attributes: &'a [Attribute],
        definition: Definition<'a>,
        owner: Option<usize>,
    ) {
        if attributes.iter().any(crate::is_kernel) && (owner.is_some() || self.scope != MODULE) {
            self.fail(name.span(), "a kernel is a free function at the top of its module; move it there");
        }
        self.items.add(Function { name, attributes, definition, scope: self.scope, owner, inherited: None });
    }

    fn adt(&mut self, adt: Adt<'a>) {
        self.declare(adt.name, Named::Adt(self.items.adts.len()));
        self.items.adts.push(adt);
    }

    fn fail(&mut self, span: Span, message: &str) {
        self.errors.push(Err(syn::Error::new(span, message)));
    }

    fn import(&mut self, tree: &UseTree, mut path: Vec<String>) {
        let scope = &mut self.items.scopes[self.scope];
        let (name, alias) = match tree {
            UseTree::Path(step) => return self.import(&step.tree, [path, vec![word(&step.ident)]].concat()),
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.import(tree, path.clone())),
            UseTree::Glob(_) => return scope.globs.push(path),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(word(&rename.rename))),
        };
        path.extend((name != "self").then(|| word(name)));
        scope.imports.insert(alias.or(path.last().cloned()).unwrap_or_default(), path);
    }
}

impl<'a> Visit<'a> for Collector<'a> {
    fn visit_attribute(&mut self, attribute: &'a Attribute) {
        if attribute.path().is_ident("cfg") {
            self.fail(
                attribute.path().span(),
                "only whole items can be conditional here, with `#[cfg(test)]`; remove it",
            );
        }
    }

    fn visit_block(&mut self, block: &'a Block) {
        let outer = self.scope;
        if block.stmts.iter().any(|statement| matches!(statement, syn::Stmt::Item(_))) {
            self.scope = self.items.scopes.len();
            self.items.scopes.push(Scope { parent: Some(outer), ..Scope::default() });
            self.items.blocks.insert(block, self.scope);
        }
        visit::visit_block(self, block);
        self.scope = outer;
    }

    fn visit_impl_item(&mut self, item: &'a ImplItem) {
        if !matches!(item, ImplItem::Fn(function) if is_for_tests(&function.attrs)) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_item(&mut self, item: &'a Item) {
        let (scope, attributes) = (self.scope, attributes_of(item));
        match item {
            _ if is_for_tests(attributes) => return,
            Item::Fn(it) => self.function(&it.sig.ident, attributes, Definition::Code(&it.sig, &it.block), None),
            Item::Const(it) if it.ident == "_" => return,
            Item::Const(it) => self.function(&it.ident, attributes, Definition::Constant(&it.ty, &it.expr), None),
            Item::Static(it) if matches!(it.mutability, syn::StaticMutability::None) => {
                self.function(&it.ident, attributes, Definition::Constant(&it.ty, &it.expr), None);
            }
            Item::Struct(syn::ItemStruct { ident: name, generics, fields, .. }) => {
                let variants = vec![Variant { name, attributes, fields, discriminant: None }];
                self.adt(Adt { name, attributes, generics, is_enum: false, variants, scope });
            }
            Item::Enum(syn::ItemEnum { ident: name, generics, variants, .. }) => {
                let variants = variants.iter().map(|syn::Variant { attrs, ident, fields, discriminant }| Variant {
                    name: ident,
                    attributes: attrs,
                    fields,
                    discriminant: discriminant.as_ref().map(|(_, value)| value),
                });
                self.adt(Adt { name, attributes, generics, is_enum: true, variants: variants.collect(), scope });
            }
            Item::Type(alias) => {
                self.declare(&alias.ident, Named::Alias(self.items.aliases.len()));
                self.items.aliases.push((alias, scope));
            }
            Item::Trait(declared) => {
                self.declare(&declared.ident, Named::Trait(word(&declared.ident)));
                self.items.traits.insert(word(&declared.ident), (declared, scope));
            }
            Item::Use(import) => self.import(&import.tree, Vec::new()),
            Item::Impl(block) => {
                let owner = Some(self.items.impls.len());
                self.items.impls.push((block, scope));
                for member in &block.items {
                    match member {
                        ImplItem::Fn(it) if is_for_tests(&it.attrs) => {}
                        ImplItem::Fn(it) => {
                            self.function(&it.sig.ident, &it.attrs, Definition::Code(&it.sig, &it.block), owner)
                        }
                        ImplItem::Const(it) => {
                            self.function(&it.ident, &it.attrs, Definition::Constant(&it.ty, &it.expr), owner)
                        }
                        ImplItem::Type(_) => {}
                        other => self.fail(other.span(), "a macro cannot make items here; write them out"),
                    }
                }
            }
            Item::Mod(it) => {
                return self.fail(it.mod_token.span, "a portable module has no modules inside; move the items up");
            }
            Item::Static(it) => {
                return self.fail(it.static_token.span, "indices share no variables; take a slice of atomics");
            }
            Item::Macro(it) => {
                return self.fail(it.mac.path.span(), "macros are not portable; write a generic function");
            }
            other => {
                return self.fail(other.span(), "this is not portable; write a function, constant, struct or enum");
            }
        }
        visit::visit_item(self, item);
    }
}
