//! The one place that names the back ends.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gangway_hal::{Backend, Body, Result};
use gangway_host::RustBody;
pub use gangway_host::{copy, share, vector_level};
use gangway_opencl::Cache;

use crate::Kernel;

/// The first is the host, whose one device is always there, and is found at once.
pub(crate) const ALL: &[&dyn Backend] = &[
    &gangway_host::Host,
    &gangway_opencl::OpenCl,
    #[cfg(test)]
    &gangway_third_backend::Abacus,
];

impl Kernel {
    /// The kernel `name` of some OpenCL C. It is built for a device on first use there.
    pub fn open_cl(source: &str, name: &str) -> Result<Self> {
        Self::of(gangway_opencl::body(source, name)?)
    }

    /// The kernel `name` of a plug-in. Loading it runs the library's code, so it must be one that you trust.
    pub fn rust(library: &Path, name: &str) -> Result<Self> {
        Self::of(RustBody::load(library, name)?)
    }

    /// One of Gangway's own kernels.
    #[doc(hidden)]
    pub fn built_in(name: &str) -> Result<Self> {
        // SAFETY: `gangway-kernel` made the description.
        Self::of(unsafe { RustBody::linked(gangway_builtins::plugin(), name) }?)
    }
}

/// The body of each kernel of a plug-in, or why [`Kernel::rust`] would refuse it.
pub fn plug_in_bodies(library: &Path) -> Result<Vec<Result<Arc<dyn Body>>>> {
    let accepted = |body: Arc<RustBody>| Kernel::of(body.clone()).map(|_| body as _);
    Ok(RustBody::load_all(library)?.into_iter().map(|body| body.and_then(accepted)).collect())
}

/// Sets the host device's memory, in place of the machine's. It takes effect only before the first use of a device.
pub fn set_host_memory(bytes: u64) {
    gangway_host::set_memory_limit(bytes);
}

/// With `false`, OpenCL drivers may do as they like with the process's signal handlers, and nothing waits for them at
/// exit. It takes effect only before the first use of OpenCL.
pub fn set_driver_guard(on: bool) {
    gangway_opencl::set_guard(on);
}

/// Moves the cache of built OpenCL programs to `folder`, or with `None` turns it off.
pub fn set_program_cache(folder: Option<PathBuf>) {
    gangway_opencl::set_cache_folder(folder.map_or(Cache::Off, Cache::At));
}

#[cfg(test)]
mod tests;
