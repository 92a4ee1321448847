//! The ways to wait for a command or a claim. Each lets go of the device's lock meanwhile.

use std::sync::Arc;

use gangway_hal::Result;

use super::ledger::{Books, Ledger, Locked, Ticket, users};
use super::{Errand, Signal};
use crate::data::Storage;

impl Ledger {
    /// Waits until the command is complete, and retires it.
    pub(super) fn complete<'a>(&'a self, books: Locked<'a>, ticket: Option<Ticket>) -> Locked<'a> {
        let Some((ticket, event)) = ticket.and_then(|ticket| Some((ticket, books.event(ticket)?))) else {
            return books;
        };
        drop(books);
        event.wait();
        let mut books = self.lock();
        books.retire(ticket);
        books
    }

    /// The same for a call that has changed nothing yet, so that an errand can be deferred.
    pub(super) fn complete_or_defer<'a>(&'a self, mut books: Locked<'a>, ticket: Option<Ticket>) -> Result<Locked<'a>> {
        if Errand::is_running() && ticket.is_some_and(|ticket| !books.poll(ticket)) {
            let signal = self.signal(books, ticket)?;
            if !signal.has_fired() {
                return Err(Errand::defer(signal));
            }
            books = self.lock();
        }
        Ok(self.complete(books, ticket))
    }

    /// Starts the command, and gives what fires once [`Ledger::complete`] need not wait for it.
    pub(super) fn signal(&self, mut books: Locked<'_>, ticket: Option<Ticket>) -> Result<Arc<Signal>> {
        let Some(pending) = ticket.and_then(|ticket| books.pending_mut(ticket)) else {
            return Ok(Arc::new(Signal::fired()));
        };
        if let Some(signal) = &pending.signal {
            return Ok(signal.clone());
        }
        let (signal, event) = (pending.signal.insert(Arc::new(Signal::new())).clone(), pending.event.clone());
        drop(books);
        let shared = signal.clone();
        // Others may have the signal by now. If it can never fire, they are better off with a plain wait.
        event.notify(Box::new(move || shared.fire())).inspect_err(|_| signal.fire())?;
        Ok(signal)
    }

    /// Waits until some claim has ended.
    pub(super) fn await_claim<'a>(&'a self, mut books: Locked<'a>) -> Locked<'a> {
        self.claim_ended.wait(&mut books);
        books
    }

    /// The same for a call that has changed nothing yet.
    pub(super) fn await_claim_or_defer<'a>(&'a self, mut books: Locked<'a>) -> Result<Locked<'a>> {
        if Errand::is_running() {
            return Err(Errand::defer(books.claim_signal.get_or_insert_with(|| Arc::new(Signal::new())).clone()));
        }
        Ok(self.await_claim(books))
    }

    pub(super) fn announce_claim_end(&self, books: &mut Books) {
        self.claim_ended.notify_all();
        books.claim_signal.take().into_iter().for_each(|signal| signal.fire());
    }

    /// The lock, at a moment when no call is copying to or from `storage`. An errand first waits for its commands too.
    pub fn free_of_claims(&self, storage: &Storage) -> Result<Locked<'_>> {
        let mut books = self.lock();
        for user in users(storage).into_iter().filter(|_| Errand::is_running()) {
            books = self.complete_or_defer(books, Some(user))?;
        }
        while storage.is_claimed() {
            books = self.await_claim_or_defer(books)?;
        }
        Ok(books)
    }

    /// Waits for the commands that use `storage`.
    pub fn complete_users(&self, storage: &Storage) {
        let books = self.lock();
        drop(users(storage).into_iter().fold(books, |books, user| self.complete(books, Some(user))));
    }

    /// Completes the queues that hold temporary storage, which frees it.
    pub fn drain_temporaries(&self) {
        let books = self.lock();
        drop(books.last_with_temporaries().into_iter().fold(books, |books, last| self.complete(books, last)));
    }
}
