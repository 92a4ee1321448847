//! Functions of whole rows, on the lanes of the portable kernels.

use std::f32::consts::FRAC_1_SQRT_2;

pub use gangway_kernel::__private::lanes::{Lane, Simd, Twice, exp_f32, tanh_f32};
use gangway_kernel::__private::lanes::{magnitude, mul_add, polynomial};

/// Evaluates `$body` with `$s` as the lanes of the part's level.
macro_rules! with_lanes {
    ($part:expr, |$s:ident| $body:expr) => {{
        use gangway_kernel::__private::lanes::{Avx2, Avx512, Baseline};
        match $part.level() {
            gangway_kernel::Level::Avx512 => {
                let $s = Avx512::of(&$part);
                $body
            }
            gangway_kernel::Level::Avx2 => {
                let $s = Avx2::of(&$part);
                $body
            }
            _ => {
                let $s = Baseline::of(&$part);
                $body
            }
        }
    }};
}
pub(crate) use with_lanes;

/// Replaces each vector of a row. The last one is filled up with zeros.
#[inline(always)]
pub fn map<S: Simd>(s: S, row: &mut [f32], function: impl Fn(S::Narrow) -> S::Narrow) {
    let mut padded = [0.0; 32];
    for piece in row.chunks_mut(S::LANES) {
        let is_short = piece.len() < S::LANES;
        if is_short {
            padded[..piece.len()].copy_from_slice(piece);
        }
        let whole = &mut (if is_short { &mut padded[..] } else { &mut *piece })[..S::LANES];
        let values = function(f32::build(
            s,
            #[inline(always)]
            |lane| whole[lane],
        ));
        whole.iter_mut().enumerate().for_each(
            #[inline(always)]
            |(lane, value)| *value = f32::get(s, &values, lane),
        );
        if is_short {
            piece.copy_from_slice(&padded[..piece.len()]);
        }
    }
}

/// Combines `term` of all elements, in independent lanes.
#[inline(always)]
pub fn fold<T: Copy>(row: &[T], identity: T, term: impl Fn(T) -> T, combine: impl Fn(T, T) -> T) -> T {
    let ((vectors, rest), mut lanes) = (row.as_chunks::<32>(), [identity; 32]);
    for vector in vectors {
        for lane in 0..32 {
            lanes[lane] = combine(lanes[lane], term(vector[lane]));
        }
    }
    for half in [16, 8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = combine(lanes[lane], lanes[lane + half]);
        }
    }
    combine(lanes[0], rest.iter().fold(identity, |total, &value| combine(total, term(value))))
}

#[inline(always)]
pub fn sigmoid<S: Simd>(s: S, x: S::Narrow) -> S::Narrow {
    let one = f32::splat(s, 1.0);
    s.div_f32(one, s.add_f32(one, exp_f32(s, s.sub_f32(f32::splat(s, 0.0), x), s.mask(!0))))
}

/// The normal distribution's share below `x`. Its tail is `erfc`, by the Chebyshev fit of "Numerical Recipes", whose
/// relative error is 1.2e-7.
#[inline(always)]
pub fn normal<S: Simd>(s: S, x: S::Narrow) -> S::Narrow {
    const FIT: [f32; 10] = [
        0.170_872_77,
        -0.822_152_2,
        1.488_515_9,
        -1.135_204,
        0.278_868_07,
        -0.186_288_06,
        0.096_784_18,
        0.374_091_96,
        1.000_023_7,
        -1.265_512_2,
    ];
    let (one, half) = (f32::splat(s, 1.0), f32::splat(s, 0.5));
    let z = s.mul_f32(magnitude(s, x), f32::splat(s, FRAC_1_SQRT_2));
    let t = s.div_f32(one, mul_add(s, z, half, one));
    let power = polynomial(s, t, FIT);
    let tail = s.mul_f32(s.mul_f32(half, t), exp_f32(s, s.sub_f32(power, s.mul_f32(z, z)), s.mask(!0)));
    s.select_32(s.lt_f32(x, f32::splat(s, 0.0)), tail, s.sub_f32(one, tail))
}
