//! What only OpenCL devices do. It runs on the installed driver, and `oclgrind` runs it again on Oclgrind.

#![cfg(target_os = "linux")]

mod builds;
mod builtins;
mod clauses;
mod disk_cache;
mod includes;
mod limits;
mod oclgrind;
mod parameters;
mod ranges;
mod reading;
mod support;
mod variants;
