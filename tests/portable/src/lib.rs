//! Portable kernels for the tests beside them. Most have one signature, so that one harness compares them all.

mod language;
mod manual;
mod parameters;
mod references;
mod spans;

use gangway_kernel::Index;
use language::kernels::*;
pub use manual::kernels::{Norm, edges};
pub use parameters::kernels::*;
use references::kernels::*;
use spans::kernels::*;

/// It takes whether it may fail, some data, and its index's four results.
pub type Function = fn(Index, bool, &[i64], &mut [i64]);

pub const WRITTEN: &[(&str, Function)] = &[
    ("structs", structs),
    ("enums", enums),
    ("iterators", iterators),
    ("constants", constants),
    ("faults", faults),
    ("foreseen", foreseen),
    ("sundries", sundries),
    ("choices", choices),
    ("orders", orders),
    ("stencils", stencils),
    ("overruns", overruns),
    ("slides", slides),
    ("conversions", conversions),
];

macro_rules! export_with {
    ($($random:tt)*) => {
        gangway_kernel::export!(
            $($random)* structs, enums, iterators, constants, faults, foreseen, sundries, choices, orders,
            stencils, overruns, slides, conversions, edges, tally, shares, function, wide_function
        );
    };
}

include!(concat!(env!("OUT_DIR"), "/random.rs"));
