//! The OpenCL back end, for devices of version 1.2 and later.
//!
//! | layer | modules |
//! | --- | --- |
//! | the driver's calls, and owned objects | `raw` |
//! | what a driver does to the process: signal handlers and exit | `process` |
//! | reading and generating OpenCL C | `source`, `builtins` |
//! | building, with sharing and the disk cache | `compiler`, `cache`, `probe`, `routine` |
//! | the back-end traits | `discover`, `installation`, `vendor`, `device`, `memory`, `stream`, `program`, `entry`, `geometry` |

mod builtins;
mod cache;
mod compiler;
mod device;
mod discover;
mod entry;
mod geometry;
#[cfg(target_os = "linux")]
mod installation;
mod memory;
mod probe;
mod process;
mod program;
mod raw;
mod routine;
mod source;
mod stream;
mod vendor;

pub use cache::{Cache, set_cache_folder};
pub(crate) use discover::discover;
pub use process::exit::stop_for_exit;
pub use process::set_guard;
pub(crate) use source::OpenClBody;
