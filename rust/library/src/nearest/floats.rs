//! Rows of floats. Every row's sum is made in the same way, so that equal rows tie.

use gangway_kernel::Part;
use pulp::{Simd, bytemuck};

use super::best::{Best, may_pass};
use super::{Metric, Rows, inverse_length};
use crate::vector::{add_product, prefetch, with_simd};

/// Reading several stretches of the rows in turn keeps more memory requests in flight.
const STREAMS: usize = 4;
/// With two vectors of queries, this many rows of sums fill the registers.
const TILE: usize = 6;

#[inline(always)]
pub fn search(part: Part, metric: Metric, rows: &Rows<'_, f32>, queries: &Rows<'_, f32>, best: &mut Best<'_>) {
    with_simd!(part.level(), |simd| search_with(simd, metric, rows, queries, best));
}

#[inline(always)]
fn search_with<S: Simd>(simd: S, metric: Metric, rows: &Rows<'_, f32>, queries: &Rows<'_, f32>, best: &mut Best<'_>) {
    let mut dense = Vec::new();
    let mut spare = Vec::new();
    queries.range.clone().for_each(|query| dense.extend(queries.row(query, &mut spare)));
    let queries: Vec<_> = queries.range.clone().map(|query| &dense[query * rows.length..][..rows.length]).collect();
    let mut scales = vec![-1.0; queries.len()];
    for (scale, query) in scales.iter_mut().zip(&queries).filter(|_| metric == Metric::Cosine) {
        *scale = -inverse_length(sums::<S, 1>(simd, Term::Square, [query], query)[0]);
    }
    let search = Search { simd, metric, rows, queries: &queries, scales: &scales };
    match (queries.len() <= S::F32_LANES / 2, metric) {
        (true, _) => search.one_by_one(best),
        (false, Metric::Euclidean) => search.in_tiles(Term::Gap, best),
        (false, _) => search.in_tiles(Term::Product, best),
    }
}

#[derive(Clone, Copy)]
enum Term {
    Product,
    /// The square of the difference. Expanding it would lose all digits far from the origin.
    Gap,
    /// Of the row alone.
    Square,
}

impl Term {
    #[inline(always)]
    fn add<S: Simd>(self, simd: S, sum: S::f32s, row: S::f32s, query: S::f32s) -> S::f32s {
        let gap = simd.sub_f32s(row, query);
        match self {
            Self::Product => add_product(simd, sum, row, query),
            Self::Gap => add_product(simd, sum, gap, gap),
            Self::Square => add_product(simd, sum, row, row),
        }
    }
}

/// The sum of the terms of each row with one query, with vectors along the rows.
#[inline(always)]
fn sums<S: Simd, const N: usize>(simd: S, term: Term, rows: [&[f32]; N], query: &[f32]) -> [f32; N] {
    let ((vectors, rest), mut sums) = (S::as_simd_f32s(query), [simd.splat_f32s(0.0); N]);
    let mut parts = [(vectors, rest); N];
    for (part, row) in parts.iter_mut().zip(rows) {
        *part = S::as_simd_f32s(&row[..query.len()]);
    }
    for (at, &query) in vectors.iter().enumerate() {
        for (sum, (row, _)) in sums.iter_mut().zip(&parts) {
            prefetch(std::ptr::from_ref(&row[at]).cast::<f32>().wrapping_add(256));
            *sum = term.add(simd, *sum, row[at], query);
        }
    }
    let mut totals = [0.0; N];
    for ((total, mut sum), (_, row)) in totals.iter_mut().zip(sums).zip(parts) {
        if !rest.is_empty() {
            sum = term.add(simd, sum, simd.partial_load_f32s(row), simd.partial_load_f32s(rest));
        }
        *total = simd.reduce_sum_f32s(sum);
    }
    totals
}

struct Search<'a, S> {
    simd: S,
    metric: Metric,
    rows: &'a Rows<'a, f32>,
    queries: &'a [&'a [f32]],
    /// What turns each query's dot products into ranks.
    scales: &'a [f32],
}

