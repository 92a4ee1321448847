//! The entry points of libgangway. Each decodes its arguments, makes one call into `gangway-runtime` and encodes the
//! answer, all inside `gate`.

#![expect(non_snake_case, reason = "an entry point has the name of its Java method")]

mod attach;
mod buffer;
mod call;
mod device;
mod enums;
mod gate;
mod handles;
mod java_data;
mod kernel;
mod library;
mod log;
mod pinning;
mod pool;
mod queue;
mod values;
