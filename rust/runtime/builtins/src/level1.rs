//! SAXPY and SDOT.

use gangway_kernel::{Accumulator, Array, Operator, Part, kernel};

use crate::sizes;

/// `y = a * x + y`
#[kernel(check = check_vectors(part, x, y))]
pub fn saxpy(part: Part, a: f32, x: &[f32], y: &mut [f32]) {
    for (&x, y) in x[part.indices()].iter().zip(y) {
        *y = mul_add(part, a, x, *y);
    }
}

/// `sum += x . y`
#[kernel(check = check_vectors(part, x, y).and_then(|()| check_sum(sum)))]
pub fn sdot(part: Part, x: &[f32], y: &[f32], sum: &mut Accumulator<f32>) {
    // Each lane adds at most 64 products as floats before it moves on to a double, which bounds the rounding error.
    const LANES: usize = 64;
    const BLOCK: usize = 64 * LANES;
    let mut total = 0.0;
    for (x, y) in x[part.indices()].chunks(BLOCK).zip(y[part.indices()].chunks(BLOCK)) {
        let ((x_rows, x_rest), (y_rows, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
        let mut lanes = [0.0; LANES];
        for (x, y) in x_rows.iter().zip(y_rows) {
            for lane in 0..LANES {
                lanes[lane] = mul_add(part, x[lane], y[lane], lanes[lane]);
            }
        }
        let mut rest = [0.0; LANES];
        for ((x, y), product) in x_rest.iter().zip(y_rest).zip(&mut rest) {
            *product = x * y;
        }
        let mut folded = [0.0; 8];
        for (lanes, rest) in lanes.as_chunks::<8>().0.iter().zip(rest.as_chunks::<8>().0) {
            for lane in 0..8 {
                folded[lane] += lanes[lane] + rest[lane];
            }
        }
        total += folded.into_iter().map(f64::from).sum::<f64>();
    }
    sum.combine(total as f32);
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
