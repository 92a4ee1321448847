//! Functions of real numbers, within OpenCL's bounds on error. A lane outside a formula's range gets `std`'s result.

use std::f32::consts;

use super::simd::{Lane, Simd};
use super::{Active, detached};

/// Adding it leaves the nearest integer in a float's low bits.
const ROUNDER: f32 = 12_582_912.0;
/// ln 2, as a part whose small multiples are exact, and the rest.
const LN_2: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];

macro_rules! rounding {
    ($($name:ident $type:ident $and:ident $or:ident $add:ident $trunc:ident;)+) => {$(
        #[cfg_attr(optimized, inline(always))]
        pub fn $name<S: Simd>(s: S, x: <$type as Lane>::Vector<S>) -> <$type as Lane>::Vector<S> {
            let almost_half = s.$or(s.$and(x, $type::splat(s, -0.0)), $type::splat(s, $type::next_down(0.5)));
            s.$trunc(s.$add(x, almost_half))
        }
    )+};
}

rounding! {
    round_f32 f32 and_32 or_32 add_f32 trunc_f32;
    round_f64 f64 and_64 or_64 add_f64 trunc_f64;
}

#[cfg_attr(optimized, inline(always))]
pub fn mul_add<S: Simd>(s: S, a: S::Narrow, b: S::Narrow, c: S::Narrow) -> S::Narrow {
    if S::HAS_FMA { s.mul_add_f32(a, b, c) } else { s.add_f32(s.mul_f32(a, b), c) }
}

/// The coefficients are from the highest power down.
#[cfg_attr(optimized, inline(always))]
pub fn polynomial<S: Simd, const N: usize>(s: S, x: S::Narrow, coefficients: [f32; N]) -> S::Narrow {
    let mut sum = f32::splat(s, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = mul_add(s, sum, x, f32::splat(s, coefficient));
    }
    sum
}

#[cfg_attr(optimized, inline(always))]
pub fn magnitude<S: Simd>(s: S, x: S::Narrow) -> S::Narrow {
    s.and_32(x, i32::splat(s, i32::MAX))
}

/// `quick`, but `exact` of the operands in these lanes.
#[cfg_attr(optimized, inline(always))]
pub(super) fn mended<S: Simd, T: Lane>(
    s: S,
    quick: T::Vector<S>,
    [x, y]: [T::Vector<S>; 2],
    lanes: S::Mask,
    exact: fn(T, T) -> T,
) -> T::Vector<S> {
    #[cold]
    #[inline(never)]
    fn mend<S: Simd, T: Lane>(
        s: S,
        [mut values, x, y]: [T::Vector<S>; 3],
        lanes: Active,
        exact: fn(T, T) -> T,
    ) -> T::Vector<S> {
        lanes.for_each(|lane| T::set(s, &mut values, lane, exact(T::get(s, &x, lane), T::get(s, &y, lane))));
        values
    }
    if s.any(lanes) {
        detached(mend(s, [detached(quick), detached(x), detached(y)], Active::of(s, lanes), exact))
    } else {
        quick
    }
}

/// For `x` from -104 to 89: the `n` and `p` of `e^x = 2^n (1 + p)`, by Taylor's series.
#[cfg_attr(optimized, inline(always))]
fn exponential<S: Simd>(s: S, x: S::Narrow) -> (S::Narrow, S::Narrow) {
    let rounder = f32::splat(s, ROUNDER);
    let shifted = mul_add(s, x, f32::splat(s, consts::LOG2_E), rounder);
    let n = s.sub_f32(shifted, rounder);
    let r = mul_add(s, n, f32::splat(s, -LN_2[1]), mul_add(s, n, f32::splat(s, -LN_2[0]), x));
    let tail = polynomial(s, r, [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5]);
    (s.sub_32(shifted, rounder), mul_add(s, s.mul_f32(r, r), tail, r))
}

