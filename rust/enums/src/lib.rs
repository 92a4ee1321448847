//! Any Java enum as a Rust enum: matched by name once, then passed by ordinal.
//!
//! Derive [`JavaEnum`](trait@JavaEnum). The features `jni-0_21` and `jni-0_22` add the crossing of JNI.
//!
#![cfg_attr(feature = "jni-0_22", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "_jni"), forbid(unsafe_code))]
#![warn(missing_docs)]

mod class;
mod info;
#[cfg(feature = "_jni")]
mod java;
mod names;
mod set;

pub use class::JavaClass;
pub use gangway_enums_derive::JavaEnum;
pub use info::{EnumInfo, JavaEnum, VariantInfo};
#[cfg(feature = "_jni")]
pub use java::{Binding, Bindings, Error, Jni, Returned};
pub use names::{NameMatch, ParseError, match_name};
pub use set::{EnumSet, Iter};

/// What the generated code and `gangway-kernel` use. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::class::Slot;
    #[cfg(feature = "_jni")]
    pub use crate::java::{FieldNames, bind_with_fields, join_errors, uses_fields};
    pub use crate::names::parse;

    /// The trait, with a derive whose output names this crate as `::gangway_kernel::__enums`.
    pub mod kernel {
        pub use crate::info::JavaEnum;
        pub use gangway_enums_derive::KernelJavaEnum as JavaEnum;
    }
}
