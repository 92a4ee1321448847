//! Compiles the pool's own scheduler against `shuttle`'s locks and threads, and runs it under many schedules. A lost
//! wake-up shows as a deadlock, which `shuttle` reports with a schedule that replays it.

#![cfg(test)]

mod model;
mod scenarios;
#[path = "../../../rust/runtime/src/pool/scheduler/mod.rs"]
mod scheduler;

/// Holds back at random, where the real one goes by the clock.
mod pace {
    use shuttle::rand::{Rng, thread_rng};

    use crate::primitives::{Mutex, MutexGuard};

    pub(super) fn lock_politely<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
        mutex.lock().unwrap()
    }

    #[derive(Default)]
    pub(super) struct Gathering {}

    impl Gathering {
        pub(super) fn absorbed(&mut self, _: usize) {}

        pub(super) fn wait(&self) -> Option<fn()> {
            thread_rng().gen_ratio(1, 8).then_some(|| ())
        }
    }

    #[derive(Default)]
    pub(super) struct Crowding {}

    impl Crowding {
        pub(super) fn took(&mut self, _: usize) {}

        pub(super) fn taken(&self) -> u64 {
            0
        }

        pub(super) fn should_stand_back(&mut self, _: usize) -> bool {
            thread_rng().gen_ratio(1, 8)
        }

        pub(super) fn stand_back(taken: impl Fn() -> Option<u64>) {
            taken();
        }
    }
}

mod primitives {
    pub(super) use shuttle::sync::{Condvar, Mutex, MutexGuard};
    pub(super) use shuttle::thread::{ThreadId, current as current_thread};

    /// Lets the schedule decide whether the call comes during the spin or after it.
    pub(super) fn spin_until(ready: impl Fn() -> bool) -> bool {
        shuttle::thread::sleep(std::time::Duration::ZERO);
        ready()
    }
}
