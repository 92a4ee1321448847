//! The operations of a pool's worker thread. They act on the seat that it has entered.
//!
//! Java repeats one after an `OutOfMemoryError`, which it takes for a failure to link. So none of them may make a Java
//! object once it has acted, or have the option `waits`, whose wrapper allocates.

use std::cell::RefCell;
use std::sync::Arc;

use gangway_runtime::pool::Dispatcher;
use gangway_runtime::{Error, ErrorKind, Result};

use crate::handles::Handle;
use crate::log::{self, Courier};
use crate::operation;
use crate::pool::{Pool, slots};

thread_local! {
    /// A worker's pool and seat. This spares each task a look-up, on a count that the submitters are changing.
    static SEAT: RefCell<Option<(Arc<Pool>, usize)>> = const { RefCell::new(None) };
}

#[inline]
fn on_seat<T>(call: impl FnOnce(&Dispatcher<i32>, usize) -> T) -> Result<T> {
    let answer = SEAT.with_borrow(|seat| seat.as_ref().map(|(pool, seat)| call(&pool.dispatcher, *seat)));
    answer.ok_or_else(|| Error::new(ErrorKind::State, "this thread is not a pool's worker"))
}

/// Enters a seat, and goes on as `nextTask` does. It is one call, so that no sink runs on a seat that has no task to
/// lend it.
#[operation]
pub fn first_task(pool: Handle<Pool>, seat: i32) -> Result<i32> {
    // A record would stay with this thread for as long as it is idle.
    let Ok(pool) = log::muted(|| pool.get()) else { return Ok(slots::NONE) };
    SEAT.set(Some((pool, seat as usize)));
    on_seat(|dispatcher, seat| dispatcher.enter(seat).then(|| dispatcher.next(seat)).flatten().unwrap_or(slots::NONE))
}

/// The next task's slot, or `Slots.NONE` when the thread is to stop.
#[operation]
pub fn next_task(courier: &mut impl Courier) -> Result<i32> {
    on_seat(|dispatcher, seat| {
        dispatcher.end_task(seat);
        // Before this thread goes idle, and before `finish` can return.
        log::deliver(courier);
        dispatcher.next(seat).unwrap_or(slots::NONE)
    })
}

/// Counts the task as cancelled, in place of running it.
#[operation]
pub fn skip_task() -> Result<()> {
    on_seat(Dispatcher::skip)
}

/// Applies the task's action, and counts the task. If the action failed, `throwActionFailure` follows.
#[operation]
pub fn conclude_task(task_failed: bool) -> Result<bool> {
    let failed = on_seat(|dispatcher, seat| dispatcher.conclude(seat, task_failed).is_err())?;
    // A sink could lend the seat, and the next task replace the failure before it has been thrown.
    log::postpone(failed);
    Ok(failed)
}

#[operation]
pub fn throw_action_failure() -> Result<()> {
    log::postpone(false);
    on_seat(Dispatcher::last_failure)?
}

/// Says that other code completed the future first, so that the task counts as cancelled after all.
#[operation]
pub fn disown_task(task_failed: bool, action_failed: bool) -> Result<()> {
    on_seat(|dispatcher, seat| dispatcher.disown(seat, task_failed, action_failed))
}

/// Moves a task to the front. False if it has started.
#[operation]
pub fn hurry_task(number: i64) -> Result<bool> {
    on_seat(|dispatcher, _| dispatcher.hurry(number as u64))
}

/// A token for `reclaimSeat`, negated if the seat needs a new thread; or 0 if nothing was lent.
#[operation]
pub fn lend_seat(awaited: i64) -> Result<i64> {
    let lent = on_seat(|dispatcher, seat| dispatcher.lend(seat, (awaited != 0).then_some(awaited as u64)))?;
    // A sink that waited for this pool now could wait for the thread that the caller has yet to start.
    log::postpone(lent.is_some());
    Ok(lent.map_or(0, |lent| if lent.needs_thread { -(lent.token as i64) } else { lent.token as i64 }))
}

#[operation]
pub fn reclaim_seat(token: i64) -> Result<()> {
    log::postpone(false);
    on_seat(|dispatcher, seat| dispatcher.reclaim(seat, token as u64))
}

#[operation]
pub fn leave_seat() {
    SEAT.set(None);
}
