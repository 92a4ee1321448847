//! What a language bridge needs beyond the public API. It is not a stable interface.

use std::time::Duration;

pub use gangway_hal::{MAX_PARAMETERS as MAX_ARGUMENTS, SharedData};

pub use crate::backends::{copy, plug_in_bodies, share, vector_level};
pub use crate::data::{FixedAddress, HostData, Pinnable, Section};
use crate::device::registry;
pub use crate::queue::{Errand, Launched, OpenRegion, Signal};
use crate::{Result, Var, backends};
pub use gangway_hal::HostBytes;

/// Copies from an array that only the bridge has.
pub fn read_now(source: &Var<'_>, target: &mut [u8]) -> Result<()> {
    source.host()?.read(target)
}

/// Copies to such an array.
pub fn write_now(target: &Var<'_>, source: &[u8]) -> Result<()> {
    target.host()?.write(source)
}

/// Unmaps all of an array that no longer exists.
pub fn forget(space: u64) {
    for device in registry::known() {
        let mut books = device.0.ledger.lock();
        let mappings: Vec<_> = books.table.keys_in(space).into_iter().filter_map(|key| books.unmap(key)).collect();
        drop(books);
        for mapping in mappings {
            let section = mapping.section;
            gangway_hal::log!(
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
        device.0.transit.trim(u64::MAX);
    }
}

/// Whether any queue, buffer, mapping or spare block exists.
pub fn holds_resources() -> bool {
    registry::known().iter().any(|device| {
        device.0.ledger.lock().has_queues() || !device.0.allocator.is_unused() || !device.0.transit.is_empty()
    })
}

/// Lets the drivers come to rest before the process exits.
pub fn stop_for_exit(limit: Duration) {
    backends::ALL.iter().for_each(|backend| backend.stop_for_exit(limit));
}
