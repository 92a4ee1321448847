//! Settings for the whole process. Java sets them from its system properties.

use parking_lot::Mutex;

pub use crate::backends::{set_driver_guard, set_host_memory, set_program_cache};

static DEFAULT_DEVICE: Mutex<Option<String>> = Mutex::new(None);

/// Sets what [`crate::DeviceType::Default`] means: a type, `host`, `opencl`, or part of a name. With `None`, the
/// variable `GANGWAY_DEVICE` decides, if it is set.
pub fn set_default_device(choice: Option<&str>) {
    *DEFAULT_DEVICE.lock() = choice.map(str::to_owned);
}

pub(crate) fn default_device() -> Option<String> {
    let given = [DEFAULT_DEVICE.lock().clone(), std::env::var("GANGWAY_DEVICE").ok()];
    given.into_iter().flatten().map(|text| text.trim().to_owned()).find(|text| !text.is_empty())
}
