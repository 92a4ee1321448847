//! libgangway: the exports of `gangway-bridge`'s operations, and all that needs JNI itself, such as access to Java's
//! arrays. An operation is declared here only if it takes the `JNIEnv`, or concerns the library's file.

mod attach;
mod binding;
mod enums;
mod exports;
mod flavour;
mod gate;
mod java_data;
mod packed;
mod pinning;
mod receiver;
mod regions;
mod residence;
mod values;
