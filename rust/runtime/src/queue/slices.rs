//! Runs a range on memory that a garbage collector wants back: in slices, between which it may move.
//!
//! Slices start at one index, and grow to [`SLICE_TIME`]. They cost speed if they are too short to keep every thread
//! busy, and they save little if the kernel takes much longer than its copies. Then the rest runs on copies after all.

use std::time::Duration;

/// About how long memory stays pinned.
const SLICE_TIME: Duration = Duration::from_millis(3);
/// A slice is at most this many times the last, whose time may have been too short to measure.
const MAX_GROWTH: f64 = 1024.0;
/// With fewer, a thread's idle time at the end of a slice would count.
const MIN_INDICES_PER_THREAD: u64 = 32;
/// A kernel that gets through its data more slowly than this, in bytes a second, hardly notices a copy of it.
const MIN_THROUGHPUT: f64 = 3e9;

/// The pace of one launch.
pub(super) struct Slices {
    threads: u64,
    /// Of the memory that may move.
    bytes: u64,
}

impl Slices {
    pub const FIRST: u64 = 1;

    /// `None` if the range is too short to be sliced.
    pub fn new(indices: u64, threads: u32, bytes: u64) -> Option<Self> {
        let threads = threads.into();
        (indices >= MIN_INDICES_PER_THREAD * threads).then_some(Self { threads, bytes })
    }

    /// The most indices for the slice after one that ran `count` of them in `time`, and left `rest`. It is `None` if
    /// the rest should run on copies.
    pub fn next(&self, count: u64, time: Duration, rest: u64) -> Option<u64> {
        let next = (count as f64 * SLICE_TIME.div_duration_f64(time).min(MAX_GROWTH)) as u64;
        // A short slice's time is mostly the call's own, which errs on the safe side but says little.
        if time < SLICE_TIME / 4 || next >= rest {
            return Some(next);
        }
        let rest_seconds = time.as_secs_f64() * rest as f64 / count as f64;
        let keeps_threads_busy = next >= MIN_INDICES_PER_THREAD * self.threads;
        (keeps_threads_busy && self.bytes as f64 >= MIN_THROUGHPUT * rest_seconds).then_some(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The longest slice on two threads, and the share of the range that ran in slices.
    fn simulate(indices: u64, bytes: u64, index_nanos: f64) -> (Duration, f64) {
        let (mut done, mut longest) = (0, Duration::ZERO);
        let Some(slices) = Slices::new(indices, 2, bytes) else { return (longest, 0.0) };
        let mut next = Some(Slices::FIRST);
        while let Some(count) = next.filter(|_| done < indices) {
            let count = count.min(indices - done);
            let time = Duration::from_nanos(500 + (count.div_ceil(2) as f64 * index_nanos) as u64);
            (done, longest) = (done + count, longest.max(time));
            next = slices.next(count, time, indices - done);
        }
        (longest, done as f64 / indices as f64)
    }

    #[test]
    fn no_slice_outlasts_the_limit_or_one_index() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let (indices, index_nanos) = (1 << random.u32(0..28), 10f64.powf(random.f64() * 9.0 - 1.0));
            let (longest, _) = simulate(indices, indices << random.u32(0..8), index_nanos);
            let limit = SLICE_TIME.max(Duration::from_nanos(index_nanos as u64)) + Duration::from_millis(1);
            assert!(longest <= limit, "{longest:?} for {indices} indices of {index_nanos} ns");
        }
    }

    #[test]
    fn only_a_kernel_that_waits_for_memory_stays_in_place() {
        assert_eq!(simulate(1 << 24, 8 << 24, 0.5).1, 1.0);
        assert!(simulate(1 << 20, 8 << 20, 4000.0).1 < 0.01);
        assert!(simulate(1000, 1 << 30, 2e6).1 < 0.01);
        assert_eq!(simulate(8, 1 << 30, 1.0).1, 0.0);
    }
}
