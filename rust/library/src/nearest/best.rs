//! Keeps each query's best rows.
//!
//! A row's *rank* is its distance, or its score negated. An entry has the rank's key above the row's number, so the
//! lower entry is the better one, and the lower row on a tie. A heap has its worst entry first, and starts as ones.

use super::Metric;
use crate::keys::{Bits, Keys};

const SIGN: u32 = 1 << 31;

pub struct Best<'a> {
    heaps: &'a mut [u64],
    k: usize,
    /// For each query: no rank above this can get in.
    pub bars: Vec<f32>,
}

impl<'a> Best<'a> {
    pub fn new(heaps: &'a mut [u64], queries: usize) -> Self {
        heaps.fill(u64::MAX);
        Self { k: heaps.len() / queries, heaps, bars: vec![f32::NAN; queries] }
    }

    #[inline(always)]
    pub fn offer(&mut self, query: usize, row: usize, rank: f32) {
        if may_pass(rank, self.bars[query]) {
            self.insert(query, row, rank);
        }
    }

    #[inline(never)]
    fn insert(&mut self, query: usize, row: usize, rank: f32) {
        // Adding zero makes -0 tie with 0.
        let key = (rank + 0.0).to_bits().key(Keys::new(4, true, false));
        let (entry, heap, mut hole) =
            (u64::from(key) << 32 | row as u64, &mut self.heaps[query * self.k..][..self.k], 0);
        if entry >= heap[0] {
            return;
        }
        loop {
            let children = 2 * hole + 1..heap.len().min(2 * hole + 3);
            let Some(child) = children.max_by_key(|&child| heap[child]).filter(|&child| heap[child] > entry) else {
                break;
            };
            (heap[hole], hole) = (heap[child], child);
        }
        heap[hole] = entry;
        self.bars[query] = rank_of(heap[0]);
    }
}

#[inline(always)]
#[allow(clippy::neg_cmp_op_on_partial_ord, reason = "a NaN on either side must be looked at")]
pub fn may_pass(rank: f32, bar: f32) -> bool {
    !(rank > bar)
}

fn rank_of(entry: u64) -> f32 {
    let key = (entry >> 32) as u32;
    f32::from_bits(if key & SIGN == 0 { !key } else { key & !SIGN })
}

/// The row and the score of an entry.
pub fn found(metric: Metric, entry: u64) -> (u32, f32) {
    (entry as u32, if metric == Metric::Euclidean { rank_of(entry) } else { 0.0 - rank_of(entry) })
}
