//! Scores each row of a matrix against a query.

#![forbid(unsafe_code)]

use gangway_kernel::{JavaEnum, Part, export, kernel};

#[derive(JavaEnum, Clone, Copy)]
enum Metric {
    Dot,
    Euclidean,
    Manhattan,
}

/// One index is one row. A higher score is a better match.
#[kernel(specialize(metric), check = rows.require(&[part.size()[0], query.len()]))]
fn score(part: Part, metric: Metric, query: &[f32], rows: &[f32], scores: &mut [f32]) {
    for (index, score) in part.x().zip(scores) {
        let row = &rows[index * query.len()..][..query.len()];
        *score = match metric {
            Metric::Dot => sum(query, row, |q, r| q * r),
            Metric::Euclidean => -sum(query, row, |q, r| (q - r) * (q - r)).sqrt(),
            Metric::Manhattan => -sum(query, row, |q, r| (q - r).abs()),
        };
    }
}

export!(score);

/// The compiler may not reorder a sum of floats, so this keeps 16 separate sums, which it can vectorise.
#[inline(always)]
fn sum(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b))).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearer_row_scores_higher() {
        let mut scores = [0.0; 2];
        score(Part::whole([2]), Metric::Euclidean, &[0.0, 0.0], &[3.0, 4.0, 0.0, 1.0], &mut scores);
        assert_eq!(scores, [-5.0, -1.0]);
    }
}
