//! Compiles the pool's own scheduler against `shuttle`'s locks and threads, and runs it under many schedules. A lost
//! wake-up shows as a deadlock, which `shuttle` reports with a schedule that replays it.

#![cfg(test)]

mod model;
mod scenarios;
#[path = "../../../rust/runtime/src/pool/scheduler/mod.rs"]
mod scheduler;

mod primitives {
    pub(super) use shuttle::sync::{Condvar, Mutex, MutexGuard};
    pub(super) use shuttle::thread::{ThreadId, current as current_thread};

    /// Lets the schedule decide whether the call comes during the spin or after it.
    pub(super) fn spin_until(ready: impl Fn() -> bool) -> bool {
        shuttle::thread::sleep(std::time::Duration::ZERO);
        ready()
    }
}
