//! SDOT.

use gangway_kernel::{Accumulator, Operator, Part, kernel};
use pulp::{Simd, bytemuck};

use crate::checks::vectors;
use crate::vector::{add_product, with_simd};

kernels!(sdot);

/// `sum += x . y`
#[kernel(
    in_place,
    check = vectors(part, x, y).and_then(|()| check_sum(sum)),
    attach("opencl-c-tiled" = include_str!("sdot.cl"))
)]
pub fn sdot(part: Part, x: &[f32], y: &[f32], sum: &mut Accumulator<f32>) {
    let (x, y) = (&x[part.indices()], &y[part.indices()]);
    sum.combine(with_simd!(part.level(), |simd| dot(simd, x, y)) as f32);
}

#[inline(always)]
fn dot<S: Simd>(simd: S, x: &[f32], y: &[f32]) -> f64 {
    // Reading several stretches of the arrays in turn keeps more memory requests in flight.
    const STREAMS: usize = 4;
    // A lane adds this many products as floats before it moves them to a double, which bounds the error.
    const RUN: usize = 128;
    let y = &y[..x.len()];
    let (x_pairs, y_pairs) = (S::as_simd_f32s(x).0.as_chunks::<2>().0, S::as_simd_f32s(y).0.as_chunks::<2>().0);
    let (stretch, mut totals) = (x_pairs.len() / STREAMS, [0.0; 16]);
    for first in (0..stretch).step_by(RUN) {
        let (count, zero) = (RUN.min(stretch - first), simd.splat_f32s(0.0));
        // Of one known length, so that the loop has no bounds checks.
        let mut runs = [(&x_pairs[..0], &y_pairs[..0]); STREAMS];
        for (stream, run) in runs.iter_mut().enumerate() {
            let start = stream * stretch + first;
            *run = (&x_pairs[start..][..count], &y_pairs[start..][..count]);
        }
        let mut sums = [[zero; 2]; STREAMS];
        for index in 0..count {
            for (sums, (x, y)) in sums.iter_mut().zip(&runs) {
                for (half, sum) in sums.iter_mut().enumerate() {
                    *sum = add_product(simd, *sum, x[index][half], y[index][half]);
                }
            }
        }
        let mut all = zero;
        for &sum in sums.as_flattened() {
            all = simd.add_f32s(all, sum);
        }
        for (total, &lane) in totals.iter_mut().zip(bytemuck::cast_slice::<_, f32>(&[all])) {
            *total += f64::from(lane);
        }
    }
    let done = STREAMS * stretch * 2 * S::F32_LANES;
    let rest = x[done..].iter().zip(&y[done..]).map(|(&x, &y)| f64::from(x * y));
    totals[..S::F32_LANES].iter().copied().chain(rest).sum()
}

fn check_sum(operator: Operator) -> Result<(), String> {
    if operator == Operator::Sum { Ok(()) } else { Err(format!("`sum` takes reduce(SUM), not reduce({operator})")) }
}
