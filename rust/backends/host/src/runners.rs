//! The threads that run flushed streams. All streams share them, so that ten thousand need no more than a few.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use gangway_hal::{Result, bail};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::body;

/// Far more than there are cores, so that a short command seldom waits behind other queues' long ones.
const MIN_LIMIT: usize = 32;
const LIFETIME: Duration = Duration::from_secs(2);

static STATE: Mutex<State> = Mutex::new(State { waiting: VecDeque::new(), threads: 0, idle: 0 });
static ARRIVED: Condvar = Condvar::new();

struct State {
    waiting: VecDeque<Arc<dyn Work>>,
    threads: usize,
    idle: usize,
}

pub(super) trait Work: Send + Sync {
    /// Does one step, and says whether there is another.
    fn step(&self) -> bool;
}

pub(super) fn schedule(work: Arc<dyn Work>) -> Result<()> {
    let mut state = STATE.lock();
    if state.idle > state.waiting.len() {
        ARRIVED.notify_one();
    } else if state.threads < MIN_LIMIT.max(2 * body::threads()) {
        match thread::Builder::new().name("gangway-queue".to_owned()).spawn(serve) {
            Ok(_) => state.threads += 1,
            Err(cause) if state.threads == 0 => bail!(Device, "cannot start a thread for the queue: {cause}"),
            Err(_) => {}
        }
    }
    state.waiting.push_back(work);
    Ok(())
}

fn serve() {
    let mut state = STATE.lock();
    loop {
        while let Some(work) = state.waiting.pop_front() {
            let unfinished = MutexGuard::unlocked(&mut state, || work.step().then_some(work));
            state.waiting.extend(unfinished);
        }
        state.idle += 1;
        let expired = ARRIVED.wait_for(&mut state, LIFETIME).timed_out();
        state.idle -= 1;
        if expired && state.waiting.is_empty() {
            state.threads -= 1;
            return;
        }
    }
}
