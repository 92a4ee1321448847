//! What Java can ask of the library: one function for each operation, which makes one call into `gangway-runtime`.
//!
//! [`macro@operation`] is all the declaration that one needs. Its export, with the gate and the conversions, and its
//! method in `Native.java` are generated from its signature. [`macro@shared`] does the same for the numbers that both
//! sides must agree on. After a change to either, run `./dev generate`.

#![forbid(unsafe_code)]

pub mod buffer;
pub mod call;
pub mod device;
pub mod enums;
pub mod handles;
pub mod kernel;
pub mod layout;
pub mod library;
pub mod log;
pub mod matrix;
pub mod numeric;
pub mod pool;
pub mod queue;
mod values;
pub mod waiting;
pub mod worker;

pub use gangway_bridge_macros::{operation, shared};
