//! A kernel's parameters, in terms that hold for every back end.

use std::sync::Arc;

use crate::ElementType;

/// The most parameters that a kernel may have.
pub(crate) const MAX_PARAMETERS: usize = 255;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parameter {
    pub name: String,
    /// The type as its author wrote it, for messages.
    pub type_name: String,
    pub kind: ParameterKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ParameterKind {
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
pub(crate) struct Pointer {
    /// The element type, sign and vector width aside. `None` for a struct, `void` or an unresolved typedef.
    pub element: Option<ElementType>,
    /// The size of what it points at, such as 16 for `float4`; 0 if that is unknown.
    pub pointee_bytes: u64,
    /// What the byte offset of a section must be a multiple of.
    pub alignment: u64,
    pub access: Access,
}

/// What a body does with an array, which decides the [`super::Argument`]s that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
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
    /// A Rust body's accumulator: takes `Reduce`.
    Accumulator,
}

/// An enum as a kernel knows it. Callers' constants are matched to it by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct EnumType {
    pub name: String,
    /// For each constant, its name and then its aliases.
    pub constants: Vec<Vec<String>>,
    /// The constant that stands for every name that matches no other.
    pub catch_all: Option<usize>,
}
