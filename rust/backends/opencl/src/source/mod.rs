//! OpenCL C as text: what the user wrote, what can be read from it, and what is generated around it.

pub(super) mod adapter;
mod array_reduction;
mod body;
mod outline;
mod reduction;
pub(super) mod signature;
pub(super) mod tiles;
mod tokens;

pub(crate) use body::{LANGUAGE, OpenClBody};
pub(super) use outline::Outline;
