//! What the scheduler takes from the system. Its model check supplies the same names from `shuttle`.

pub(super) use std::sync::{Condvar, Mutex, MutexGuard};
pub(super) use std::thread::{ThreadId, current as current_thread};
use std::time::{Duration, Instant};

/// About what it costs to sleep and be woken, so spinning wastes no more than it can save.
const SPIN_LIMIT: Duration = Duration::from_micros(50);
const PAUSES_BEFORE_YIELD: u32 = 16;

/// Waits a short while for `ready`, leaving the core to any thread that wants it.
pub(super) fn spin_until(ready: impl Fn() -> bool) -> bool {
    let mut start = None;
    loop {
        for _ in 0..PAUSES_BEFORE_YIELD {
            if ready() {
                return true;
            }
            std::hint::spin_loop();
        }
        if start.get_or_insert_with(Instant::now).elapsed() > SPIN_LIMIT {
            return false;
        }
        std::thread::yield_now();
    }
}
