//! Rows of bytes. Their sums are exact, so a distance can come from dot products.

use gangway_kernel::Part;

use super::best::Best;
use super::{Metric, Rows, inverse_length};
use crate::vector::prefetch;

/// The queries that share each load of a row.
const TOGETHER: usize = 4;

#[inline(always)]
pub fn search(_: Part, metric: Metric, rows: &Rows<'_, i8>, queries: &Rows<'_, i8>, best: &mut Best<'_>) {
    let (mut spare, mut wide) = (Vec::new(), Vec::new());
    queries.range.clone().for_each(|query| wide.extend(queries.row(query, &mut spare).iter().map(|&byte| i16::from(byte))));
    let queries: Vec<_> = queries.range.clone().map(|query| &wide[query * rows.length..][..rows.length]).collect();
    let squares: Vec<i32> = queries.iter().map(|query| query.iter().map(|&x| i32::from(x * x)).sum()).collect();
    let scales: Vec<_> = squares.iter().map(|&square| inverse_length(square as f32)).collect();
    let (groups, rest) = queries.as_chunks::<TOGETHER>();
    for number in rows.range.clone() {
        let (row, mut square) = (rows.row(number, &mut spare), 0);
        (0..row.len()).step_by(64).for_each(|at| prefetch(row.as_ptr().wrapping_add(at + 4096).cast()));
        for &x in if metric == Metric::Dot { &[] } else { row } {
            square += i32::from(x) * i32::from(x);
        }
        let scale = if metric == Metric::Cosine { inverse_length(square as f32) } else { 1.0 };
        let mut offer = |query: usize, dot: i32| {
            let rank = match metric {
                Metric::Dot => -(dot as f32),
                Metric::Cosine => -(dot as f32) * scale * scales[query],
                Metric::Euclidean => ((i64::from(square) + i64::from(squares[query]) - 2 * i64::from(dot)) as f32).sqrt(),
            };
            best.offer(query, number, rank);
        };
        for (group, &queries) in groups.iter().enumerate() {
            for (at, dot) in dots(row, queries).into_iter().enumerate() {
                offer(group * TOGETHER + at, dot);
            }
        }
        for (at, &query) in rest.iter().enumerate() {
            offer(groups.len() * TOGETHER + at, dots(row, [query])[0]);
        }
    }
}

#[inline(always)]
fn dots<const N: usize>(row: &[i8], mut queries: [&[i16]; N]) -> [i32; N] {
    let mut sums = [0; N];
    queries.iter_mut().for_each(|query| *query = &query[..row.len()]);
    for (at, &value) in row.iter().enumerate() {
        for (sum, query) in sums.iter_mut().zip(&queries) {
            *sum += i32::from(value) * i32::from(query[at]);
        }
    }
    sums
}
