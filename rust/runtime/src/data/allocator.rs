//! Counts a device's memory, and keeps freed blocks for reuse.
//!
//! Spare blocks never take more than a quarter of the device, and are cut to [`KEPT_ON_MISS`] whenever new memory is
//! allocated.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use gangway_hal::{self as hal, Memory, Result, bail};

use super::spares::Spares;

const KEPT_ON_MISS: u64 = 32 << 20;

pub(crate) struct Allocator {
    backend: Arc<dyn hal::Device>,
    /// The bytes of live mappings and buffers.
    held: AtomicU64,
    spares: Spares<Arc<dyn Memory>>,
}

impl Allocator {
    pub fn new(backend: Arc<dyn hal::Device>) -> Self {
        Self { backend, held: AtomicU64::new(0), spares: Spares::new() }
    }

    pub fn held(&self) -> u64 {
        self.held.load(Ordering::Relaxed)
    }

    pub fn is_unused(&self) -> bool {
        self.held() == 0 && self.spares.is_empty()
    }

    /// Counts `bytes` as held, or refuses them if they are past the device's limits.
    pub fn reserve(&self, bytes: u64) -> Result<()> {
        let update = self.held.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |held| self.grown(held, bytes).ok());
        update.or_else(|held| self.grown(held, bytes)).map(drop)
    }

    /// Whether all of these could be reserved now.
    pub fn check(&self, mut sizes: impl Iterator<Item = u64>) -> Result<()> {
        sizes.try_fold(self.held(), |held, bytes| self.grown(held, bytes)).map(drop)
    }

    fn grown(&self, held: u64, bytes: u64) -> Result<u64> {
        let device = self.backend.description();
        let (name, largest, total) = (&device.name, device.max_allocation_bytes, device.memory_bytes);
        if bytes > largest {
            bail!(Device, "{bytes} bytes are more than the {largest} that {name} can allocate at once; use sections");
        }
        if bytes > total - held {
            bail!(Device, "{bytes} bytes do not fit on {name}: {held} of its {total} are in use; unmap or close some");
        }
        Ok(held + bytes)
    }

    pub fn unreserve(&self, bytes: u64) {
        self.held.fetch_sub(bytes, Ordering::Relaxed);
    }

    /// A block for `bytes` that are reserved already, and whether it holds only zeros.
    pub fn take(&self, bytes: u64) -> Result<(Arc<dyn Memory>, bool)> {
        if let Some(memory) = self.spares.take(bytes) {
            return Ok((memory, false));
        }
        self.trim(KEPT_ON_MISS.min(self.backend.description().memory_bytes - self.held()));
        let memory = self.backend.allocate(bytes)?;
        let zeroed = memory.starts_zeroed();
        Ok((memory, zeroed))
    }

    /// Takes back a block that no command uses.
    pub fn put(&self, memory: Arc<dyn Memory>, bytes: u64) {
        self.spares.put(memory, bytes, Instant::now());
        self.trim(self.backend.description().memory_bytes / 4);
    }

    /// As [`Spares::trim`].
    pub fn trim(&self, keep: u64) -> bool {
        self.spares.trim(keep)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use gangway_host::Cpu;

    use super::*;

    const MIB: u64 = 1 << 20;

    /// An allocator with these spare blocks, which are too young to go by age however slowly the test runs.
    fn with_spares(memory_bytes: u64, sizes: &[u64]) -> Allocator {
        let allocator = Allocator::new(Arc::new(Cpu::new(Some(memory_bytes))));
        let since = Instant::now() + Duration::from_secs(3600);
        sizes.iter().for_each(|&bytes| allocator.spares.put(allocator.backend.allocate(bytes).unwrap(), bytes, since));
        allocator
    }

    fn spare_sizes(allocator: &Allocator) -> Vec<u64> {
        allocator.spares.sizes()
    }

    #[test]
    fn a_block_is_reused_for_its_own_size_and_is_not_taken_for_zeroed() {
        let allocator = with_spares(1024 * MIB, &[100, 200]);
        assert!(!allocator.take(200).unwrap().1);
        assert!(allocator.take(99).unwrap().1);
        assert_eq!(spare_sizes(&allocator), [100]);
    }

    #[test]
    fn spare_blocks_give_way_to_new_memory() {
        let roomy = with_spares(1024 * MIB, &[30 * MIB, 20 * MIB, 10 * MIB]);
        roomy.take(1).unwrap();
        assert_eq!(spare_sizes(&roomy), [20 * MIB, 10 * MIB]);

        let tight = with_spares(8 * MIB, &[MIB, MIB / 2]);
        tight.reserve(7 * MIB).unwrap();
        tight.take(7 * MIB).unwrap();
        assert_eq!(spare_sizes(&tight), [MIB / 2]);
    }

    #[test]
    fn spare_blocks_stay_within_a_quarter_of_the_device() {
        let allocator = with_spares(8 * MIB, &[MIB, MIB]);
        allocator.put(allocator.backend.allocate(10).unwrap(), 10);
        assert_eq!(spare_sizes(&allocator), [MIB, 10]);
    }

    #[test]
    fn a_refusal_has_both_numbers_and_reserves_nothing() {
        let allocator = with_spares(1000, &[]);
        allocator.reserve(600).unwrap();
        let message = allocator.reserve(401).unwrap_err().to_string();
        assert!(["401", "600", "1000"].iter().all(|number| message.contains(number)), "{message}");
        assert_eq!(allocator.held(), 600);
    }
}