impl<S: Simd> Search<'_, S> {
    /// Some rows, and what their dot products are multiplied by.
    #[inline(always)]
    fn take<'r, const N: usize>(
        &'r self,
        first: usize,
        step: usize,
        spares: &'r mut [Vec<f32>; N],
    ) -> ([&'r [f32]; N], [f32; N]) {
        let (mut rows, mut scales) = ([&[][..]; N], [1.0; N]);
        for (at, (row, spare)) in rows.iter_mut().zip(spares).enumerate() {
            *row = self.rows.row(first + at * step, spare);
        }
        if self.metric == Metric::Cosine {
            scales = sums(self.simd, Term::Square, rows, rows[0]);
            scales.iter_mut().for_each(|scale| *scale = inverse_length(*scale));
        }
        (rows, scales)
    }

    #[inline(always)]
    fn one_by_one(&self, best: &mut Best<'_>) {
        let (range, mut spares) = (self.rows.range.clone(), [const { Vec::new() }; STREAMS]);
        let stretch = range.len().div_ceil(STREAMS);
        for first in range.start..range.start + stretch {
            let (rows, scales) = self.take(first, stretch, &mut spares);
            for (number, query) in self.queries.iter().enumerate() {
                let is_distance = self.metric == Metric::Euclidean;
                let sums = if is_distance {
                    sums(self.simd, Term::Gap, rows, query)
                } else {
                    sums(self.simd, Term::Product, rows, query)
                };
                for (row, (sum, scale)) in (first..range.end).step_by(stretch).zip(sums.into_iter().zip(scales)) {
                    best.offer(number, row, if is_distance { sum.sqrt() } else { sum * scale * self.scales[number] });
                }
            }
        }
    }

    /// With one query in each lane, so that no sum crosses lanes.
    #[inline(always)]
    fn in_tiles(&self, term: Term, best: &mut Best<'_>) {
        let (simd, length, width) = (self.simd, self.rows.length, 2 * S::F32_LANES);
        let (panels, zero) = (self.queries.len().div_ceil(width), simd.splat_f32s(0.0));
        let mut packed = vec![[zero; 2]; panels * length];
        let numbers: &mut [f32] = bytemuck::cast_slice_mut(packed.as_flattened_mut());
        for (number, query) in self.queries.iter().enumerate() {
            for (at, &value) in query.iter().enumerate() {
                numbers[(number / width * length + at) * width + number % width] = value;
            }
        }
        let (range, mut spares) = (self.rows.range.clone(), [const { Vec::new() }; TILE]);
        for first in range.clone().step_by(TILE) {
            let (rows, row_scales) = self.take(first, 1, &mut spares);
            for panel in 0..panels {
                // Each panel fetches some of the next tile.
                let ahead = rows[0].as_ptr().wrapping_add(TILE * length + panel * TILE * length / panels);
                let mut sums =
                    tile(simd, term, rows, &packed[panel * length..][..length], ahead, TILE.div_ceil(panels));
                let queries = panel * width..self.queries.len().min((panel + 1) * width);
                for ((row, sums), row_scale) in (first..range.end).zip(&mut sums).zip(row_scales) {
                    let (ranks, mut any): (&mut [f32], _) = (bytemuck::cast_slice_mut(sums), false);
                    for ((rank, scale), &bar) in
                        ranks.iter_mut().zip(&self.scales[queries.clone()]).zip(&best.bars[queries.clone()])
                    {
                        *rank = if matches!(term, Term::Gap) { rank.sqrt() } else { *rank * row_scale * scale };
                        any |= may_pass(*rank, bar);
                    }
                    if any {
                        queries.clone().zip(ranks).for_each(|(query, rank)| best.offer(query, row, *rank));
                    }
                }
            }
        }
    }
}

/// With each step it prefetches `pace` further numbers from `ahead` on.
#[inline(always)]
fn tile<S: Simd>(
    simd: S,
    term: Term,
    mut rows: [&[f32]; TILE],
    panel: &[[S::f32s; 2]],
    ahead: *const f32,
    pace: usize,
) -> [[S::f32s; 2]; TILE] {
    let mut sums = [[simd.splat_f32s(0.0); 2]; TILE];
    rows.iter_mut().for_each(|row| *row = &row[..panel.len()]);
    for (at, queries) in panel.iter().enumerate() {
        prefetch(ahead.wrapping_add(at * pace));
        for (sums, row) in sums.iter_mut().zip(&rows) {
            let value = simd.splat_f32s(row[at]);
            *sums = [term.add(simd, sums[0], value, queries[0]), term.add(simd, sums[1], value, queries[1])];
        }
    }
    sums
}
