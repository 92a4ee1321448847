//! Waits that hold no thread: a future's completion, and a virtual thread's errand.
//!
//! When one may go on, its handle comes out of `next_ready`, for which a single thread of Java's waits.

use std::collections::VecDeque;
use std::time::Duration;

use gangway_runtime::bridge::{self, Signal};
use gangway_runtime::{Completion, DeviceBuffer, Queue, Readback, Result};
use parking_lot::{Condvar, Mutex};

use crate::call::{Packed, with_vars};
use crate::handles::{Handle, handle_bits};
use crate::operation;
use crate::queue::position;

const PATIENCE: Duration = Duration::from_millis(500);

static READY: Mutex<VecDeque<i64>> = Mutex::new(VecDeque::new());
static ARRIVED: Condvar = Condvar::new();

pub struct Errand(Mutex<bridge::Errand>);

fn announce(signal: &Signal, handle: i64) {
    signal.then(move || {
        READY.lock().push_back(handle);
        ARRIVED.notify_one();
    });
}

/// The next handle that may go on, or `HandleBits.NONE` after half a second.
#[operation(under_lock)]
pub fn next_ready() -> i64 {
    let mut ready = READY.lock();
    ARRIVED.wait_while_for(&mut ready, |ready| ready.is_empty(), PATIENCE);
    ready.pop_front().unwrap_or(handle_bits::NONE)
}

#[operation("CommandQueue.completion")]
pub fn completion(queue: Handle<Queue>) -> Result<Handle<Completion>> {
    queue.get()?.completion().map(Handle::new)
}

#[operation("CommandQueue.updateAsync", waits)]
pub fn update_async(queue: Handle<Queue>, call: &impl Packed) -> Result<Handle<Completion>> {
    with_vars(call, |vars| queue.get()?.update_async(vars).map(Readback::into_completion)).map(Handle::new)
}

#[operation("CommandQueue.readAsync", waits)]
pub fn read_async(
    queue: Handle<Queue>,
    source: Handle<DeviceBuffer>,
    offset: i64,
    call: &impl Packed,
) -> Result<Handle<Completion>> {
    let (queue, source, offset) = (queue.get()?, source.get()?, position(offset)?);
    with_vars(call, |vars| queue.read_async(&source, offset, &vars[0]).map(Readback::into_completion)).map(Handle::new)
}

/// Has the handle come out of `nextReady`, unless the completion is done already, which it tells.
#[operation(under_lock)]
pub fn watch_completion(handle: Handle<Completion>) -> Result<bool> {
    let completion = handle.get()?;
    let is_done = completion.is_done();
    if !is_done {
        announce(completion.signal(), handle.bits());
    }
    Ok(is_done)
}

/// Copies the results to the variables of its call, or throws the failure. It can be repeated.
#[operation]
pub fn deliver_completion(completion: Handle<Completion>, call: &impl Packed) -> Result<()> {
    with_vars(call, |vars| completion.get()?.deliver(vars))
}

#[operation(under_lock)]
pub fn release_completion(completion: Handle<Completion>) {
    completion.remove();
}

#[operation(under_lock)]
pub fn new_errand() -> Handle<Errand> {
    Handle::new(Errand(Mutex::default()))
}

/// Whether the errand's last attempt was deferred.
#[operation(under_lock)]
pub fn is_deferred(errand: Handle<Errand>) -> Result<bool> {
    Ok(errand.get()?.0.lock().blocker().is_some())
}

/// Has the handle of a deferred errand come out of `nextReady` when another attempt is worth making.
#[operation(under_lock)]
pub fn watch_errand(errand: Handle<Errand>) -> Result<()> {
    errand.get()?.0.lock().blocker().into_iter().for_each(|signal| announce(signal, errand.bits()));
    Ok(())
}

#[operation(under_lock)]
pub fn release_errand(errand: Handle<Errand>) {
    errand.remove();
}

/// Runs an operation that `waits`: as it is, or as one attempt of an errand, which gives `None` if it is deferred.
#[inline(always)]
pub fn attempt<T>(errand: i64, operation: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    let Some(errand) = Handle::<Errand>::optional(errand) else { return operation().map(Some) };
    let errand = errand.get()?;
    let mut errand = errand.0.lock();
    let outcome = errand.attempt(operation);
    if errand.blocker().is_some() { Ok(None) } else { outcome.map(Some) }
}
