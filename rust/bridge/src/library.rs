//! The library as a whole: loading, settings and housekeeping.

use std::path::PathBuf;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use gangway_runtime::{LogLevel, bridge, log, settings};

use crate::enums::Ordinal;
use crate::operation;

/// How long the JVM's exit waits for drivers that are still working.
const EXIT_LIMIT: Duration = Duration::from_secs(10);

/// Applies the system properties that are set.
pub fn apply_properties(level: Option<String>, memory: Option<String>, cache: Option<String>, guard: Option<String>) {
    log::set_level(LogLevel::Error);
    match level.map(|level| level.trim().parse()) {
        Some(Ok(level)) => log::set_level(level),
        Some(Err(cause)) => log!(Error, "ignoring the property gangway.log: {cause}"),
        None => {}
    }
    if let Some(text) = memory {
        match parse_bytes(&text) {
            Some(bytes) => settings::set_host_memory(bytes),
            None => log!(Error, "ignoring the property gangway.hostMemory: {text:?} is not a size such as 512m"),
        }
    }
    if let Some(text) = cache.filter(|text| !text.trim().is_empty()) {
        settings::set_program_cache((!text.trim().eq_ignore_ascii_case("off")).then(|| PathBuf::from(text)));
    }
    match guard.map(|text| text.trim().to_ascii_lowercase()).as_deref() {
        Some("off") => settings::set_driver_guard(false),
        None | Some("on" | "") => {}
        Some(text) => log!(Error, "ignoring the property gangway.driverGuard: {text:?} is not on or off"),
    }
}

/// A size as `-Xmx` takes it.
fn parse_bytes(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let suffixed = ['k', 'm', 'g', 't'].into_iter().zip(1..).find_map(|(unit, n)| Some((text.strip_suffix(unit)?, n)));
    let (digits, power) = suffixed.unwrap_or((&text, 0));
    digits.parse::<u64>().ok()?.checked_mul(1024u64.pow(power))
}

#[operation("Gangway.setLogLevel")]
pub fn set_log_level(ordinal: Ordinal<LogLevel>) {
    log::set_level(ordinal.0);
}

#[operation("Gangway.logLevel")]
pub fn log_level() -> LogLevel {
    log::level()
}

#[operation("vectorLevel")]
pub fn vector_level() -> String {
    bridge::vector_level().to_owned()
}

/// An identity that no other array in this process has had, whatever its class loader.
#[operation]
pub fn new_identity() -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

#[operation]
pub fn forget_array(identity: i64) {
    bridge::forget(identity as u64);
}

#[operation]
pub fn tidy() {
    bridge::tidy();
}

#[operation]
pub fn holds_resources() -> bool {
    bridge::holds_resources()
}

#[operation]
pub fn stop_for_exit() {
    bridge::stop_for_exit(EXIT_LIMIT);
}

#[cfg(test)]
mod tests {
    use super::parse_bytes;

    #[test]
    fn sizes_are_read_as_the_jvm_reads_them() {
        assert_eq!(["4096", " 2k", "512M", "3g"].map(parse_bytes), [4096, 2048, 512 << 20, 3 << 30].map(Some));
        assert_eq!(["", "m", "-1", "1.5g", "2gb", "99999999999t"].map(parse_bytes), [None; 6]);
    }
}
