//! Whether Java arrays are pinned, or only ever copied.
//!
//! Most collectors cannot run while any array is pinned, and up to JDK 24 they give up after two tries and throw
//! `OutOfMemoryError` in whichever thread was allocating. So by default, only those that work around a pin get one.

use std::str::FromStr;
use std::sync::OnceLock;

use gangway_bridge::operation;
use jni::JNIEnv;
use jni::objects::JString;
use jni::sys::JNI_ABORT;

use crate::gate::Outcome;
use crate::regions::raw_call;

/// Asking for the collector starts the JVM's management beans, which takes longer than loading Gangway does.
const WORTH_ASKING_BYTES: usize = 64 << 10;

static SETTING: OnceLock<Setting> = OnceLock::new();
static POLICY: OnceLock<Policy> = OnceLock::new();

/// The property `gangway.pinning`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Setting {
    #[default]
    Auto,
    Always,
    Never,
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "auto" | "" => Ok(Self::Auto),
            "always" => Ok(Self::Always),
            "never" => Ok(Self::Never),
            _ => Err(format!("{text:?} is not auto, always or never")),
        }
    }
}

struct Policy {
    pins: bool,
    reason: String,
}

pub(crate) fn set(setting: Setting) {
    SETTING.get_or_init(|| setting);
}

/// Whether these `bytes` of an array may be pinned. It may ask the JVM, so this thread must hold no pin.
pub(crate) fn is_allowed(env: &JNIEnv<'_>, bytes: usize) -> bool {
    if bytes < WORTH_ASKING_BYTES && POLICY.get().is_none() {
        return false;
    }
    // A JVM that is out of memory now is asked again next time.
    policy(env).map(|policy| policy.pins).unwrap_or_else(|_| {
        let _ = env.exception_clear();
        false
    })
}

#[operation("pinsArrays")]
pub(crate) fn pins_arrays(env: &JNIEnv<'_>) -> Outcome<bool> {
    Ok(policy(env)?.pins)
}

#[operation("pinningReason")]
pub(crate) fn pinning_reason(env: &JNIEnv<'_>) -> Outcome<String> {
    Ok(policy(env)?.reason.clone())
}

fn policy(env: &JNIEnv<'_>) -> Outcome<&'static Policy> {
    if let Some(policy) = POLICY.get() {
        return Ok(policy);
    }
    // SAFETY: the local references made through this copy end with their frame.
    let policy = unsafe { env.unsafe_clone() }.with_local_frame(8, decide)?;
    Ok(POLICY.get_or_init(|| policy))
}

fn decide(env: &mut JNIEnv<'_>) -> Outcome<Policy> {
    let (pins, reason) = match SETTING.get().copied().unwrap_or_default() {
        Setting::Never => (false, "gangway.pinning is never".to_owned()),
        _ if !pins_in_place(env)? => {
            (false, "this JVM copies what it is asked to pin, as under -Xcheck:jni".to_owned())
        }
        Setting::Always => (true, "gangway.pinning is always".to_owned()),
        Setting::Auto => {
            let names =
                env.call_static_method("dev/gangway/GarbageCollectors", "names", "()Ljava/lang/String;", &[])?.l()?;
            let release = env.call_static_method("dev/gangway/GarbageCollectors", "release", "()I", &[])?.i()?;
            judge(&String::from(env.get_string(&JString::from(names))?), release)
        }
    };
    Ok(Policy { pins, reason })
}

/// `names` are those of the JVM's collectors, as its management beans give them.
fn judge(names: &str, release: i32) -> (bool, String) {
    let (collector, works_around_pins) = match names {
        _ if names.contains("G1 ") => ("G1", release >= 22),
        _ if names.contains("Shenandoah") => ("Shenandoah", true),
        _ if names.contains("Epsilon") => ("Epsilon", true),
        _ if names.contains("ZGC") => ("ZGC", false),
        _ if names.contains("PS Scavenge") => ("the parallel collector", false),
        _ if names.contains("MarkSweepCompact") => ("the serial collector", false),
        _ => return (false, "the garbage collector is unknown, and a pin might hold it up".to_owned()),
    };
    let effect = if works_around_pins { "does not wait" } else { "would have to wait" };
    (works_around_pins, format!("{collector} of JDK {release} {effect} for a pinned array"))
}

/// Whether pinning gives the array itself. Writing back a copy of all of it would undo what other threads have stored.
fn pins_in_place(env: &JNIEnv<'_>) -> Outcome<bool> {
    let array = env.new_byte_array(1)?;
    // SAFETY: the array is a live one of this thread; pins may nest, and nothing else is called until they end.
    unsafe {
        let pins = [(); 2].map(|()| raw_call!(env, GetPrimitiveArrayCritical, array.as_raw(), std::ptr::null_mut()));
        for &pin in pins.iter().rev().filter(|pin| !pin.is_null()) {
            raw_call!(env, ReleasePrimitiveArrayCritical, array.as_raw(), pin, JNI_ABORT);
        }
        Ok(pins[0] == pins[1] && !pins[0].is_null())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_collectors_that_are_known_to_work_around_a_pin_get_one() {
        let g1 = "G1 Young Generation, G1 Old Generation";
        assert_eq!([17, 21, 22, 25].map(|release| judge(g1, release).0), [false, false, true, true]);
        assert!(judge("Shenandoah Pauses, Shenandoah Cycles", 17).0);
        for names in ["ZGC Cycles", "PS MarkSweep, PS Scavenge", "Copy, MarkSweepCompact", "scavenge, global", ""] {
            assert!(!judge(names, 25).0, "{names}");
        }
    }

    #[test]
    fn the_setting_ignores_case_and_spaces() {
        assert_eq!([" Always", "NEVER", ""].map(str::parse), [Setting::Always, Setting::Never, Setting::Auto].map(Ok));
        assert!("true".parse::<Setting>().unwrap_err().contains("auto, always or never"));
    }
}
