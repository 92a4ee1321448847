//! Gangway's built-in kernels: an ordinary plug-in, but linked statically.
//!
//! Each folder is one kernel, with all its bodies. Its `mod.rs` has the `#[kernel]` function of the folder's name, and
//! `build.rs` lists the folders. The tests of the back ends and of the runtime exercise them, through the ABI.

mod checks;
mod vector;

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
