//! Turns a panic into a message with its place, and keeps it off standard error.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::{mem, ptr};

type Place = Cell<Option<String>>;

thread_local! {
    /// Where the hook notes the place of a panic, while this thread is inside `catch`.
    static PLACE: Cell<*const Place> = const { Cell::new(ptr::null()) };
}

/// A payload has no place, and only a hook can learn it. Panics outside kernels still go to the previous hook.
pub(crate) fn install_hook() {
    static INSTALLED: Once = Once::new();
    if std::thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            // SAFETY: the pointer is null, or points at a local of a `catch` that is below us on this thread's stack.
            let place = unsafe { PLACE.get().as_ref() };
            let first = place.is_some_and(|place| place.replace(info.location().map(ToString::to_string)).is_none());
            // A second panic in one call is about to abort the process, which should not happen in silence.
            if !first {
                previous(info);
            }
        }));
    });
}

#[inline(always)]
pub(crate) fn catch<R>(work: impl FnOnce() -> R) -> Result<R, String> {
    let place = Place::new(None);
    let outer = PLACE.replace(&raw const place);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    PLACE.set(outer);
    outcome.map_err(|payload| message(payload, place.take()))
}

#[cold]
fn message(payload: Box<dyn Any + Send>, place: Option<String>) -> String {
    let text = payload.downcast_ref::<&str>().copied().or_else(|| payload.downcast_ref::<String>().map(|s| &**s));
    let place = place.map(|place| format!(" at {place}")).unwrap_or_default();
    let message = format!("panicked{place}: {}", text.unwrap_or("(no text)"));
    // A payload of the author's own type may panic again as it is dropped.
    panic::catch_unwind(AssertUnwindSafe(|| drop(payload))).unwrap_or_else(mem::forget);
    message
}
