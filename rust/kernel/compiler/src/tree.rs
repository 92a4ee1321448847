//! A function with its types inferred. Names are resolved, and borrows and dereferences are written out.

use gangway_portable::Op;
use proc_macro2::Span;

use crate::types::{Table, Ty};

/// The label that `return` breaks to.
pub const RETURN: usize = 0;

/// A function or constant with all its generic arguments given.
pub struct Instance {
    pub parameters: Vec<Pattern>,
    pub body: Expr,
    pub locals: Vec<Local>,
    pub table: Table,
}

pub struct Local {
    pub name: String,
    pub ty: Ty,
    pub mutable: bool,
}

pub struct Expr {
    pub node: Box<Node>,
    pub ty: Ty,
    /// Where rustc says that a panic is.
    pub span: Span,
}

pub enum Node {
    Integer(i128),
    /// The digits, which are rounded once the type is known.
    Real(String),
    Local(usize),
    /// `_`, on the left of an assignment.
    Ignored,
    /// A function or a constant, its generic arguments, and its arguments.
    Call(usize, Vec<Ty>, Vec<Expr>),
    Unary(Op, Expr),
    Binary(Op, Expr, Expr),
    Compare(Comparison, Expr, Expr),
    And(Expr, Expr),
    Or(Expr, Expr),
    Cast(Expr),
    /// A place, and a value that the operator combines with it, if there is one.
    Assign(Option<Op>, Expr, Expr),
    Borrow(Expr),
    Deref(Expr),
    Field(Expr, usize),
    Element(Expr, Expr),
    /// A tuple, a struct or an enum's variant: the fields as they are written, and where the others come from.
    Record(Option<usize>, Vec<(usize, Expr)>, Option<Expr>),
    Array(Vec<Expr>),
    Repeat(Expr),
    /// The statements, and the value.
    Block(Vec<Expr>, Option<Expr>),
    /// What a `Break` with this label leaves.
    Labelled(usize, Expr),
    /// A pattern, its value, and what happens if they do not match.
    Let(Pattern, Option<Expr>, Option<Expr>),
    /// A `let` in a condition.
    Test(Pattern, Expr),
    If(Expr, Expr, Option<Expr>),
    Match(Expr, Vec<Arm>),
    /// Only a `Break` ends it.
    Loop(Expr),
    For(Pattern, Expr, Expr),
    Break(usize, Option<Expr>),
    Panic(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

pub enum Pattern {
    Any,
    Bind {
        local: usize,
        by_reference: bool,
        inner: Box<Pattern>,
    },
    Equal(Expr),
    /// The bounds, and whether the upper one is inside.
    Range(Option<Expr>, Option<Expr>, bool),
    Record(Option<usize>, Vec<(usize, Pattern)>),
    Deref(Box<Pattern>),
    /// The patterns before `..`, and those for and after it, if there is one.
    Slice(Vec<Pattern>, Option<(Box<Pattern>, Vec<Pattern>)>),
    /// The alternatives, and the locals that each binds.
    Or(Vec<Pattern>, Vec<usize>),
}

impl Expr {
    pub fn new(node: Node, ty: Ty, span: Span) -> Self {
        Self { node: Box::new(node), ty, span }
    }

    pub fn borrowed(self, mutable: bool) -> Self {
        let (ty, span) = (self.ty.clone().reference(mutable), self.span);
        Self::new(Node::Borrow(self), ty, span)
    }

    pub fn is_place(&self) -> bool {
        match &*self.node {
            Node::Local(_) | Node::Deref(_) => true,
            Node::Field(base, _) | Node::Element(base, _) => base.is_place(),
            _ => false,
        }
    }
}

impl Pattern {
    /// Adds the locals that it binds.
    pub fn locals(&self, all: &mut Vec<usize>) {
        match self {
            Self::Any | Self::Equal(_) | Self::Range(..) => {}
            Self::Bind { local, inner, .. } => {
                all.push(*local);
                inner.locals(all);
            }
            Self::Record(_, fields) => fields.iter().for_each(|(_, field)| field.locals(all)),
            Self::Deref(inner) => inner.locals(all),
            Self::Slice(before, rest) => {
                let rest = rest.iter().flat_map(|(middle, after)| [&**middle].into_iter().chain(after));
                before.iter().chain(rest).for_each(|element| element.locals(all));
            }
            Self::Or(_, locals) => all.extend(locals),
        }
    }
}
