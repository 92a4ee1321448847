//! What one index of a kernel does, as nested statements on single numbers.
//!
//! There are no calls, structs or pointers left. A temporary is defined once, and can be used until the end of its
//! block. A variable or a local array is written before it is read, on every path. An access to an array is not
//! checked: an [`Action::Bounds`] comes before it, unless it is known to be inside.

use std::collections::BTreeMap;

use crate::{Op, Type};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kernel {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub variables: Vec<Variable>,
    pub arrays: Vec<Array>,
    pub sites: Vec<Site>,
    /// The author's names for temporaries.
    pub names: BTreeMap<usize, String>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    /// An enum is the `u32` position of its variant.
    pub ty: Type,
    /// The numbers in an element.
    pub width: u64,
}

worded! {
    /// The kinds of the plug-in ABI.
    Kind {
        Value = "value", Block = "block", Read = "read", Share = "share", Scatter = "scatter",
        Accumulator = "accumulator", Accumulators = "accumulators",
    }
}

impl Kind {
    /// Whether the caller chooses how many elements it has.
    pub fn has_length(self) -> bool {
        matches!(self, Self::Read | Self::Share | Self::Scatter | Self::Accumulators)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub name: String,
    pub ty: Type,
    pub home: Home,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    /// All the numbers of the parameter at this position, also of a share.
    Parameter(usize),
    /// This many numbers of the index's own.
    Local(u64),
    /// Constants.
    Table(Vec<u64>),
}

/// A place where Rust would panic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// The file, line and column.
    pub place: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Constant(Type, u64),
    Input(Type, Input),
    Temporary(Type, usize),
}

/// What a launch gives an index. All but an argument are `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    /// That of the parameter at this position.
    Argument(usize),
    /// The elements in the array at this position.
    Length(usize),
    /// The index in this dimension.
    Position(usize),
    /// The range's size in this dimension.
    Size(usize),
    /// The row-major index.
    Linear,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub result: Option<Value>,
    pub action: Action,
    pub operands: Vec<Value>,
    pub blocks: Vec<Vec<Statement>>,
}

/// The numbers name a variable, an array, a site or a label. An index is a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Compute(Op),
    Get(usize),
    Set(usize),
    /// Takes an index.
    Load(usize),
    /// Takes an index and a value.
    Store(usize),
    /// Takes an index and its operands, and gives the earlier value. It is relaxed.
    Atomic(usize, Atomic),
    /// Takes an index and a value, for the accumulators that the array stands for.
    Combine(usize),
    /// Fails the launch unless its operand is true.
    Check(usize),
    /// Fails the launch unless an index is below a length.
    Bounds(usize),
    /// Takes a condition, and has two blocks.
    If,
    /// Runs its block once.
    Block(usize),
    /// Runs its block again and again.
    Loop(usize),
    /// Takes an unsigned count, and runs its block with each lower number as the result, which only the block sees.
    For(usize),
    /// Leaves the `Block`, `Loop` or `For` with this label.
    Break(usize),
}

worded! {
    /// Each word is the method's name in Rust. All take one operand, but `Load` none and `Exchange` two.
    Atomic {
        Load = "load", Store = "store", Swap = "swap", Exchange = "compare_exchange",
        Add = "fetch_add", Sub = "fetch_sub", Min = "fetch_min", Max = "fetch_max",
        And = "fetch_and", Or = "fetch_or", Xor = "fetch_xor",
    }
}

impl Atomic {
    pub fn arity(self) -> usize {
        match self {
            Self::Load => 0,
            Self::Exchange => 2,
            _ => 1,
        }
    }
}

impl Action {
    /// The label that a `Break` can leave it by.
    pub fn label(self) -> Option<usize> {
        if let Self::Block(label) | Self::Loop(label) | Self::For(label) = self { Some(label) } else { None }
    }

    pub fn repeats(self) -> bool {
        matches!(self, Self::Loop(_) | Self::For(_))
    }

    pub fn array(self) -> Option<usize> {
        match self {
            Self::Load(array) | Self::Store(array) | Self::Atomic(array, _) | Self::Combine(array) => Some(array),
            _ => None,
        }
    }
}

impl Value {
    pub const FALSE: Self = Self::Constant(Type::Bool, 0);
    pub const TRUE: Self = Self::Constant(Type::Bool, 1);

    pub fn index(number: u64) -> Self {
        Self::Constant(Type::U64, number)
    }

    pub fn integer(ty: Type, number: i128) -> Self {
        Self::Constant(ty, ty.wrap(number))
    }

    pub fn ty(self) -> Type {
        let (Self::Constant(ty, _) | Self::Input(ty, _) | Self::Temporary(ty, _)) = self;
        ty
    }

    pub fn constant(self) -> Option<u64> {
        if let Self::Constant(_, bits) = self { Some(bits) } else { None }
    }
}

impl Site {
    /// What the launch fails with. The numbers are those of a failed [`Action::Bounds`].
    pub fn explain(&self, numbers: Option<(u64, u64)>) -> String {
        let Self { place, message } = self;
        match numbers {
            Some((index, length)) => {
                format!("panicked at {place}: {message}: the len is {length} but the index is {index}")
            }
            None => format!("panicked at {place}: {message}"),
        }
    }
}

/// Visits each statement before those inside it.
pub fn each_statement<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        statement.blocks.iter().for_each(|inner| each_statement(inner, visit));
    }
}

impl Kernel {
    pub fn any(&self, test: impl Fn(&Statement) -> bool) -> bool {
        let mut found = false;
        each_statement(&self.body, &mut |statement| found |= test(statement));
        found
    }

    /// The kind of the parameter that an array is.
    pub fn kind_of(&self, array: usize) -> Option<Kind> {
        if let Home::Parameter(position) = self.arrays[array].home {
            Some(self.parameters[position].kind)
        } else {
            None
        }
    }

    /// Whether an array holds the same throughout a launch.
    pub fn is_read_only(&self, array: usize) -> bool {
        matches!(self.arrays[array].home, Home::Table(_))
            || matches!(self.kind_of(array), Some(Kind::Read | Kind::Block))
    }

    /// The bytes of the local arrays that an index uses.
    pub fn local_bytes(&self) -> u64 {
        let mut used = vec![false; self.arrays.len()];
        each_statement(&self.body, &mut |statement| {
            statement.action.array().into_iter().for_each(|at| used[at] = true)
        });
        let bytes = self.arrays.iter().zip(used).map(|(array, used)| match array.home {
            Home::Local(length) if used => length.saturating_mul(array.ty.bytes()),
            _ => 0,
        });
        bytes.fold(0, u64::saturating_add)
    }

    pub fn can_fail(&self) -> bool {
        self.any(|statement| matches!(statement.action, Action::Check(_) | Action::Bounds(_)))
    }

    pub fn needs_doubles(&self) -> bool {
        let has_doubles = |one: &Statement| one.operands.iter().chain(&one.result).any(|value| value.ty() == Type::F64);
        self.parameters.iter().any(|parameter| parameter.ty == Type::F64) || self.any(has_doubles)
    }

    /// Whether a device needs 64-bit atomics, with which it also combines into long arrays of accumulators.
    pub fn needs_wide_atomics(&self) -> bool {
        let is_atomic = |parameter: &&Parameter| matches!(parameter.kind, Kind::Scatter | Kind::Accumulators);
        self.parameters.iter().filter(is_atomic).any(|parameter| parameter.ty.bytes() == 8)
    }
}
