//! SGEMM. The `matrixmultiply` crate does the arithmetic, and picks its own instructions.

use gangway_kernel::{Array, Part, kernel};

use crate::checks::{not_negative, sizes};

/// `c = alpha * a b + beta * c`. It is coarse because each part packs the whole of `b` for itself.
#[kernel(coarse, check = check(part, k, a, b, c), attach("opencl-c-tiled" = include_str!("sgemm.cl")))]
pub fn sgemm(part: Part, k: i32, alpha: f32, a: &[f32], b: &[f32], beta: f32, c: &mut [f32]) {
    let (k, n) = (k as usize, part.size()[0]);
    let (rows, columns) = (part.y(), part.x());
    if k == 0 {
        c.iter_mut().for_each(|c| *c = if beta == 0.0 { 0.0 } else { beta * *c });
        return;
    }
    let (a, b) = (&a[rows.start * k..rows.end * k], &b[columns.start..k * n]);
    let (a_stride, b_stride, c_stride) = (k as isize, n as isize, columns.len() as isize);
    let (a, b, c) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
    // SAFETY: the slicing above proved that `a` has these rows and that `b` has `k` rows of these columns. The share
    // `c` has one element for each index of the part.
    unsafe {
        matrixmultiply::sgemm(
            rows.len(),
            k,
            columns.len(),
            alpha,
            a,
            a_stride,
            1,
            b,
            b_stride,
            1,
            beta,
            c,
            c_stride,
            1,
        );
    }
}

fn check(range: Part, k: i32, a: Array, b: Array, c: Array) -> Result<(), String> {
    let ([n, m], k) = (sizes(range, "Range.of(n, m)")?, not_negative("k", k)?);
    a.require(&[m, k])?;
    b.require(&[k, n])?;
    c.require(&[m, n])
}
