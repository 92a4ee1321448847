//! Ties the library to a class loader.

use gangway_bridge::{library, operation};
use gangway_runtime::log;
use jni::JNIEnv;

use crate::gate::Outcome;
use crate::{enums, pinning, receiver, residence};

/// Ties the library to the calling class loader, and applies the system properties. A null one is not set.
#[operation]
pub(crate) fn bind(
    env: &mut JNIEnv<'_>,
    log_level: Option<String>,
    host_memory: Option<String>,
    cache: Option<String>,
    pinning: Option<String>,
    driver_guard: Option<String>,
) -> Outcome<()> {
    receiver::bind(env)?;
    enums::bind(env)?;
    library::apply_properties(log_level, host_memory, cache, driver_guard);
    residence::stay_loaded();
    match pinning.map(|text| text.parse()) {
        Some(Ok(setting)) => pinning::set(setting),
        Some(Err(cause)) => log!(Error, "ignoring the property gangway.pinning: {cause}"),
        None => {}
    }
    Ok(())
}
