//! The result of a closure, once it has one.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gangway_hal::{Result, error};
use parking_lot::{Condvar, Mutex};

use super::closures::Shared;
use super::primitives::spin_until;

/// A submitted task. Dropping this does not cancel it.
pub struct Task<R> {
    pool: Arc<Shared>,
    number: u64,
    promise: Arc<Promise<R>>,
}

pub(super) struct Promise<R> {
    /// A hint that `state` has the result.
    done: AtomicBool,
    state: Mutex<State<R>>,
    fulfilled: Condvar,
}

struct State<R> {
    result: Option<Result<R>>,
    joiner_sleeps: bool,
}

impl<R> Promise<R> {
    pub(super) fn new() -> Self {
        let state = Mutex::new(State { result: None, joiner_sleeps: false });
        Self { done: AtomicBool::new(false), state, fulfilled: Condvar::new() }
    }

    pub(super) fn fulfil(&self, result: Result<R>) {
        let mut state = self.state.lock();
        state.result = Some(result);
        self.done.store(true, Relaxed);
        if state.joiner_sleeps {
            self.fulfilled.notify_one();
        }
    }

    fn take(&self) -> Result<R> {
        spin_until(|| self.done.load(Relaxed));
        let mut state = self.state.lock();
        loop {
            if let Some(result) = state.result.take() {
                return result;
            }
            state.joiner_sleeps = true;
            self.fulfilled.wait(&mut state);
        }
    }
}

impl<R> Task<R> {
    pub(super) fn new(pool: Arc<Shared>, number: u64, promise: Arc<Promise<R>>) -> Self {
        Self { pool, number, promise }
    }

    /// Whether [`Self::join`] would return at once.
    pub fn is_done(&self) -> bool {
        self.promise.done.load(Relaxed)
    }

    /// Makes sure that the task never runs. False if it has started, or was cancelled before.
    pub fn cancel(&self) -> bool {
        let Some(_job) = self.pool.dispatcher.withdraw(self.number) else { return false };
        self.pool.announce_room();
        self.promise.fulfil(Err(error!(Rejected, "the task was cancelled")));
        true
    }

    /// Waits for the task and its finish action. A task of the same pool lends its queue meanwhile.
    ///
    /// A cancelled task gives [`Rejected`](crate::ErrorKind::Rejected), and one that panicked gives
    /// [`Internal`](crate::ErrorKind::Internal).
    pub fn join(self) -> Result<R> {
        let dispatcher = &self.pool.dispatcher;
        let seat = self.pool.own_seat().filter(|_| !self.is_done());
        let lend = |seat| {
            dispatcher.hurry(self.number);
            Some((seat, dispatcher.lend(seat, Some(self.number))?))
        };
        let Some((seat, lent)) = seat.and_then(lend) else { return self.promise.take() };
        let started = if lent.needs_thread { self.pool.start_thread(seat) } else { Ok(()) };
        let result = started.and_then(|()| self.promise.take());
        dispatcher.reclaim(seat, lent.token);
        result
    }
}

impl<R> fmt::Debug for Task<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").field("number", &self.number).field("done", &self.is_done()).finish()
    }
}
