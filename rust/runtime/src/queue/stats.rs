//! What a queue has done.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// A queue's totals. The three times are zero unless it is a profiling queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueueStats {
    /// Launches that were accepted, empty ones included.
    pub launches: u64,
    /// Bytes copied from the caller's data.
    pub bytes_to_device: u64,
    /// Bytes copied to the caller's data.
    pub bytes_to_host: u64,
    /// Calls of `flush`, and `Flush` actions of a pool.
    pub flushes: u64,
    /// Calls of `finish`, and `Finish` actions of a pool.
    pub finishes: u64,
    /// Time spent waiting for builds.
    pub build_nanos: u64,
    /// Time spent copying.
    pub transfer_nanos: u64,
    /// Time that completed launches ran.
    pub kernel_nanos: u64,
}

#[derive(Default)]
pub(super) struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub(super) struct Counters {
    pub profiling: bool,
    pub launches: Counter,
    pub bytes_to_device: Counter,
    pub bytes_to_host: Counter,
    pub flushes: Counter,
    pub finishes: Counter,
    pub build_nanos: Counter,
    pub transfer_nanos: Counter,
    pub kernel_nanos: Counter,
}

impl Counters {
    /// Adds `duration` to one of the times, if this queue measures them.
    pub fn add_time(&self, counter: &Counter, duration: Duration) {
        if self.profiling {
            counter.add(duration.as_nanos() as u64);
        }
    }

    pub fn snapshot(&self) -> QueueStats {
        QueueStats {
            launches: self.launches.get(),
            bytes_to_device: self.bytes_to_device.get(),
            bytes_to_host: self.bytes_to_host.get(),
            flushes: self.flushes.get(),
            finishes: self.finishes.get(),
            build_nanos: self.build_nanos.get(),
            transfer_nanos: self.transfer_nanos.get(),
            kernel_nanos: self.kernel_nanos.get(),
        }
    }
}
