//! All that differs between the libraries of `gangway` and `gangway-permissive`: which attribute gives an export its
//! symbol and its calling convention.

use std::hint::black_box;

use gangway_bridge::operation;
#[cfg(not(feature = "jni-toolbox"))]
pub(crate) use gangway_bridge_macros::export;
#[cfg(feature = "jni-toolbox")]
pub(crate) use jni_toolbox::jni as export;

/// The licence of this build of the library.
#[operation]
pub(crate) fn licence() -> String {
    // `gradle/licences.gradle` looks for these words in the file, so they must not become a few instructions.
    black_box(if cfg!(feature = "jni-toolbox") { "GPL-3.0-only" } else { "MIT OR Apache-2.0" }).to_owned()
}
