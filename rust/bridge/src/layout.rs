//! How `Call.java` packs a call into one `long[]`: the words of its range, and then those of each argument.
//!
//! An argument's array or direct buffer stands in a second array, at its index plus one.

use gangway_runtime::ElementType;

use crate::shared;

/// Where a range's words are. The sizes and the group are each a count, and then three numbers.
#[shared]
pub mod range_words {
    pub const SIZES: usize = 0;
    pub const GROUP: usize = 4;
    pub const COUNT: usize = 8;
    pub const MAX_DIMENSIONS: usize = 3;
    /// The count of a range without a group.
    pub const NO_GROUP: i64 = -1;
}

/// Where an argument's words are.
#[shared]
pub mod argument_words {
    pub const HEAD: usize = 0;
    /// A scalar's bits, an array's identity, or the handle of a buffer or of an enum's class.
    pub const VALUE: usize = 1;
    /// A section's start in bytes, or a constant's ordinal.
    pub const START: usize = 2;
    /// In elements.
    pub const LENGTH: usize = 3;
    pub const COUNT: usize = 4;
}

/// The fields of an argument's first word.
#[shared]
pub mod head {
    /// The mask of each field up to the operator.
    pub const FIELD: u32 = 0xf;
    pub const KIND_SHIFT: u32 = 0;
    pub const ELEMENT_SHIFT: u32 = 4;
    /// An array's or a direct buffer's own element type. A view of it may have another.
    pub const ARRAY_ELEMENT_SHIFT: u32 = 8;
    /// The bit of data that is not in native order.
    pub const SWAPPED: i64 = 0x1000;
    pub const READ_ONLY: i64 = 0x2000;
    /// The bit of what `Var.as` has made.
    pub const VIEW: i64 = 0x4000;
    /// The ordinal of a reduction's operator plus one, or 0.
    pub const OPERATOR_SHIFT: u32 = 16;
    /// The rest of the lower half has a bit for each attribute.
    pub const ATTRIBUTES_SHIFT: u32 = 20;
    /// The upper half is an array's identity hash code.
    pub const HASH_SHIFT: u32 = 32;
}

/// What an argument is.
#[shared]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    Integer,
    Float,
    Double,
    Boolean,
    Constant,
    Array,
    Direct,
    Buffer,
    Local,
}

/// An element type.
#[shared]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Byte,
    Short,
    Int,
    Long,
    Float,
    Double,
    /// Only of an array, as is the next.
    Char,
    Boolean,
}

#[inline]
pub fn element_type(code: i64) -> ElementType {
    match Element::from_code(code) {
        Element::Byte | Element::Boolean => ElementType::Byte,
        Element::Short | Element::Char => ElementType::Short,
        Element::Int => ElementType::Int,
        Element::Long => ElementType::Long,
        Element::Float => ElementType::Float,
        Element::Double => ElementType::Double,
    }
}
