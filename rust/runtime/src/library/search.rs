//! Exact nearest neighbours.

use gangway_hal::ElementType::{Byte, Float, Long};
use gangway_hal::{Result, bail};

use super::chunks::Chunks;
use super::work::{self, words};
use super::{Matrix, Metric};
use crate::{Arg, Queue, Var};

/// The sums of longer vectors of bytes would not fit 32 bits.
const LONGEST_BYTES: u64 = 1 << 16;
/// One launch takes no more queries than stay in a cache, or than leave this many candidates.
const MOST_QUERIES: u64 = 128;
const MOST_CANDIDATES: u64 = 1 << 21;
/// A chunk with fewer rows than this, or than some times `k`, would spend its time on filling its heaps.
const SHORTEST_CHUNK: u64 = 256;

/// The nearest rows of each query, best first.
#[derive(Clone, Debug, PartialEq)]
pub struct Hits {
    each: usize,
    indices: Vec<u32>,
    scores: Vec<f32>,
}

impl Hits {
    /// The numbers of the rows. It panics if there was no such query.
    pub fn indices(&self, query: usize) -> &[u32] {
        &self.indices[query * self.each..][..self.each]
    }

    /// Their dot products, cosines or distances.
    pub fn scores(&self, query: usize) -> &[f32] {
        &self.scores[query * self.each..][..self.each]
    }

    #[doc(hidden)]
    pub fn all(&self) -> (&[u32], &[f32]) {
        (&self.indices, &self.scores)
    }
}

/// For each row of `queries`, the best `k` of `rows`, or all if there are fewer. Both hold `f32`, or both signed bytes.
/// The lower index wins a tie, and a score that is NaN comes last.
pub fn nearest(queue: &Queue, metric: Metric, rows: Matrix<'_>, queries: Matrix<'_>, k: u64) -> Result<Hits> {
    let kernel = ["nearest_f32", "nearest_i8"][rows.one_of("rows", &[Float, Byte])?];
    let ([height, length, _], count) = (rows.shape(), queries.rows());
    if rows.layout.count() != 1 || queries.layout.count() != 1 {
        bail!(Argument, "a search takes no batches; each row of `queries` is a query");
    } else if rows.element() == Byte && length > LONGEST_BYTES {
        bail!(Argument, "a vector may have {LONGEST_BYTES} bytes, not {length}");
    }
    queries.require("queries", rows.element(), [count, length, 1])?;
    let k = k.min(height);
    let mut hits = Hits { each: k as usize, indices: Vec::new(), scores: Vec::new() };
    let total = (count * k) as usize;
    if hits.indices.try_reserve_exact(total).and(hits.scores.try_reserve_exact(total)).is_err() {
        bail!(Argument, "{k} results for each of {count} queries do not fit the memory; ask for fewer at a time");
    }
    work::run(queue, &[("rows", rows), ("queries", queries)], &[], |work| {
        if total == 0 {
            return Ok(());
        }
        let (chunks, steps, query_steps) =
            (Chunks::of(queue, height, SHORTEST_CHUNK.max(8 * k)), rows.layout.steps(), queries.layout.steps());
        let together = (MOST_CANDIDATES / (chunks.count * k)).clamp(1, MOST_QUERIES).min(count);
        let (rows, all_queries, heaps) =
            (work.input(rows)?, work.input(queries)?, work.scratch(Long, chunks.count * together * k)?);
        let (mut entries, mut candidates) = (Vec::<u64>::new(), Vec::<u64>::new());
        for first in (0..count).step_by(together as usize) {
            let some = queries.layout.block(first, 0, together.min(count - first), length)?;
            let (share, start) = (some.rows * k, if some.is_empty() { 0 } else { some.offset - queries.layout.offset });
            let args = [
                Arg::constant(metric),
                height.into(),
                length.into(),
                chunks.length.into(),
                (&rows).into(),
                words(&steps),
                some.rows.into(),
                Var::of_buffer(&all_queries).section(start, some.extent())?.into(),
                words(&query_steps),
                share.into(),
                (&heaps).into(),
            ];
            work.launch(kernel, &[chunks.count], &args)?;
            entries.resize((chunks.count * share) as usize, 0);
            queue.read(&heaps, 0, &Var::of_mut(&mut entries))?;
            for query in 0..some.rows as usize {
                candidates.clear();
                candidates.extend(entries.chunks(hits.each).skip(query).step_by(some.rows as usize).flatten());
                candidates.select_nth_unstable(hits.each - 1).0.sort_unstable();
                for (index, score) in
                    candidates[..hits.each].iter().map(|&entry| gangway_builtins::found(metric, entry))
                {
                    hits.indices.push(index);
                    hits.scores.push(score);
                }
            }
        }
        Ok(())
    })?;
    Ok(hits)
}
