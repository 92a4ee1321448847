//! Settings for the whole process. Java sets them from its system properties.

use std::path::PathBuf;
use std::sync::Mutex;

use crate::backend::opencl::{self, Cache};
use crate::sync::lock;

static DEFAULT_DEVICE: Mutex<Option<String>> = Mutex::new(None);
static HOST_MEMORY: Mutex<Option<u64>> = Mutex::new(None);

/// Sets what [`crate::DeviceType::Default`] means: a type, `host`, `opencl`, or part of a name. With `None`, the
/// variable `GANGWAY_DEVICE` decides, if it is set.
pub fn set_default_device(choice: Option<&str>) {
    *lock(&DEFAULT_DEVICE) = choice.map(str::to_owned);
}

pub(crate) fn default_device() -> Option<String> {
    let given = [lock(&DEFAULT_DEVICE).clone(), std::env::var("GANGWAY_DEVICE").ok()];
    given.into_iter().flatten().map(|text| text.trim().to_owned()).find(|text| !text.is_empty())
}

/// Sets the host device's memory, in place of the machine's. It takes effect only before the first use of a device.
pub fn set_host_memory(bytes: u64) {
    *lock(&HOST_MEMORY) = Some(bytes);
}

pub(crate) fn host_memory() -> Option<u64> {
    *lock(&HOST_MEMORY)
}

/// With `false`, OpenCL drivers may do as they like with the process's signal handlers, and nothing waits for them at
/// exit. It takes effect only before the first use of OpenCL.
pub fn set_driver_guard(on: bool) {
    opencl::set_guard(on);
}

/// Moves the cache of built OpenCL programs to `folder`, or with `None` turns it off.
pub fn set_program_cache(folder: Option<PathBuf>) {
    opencl::set_cache_folder(folder.map_or(Cache::Off, Cache::At));
}
