//! What a language bridge needs beyond the public API. It is not a stable interface.

use std::time::Duration;

pub use crate::backend::SharedData;
pub use crate::backend::host::body::share;
pub use crate::backend::host::memory::copy;
use crate::backend::{host, opencl};
pub use crate::data::{FixedLoan, HostData, Loan, Section};
use crate::device::registry;
pub use crate::queue::OpenRegion;

/// The most arguments of one launch.
pub const MAX_ARGUMENTS: usize = crate::backend::MAX_PARAMETERS;

/// The vector instructions that Rust bodies use on this CPU.
pub fn vector_level() -> &'static str {
    host::body::vector_level()
}

/// Unmaps all of an array that no longer exists.
pub fn forget(space: u64) {
    for device in registry::known() {
        let mut books = device.0.ledger.lock();
        let mappings: Vec<_> = books.table.keys_in(space).into_iter().filter_map(|key| books.unmap(key)).collect();
        drop(books);
        for mapping in mappings {
            let section = mapping.section;
            crate::log!(
                Warning,
                "{section} was still mapped on {device} when its array was collected: a leak; exit it"
            );
        }
    }
}

/// Retires complete commands, so that their failures are logged, and frees blocks that have not been reused.
pub fn tidy() {
    for device in registry::known() {
        device.0.ledger.lock().poll_all();
        device.0.allocator.trim(u64::MAX);
    }
}

/// Whether any queue, buffer, mapping or spare block exists.
pub fn holds_resources() -> bool {
    registry::known().iter().any(|device| device.0.ledger.lock().has_queues() || !device.0.allocator.is_unused())
}

/// Lets the drivers come to rest before the process exits.
pub fn stop_for_exit(limit: Duration) {
    opencl::stop_for_exit(limit);
}
