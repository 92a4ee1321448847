//! Buffers of the process that data passes through, so that a command never touches the caller's own.

use std::slice;
use std::sync::Arc;
use std::time::Instant;

use gangway_hal::{self as hal, Command, HostBytes, Result, View};

use super::HostSection;
use super::spares::Spares;

const SMALLEST_BYTES: u64 = 4 << 10;
pub(crate) const LARGEST_BYTES: u64 = 8 << 20;
/// What stays for reuse whenever a new buffer is needed.
const KEPT_ON_MISS: u64 = 64 << 20;

/// A device's buffers. Their sizes are powers of two, since pinning memory for a device costs more than copying it.
pub(crate) struct TransitPool {
    backend: Arc<dyn hal::Device>,
    spares: Spares<HostBytes>,
}

/// One buffer. Its holder keeps it until the command that it has made is complete.
pub(crate) struct Transit {
    pool: &'static TransitPool,
    bytes: HostBytes,
}

impl TransitPool {
    pub fn new(backend: Arc<dyn hal::Device>) -> Self {
        Self { backend, spares: Spares::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.spares.is_empty()
    }

    /// As [`Spares::trim`]. The caller must not hold the device's lock, here or in the next two.
    pub fn trim(&self, keep: u64) -> bool {
        self.spares.trim(keep)
    }

    /// A buffer for at least `bytes`.
    pub fn take(&'static self, bytes: u64) -> Result<Transit> {
        let size = bytes.next_power_of_two().max(SMALLEST_BYTES);
        let allocate = || {
            self.trim(KEPT_ON_MISS);
            self.backend.allocate_transit(size as usize)
        };
        Ok(Transit { pool: self, bytes: self.spares.take(size).map_or_else(allocate, Ok)? })
    }

    /// A buffer with the values that `host` has now.
    pub fn holding(&'static self, host: &HostSection<'_>) -> Result<Transit> {
        let transit = self.take(host.section.bytes)?;
        let used = transit.used(host.section.bytes);
        // SAFETY: the buffer has just been taken, so nothing else uses it.
        host.read(unsafe { slice::from_raw_parts_mut(used.start().as_ptr(), used.length()) })?;
        Ok(transit)
    }
}

impl Transit {
    fn used(&self, bytes: u64) -> HostBytes {
        self.bytes.part(0, bytes as usize)
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.length() as u64
    }

    pub fn upload(&self, target: View) -> Command {
        Command::Upload { source: self.used(target.bytes), target }
    }

    pub fn download(&self, source: View) -> Command {
        Command::Download { target: self.used(source.bytes), source }
    }

    /// Overwrites `host` with what a complete download has brought.
    pub fn deliver(&self, host: &HostSection<'_>) -> Result<()> {
        let used = self.used(host.section.bytes);
        // SAFETY: the one command that writes the buffer is complete.
        host.write(unsafe { slice::from_raw_parts(used.start().as_ptr(), used.length()) })
    }
}

impl Drop for Transit {
    /// It frees nothing, since it may run under the device's lock.
    fn drop(&mut self) {
        self.pool.spares.put(self.bytes.clone(), self.bytes(), Instant::now());
    }
}
