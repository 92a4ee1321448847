//! Device storage in a launch that runs in place, outside any stream.
//!
//! A marker stands for the launch in the ledger. It completes only when the launch ends, so that other queues' commands on
//! the same storage fall into order with it, and those that only read run side by side, as they do with any launch.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use gangway_hal::{Command, Error, Event, Result};

use super::claim::any_claimed;
use super::launch::refuse_known_damage;
use super::ledger::{Audience, Entry, Use, damaged};
use super::{Inner, Ticket};
use crate::data::Span;

/// The right to use some storage, until it is dropped. Its holder waits for no command, which could be waiting for it.
pub(super) struct Turn<'a> {
    queue: &'a Inner,
    uses: &'a [(Span, Use)],
    ticket: Ticket,
    end: Arc<End>,
}

struct End(OnceLock<()>);

impl Inner {
    /// Waits for this queue's commands, and for all that these uses must follow. It gives `None` if another thread has
    /// unmapped or closed some of the storage.
    pub(super) fn take_turn<'a>(&'a self, uses: &'a [(Span, Use)]) -> Result<Option<Turn<'a>>> {
        let (spans, mut books) = (|| uses.iter().map(|(span, _)| span), self.lock());
        while any_claimed(spans()) {
            books = self.ledger().await_claim(books);
        }
        if !spans().all(|span| span.storage.is_live()) {
            return Ok(None);
        }
        refuse_known_damage(&books, spans())?;
        let mut earlier = books.conflicts(self.account, uses);
        earlier.extend(self.open_account(&mut books)?.last());
        let (end, entry) = (
            Arc::new(End(OnceLock::new())),
            Entry { uses: uses.into(), audience: Audience::Caller, ..Entry::default() },
        );
        let ticket = books.enqueue_behind(self.account, Command::Marker, entry, Some(end.clone()))?;
        drop(earlier.into_iter().fold(books, |books, earlier| self.ledger().complete(books, Some(earlier))));
        let turn = Turn { queue: self, uses, ticket, end };
        spans().find_map(Span::damage).map_or(Ok(Some(turn)), |cause| Err(damaged(&cause)))
    }
}

impl Turn<'_> {
    pub fn fail(&self, failure: &Error) {
        let written = self.uses.iter().filter(|(_, usage)| *usage != Use::Read);
        written.for_each(|(span, _)| span.set_damage(Some(failure)));
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.end.0.get_or_init(|| ());
        drop(self.queue.ledger().complete(self.queue.lock(), Some(self.ticket)));
    }
}

impl Event for End {
    fn is_complete(&self) -> bool {
        self.0.get().is_some()
    }

    fn wait(&self) {
        self.0.wait();
    }

    fn notify(&self, _: Box<dyn FnOnce() + Send>) -> Result<()> {
        unreachable!("only the marker's stream has this event")
    }

    fn outcome(&self) -> Result<Duration> {
        Ok(Duration::ZERO)
    }
}
