//! What the steps share: the items, and each instance and constant that has been asked for.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::Span;
use syn::Result;

use crate::check::Checker;
use crate::constant::{self, Known};
use crate::items::{Definition, Items, PRELUDE};
use crate::plain::Rewrites;
use crate::refuse;
use crate::tree::Instance;
use crate::types::Ty;

/// How many constants and types may wait for each other.
const DEEPEST: usize = 32;

type Key = (usize, Vec<Ty>);

pub struct Program<'a> {
    pub items: Items<'a>,
    pub rewrites: RefCell<Rewrites>,
    instances: RefCell<HashMap<Key, Result<Rc<Instance>>>>,
    constants: RefCell<HashMap<Key, Result<Rc<Known>>>>,
    depth: Cell<usize>,
}

impl<'a> Program<'a> {
    pub fn new(items: Items<'a>) -> Self {
        let (rewrites, instances, constants, depth) = Default::default();
        Self { items, rewrites, instances, constants, depth }
    }

    /// Checks each function that needs no generic arguments, and all that those call, whether a kernel does or not.
    pub fn check_all(&self) -> Result<()> {
        let functions = self.items.functions.iter().enumerate().filter(|(number, function)| {
            let is_code = matches!(function.definition, Definition::Code(..));
            is_code && function.scope != PRELUDE && !Checker::is_generic(self, *number)
        });
        crate::all(functions.map(|(number, function)| self.instance(number, &[], function.name.span()))).map(drop)
    }

    /// Runs a step that may come back to itself.
    pub fn nested<T>(&self, span: Span, step: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.depth.get() >= DEEPEST {
            refuse!(span, "this is defined by way of itself, or of more than {DEEPEST} others; write it out");
        }
        self.depth.set(self.depth.get() + 1);
        let result = step();
        self.depth.set(self.depth.get() - 1);
        result
    }

    fn cached<T>(
        &self,
        cache: &RefCell<HashMap<Key, Result<Rc<T>>>>,
        key: Key,
        span: Span,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Rc<T>> {
        if let Some(found) = cache.borrow().get(&key) {
            return found.clone();
        }
        let made = self.nested(span, make).map(Rc::new);
        cache.borrow_mut().insert(key, made.clone());
        made
    }

    pub fn instance(&self, function: usize, generics: &[Ty], span: Span) -> Result<Rc<Instance>> {
        let instance = self.cached(&self.instances, (function, generics.to_vec()), span, || {
            Checker::function(self, function, generics)
        });
        // The prelude has no lines that an author could look at.
        instance.map_err(|error| match self.items.functions[function].scope {
            PRELUDE => syn::Error::new(span, error),
            _ => error,
        })
    }

    pub fn constant(&self, function: usize, generics: &[Ty], span: Span) -> Result<Rc<Known>> {
        let evaluate = || constant::evaluate(self, self.instance(function, generics, span)?);
        self.cached(&self.constants, (function, generics.to_vec()), span, evaluate)
    }
}
