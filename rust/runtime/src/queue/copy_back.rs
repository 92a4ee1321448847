//! The end of a launch that copies back.

use std::sync::Arc;

use gangway_hal::Result;

use super::ledger::Report;
use super::{Errand, Queue, Ticket};
use crate::Var;
use crate::data::{Span, Transit};

/// The storage that a launch has made for itself alone.
#[derive(Default)]
pub(super) struct Temporaries(pub Vec<Span>);

impl Drop for Temporaries {
    /// Commands may still hold the storage, but it no longer counts as allocated.
    fn drop(&mut self) {
        self.0.iter().for_each(|span| _ = span.storage.release());
    }
}

pub(super) struct Output {
    pub span: Span,
    /// The argument that it goes to.
    pub argument: usize,
    /// There if its download follows the kernel in the stream, which spares a second wait.
    pub in_stream: Option<(Arc<Transit>, Arc<Report>)>,
}

/// A launch that has been enqueued.
pub struct Launched {
    pub(super) queue: Queue,
    pub(super) last: Option<Ticket>,
    pub(super) outputs: Vec<Output>,
    /// Whether the commands that follow the kernel have been enqueued too.
    pub(super) enqueued: Result<()>,
    pub(super) _temporaries: Temporaries,
}

impl Launched {
    /// Waits for it, and copies its results to the variables that `argument` gives for their positions.
    pub fn copy_back<'a>(self, argument: impl Fn(usize) -> Result<Var<'a>>) -> Result<()> {
        let (queue, ledger) = (&*self.queue.0, self.queue.0.ledger());
        match ledger.complete_or_defer(ledger.lock(), self.last) {
            Ok(books) => drop(books),
            Err(deferred) if Errand::is_deferred() => {
                Errand::keep(self);
                return Err(deferred);
            }
            Err(_) => drop(ledger.complete(ledger.lock(), self.last)),
        }
        if let Some(failure) = self.outputs.iter().find_map(|output| output.span.damage()) {
            return Err(failure);
        }
        self.enqueued.clone()?;
        let mut downloads = self.outputs.iter().filter_map(|output| output.in_stream.as_ref());
        downloads.try_for_each(|(_, report)| report.get().cloned().expect("the download has retired"))?;
        self.outputs.iter().try_for_each(|output| match (&output.in_stream, argument(output.argument)?.host()?) {
            (Some((transit, _)), host) => queue.deliver(transit, host),
            (None, host) => queue.download(&output.span, host),
        })
    }
}
