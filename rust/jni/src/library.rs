//! The library as a whole: loading, settings and housekeeping.

use std::path::PathBuf;
use std::time::Duration;

use gangway_runtime::{LogLevel, bridge, log, settings};
use jni::JNIEnv;
use jni::objects::{JObject, JString};
use jni_toolbox::jni;

use crate::gate::{gate, quiet_gate};
use crate::values::{new_string, optional_text};
use crate::{enums, java_data, pinning};

/// How long the JVM's exit waits for drivers that are still working.
const EXIT_LIMIT: Duration = Duration::from_secs(10);

#[jni(package = "dev.gangway", class = "Loader")]
fn nativeVersion<'local>(env: &mut JNIEnv<'local>) -> JObject<'local> {
    quiet_gate(env, |env| Ok(env.new_string(env!("CARGO_PKG_VERSION"))?.into()))
}

/// Ties the library to the calling class loader, and applies the system properties.
#[jni(package = "dev.gangway", class = "Native")]
fn bind<'local>(
    env: &mut JNIEnv<'local>,
    level: JString<'local>,
    memory: JString<'local>,
    cache: JString<'local>,
    pinning: JString<'local>,
    guard: JString<'local>,
) {
    quiet_gate(env, |env| {
        crate::log::bind(env)?;
        enums::bind(env)?;
        log::set_level(LogLevel::Error);
        match optional_text(env, &level)?.map(|level| level.trim().parse()) {
            Some(Ok(level)) => log::set_level(level),
            Some(Err(cause)) => log!(Error, "ignoring the property gangway.log: {cause}"),
            None => {}
        }
        if let Some(text) = optional_text(env, &memory)? {
            match parse_bytes(&text) {
                Some(bytes) => settings::set_host_memory(bytes),
                None => log!(Error, "ignoring the property gangway.hostMemory: {text:?} is not a size such as 512m"),
            }
        }
        if let Some(text) = optional_text(env, &cache)?.filter(|text| !text.trim().is_empty()) {
            settings::set_program_cache((!text.trim().eq_ignore_ascii_case("off")).then(|| PathBuf::from(text)));
        }
        match optional_text(env, &pinning)?.map(|text| text.parse()) {
            Some(Ok(setting)) => pinning::set(setting),
            Some(Err(cause)) => log!(Error, "ignoring the property gangway.pinning: {cause}"),
            None => {}
        }
        match optional_text(env, &guard)?.map(|text| text.trim().to_ascii_lowercase()).as_deref() {
            Some("off") => settings::set_driver_guard(false),
            None | Some("on" | "") => {}
            Some(text) => log!(Error, "ignoring the property gangway.driverGuard: {text:?} is not on or off"),
        }
        Ok(())
    })
}

/// A size as `-Xmx` takes it.
fn parse_bytes(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let suffixed = ['k', 'm', 'g', 't'].into_iter().zip(1..).find_map(|(unit, n)| Some((text.strip_suffix(unit)?, n)));
    let (digits, power) = suffixed.unwrap_or((&text, 0));
    digits.parse::<u64>().ok()?.checked_mul(1024u64.pow(power))
}

#[jni(package = "dev.gangway", class = "Native")]
fn setLogLevel<'local>(env: &mut JNIEnv<'local>, ordinal: i32) {
    gate(env, "Gangway.setLogLevel", |_| {
        log::set_level(enums::log_level(ordinal));
        Ok(())
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn logLevel<'local>(env: &mut JNIEnv<'local>) -> JObject<'local> {
    gate(env, "Gangway.logLevel", |env| enums::constant(env, log::level()))
}

#[jni(package = "dev.gangway", class = "Native")]
fn vectorLevel<'local>(env: &mut JNIEnv<'local>) -> JObject<'local> {
    gate(env, "vectorLevel", |env| new_string(env, bridge::vector_level()))
}

#[jni(package = "dev.gangway", class = "Native")]
fn pinsArrays<'local>(env: &mut JNIEnv<'local>) -> bool {
    gate(env, "pinsArrays", |env| Ok(pinning::policy(env)?.pins))
}

#[jni(package = "dev.gangway", class = "Native")]
fn pinningReason<'local>(env: &mut JNIEnv<'local>) -> JObject<'local> {
    gate(env, "pinningReason", |env| new_string(env, &pinning::policy(env)?.reason))
}

#[jni(package = "dev.gangway", class = "Native")]
fn forgetArray<'local>(env: &mut JNIEnv<'local>, identity: i64) {
    quiet_gate(env, |_| {
        bridge::forget(identity as u64);
        Ok(())
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn newIdentity<'local>(env: &mut JNIEnv<'local>) -> i64 {
    quiet_gate(env, |_| Ok(java_data::new_identity()))
}

#[jni(package = "dev.gangway", class = "Native")]
fn tidy<'local>(env: &mut JNIEnv<'local>) {
    quiet_gate(env, |_| {
        bridge::tidy();
        Ok(())
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn holdsResources<'local>(env: &mut JNIEnv<'local>) -> bool {
    quiet_gate(env, |_| Ok(bridge::holds_resources()))
}

#[jni(package = "dev.gangway", class = "Native")]
fn stopForExit<'local>(env: &mut JNIEnv<'local>) {
    quiet_gate(env, |_| {
        bridge::stop_for_exit(EXIT_LIMIT);
        Ok(())
    })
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
