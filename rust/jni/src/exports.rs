//! The library's exports. `build.rs` has them written from the declared operations.

#![expect(non_snake_case, reason = "an export has the name of its Java method")]
#![expect(
    clippy::let_unit_value,
    clippy::unit_arg,
    reason = "an operation without an answer is written like the others"
)]
#![expect(clippy::too_many_arguments, reason = "a packed call is three of them")]
#![expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each argument has the class that its conversion needs, because `Native.java` is written from the same \
              declarations, and `Loader` has compared the fingerprints"
)]

use jni::JNIEnv;
use jni::objects::JObject;

use crate::flavour::export;
use crate::gate::{Manner, gate};
use crate::packed::PackedCall;
use crate::receiver::Receiver;
use crate::values::{Answer, Argument};

include!(concat!(env!("OUT_DIR"), "/exports.rs"));

/// Every version of `Loader` asks every version of the library this, so its name and signature never change.
#[export(package = "dev.gangway", class = "Loader")]
fn nativeVersion<'local>(env: &mut JNIEnv<'local>) -> JObject<'local> {
    gate(env, Manner { traced_as: None, delivers: true }, |env| {
        Ok(env.new_string(format!("{}+{FINGERPRINT}", env!("CARGO_PKG_VERSION")))?.into())
    })
}
