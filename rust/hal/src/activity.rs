//! Timed builds, transfers and launches, for a profiler such as Java Flight Recorder.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::RwLock;

/// What the runtime did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work<'a> {
    /// Built a kernel, or a variant of one.
    Build { kernel: &'a str, variant: bool },
    /// Copied between the caller's data and device storage.
    Transfer { bytes: u64, to_device: bool },
    /// Ran a kernel. It is reported when its queue next sees that it is complete.
    Launch { kernel: &'a str, indices: u64 },
}

/// One piece of finished work.
#[derive(Clone, Copy, Debug)]
pub struct Activity<'a> {
    pub work: Work<'a>,
    pub device: &'a str,
    /// For a launch: the time on the device, or zero where only a profiling queue measures that.
    pub duration: Duration,
}

/// Takes an activity, under the same rules as a [`crate::log::Sink`].
pub type Observer = fn(Activity<'_>);

static OBSERVED: AtomicBool = AtomicBool::new(false);
static OBSERVER: RwLock<Option<Observer>> = RwLock::new(None);

/// Starts or stops reporting.
pub fn set_observer(observer: Option<Observer>) {
    let mut current = OBSERVER.write();
    *current = observer;
    OBSERVED.store(observer.is_some(), Ordering::Relaxed);
}

#[inline]
pub fn observed() -> bool {
    OBSERVED.load(Ordering::Relaxed)
}

#[inline]
pub fn report(work: Work<'_>, device: &str, duration: Duration) {
    if observed()
        && let Some(observer) = *OBSERVER.read()
    {
        observer(Activity { work, device, duration });
    }
}
