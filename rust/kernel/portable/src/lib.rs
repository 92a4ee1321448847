//! The intermediate form of portable kernels. It is not a stable interface, but its stored text is.
//!
//! `gangway-portable-compiler` makes a [`Kernel`] of a Rust function while a plug-in is compiled. The plug-in carries it
//! as text, and a back end translates that for its devices.
//!
//! | module | job |
//! | --- | --- |
//! | `form`, `types`, `op` | the form, and what its operations mean |
//! | `builder` | appends statements, and leaves out those whose results are known |
//! | `passes` | rewrites that keep the meaning |
//! | `text`, `validate` | the stored format, and the checks on loading it |
//! | `opencl` | the emitter for OpenCL C |

#![forbid(unsafe_code)]

/// An enum whose variants each have a word in the stored text.
macro_rules! worded {
    ($(#[$attribute:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$doc])* $variant),+ }

        impl $name {
            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }

            pub fn named(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$variant),)+ _ => None }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.word())
            }
        }
    };
}

mod builder;
mod form;
mod op;
pub mod opencl;
pub mod passes;
mod text;
mod types;
mod validate;

pub use builder::Builder;
pub use form::{
    Action, Array, Atomic, Home, Input, Kernel, Kind, Parameter, Site, Statement, Value, Variable, each_statement,
};
pub use op::Op;
pub use text::{FORMAT, LoadError};
pub use types::Type;
pub use validate::{MAX_DEPTH, MAX_LOCAL_BYTES};
