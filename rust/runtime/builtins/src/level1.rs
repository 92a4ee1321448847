//! SAXPY and SDOT.

use gangway_kernel::{Accumulator, Array, Operator, Part, kernel};

use crate::sizes;

/// `y = a * x + y`
#[kernel(in_place, check = check_vectors(part, x, y))]
pub fn saxpy(part: Part, a: f32, x: &[f32], y: &mut [f32]) {
    for (&x, y) in x[part.indices()].iter().zip(y) {
        *y = mul_add(part, a, x, *y);
    }
}

/// `sum += x . y`
#[kernel(in_place, check = check_vectors(part, x, y).and_then(|()| check_sum(sum)))]
pub fn sdot(part: Part, x: &[f32], y: &[f32], sum: &mut Accumulator<f32>) {
    // A lane adds at most this many products as floats before it moves them to a double, which bounds the error.
    const RUN: usize = 128;
    const LANES: usize = 32;
    let ((x, x_rest), (y, y_rest)) = (x[part.indices()].as_chunks::<LANES>(), y[part.indices()].as_chunks::<LANES>());
    let mut totals = [0.0; 8];
    for (x, y) in x.chunks(RUN).zip(y.chunks(RUN)) {
        let mut lanes = [0.0; LANES];
        for (x, y) in x.iter().zip(y) {
            for lane in 0..LANES {
                lanes[lane] = mul_add(part, x[lane], y[lane], lanes[lane]);
            }
        }
        for lane in 0..8 {
            totals[lane] += f64::from((lanes[lane] + lanes[lane + 8]) + (lanes[lane + 16] + lanes[lane + 24]));
        }
    }
    let rest = x_rest.iter().zip(y_rest).map(|(&x, &y)| f64::from(x * y));
    sum.combine(totals.into_iter().chain(rest).sum::<f64>() as f32);
}

#[inline(always)]
fn mul_add(part: Part, a: f32, b: f32, c: f32) -> f32 {
    if part.level().has_fma() { a.mul_add(b, c) } else { a * b + c }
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
