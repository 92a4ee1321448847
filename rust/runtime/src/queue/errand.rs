//! Calls on behalf of a thread that must not block, such as a virtual one of Java's.
//!
//! Where such a call would wait for a command or a claim, it is *deferred*: it gives up, with nothing changed, and leaves a
//! signal. Its owner makes the same call again once that has fired. A launch that is enqueued already leaves the rest of
//! its work instead. Any other wait, which a race can still bring about, blocks as usual.

use std::cell::RefCell;
use std::sync::Arc;

use gangway_hal::{Error, Result, error};

use super::{Launched, Signal, Ticket};

thread_local! {
    static CURRENT: RefCell<Option<Errand>> = const { RefCell::new(None) };
}

/// What one call keeps between its attempts.
#[derive(Default)]
pub struct Errand {
    blocker: Option<Arc<Signal>>,
    /// The queue's last command when the call first asked, so that later ones cannot hold it up for ever.
    goal: Option<Option<Ticket>>,
    launched: Option<Box<Launched>>,
}

fn with<T>(work: impl FnOnce(&mut Errand) -> T) -> Option<T> {
    // A queue may be dropped while its thread ends.
    CURRENT.try_with(|current| current.borrow_mut().as_mut().map(work)).ok().flatten()
}

/// Runs `work` with `errand` as this thread's.
fn swapped<T>(errand: &mut Option<Errand>, work: impl FnOnce() -> T) -> T {
    struct Swap<'a>(&'a mut Option<Errand>);
    impl Swap<'_> {
        fn swap(&mut self) {
            let _ = CURRENT.try_with(|current| std::mem::swap(&mut *current.borrow_mut(), self.0));
        }
    }
    impl Drop for Swap<'_> {
        fn drop(&mut self) {
            self.swap();
        }
    }
    let mut guard = Swap(errand);
    guard.swap();
    work()
}

impl Errand {
    /// Makes one attempt at the call. If it leaves a [`Errand::blocker`], its error means nothing.
    pub fn attempt<T>(&mut self, call: impl FnOnce() -> T) -> T {
        let mut errand = Some(Self { blocker: None, ..std::mem::take(self) });
        let outcome = swapped(&mut errand, call);
        *self = errand.expect("it has been swapped back");
        outcome
    }

    /// What the last attempt was deferred for.
    pub fn blocker(&self) -> Option<&Signal> {
        self.blocker.as_deref()
    }

    /// Whether this thread's attempt has been deferred.
    pub fn is_deferred() -> bool {
        with(|errand| errand.blocker.is_some()) == Some(true)
    }

    /// Whether an earlier attempt has waited for the queue.
    pub fn has_settled() -> bool {
        with(|errand| errand.goal.is_some()) == Some(true)
    }

    /// The launch that an earlier attempt has enqueued.
    #[inline]
    pub fn take_launched() -> Option<Box<Launched>> {
        with(|errand| errand.launched.take()).flatten()
    }

    pub(super) fn is_running() -> bool {
        with(|_| ()).is_some()
    }

    /// Runs `work`, which could not be tried again, as no part of this thread's errand.
    pub(crate) fn aside<T>(work: impl FnOnce() -> T) -> T {
        swapped(&mut None, work)
    }

    pub(super) fn goal(find: impl FnOnce() -> Result<Option<Ticket>>) -> Result<Option<Ticket>> {
        let goal = with(|errand| errand.goal).flatten().map_or_else(find, Ok)?;
        with(|errand| errand.goal = Some(goal));
        Ok(goal)
    }

    pub(super) fn defer(signal: Arc<Signal>) -> Error {
        with(|errand| errand.blocker = Some(signal));
        error!(Internal, "the call was deferred")
    }

    pub(super) fn keep(launched: Launched) {
        with(|errand| errand.launched = Some(Box::new(launched)));
    }
}
