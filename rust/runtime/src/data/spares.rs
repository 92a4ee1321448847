//! Freed blocks that are kept for a request of the same size, for about a second.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const MAX_BLOCKS: usize = 256;
const LIFETIME: Duration = Duration::from_secs(1);

pub(super) struct Spares<T>(Mutex<Shelf<T>>);

struct Shelf<T> {
    /// Oldest first.
    blocks: VecDeque<Spare<T>>,
    bytes: u64,
}

struct Spare<T> {
    block: T,
    bytes: u64,
    since: Instant,
}

impl<T> Spares<T> {
    pub fn new() -> Self {
        Self(Mutex::new(Shelf { blocks: VecDeque::new(), bytes: 0 }))
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().blocks.is_empty()
    }

    pub fn take(&self, bytes: u64) -> Option<T> {
        let mut shelf = self.0.lock();
        let index = shelf.blocks.iter().rposition(|spare| spare.bytes == bytes)?;
        shelf.bytes -= bytes;
        shelf.blocks.remove(index).map(|spare| spare.block)
    }

    pub fn put(&self, block: T, bytes: u64, since: Instant) {
        let mut shelf = self.0.lock();
        shelf.blocks.push_back(Spare { block, bytes, since });
        shelf.bytes += bytes;
    }

    /// Frees blocks, oldest first, until they are young, few and at most `keep` bytes. Says whether it freed any.
    pub fn trim(&self, keep: u64) -> bool {
        let mut freed = Vec::new();
        let mut shelf = self.0.lock();
        while (shelf.blocks.front()).is_some_and(|oldest| {
            shelf.bytes > keep || shelf.blocks.len() > MAX_BLOCKS || oldest.since.elapsed() > LIFETIME
        }) {
            let oldest = shelf.blocks.pop_front().expect("there is a front");
            shelf.bytes -= oldest.bytes;
            freed.push(oldest);
        }
        // Freeing is slow, so others may go on first.
        drop(shelf);
        !freed.is_empty()
    }

    #[cfg(test)]
    pub fn sizes(&self) -> Vec<u64> {
        self.0.lock().blocks.iter().map(|spare| spare.bytes).collect()
    }
}
