//! SAXPY and SDOT.

use gangway_kernel::{Accumulator, Array, Operator, Part, kernel};

use crate::sizes;
use crate::vector::{self, Vector};

/// `y = a * x + y`
#[kernel(in_place, check = check_vectors(part, x, y))]
pub fn saxpy(part: Part, a: f32, x: &[f32], y: &mut [f32]) {
    for (&x, y) in x[part.indices()].iter().zip(y) {
        *y = if part.level().has_fma() { a.mul_add(x, *y) } else { a * x + *y };
    }
}

/// `sum += x . y`
#[kernel(in_place, check = check_vectors(part, x, y).and_then(|()| check_sum(sum)))]
pub fn sdot(part: Part, x: &[f32], y: &[f32], sum: &mut Accumulator<f32>) {
    let (x, y) = (&x[part.indices()], &y[part.indices()]);
    // SAFETY: the CPU has the part's level.
    let total = unsafe {
        match part.level() {
            #[cfg(target_arch = "x86_64")]
            gangway_kernel::Level::Avx512 => dot::<vector::Avx512>(x, y),
            #[cfg(target_arch = "x86_64")]
            gangway_kernel::Level::Avx2 => dot::<vector::Avx2>(x, y),
            _ => dot::<vector::Baseline>(x, y),
        }
    };
    sum.combine(total as f32);
}

/// # Safety
/// The CPU must have `V`.
#[inline(always)]
unsafe fn dot<V: Vector>(x: &[f32], y: &[f32]) -> f64 {
    // Reading several stretches of the arrays in turn keeps more memory requests in flight.
    const STREAMS: usize = 4;
    // A lane adds this many products as floats before it moves them to a double, which bounds the error.
    const RUN: usize = 128;
    let (y, step) = (&y[..x.len()], 2 * V::LANES);
    let steps = x.len() / (STREAMS * step);
    let (stretch, mut totals) = (steps * step, [0.0; 16]);
    for first in (0..steps).step_by(RUN) {
        let mut lanes = [0.0; 16];
        // SAFETY: the loads end at `STREAMS * stretch`, inside both arrays, and no vector has more than 16 lanes.
        unsafe {
            let mut sums = [[V::splat(0.0); 2]; STREAMS];
            for index in first..steps.min(first + RUN) {
                for (stream, sums) in sums.iter_mut().enumerate() {
                    for (half, sum) in sums.iter_mut().enumerate() {
                        let at = stream * stretch + index * step + half * V::LANES;
                        *sum = sum.add_product(V::load(x.as_ptr().add(at)), V::load(y.as_ptr().add(at)));
                    }
                }
            }
            let mut all = V::splat(0.0);
            for &sum in sums.as_flattened() {
                all = all.add_product(sum, V::splat(1.0));
            }
            all.store(lanes.as_mut_ptr());
        }
        for lane in 0..V::LANES {
            totals[lane] += f64::from(lanes[lane]);
        }
    }
    let rest = x[STREAMS * stretch..].iter().zip(&y[STREAMS * stretch..]).map(|(&x, &y)| f64::from(x * y));
    totals[..V::LANES].iter().copied().chain(rest).sum()
}

#[inline]
fn check_vectors(range: Part, x: Array, y: Array) -> Result<(), String> {
    let length = sizes::<1>(range, "Range.of(n)")?;
    x.require(&length)?;
    y.require(&length)
}

fn check_sum(operator: Operator) -> Result<(), String> {
    if operator == Operator::Sum { Ok(()) } else { Err(format!("`sum` takes reduce(SUM), not reduce({operator})")) }
}
