//! Any Java enum as a Rust enum: matched by name once, then passed by ordinal.

#![warn(missing_docs)]

mod info;
mod names;
mod set;

pub use gangway_enums_derive::JavaEnum;
pub use info::{EnumInfo, JavaEnum, VariantInfo};
pub use names::{NameMatch, ParseError, match_name};
pub use set::{EnumSet, Iter};

/// What the generated code and `gangway-kernel` use. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::names::parse;

    /// The trait, with a derive whose output names this crate as `::gangway_kernel::__enums`.
    pub mod kernel {
        pub use crate::info::JavaEnum;
        pub use gangway_enums_derive::KernelJavaEnum as JavaEnum;
    }
}