#[cfg_attr(optimized, inline(always))]
fn power_of_two<S: Simd>(s: S, n: S::Narrow) -> S::Narrow {
    s.shl_32(s.add_32(n, u32::splat(s, 127)), u32::splat(s, 23))
}

#[cfg_attr(optimized, inline(always))]
pub fn exp_f32<S: Simd>(s: S, x: S::Narrow, _: S::Mask) -> S::Narrow {
    let (low, high) = (f32::splat(s, -104.0), f32::splat(s, 89.0));
    let (n, p) = exponential(s, s.select_32(s.lt_f32(x, low), low, s.select_32(s.lt_f32(high, x), high, x)));
    // In two steps, the result can be subnormal or infinite.
    let half = s.shr_i32(n, u32::splat(s, 1));
    s.mul_f32(s.mul_f32(s.add_f32(p, f32::splat(s, 1.0)), power_of_two(s, half)), power_of_two(s, s.sub_32(n, half)))
}

#[cfg_attr(optimized, inline(always))]
pub fn tanh_f32<S: Simd>(s: S, x: S::Narrow, _: S::Mask) -> S::Narrow {
    let (size, flat) = (magnitude(s, x), f32::splat(s, 10.0));
    let limited = s.select_32(s.lt_f32(flat, size), flat, size);
    let (n, p) = exponential(s, s.add_f32(limited, limited));
    let scale = power_of_two(s, n);
    let less_one = mul_add(s, scale, p, s.sub_f32(scale, f32::splat(s, 1.0)));
    s.or_32(s.div_f32(less_one, s.add_f32(less_one, f32::splat(s, 2.0))), s.xor_32(x, size))
}

/// With `x = 2^n (1 + f)` and `t = f / (2 + f)`, `ln(1 + f)` is `2 atanh t`, which is `f - t (f - 2 t^2 / 3 - ..)`.
#[cfg_attr(optimized, inline(always))]
pub fn ln_f32<S: Simd>(s: S, x: S::Narrow, mask: S::Mask) -> S::Narrow {
    let n = s.shr_i32(s.sub_32(x, f32::splat(s, consts::FRAC_1_SQRT_2)), u32::splat(s, 23));
    let f = s.sub_f32(s.sub_32(x, s.shl_32(n, u32::splat(s, 23))), f32::splat(s, 1.0));
    let (t, n) = (s.div_f32(f, s.add_f32(f, f32::splat(s, 2.0))), s.i32_as_f32(n));
    let square = s.mul_f32(t, t);
    let tail = s.sub_f32(s.mul_f32(square, polynomial(s, square, [2.0 / 9.0, 2.0 / 7.0, 0.4, 2.0 / 3.0])), f);
    let small = s.add_f32(mul_add(s, t, tail, s.mul_f32(n, f32::splat(s, LN_2[1]))), f);
    let is_normal = s.lt_u32(s.sub_32(x, f32::splat(s, f32::MIN_POSITIVE)), u32::splat(s, 0x7f00_0000));
    mended::<S, f32>(s, mul_add(s, n, f32::splat(s, LN_2[0]), small), [x, x], s.without(mask, is_normal), |x, _| x.ln())
}

