//! The crossing of JNI, written once on `jni-sys`.
//!
//! From the bottom up: `raw` wraps the function table, `jdk` and `fields` know the JDK's classes, `table` compares the
//! two sides' names, `binding`, `bulk` and `shuffle` convert, `cache` and `slot` keep bindings, and `versions` adapts
//! `jni`.

mod binding;
mod bulk;
mod cache;
mod error;
mod fields;
mod jdk;
mod raw;
mod shuffle;
mod slot;
mod table;
mod versions;

pub use binding::{Binding, Returned, bind_with_fields, uses_fields};
pub use cache::Bindings;
pub use error::{Error, join_errors};
pub use fields::FieldNames;
pub use slot::Slot;
pub use versions::Jni;

type Result<T> = std::result::Result<T, Error>;
