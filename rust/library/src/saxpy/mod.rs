//! SAXPY.

use gangway_kernel::{Part, kernel};

use crate::checks::vectors;

kernels!(saxpy);

const CACHE_LINE_BYTES: usize = 64;

/// `y = a * x + y`
#[kernel(in_place, check = vectors(part, x, y), attach("opencl-c-tiled" = include_str!("saxpy.cl")))]
pub fn saxpy(part: Part, a: f32, x: &[f32], y: &mut [f32]) {
    // A caller's own memory seldom starts on a cache line, and a vector that straddles two costs twice.
    let head = y.as_ptr().align_offset(CACHE_LINE_BYTES).min(y.len());
    let (x, y) = (x[part.indices()].split_at(head), y.split_at_mut(head));
    for (x, y) in [(x.0, y.0), (x.1, y.1)] {
        for (&x, y) in x.iter().zip(y) {
            *y = if part.level().has_fma() { a.mul_add(x, *y) } else { a * x + *y };
        }
    }
}