/// The sine of `x` and this many quarter turns. The angle is reduced in `f64`, where two parts of pi are enough.
#[cfg_attr(optimized, inline(always))]
fn sine<S: Simd>(s: S, x: S::Narrow, quarters: u32, mask: S::Mask, exact: fn(f32, f32) -> f32) -> S::Narrow {
    const QUARTER: [f64; 2] = [consts::FRAC_PI_2 as f64, -4.371_139_000_186_243e-8];
    let rounder = f32::splat(s, ROUNDER);
    let shifted = mul_add(s, x, f32::splat(s, consts::FRAC_2_PI), rounder);
    let (turns, mut r) = (s.f32_as_f64(s.sub_f32(shifted, rounder)), s.f32_as_f64(x));
    for part in QUARTER {
        r = s.sub_f64(r, s.mul_f64(turns, f64::splat(s, part)));
    }
    let (r, n, one) = (s.f64_as_f32(r), s.add_32(shifted, u32::splat(s, quarters)), u32::splat(s, 1));
    let square = s.mul_f32(r, r);
    let odd = s.mul_f32(r, polynomial(s, square, [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0]));
    let even = polynomial(s, square, [-1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
    let sign = s.shl_32(s.shr_u32(n, one), u32::splat(s, 31));
    let quick = s.xor_32(s.select_32(s.eq_32(s.and_32(n, one), one), even, odd), sign);
    // A zero keeps its sign.
    let quick = if quarters == 0 { s.select_32(s.eq_f32(x, f32::splat(s, 0.0)), x, quick) } else { quick };
    mended(s, quick, [x, x], s.without(mask, s.le_f32(magnitude(s, x), f32::splat(s, 1e5))), exact)
}

#[cfg_attr(optimized, inline(always))]
pub fn sin_f32<S: Simd>(s: S, x: S::Narrow, mask: S::Mask) -> S::Narrow {
    sine(s, x, 0, mask, |x, _| x.sin())
}

#[cfg_attr(optimized, inline(always))]
pub fn cos_f32<S: Simd>(s: S, x: S::Narrow, mask: S::Mask) -> S::Narrow {
    sine(s, x, 1, mask, |x, _| x.cos())
}

/// The angle is brought within a sixteenth of a turn of an axis or a diagonal, where the series is short.
#[cfg_attr(optimized, inline(always))]
pub fn atan2_f32<S: Simd>(s: S, y: S::Narrow, x: S::Narrow, mask: S::Mask) -> S::Narrow {
    let (up, across) = (magnitude(s, y), magnitude(s, x));
    let (less, more) = (s.min_i32(up, across), s.max_i32(up, across));
    let is_diagonal = s.lt_f32(s.mul_f32(more, f32::splat(s, consts::SQRT_2 - 1.0)), less);
    let tangent = s.div_f32(
        s.select_32(is_diagonal, s.sub_f32(less, more), less),
        s.select_32(is_diagonal, s.add_f32(less, more), more),
    );
    let (square, terms) =
        (s.mul_f32(tangent, tangent), [17.0, -15.0, 13.0, -11.0, 9.0, -7.0, 5.0, -3.0].map(f32::recip));
    let rest = mul_add(s, s.mul_f32(tangent, square), polynomial(s, square, terms), tangent);
    let angle = s.select_32(is_diagonal, s.add_f32(rest, f32::splat(s, consts::FRAC_PI_4)), rest);
    let angle = s.select_32(s.lt_f32(across, up), s.sub_f32(f32::splat(s, consts::FRAC_PI_2), angle), angle);
    let angle = s.select_32(s.lt_i32(x, i32::splat(s, 0)), s.sub_f32(f32::splat(s, consts::PI), angle), angle);
    let is_usual = s.and_mask(s.lt_f32(f32::splat(s, 1e-30), more), s.lt_f32(more, f32::splat(s, 1e38)));
    mended(s, s.or_32(angle, s.xor_32(y, up)), [y, x], s.without(mask, is_usual), f32::atan2)
}

#[cfg_attr(optimized, inline(always))]
pub fn atan_f32<S: Simd>(s: S, x: S::Narrow, mask: S::Mask) -> S::Narrow {
    atan2_f32(s, x, f32::splat(s, 1.0), mask)
}

pub fn asinh(x: f64) -> f64 {
    if x.abs() > 1e150 { (x.abs().ln() + std::f64::consts::LN_2).copysign(x) } else { x.asinh() }
}

pub fn acosh(x: f64) -> f64 {
    match x - 1.0 {
        _ if x > 1e150 => x.ln() + std::f64::consts::LN_2,
        over if over >= 0.0 => (over + (over * (over + 2.0)).sqrt()).ln_1p(),
        _ => f64::NAN,
    }
}

pub fn atanh(x: f64) -> f64 {
    x.abs().atanh().copysign(x)
}
