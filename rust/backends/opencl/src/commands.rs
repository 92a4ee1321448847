//! What one of the runtime's commands comes to in the driver's queue.

use std::sync::Arc;

use gangway_hal::HostBytes;

use super::context::Shared;
use super::raw::{Event, Failure, Queue, Status};

/// Where commands go.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub queue: &'a Queue,
    pub device: &'a Arc<Shared>,
}

/// The driver's commands that stand for one of ours.
pub(super) struct Enqueued {
    pub earlier: Vec<Event>,
    pub last: Event,
    /// Why the remaining commands are missing. That is a late failure, since these may have written memory.
    pub cut_short: Option<Failure>,
    /// Tells, once they have succeeded, whether the kernel found a fault in itself.
    pub verdict: Option<Box<dyn Fn() -> gangway_hal::Result<()> + Send + Sync>>,
    /// What they read or write of the process's memory.
    _host: Option<HostBytes>,
}

impl Enqueued {
    pub fn new(first: Event) -> Self {
        Self { earlier: Vec::new(), last: first, cut_short: None, verdict: None, _host: None }
    }

    pub fn keeping(self, host: HostBytes) -> Self {
        Self { _host: Some(host), ..self }
    }

    /// Counts in commands that were enqueued before these.
    pub fn preceded_by(mut self, events: Vec<Event>) -> Self {
        self.earlier.splice(..0, events);
        self
    }

    /// Enqueues one more command, unless one is missing already.
    pub fn then(&mut self, enqueue: impl FnOnce() -> Status<Event>) {
        if self.cut_short.is_none() {
            match enqueue() {
                Ok(event) => self.earlier.push(std::mem::replace(&mut self.last, event)),
                Err(failure) => self.cut_short = Some(failure),
            }
        }
    }
}
