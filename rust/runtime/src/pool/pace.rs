//! When a thread does best to hold back. With tasks shorter than a cache line's trip between cores, two threads at one
//! lock are slower than one. None of this matters to correctness, because each delay ends by itself.

use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use crate::sync::lock;

/// A batch of this many shows that somebody submits without waiting for each result.
const STREAM: usize = 2;
/// A wait that gathers fewer than this did not pay, and the next `REST` batches must be this large to cause one.
const WORTHWHILE: usize = 8;
const REST: u8 = 16;
/// After a batch, the intake is left alone for a microsecond for each task, within these limits.
const GATHER_MICROS: (u64, u64) = (8, 60);

const WINDOW: u32 = 64;
/// Tasks that start closer together than this may be losing more at the lock than a second seat gains.
const BRISK: Duration = Duration::from_nanos(600);
/// A seat stays away while the others start tasks this close together.
const QUICK: Duration = Duration::from_nanos(250);
const TRIAL: Duration = Duration::from_micros(3);
const NAP: Duration = Duration::from_micros(50);

/// Locks, but first offers the core to a thread with other work if the lock is taken.
#[inline]
pub(super) fn lock_politely<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.try_lock().ok().unwrap_or_else(|| {
        thread::yield_now();
        lock(mutex)
    })
}

/// Keeps workers from chasing a submitter task by task.
#[derive(Default)]
pub(super) struct Gathering {
    until: Option<Instant>,
    rest: u8,
}

impl Gathering {
    /// Notes that this many tasks came over from the intake at once.
    pub(super) fn absorbed(&mut self, tasks: usize) {
        self.rest = if self.until.is_some() && tasks < WORTHWHILE { REST } else { self.rest.saturating_sub(1) };
        let streams = tasks >= if self.rest > 0 { WORTHWHILE } else { STREAM };
        let wait = Duration::from_micros((tasks as u64).clamp(GATHER_MICROS.0, GATHER_MICROS.1));
        self.until = streams.then(|| Instant::now() + wait);
    }

    /// A wait to make, without locks, before the next look at the intake.
    #[inline]
    pub(super) fn wait(&self) -> Option<impl FnOnce() + use<>> {
        let until = self.until.filter(|&until| Instant::now() < until)?;
        Some(move || yield_until(until))
    }
}

/// Finds out when a device's other seats get through its tasks faster without one of them.
pub(super) struct Crowding {
    taken: u64,
    last_seat: usize,
    window_start: Instant,
    /// The last window was so short that one seat should try standing back.
    brisk: bool,
}

impl Default for Crowding {
    fn default() -> Self {
        Self { taken: 0, last_seat: 0, window_start: Instant::now(), brisk: false }
    }
}

impl Crowding {
    #[inline]
    pub(super) fn took(&mut self, seat: usize) {
        self.taken += 1;
        self.last_seat = seat;
        if self.taken.is_multiple_of(WINDOW.into()) {
            let now = Instant::now();
            self.brisk = now - self.window_start < BRISK * WINDOW;
            self.window_start = now;
        }
    }

    pub(super) fn taken(&self) -> u64 {
        self.taken
    }

    #[inline]
    pub(super) fn should_stand_back(&mut self, seat: usize) -> bool {
        self.last_seat != seat && std::mem::take(&mut self.brisk)
    }

    /// Returns once the others are no longer quick, or `taken`, which gives their count, says `None`.
    #[cold]
    pub(super) fn stand_back(taken: impl Fn() -> Option<u64>) {
        let (mut start, Some(mut before)) = (Instant::now(), taken()) else { return };
        yield_until(start + TRIAL);
        while let Some(after) = taken() {
            let now = Instant::now();
            if u128::from(after - before) * QUICK.as_nanos() < (now - start).as_nanos() {
                return;
            }
            (start, before) = (now, after);
            thread::sleep(NAP);
        }
    }
}

fn yield_until(end: Instant) {
    while Instant::now() < end {
        thread::yield_now();
    }
}
