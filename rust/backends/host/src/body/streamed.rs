//! Arrays that pass through a buffer of each thread's own, so that they are copied while they are in its cache.

use std::ops::Range as Span;

use gangway_hal::{Flow, Range, Result, Start, Streamed, error};

use super::call::Worker;
use super::parts;

/// For the outputs: about a quarter of a core's second-level cache.
const BUFFER_BYTES: u64 = 128 << 10;
/// Bodies that work in tiles want this many rows at once.
pub(super) const MIN_ROWS: u64 = 8;
const CACHE_LINE: usize = 64;

/// One thread's buffers for one launch.
pub(super) struct Buffers<'a> {
    arrays: &'a [Streamed<'a>],
    memory: Vec<Vec<u8>>,
}

/// The picture that a stencil is shown in place of the whole: the rows around a stretch and, at the top or the bottom,
/// those that it could wrap round to.
struct Excerpt {
    rows: [Span<u64>; 3],
}

impl Excerpt {
    fn around(indices: &Span<u64>, [width, height, _]: [u64; 3], reach: u64) -> Self {
        let (top, bottom) = (indices.start / width, indices.end.div_ceil(width));
        let near = top.saturating_sub(reach)..height.min(bottom + reach);
        let head = if bottom + reach > height { reach.min(near.start) } else { 0 };
        let tail = if top < reach { reach.min(height - near.end) } else { 0 };
        Self { rows: [0..head, near, height - tail..height] }
    }

    fn height(&self) -> u64 {
        self.rows.iter().map(|rows| rows.end - rows.start).sum()
    }

    /// How many rows above the stretch are left out.
    fn skipped(&self) -> u64 {
        self.rows[1].start - self.rows[0].end
    }
}

impl<'a> Buffers<'a> {
    /// `None` if this thread cannot reach the data.
    pub fn new(arrays: &'a [Streamed<'a>]) -> Option<Self> {
        let memory = vec![Vec::new(); arrays.len()];
        arrays.iter().all(|array| array.data.admits_this_thread()).then_some(Self { arrays, memory })
    }

    /// Calls `run` for consecutive stretches of `indices`, each time with the worker's arrays in the buffers.
    #[inline]
    pub fn pass(
        &mut self,
        range: &Range,
        indices: Span<u64>,
        worker: &mut Worker<'_>,
        run: impl Fn(&mut Worker<'_>, &Range, Span<u64>) -> Result<()>,
    ) -> Result<()> {
        if self.arrays.is_empty() {
            return run(worker, range, indices);
        }
        let outputs = self.arrays.iter().filter(|array| matches!(array.flow, Flow::Out(_)));
        let ([width, ..], index_bytes) = (range.size(), outputs.map(|array| array.index_bytes).sum::<u64>());
        let rows = if width < range.count() { width.saturating_mul(MIN_ROWS) } else { 0 };
        let length = parts::round_piece(range, rows.max(BUFFER_BYTES / index_bytes));
        for first in indices.clone().step_by(length as usize) {
            let stretch = first..indices.end.min(first + length);
            let (shown, skipped) = self.fill(range, &stretch, worker)?;
            run(worker, &shown, stretch.start - skipped..stretch.end - skipped)?;
            for (array, memory) in self.arrays.iter().zip(&mut self.memory) {
                if let Flow::Out(_) = array.flow {
                    array.data.write(stretch.start * array.index_bytes, place(array, memory, &stretch)?);
                }
            }
        }
        Ok(())
    }

    /// Returns the range that the body is to see, and how many indices before the stretch that lacks.
    fn fill(&mut self, range: &Range, stretch: &Span<u64>, worker: &mut Worker<'_>) -> Result<(Range, u64)> {
        let ([width, ..], mut shown, mut skipped) = (range.size(), *range, 0);
        for (array, memory) in self.arrays.iter().zip(&mut self.memory) {
            let Flow::Stencil { reach } = array.flow else { continue };
            let (excerpt, row_bytes) = (Excerpt::around(stretch, range.size(), reach), width * array.index_bytes);
            (shown, skipped) = (Range::of(&[width, excerpt.height()])?, excerpt.skipped() * width);
            let buffer = place(array, memory, &(0..shown.count()))?;
            let mut rest = &mut *buffer;
            for rows in excerpt.rows.iter().filter(|rows| !rows.is_empty()) {
                let bytes = ((rows.end - rows.start) * row_bytes) as usize;
                array.data.read(rows.start * row_bytes, rest.split_off_mut(..bytes).expect("the rows add up"));
            }
            worker.set_array(array.argument, buffer.as_mut_ptr(), shown.count());
        }
        for (array, memory) in self.arrays.iter().zip(&mut self.memory) {
            let Flow::Out(start) = array.flow else { continue };
            let buffer = place(array, memory, stretch)?;
            match start {
                Start::Values => array.data.read(stretch.start * array.index_bytes, buffer),
                Start::Zeros => buffer.fill(0),
                Start::Anything => {}
            }
            // A body touches only the elements of its own indices, and finds them from the array's start.
            let before = (stretch.start - skipped) * array.index_bytes;
            worker.set_data(array.argument, buffer.as_mut_ptr().wrapping_sub(before as usize));
        }
        Ok((shown, skipped))
    }
}

/// Room for the elements of `indices`, aligned as they would be in storage.
fn place<'m>(array: &Streamed<'_>, memory: &'m mut Vec<u8>, indices: &Span<u64>) -> Result<&'m mut [u8]> {
    let [offset, bytes] = [indices.start, indices.end - indices.start].map(|n| (n * array.index_bytes) as usize);
    if let Some(more @ 1..) = (bytes + CACHE_LINE).checked_sub(memory.len()) {
        memory.try_reserve_exact(more).map_err(|_| error!(Device, "the host has no memory for {bytes} bytes"))?;
        memory.resize(bytes + CACHE_LINE, 0);
    }
    let skip = offset.wrapping_sub(memory.as_ptr().addr()) % CACHE_LINE;
    Ok(&mut memory[skip..skip + bytes])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_has_each_row_in_reach_at_its_distance_and_the_same_edges() {
        for (height, reach) in (1..12).flat_map(|height| (0..14).map(move |reach| (height, reach))) {
            for (top, bottom) in (0..height).flat_map(|top| (top + 1..=height).map(move |bottom| (top, bottom))) {
                let excerpt = Excerpt::around(&(3 * top + 1..3 * bottom - 1), [3, height, 1], reach);
                let shown: Vec<_> = excerpt.rows.iter().cloned().flatten().collect();
                for y in top as i64 - reach as i64..(bottom + reach) as i64 {
                    let there = y - excerpt.skipped() as i64;
                    assert_eq!(
                        shown[there.rem_euclid(shown.len() as i64) as usize] as i64,
                        y.rem_euclid(height as i64)
                    );
                    assert_eq!((0..shown.len() as i64).contains(&there), (0..height as i64).contains(&y));
                }
            }
        }
    }
}
