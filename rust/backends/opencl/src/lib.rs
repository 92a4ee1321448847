//! Gangway's back end for OpenCL devices of version 1.2 and later. It is not a stable interface.
//!
//! Each layer uses only those above it in this table.
//!
//! | layer | modules |
//! | --- | --- |
//! | what a driver does to the process: signal handlers, stacks and exit | `process` |
//! | the driver's calls, and owned objects | `raw` |
//! | reading and generating OpenCL C | `source` |
//! | one device and its objects | `builds`, `context`, `vendor`, `memory`, `commands` |
//! | cutting a range into groups | `geometry`, `tiling` |
//! | building, with sharing and the disk cache | `cache`, `compiler`, `probe`, `survey`, `entry`, `routine`, `program` |
//! | portable kernels | `portable` |
//! | running | `completion`, `stream` |
//! | finding devices | `device`, `installation`, `discover` |

mod builds;
mod cache;
mod commands;
mod compiler;
mod completion;
mod context;
mod device;
mod discover;
mod entry;
mod geometry;
#[cfg(target_os = "linux")]
mod installation;
mod memory;
mod portable;
mod probe;
mod process;
mod program;
mod raw;
mod routine;
mod source;
mod stream;
mod survey;
mod tiling;
mod vendor;

use std::sync::Arc;
use std::time::Duration;

pub use cache::{Cache, set_cache_folder};
use gangway_hal::{Attachment, Backend, Body, Discovery, Language, Result, Signature};
pub use process::set_guard;
use source::OpenClBody;

pub struct OpenCl;

/// The kernel `name` of some OpenCL C.
pub fn body(source: &str, name: &str) -> Result<Arc<dyn Body>> {
    Ok(Arc::new(OpenClBody::new(source, name)?))
}

impl Backend for OpenCl {
    fn name(&self) -> &'static str {
        discover::NAME
    }

    fn language(&self) -> Language {
        source::LANGUAGE
    }

    fn discover(&self) -> Discovery {
        discover::discover()
    }

    fn adopt(&self, attachment: &Attachment, signature: &dyn Signature) -> Option<Result<Arc<dyn Body>>> {
        if attachment.format == gangway_portable::FORMAT {
            return Some(portable::PortableBody::load(&attachment.text, signature).map(|body| Arc::new(body) as _));
        }
        let adopt = || Ok(Arc::new(OpenClBody::tiled(&attachment.text, signature)?) as _);
        (attachment.format == source::tiles::FORMAT).then(adopt)
    }

    fn stop_for_exit(&self, limit: Duration) {
        process::exit::stop_for_exit(limit);
    }
}
