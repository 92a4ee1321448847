//! A call's exclusive hold on storage while it copies outside the device's lock.

use std::sync::Arc;

use super::ledger::{Books, Ledger};
use crate::data::{Section, Span, Storage};

/// Until it ends, other calls that need the same storage or sections wait. A call takes all that it needs at once,
/// and then waits only for commands, which wait for no claim, so claims cannot deadlock.
pub(super) struct Claim<'a> {
    ledger: &'a Ledger,
    storages: Vec<Arc<Storage>>,
    arriving: Vec<Section>,
}

impl<'a> Claim<'a> {
    /// Claims `spans`, none of which is claimed, and announces the sections that the call is about to map. The
    /// caller must let go of `books` before it drops the claim.
    pub fn new<'s>(
        ledger: &'a Ledger,
        books: &mut Books,
        spans: impl IntoIterator<Item = &'s Span>,
        arriving: Vec<Section>,
    ) -> Self {
        let storages: Vec<_> = spans.into_iter().map(|span| span.storage.clone()).collect();
        storages.iter().for_each(|storage| storage.set_claimed(true));
        books.arriving.extend(&arriving);
        Self { ledger, storages, arriving }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut books = self.ledger.lock();
        self.storages.iter().for_each(|storage| storage.set_claimed(false));
        books.arriving.retain(|section| !self.arriving.contains(section));
        self.ledger.announce_claim_end(&mut books);
    }
}

pub(super) fn any_claimed<'s>(spans: impl IntoIterator<Item = &'s Span>) -> bool {
    spans.into_iter().any(|span| span.storage.is_claimed())
}
