//! SAXPY.

use gangway_kernel::{Part, kernel};

use crate::checks::vectors;

/// `y = a * x + y`
#[kernel(in_place, check = vectors(part, x, y), attach("opencl-c-tiled" = include_str!("saxpy.cl")))]
pub fn saxpy(part: Part, a: f32, x: &[f32], y: &mut [f32]) {
    for (&x, y) in x[part.indices()].iter().zip(y) {
        *y = if part.level().has_fma() { a.mul_add(x, *y) } else { a * x + *y };
    }
}
