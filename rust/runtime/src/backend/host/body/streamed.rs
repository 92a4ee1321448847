//! Shares that pass through a buffer of each thread's own, so that they are copied while they are in its cache.

use std::ops::Range as Span;

use super::call::Worker;
use super::parts;
use crate::backend::{Start, Streamed};
use crate::error::error;
use crate::{Range, Result};

/// About half of a core's second-level cache, the rest of which the kernel's inputs need.
const BUFFER_BYTES: u64 = 128 << 10;
/// Bodies that work in tiles want this many rows at once.
const MIN_ROWS: u64 = 8;
const CACHE_LINE: usize = 64;

/// One thread's buffers for one launch.
pub(super) struct Buffers<'a> {
    shares: &'a [Streamed<'a>],
    memory: Vec<Vec<u8>>,
}

impl<'a> Buffers<'a> {
    /// `None` if this thread cannot reach the data.
    pub fn new(shares: &'a [Streamed<'a>]) -> Option<Self> {
        let memory = vec![Vec::new(); shares.len()];
        shares.iter().all(|share| share.data.admits_this_thread()).then_some(Self { shares, memory })
    }

    /// Calls `run` for consecutive stretches of `indices`, each time with the worker's shares in the buffers.
    #[inline]
    pub fn pass(
        &mut self,
        range: &Range,
        indices: Span<u64>,
        worker: &mut Worker<'_>,
        run: impl Fn(&mut Worker<'_>, Span<u64>) -> Result<()>,
    ) -> Result<()> {
        if self.shares.is_empty() {
            return run(worker, indices);
        }
        let ([width, ..], index_bytes) = (range.size(), self.shares.iter().map(|share| share.index_bytes).sum::<u64>());
        let rows = if width < range.count() { width.saturating_mul(MIN_ROWS) } else { 0 };
        let length = parts::round_piece(range, rows.max(BUFFER_BYTES / index_bytes));
        for first in indices.clone().step_by(length as usize) {
            let stretch = first..indices.end.min(first + length);
            for (share, memory) in self.shares.iter().zip(&mut self.memory) {
                let (offset, buffer) = window(share, memory, &stretch)?;
                match share.start {
                    Start::Values => share.data.read(offset, buffer),
                    Start::Zeros => buffer.fill(0),
                    Start::Anything => {}
                }
                // A body touches only the elements of its own indices, and finds them from the array's start.
                worker.set_data(share.argument, buffer.as_mut_ptr().wrapping_sub(offset as usize));
            }
            run(worker, stretch.clone())?;
            for (share, memory) in self.shares.iter().zip(&mut self.memory) {
                let (offset, buffer) = window(share, memory, &stretch)?;
                share.data.write(offset, buffer);
            }
        }
        Ok(())
    }
}

/// The offset of the elements of `indices`, and a place for them that is aligned as they would be in storage.
fn window<'m>(share: &Streamed<'_>, memory: &'m mut Vec<u8>, indices: &Span<u64>) -> Result<(u64, &'m mut [u8])> {
    let (offset, bytes) =
        (indices.start * share.index_bytes, ((indices.end - indices.start) * share.index_bytes) as usize);
    if let Some(more @ 1..) = (bytes + CACHE_LINE).checked_sub(memory.len()) {
        memory.try_reserve_exact(more).map_err(|_| error!(Device, "the host has no memory for {bytes} bytes"))?;
        memory.resize(bytes + CACHE_LINE, 0);
    }
    let skip = (offset as usize).wrapping_sub(memory.as_ptr().addr()) % CACHE_LINE;
    Ok((offset, &mut memory[skip..skip + bytes]))
}
