//! OpenCL C as text: what the user wrote, what can be read from it, and what is generated around it.

pub(super) mod adapter;
mod array_reduction;
mod body;
pub(super) mod branches;
mod groups;
mod includes;
mod nesting;
pub(super) mod options;
mod outline;
mod private;
mod recursion;
mod reduction;
pub(super) mod signature;
pub(super) mod tiles;
mod tokens;

pub(crate) use body::{LANGUAGE, OpenClBody};
pub(super) use outline::Outline;
