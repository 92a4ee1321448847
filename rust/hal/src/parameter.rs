//! A kernel's parameters, in terms that hold for every back end.

use std::sync::Arc;

use gangway_enums::{NameMatch, match_name};

use crate::ElementType;

/// The most parameters that a kernel may have.
pub const MAX_PARAMETERS: usize = 255;

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// The type as its author wrote it, for messages.
    pub type_name: String,
    pub kind: ParameterKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParameterKind {
    Integer {
        bytes: u8,
        signed: bool,
    },
    /// Four or eight bytes.
    Float {
        bytes: u8,
    },
    /// One byte that holds 0 or 1.
    Boolean,
    /// Four bytes that hold an index into [`EnumType::constants`].
    Enum(Arc<EnumType>),
    /// A vector, a struct or an unresolved typedef, by value. `element` is known for a vector.
    Block {
        bytes: u64,
        element: Option<ElementType>,
    },
    Pointer(Pointer),
    /// An image, a sampler or another type that Gangway cannot pass.
    Unsupported,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    /// The element type, sign and vector width aside. `None` for a struct, `void` or an unresolved typedef.
    pub element: Option<ElementType>,
    /// The size of what it points at, such as 16 for `float4`; 0 if that is unknown.
    pub pointee_bytes: u64,
    /// What the byte offset of a section must be a multiple of.
    pub alignment: u64,
    /// Whether it points at vectors of three numbers, each of which takes the room of four.
    pub is_padded: bool,
    pub access: Access,
    /// There if each index has elements of its own in it, and uses no others.
    pub share: Option<Share>,
}

/// How many elements of an array belong to each index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    pub per_index: u32,
    /// The integer parameter that multiplies `per_index`.
    pub factor: Option<usize>,
}

/// What a body does with an array, which decides the [`crate::Argument`]s that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// `const __global`, `__constant`: takes `Global`.
    Read,
    /// Rust's `&[T]`: takes `Global` or `Cache`.
    ReadOrCache,
    /// `__global`, `&mut [T]`, atomics: takes `Global`.
    Write,
    /// `__local`: takes `Scratch`, `FirstPrivate`, `Cache` or `Reduce`.
    Local,
    /// A Rust body's per-group slice: takes `Scratch` or `FirstPrivate`.
    Private,
    /// A Rust body's accumulator: takes `Reduce` of one element.
    Accumulator,
    /// Takes `Reduce` of any length.
    Accumulators,
}

/// An enum as a kernel knows it. Callers' constants are matched to it by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnumType {
    pub name: String,
    /// For each constant, its name and then its aliases.
    pub constants: Vec<Vec<String>>,
    /// The constant that stands for every name that matches no other.
    pub catch_all: Option<usize>,
}

impl EnumType {
    /// The constant that a caller's name reaches, which may be the catch-all.
    pub fn find(&self, name: &str) -> NameMatch {
        let constants = self.constants.iter().enumerate();
        let candidates = constants.flat_map(|(index, names)| names.iter().map(move |name| (index, name.as_str())));
        match (match_name(name, candidates), self.catch_all) {
            (NameMatch::None, Some(index)) => NameMatch::One(index),
            (found, _) => found,
        }
    }
}
