//! Gangway's built-in kernels, and those of its library: an ordinary plug-in, but linked statically.
//!
//! Each folder is one operation, with all its bodies. Its `mod.rs` lists them in `kernels!`, and `build.rs` lists the
//! folders. The tests of the back ends and of the runtime exercise them, through the ABI.
//!
//! The library's kernels trust `gangway_runtime::library`, which checks their arguments and launches them.

use gangway_kernel::__private::Exported;
pub use gangway_kernel::Number;
pub use keys::Keys;
pub use nearest::{Metric, found};
pub use product::Activation;
pub use rows::RowOperation;
pub use scan::Reduction;

type Describe = fn() -> gangway_kernel::abi::Kernel;

macro_rules! kernels {
    ($($kernel:path),+) => {
        pub const KERNELS: &[crate::Describe] = &[$(gangway_kernel::__private::describe::<$kernel>),+];
    };
}

/// The head and the body of an OpenCL kernel, with the type for each `T`. The back end reads it, and knows no macros.
macro_rules! entry {
    ($name:ident, $type:ident: $first:literal $(T $rest:literal)+) => {
        concat!("__kernel void ", stringify!($name), $first $(, stringify!($type), $rest)+)
    };
}

/// `group.cl`, for values of this type of OpenCL C.
macro_rules! group {
    (int) => {
        group!("int", "INT_MIN", "INT_MAX", "#define INTEGER\n")
    };
    (long) => {
        group!("long", "LONG_MIN", "LONG_MAX", "#define INTEGER\n")
    };
    ($real:ident) => {
        group!(stringify!($real), "-INFINITY", "INFINITY", "")
    };
    ($type:expr, $least:literal, $most:literal, $more:literal) => {
        concat!(
            "#define VALUE ",
            $type,
            "\n#define LEAST ",
            $least,
            "\n#define MOST ",
            $most,
            "\n",
            $more,
            include_str!("../group.cl")
        )
    };
}

mod checks;
mod functions;
mod keys;
mod strided;
mod vector;

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

pub fn plugin() -> &'static gangway_kernel::abi::Plugin {
    static EXPORTED: Exported = Exported::new();
    EXPORTED.get(&FOLDERS.concat())
}
