//! Turns typed trees into the intermediate form. Each call is inlined, and each struct falls apart into its numbers.

mod builtin;
mod control;
mod expressions;
mod patterns;
mod references;
mod storage;

use std::collections::HashMap;
use std::rc::Rc;

use gangway_portable::{Action, Builder, Kernel, MAX_DEPTH, Site, Statement, Value};
use proc_macro2::Span;
pub use references::Owner;
pub use storage::Val;

use crate::check::{Checker, Context};
use crate::program::Program;
use crate::refuse;
use crate::tree::{Expr, Instance};
use crate::types::Ty;

const MOST_STATEMENTS: usize = 50_000;
const MOST_STEPS: usize = 1_000_000;
const DEEPEST_EXPRESSION: usize = 500;

/// Why an expression has no value.
pub enum Stop {
    /// Control never gets past it.
    Diverged,
    Refused(syn::Error),
}

impl From<syn::Error> for Stop {
    fn from(error: syn::Error) -> Self {
        Self::Refused(error)
    }
}

pub type Flow<T> = Result<T, Stop>;

pub struct Lowerer<'a> {
    program: &'a Program<'a>,
    pub builder: Builder,
    /// Where each of the kernel's sites is.
    pub places: Vec<Span>,
    frames: Vec<Frame>,
    /// The author's expression that is being lowered.
    span: Span,
    steps: usize,
    depth: usize,
}

/// An inlined call.
struct Frame {
    instance: Rc<Instance>,
    is_prelude: bool,
    locals: HashMap<usize, Val>,
    /// For each of the tree's labels: ours, and where its value goes.
    labels: HashMap<usize, (usize, Val)>,
}

impl<'a> Lowerer<'a> {
    pub fn new(program: &'a Program<'a>, kernel: Kernel, span: Span) -> Self {
        Self {
            program,
            builder: Builder::new(kernel),
            places: Vec::new(),
            frames: Vec::new(),
            span,
            steps: 0,
            depth: 0,
        }
    }

    pub fn inline(&mut self, instance: Rc<Instance>, is_prelude: bool, arguments: Vec<Val>) -> Flow<Val> {
        if !is_prelude && self.frames.iter().any(|frame| Rc::ptr_eq(&frame.instance, &instance)) {
            refuse!(self.span, "recursion is not portable; write a loop, with an array for its stack if it needs one");
        }
        self.frames.push(Frame {
            instance: instance.clone(),
            is_prelude,
            locals: HashMap::new(),
            labels: HashMap::new(),
        });
        let bound =
            instance.parameters.iter().zip(arguments).try_for_each(|(pattern, value)| self.bind(pattern, &value));
        let result = bound.and_then(|()| self.value(&instance.body));
        self.frames.pop();
        result
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a function is being inlined")
    }

    fn ty(&mut self, ty: &Ty) -> Ty {
        self.frame().instance.table.finished(ty)
    }

    fn checker(&self) -> Checker<'a> {
        Checker::new(self.program, Context::default())
    }

    fn value(&mut self, expr: &Expr) -> Flow<Val> {
        let place = self.place(expr)?;
        self.read(&place, true)
    }

    fn scalar(&mut self, expr: &Expr) -> Flow<Value> {
        let place = self.place(expr)?;
        self.number(&place)
    }

    /// What an expression stands for, without reading it if it is a place.
    fn place(&mut self, expr: &Expr) -> Flow<Val> {
        let outer = self.span;
        if !self.frame().is_prelude {
            self.span = expr.span;
        }
        self.steps += 1;
        if self.steps > MOST_STEPS || self.builder.size() > MOST_STATEMENTS {
            refuse!(self.span, "with all its calls inlined, this kernel is too large; write loops, or split it");
        } else if self.depth > DEEPEST_EXPRESSION || self.builder.depth() > MAX_DEPTH - 10 {
            refuse!(self.span, "with all its calls inlined, this is nested too deeply; write a loop or a `match`");
        }
        self.depth += 1;
        let result = self.expression(expr);
        (self.span, self.depth) = (outer, self.depth - 1);
        result
    }

    fn site(&mut self, message: &str) -> usize {
        let (start, sites) = (self.span.start(), &mut self.builder.kernel.sites);
        let site = Site {
            place: format!("{}:{}:{}", self.span.file(), start.line, start.column + 1),
            message: message.into(),
        };
        sites.iter().rposition(|known| *known == site).unwrap_or_else(|| {
            self.places.push(self.span);
            sites.push(site);
            sites.len() - 1
        })
    }

    fn check(&mut self, condition: Value, message: &str) -> Flow<()> {
        if condition != Value::TRUE {
            let site = self.site(message);
            self.builder.perform(Action::Check(site), &[condition]);
        }
        if condition == Value::FALSE { Err(Stop::Diverged) } else { Ok(()) }
    }

    fn check_bounds(&mut self, index: Value, length: Value) -> Flow<()> {
        let constants = index.constant().zip(length.constant());
        if constants.is_none_or(|(index, length)| index >= length) {
            let site = self.site("index out of bounds");
            self.builder.perform(Action::Bounds(site), &[index, length]);
        }
        if length == Value::index(0) { Err(Stop::Diverged) } else { Ok(()) }
    }

    /// A block, and whether its end is reached.
    fn block(&mut self, fill: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<(Vec<Statement>, bool)> {
        self.builder.open();
        let outcome = fill(self);
        let block = self.builder.close();
        match outcome {
            Err(Stop::Refused(error)) => Err(error.into()),
            other => Ok((block, other.is_ok())),
        }
    }

    /// `side` is told which branch it fills.
    fn branch(&mut self, condition: Value, side: &mut dyn FnMut(&mut Self, bool) -> Flow<()>) -> Flow<()> {
        if let Some(bit) = condition.constant() {
            return side(self, bit != 0);
        }
        let ((then, one), (otherwise, other)) =
            (self.block(|this| side(this, true))?, self.block(|this| side(this, false))?);
        self.builder.nest(Action::If, None, &[condition], vec![then, otherwise]);
        if one || other { Ok(()) } else { Err(Stop::Diverged) }
    }

    fn repeat(&mut self, count: Value, round: impl FnOnce(&mut Self, Value) -> Flow<()>) -> Flow<()> {
        if count.constant() != Some(0) {
            let (label, counter) = (self.builder.label(), self.builder.temporary(count.ty()));
            let (body, _) = self.block(|this| round(this, counter))?;
            self.builder.nest(Action::For(label), Some(counter), &[count], vec![body]);
        }
        Ok(())
    }

    fn unclear<T>(&self) -> Flow<T> {
        refuse!(self.span, "the types here are not clear; write them out")
    }
}
