//! Counts a device's memory, and keeps freed blocks for reuse.
//!
//! A block is reused for a request of exactly its size. Spare blocks never take more than a quarter of the device,
//! are cut to [`KEPT_ON_MISS`] whenever new memory is allocated, and go once they are [`SPARE_LIFETIME`] old.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::backend::{Backend, Memory};
use crate::error::{Result, bail};
use crate::sync::lock;

const MAX_SPARE_BLOCKS: usize = 256;
const KEPT_ON_MISS: u64 = 32 << 20;
const SPARE_LIFETIME: Duration = Duration::from_secs(1);

pub(crate) struct Allocator {
    backend: Arc<dyn Backend>,
    /// The bytes of live mappings and buffers.
    held: AtomicU64,
    spares: Mutex<Spares>,
}

#[derive(Default)]
struct Spares {
    /// Oldest first.
    blocks: VecDeque<Spare>,
    bytes: u64,
}

struct Spare {
    memory: Arc<dyn Memory>,
    bytes: u64,
    since: Instant,
}

impl Allocator {
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        Self { backend, held: AtomicU64::new(0), spares: Mutex::default() }
    }

    pub fn held(&self) -> u64 {
        self.held.load(Ordering::Relaxed)
    }

    pub fn is_unused(&self) -> bool {
        self.held() == 0 && lock(&self.spares).blocks.is_empty()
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
        {
            let mut spares = lock(&self.spares);
            let index = spares.blocks.iter().rposition(|spare| spare.bytes == bytes);
            if let Some(spare) = index.and_then(|index| spares.blocks.remove(index)) {
                spares.bytes -= bytes;
                return Ok((spare.memory, false));
            }
        }
        self.trim(KEPT_ON_MISS.min(self.backend.description().memory_bytes - self.held()));
        let memory = self.backend.allocate(bytes)?;
        let zeroed = memory.starts_zeroed();
        Ok((memory, zeroed))
    }

    /// Takes back a block that no command uses.
    pub fn put(&self, memory: Arc<dyn Memory>, bytes: u64) {
        {
            let mut spares = lock(&self.spares);
            spares.blocks.push_back(Spare { memory, bytes, since: Instant::now() });
            spares.bytes += bytes;
        }
        self.trim(self.backend.description().memory_bytes / 4);
    }

    /// Frees spare blocks, oldest first, until they are young, few and at most `keep` bytes. Says whether it freed any.
    pub fn trim(&self, keep: u64) -> bool {
        let mut freed = Vec::new();
        let mut spares = lock(&self.spares);
        while spares.blocks.front().is_some_and(|oldest| {
            spares.bytes > keep || spares.blocks.len() > MAX_SPARE_BLOCKS || oldest.since.elapsed() > SPARE_LIFETIME
        }) {
            let oldest = spares.blocks.pop_front().expect("there is a front");
            spares.bytes -= oldest.bytes;
            freed.push(oldest);
        }
        // Freeing is slow, so others may go on first.
        drop(spares);
        !freed.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::host::Host;

    const MIB: u64 = 1 << 20;

    /// An allocator with these spare blocks, which are too young to go by age however slowly the test runs.
    fn with_spares(memory_bytes: u64, sizes: &[u64]) -> Allocator {
        let allocator = Allocator::new(Arc::new(Host::new(Some(memory_bytes))));
        let since = Instant::now() + Duration::from_secs(3600);
        let spare = |&bytes| Spare { memory: allocator.backend.allocate(bytes).unwrap(), bytes, since };
        let spares = Spares { blocks: sizes.iter().map(spare).collect(), bytes: sizes.iter().sum() };
        *lock(&allocator.spares) = spares;
        allocator
    }

    fn spare_sizes(allocator: &Allocator) -> Vec<u64> {
        lock(&allocator.spares).blocks.iter().map(|spare| spare.bytes).collect()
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
