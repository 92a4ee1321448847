//! Write a plain Rust function, and launch it from Java as a vectorised, threaded Gangway kernel.
//!
//! ```
//! use gangway_kernel::{JavaEnum, Part, export, kernel};
//!
//! #[derive(JavaEnum, Clone, Copy)]
//! enum Curve {
//!     Square,
//!     Root,
//! }
//!
//! #[kernel(specialize(curve))]
//! fn shape(part: Part, curve: Curve, input: &[f32], output: &mut [f32]) {
//!     for (x, y) in input[part.indices()].iter().zip(output) {
//!         *y = match curve {
//!             Curve::Square => x * x,
//!             Curve::Root => x.sqrt(),
//!         };
//!     }
//! }
//!
//! export!(shape);
//!
//! // It is still a function, so a unit test can call it.
//! let mut output = [0.0; 2];
//! shape(Part::whole([2]), Curve::Root, &[4.0, 9.0], &mut output);
//! assert_eq!(output, [2.0, 3.0]);
//! ```
//!
//! Build the crate as a `cdylib`, and load the kernel with `Kernel.rust(path, "shape")`. [`macro@kernel`] lists the
//! parameter types and the options.

#![warn(missing_docs)]

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("Gangway's plug-in ABI is for 64-bit little-endian machines");

#[doc(hidden)]
pub mod abi;
mod accumulators;
mod atomic;
mod check;
mod describe;
mod entry;
mod growing;
mod index;
mod lanes;
mod level;
mod number;
mod parameter;
mod part;
mod reduce;
mod unwind;
mod wrapping;

pub use accumulators::Accumulators;
pub use atomic::{AtomicF32, AtomicF64};
pub use check::Array;
#[doc(hidden)]
pub use gangway_enums as __enums;
pub use gangway_enums::__private::kernel::JavaEnum;
pub use gangway_kernel_macros::{kernel, portable};
pub use index::Index;
pub use level::Level;
pub use number::{Element, Number};
pub use parameter::Private;
pub use part::Part;
pub use reduce::{Accumulator, Operator};

/// What the generated code and Gangway's runtime use. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::describe::{Axis, Described, Exported, describe, describe_parameter, describe_share, variant_count};
    pub use crate::entry::{Body, Call, GENERAL};
    pub use crate::index::Whole;
    pub use crate::wrapping::*;
    pub mod lanes {
        pub use crate::lanes::*;
    }
    pub use crate::parameter::{Count, Finite, Parameter, Share, Value};
}

/// Makes this library a plug-in with these kernels. Use it once in a `cdylib`.
#[macro_export]
macro_rules! export {
    ($($kernel:path),+ $(,)?) => {
        #[cfg(panic = "abort")]
        ::core::compile_error!("a panic in a kernel would end the JVM; remove `panic = \"abort\"` from the profile");

        #[doc(hidden)]
        #[unsafe(no_mangle)]
        pub extern "C" fn gangway_plugin_entry(_host_version: u32) -> *const $crate::abi::Plugin {
            $crate::plugin!($($kernel),+)
        }
    };
}

/// The description that [`export!`] exports, for kernels that are linked statically.
#[doc(hidden)]
#[macro_export]
macro_rules! plugin {
    ($($kernel:path),+ $(,)?) => {{
        static EXPORTED: $crate::__private::Exported = $crate::__private::Exported::new();
        EXPORTED.get(&[$($crate::__private::describe::<$kernel>),+])
    }};
}
