//! Rows of bytes. Their sums are exact, so a distance can come from dot products.

use gangway_kernel::Part;

use super::best::Best;
use super::{Metric, Rows, inverse_length};
use crate::vector::prefetch;

/// The queries that share each load of a row.
const TOGETHER: usize = 4;

#[inline(always)]
pub fn search(part: Part, metric: Metric, rows: &Rows<'_, i8>, queries: &Rows<'_, i8>, best: &mut Best<'_>) {
    let (mut spare, mut wide, mut wide_row) = (Vec::new(), Vec::new(), Vec::new());
    queries
        .range
        .clone()
        .for_each(|query| wide.extend(queries.row(query, &mut spare).iter().map(|&byte| i16::from(byte))));
    let queries: Vec<_> = queries.range.clone().map(|query| &wide[query * rows.length..][..rows.length]).collect();
    let squares: Vec<i32> = queries.iter().map(|query| query.iter().map(|&x| i32::from(x * x)).sum()).collect();
    let scales: Vec<_> = squares.iter().map(|&square| inverse_length(square as f32)).collect();
    let (groups, rest) = queries.as_chunks::<TOGETHER>();
    for number in rows.range.clone() {
        let row = rows.row(number, &mut spare);
        (0..row.len()).step_by(64).for_each(|at| prefetch(row.as_ptr().wrapping_add(at + 4096).cast()));
        wide_row.clear();
        wide_row.extend(if metric == Metric::Dot { &[] } else { row }.iter().map(|&byte| i16::from(byte)));
        let [square] = dots(part, &row[..wide_row.len()], [&wide_row]);
        let scale = if metric == Metric::Cosine { inverse_length(square as f32) } else { 1.0 };
        let mut offer = |query: usize, dot: i32| {
            let rank = match metric {
                Metric::Dot => -(dot as f32),
                Metric::Cosine => -(dot as f32) * scale * scales[query],
                Metric::Euclidean => {
                    ((i64::from(square) + i64::from(squares[query]) - 2 * i64::from(dot)) as f32).sqrt()
                }
            };
            best.offer(query, number, rank);
        };
        for (group, &queries) in groups.iter().enumerate() {
            for (at, dot) in dots(part, row, queries).into_iter().enumerate() {
                offer(group * TOGETHER + at, dot);
            }
        }
        for (at, &query) in rest.iter().enumerate() {
            offer(groups.len() * TOGETHER + at, dots(part, row, [query])[0]);
        }
    }
}

#[inline(always)]
fn dots<const N: usize>(part: Part, row: &[i8], queries: [&[i16]; N]) -> [i32; N] {
    let (mut sums, done) = in_vectors(part, row, queries).unwrap_or(([0; N], 0));
    for (sum, query) in sums.iter_mut().zip(queries) {
        for (&value, &other) in row[done..].iter().zip(&query[done..]) {
            *sum += i32::from(value) * i32::from(other);
        }
    }
    sums
}

/// The sums of the whole vectors, and their length. The compiler does not find the instruction for pairs by itself.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn in_vectors<const N: usize>(part: Part, row: &[i8], queries: [&[i16]; N]) -> Option<([i32; N], usize)> {
    use pulp::bytemuck::cast;

    let simd = pulp::x86::V3::try_new().filter(|_| part.level() >= gangway_kernel::Level::Avx2)?.avx2;
    let (vectors, mut sums, mut others) = (row.as_chunks::<16>().0, [cast([0i32; 8]); N], [&[][..]; N]);
    for (other, query) in others.iter_mut().zip(queries) {
        *other = &query.as_chunks::<16>().0[..vectors.len()];
    }
    for (at, &bytes) in vectors.iter().enumerate() {
        let values = simd._mm256_cvtepi8_epi16(cast(bytes));
        for (sum, other) in sums.iter_mut().zip(&others) {
            *sum = simd._mm256_add_epi32(*sum, simd._mm256_madd_epi16(values, cast(other[at])));
        }
    }
    let mut totals = [0; N];
    for (total, sum) in totals.iter_mut().zip(sums) {
        *total = cast::<_, [i32; 8]>(sum).iter().sum();
    }
    Some((totals, 16 * vectors.len()))
}

#[cfg(not(target_arch = "x86_64"))]
fn in_vectors<const N: usize>(_: Part, _: &[i8], _: [&[i16]; N]) -> Option<([i32; N], usize)> {
    None
}
