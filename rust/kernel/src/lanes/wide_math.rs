//! Functions of `f64`, and those of `f32` that need its digits on the way. The formulas are those of `math`.

use std::f64::consts;

use super::math::mended;
use super::simd::{Lane, Simd, each};

/// Adding it leaves the nearest integer in a float's low bits.
pub(super) const ROUNDER: f64 = 6_755_399_441_055_744.0;
/// ln 2, as a part whose small multiples are exact, and the rest.
const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
/// pi / 2, as the sum of ever smaller parts.
const QUARTER: [f64; 3] = [consts::FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];

/// `sign^k / (first + step * k)!` for each `k`.
const fn taylor<const N: usize>(first: usize, step: usize, sign: f64) -> [f64; N] {
    let (mut terms, mut factorial, mut n) = ([0.0; N], 1.0, 0);
    while n <= first + step * (N - 1) {
        if n >= first && (n - first).is_multiple_of(step) {
            terms[(n - first) / step] = 1.0 / factorial;
            factorial *= sign;
        }
        n += 1;
        factorial *= n as f64;
    }
    terms
}

#[cfg_attr(optimized, inline(always))]
fn mul_add<S: Simd>(s: S, a: S::Wide, b: S::Wide, c: S::Wide) -> S::Wide {
    if S::HAS_FMA { s.mul_add_f64(a, b, c) } else { s.add_f64(s.mul_f64(a, b), c) }
}

/// The coefficients are from the lowest power up.
#[cfg_attr(optimized, inline(always))]
fn polynomial<S: Simd, const N: usize>(s: S, x: S::Wide, coefficients: [f64; N]) -> S::Wide {
    let mut sum = f64::splat(s, coefficients[N - 1]);
    for at in (0..N - 1).rev() {
        sum = mul_add(s, sum, x, f64::splat(s, coefficients[at]));
    }
    sum
}

/// For `x` from -708 to 709. Twelve terms give all the digits, and eight more than an `f32` has.
#[cfg_attr(optimized, inline(always))]
fn exponential<S: Simd, const TERMS: usize>(s: S, x: S::Wide) -> S::Wide {
    let rounder = f64::splat(s, ROUNDER);
    let shifted = mul_add(s, x, f64::splat(s, consts::LOG2_E), rounder);
    let n = s.sub_f64(shifted, rounder);
    let r = mul_add(s, n, f64::splat(s, -LN_2[1]), mul_add(s, n, f64::splat(s, -LN_2[0]), x));
    let tail = mul_add(s, s.mul_f64(r, r), polynomial(s, r, const { taylor::<TERMS>(2, 1, 1.0) }), r);
    let scale = s.shl_64(s.add_64(shifted, u64::splat(s, 1023)), u64::splat(s, 52));
    s.mul_f64(s.add_f64(tail, f64::splat(s, 1.0)), scale)
}

/// For a positive, normal `x`. Ten terms give all the digits, and six more than `powf` of `f32` needs.
#[cfg_attr(optimized, inline(always))]
fn logarithm<S: Simd, const TERMS: usize>(s: S, x: S::Wide) -> S::Wide {
    let exponent = s.and_64(s.sub_64(x, f64::splat(s, consts::FRAC_1_SQRT_2)), u64::splat(s, !0 << 52));
    let f = s.sub_f64(s.sub_64(x, exponent), f64::splat(s, 1.0));
    let n = s.i32_as_f64(s.shr_i32(s.low_32(s.shr_u64(exponent, u64::splat(s, 32))), u32::splat(s, 20)));
    let t = s.div_f64(f, s.add_f64(f, f64::splat(s, 2.0)));
    let (square, terms) = (s.mul_f64(t, t), std::array::from_fn::<_, TERMS, _>(|k| 2.0 / (2 * k + 3) as f64));
    let tail = s.sub_f64(s.mul_f64(square, polynomial(s, square, terms)), f);
    let small = s.add_f64(mul_add(s, t, tail, s.mul_f64(n, f64::splat(s, LN_2[1]))), f);
    mul_add(s, n, f64::splat(s, LN_2[0]), small)
}

/// The lanes of `mask` whose number is outside these bounds, or NaN.
#[cfg_attr(optimized, inline(always))]
fn outside<S: Simd>(s: S, x: S::Wide, mask: S::Mask, [low, high]: [f64; 2]) -> S::Mask {
    s.without(mask, s.and_mask(s.le_f64(f64::splat(s, low), x), s.le_f64(x, f64::splat(s, high))))
}

#[cfg_attr(optimized, inline(always))]
pub fn exp_f64<S: Simd>(s: S, x: S::Wide, mask: S::Mask) -> S::Wide {
    mended::<S, f64>(s, exponential::<S, 12>(s, x), [x, x], outside(s, x, mask, [-708.0, 709.0]), |x, _| x.exp())
}

#[cfg_attr(optimized, inline(always))]
pub fn ln_f64<S: Simd>(s: S, x: S::Wide, mask: S::Mask) -> S::Wide {
    let unusual = outside(s, x, mask, [f64::MIN_POSITIVE, f64::MAX]);
    mended::<S, f64>(s, logarithm::<S, 10>(s, x), [x, x], unusual, |x, _| x.ln())
}

/// The sine of `x` and this many quarter turns. Only fused operations reduce the angle exactly enough.
#[cfg_attr(optimized, inline(always))]
fn sine<S: Simd>(s: S, x: S::Wide, quarters: u64, mask: S::Mask, exact: fn(f64, f64) -> f64) -> S::Wide {
    if !S::HAS_FMA {
        return each(s, x, x, exact);
    }
    let (rounder, one) = (f64::splat(s, ROUNDER), u64::splat(s, 1));
    let shifted = s.mul_add_f64(x, f64::splat(s, consts::FRAC_2_PI), rounder);
    let (turns, n, mut r) = (s.sub_f64(shifted, rounder), s.add_64(shifted, u64::splat(s, quarters)), x);
    for part in QUARTER {
        r = s.mul_add_f64(turns, f64::splat(s, -part), r);
    }
    let square = s.mul_f64(r, r);
    let odd = s.mul_f64(r, polynomial(s, square, const { taylor::<9>(1, 2, -1.0) }));
    let even = polynomial(s, square, const { taylor::<9>(0, 2, -1.0) });
    let sign = s.shl_64(s.shr_u64(n, one), u64::splat(s, 63));
    let quick = s.xor_64(s.select_64(s.eq_64(s.and_64(n, one), one), even, odd), sign);
    // A zero keeps its sign.
    let quick = if quarters == 0 { s.select_64(s.eq_f64(x, f64::splat(s, 0.0)), x, quick) } else { quick };
    mended::<S, f64>(s, quick, [x, x], outside(s, x, mask, [-1e9, 1e9]), exact)
}

#[cfg_attr(optimized, inline(always))]
pub fn sin_f64<S: Simd>(s: S, x: S::Wide, mask: S::Mask) -> S::Wide {
    sine(s, x, 0, mask, |x, _| x.sin())
}

#[cfg_attr(optimized, inline(always))]
pub fn cos_f64<S: Simd>(s: S, x: S::Wide, mask: S::Mask) -> S::Wide {
    sine(s, x, 1, mask, |x, _| x.cos())
}

/// `e^x` as an `f32`, which is zero or infinite long before these bounds.
#[cfg_attr(optimized, inline(always))]
fn narrow_exponential<S: Simd>(s: S, x: S::Wide) -> S::Narrow {
    let (low, high) = (f64::splat(s, -200.0), f64::splat(s, 200.0));
    s.f64_as_f32(exponential::<S, 8>(s, s.select_64(s.lt_f64(x, low), low, s.select_64(s.lt_f64(high, x), high, x))))
}

#[cfg_attr(optimized, inline(always))]
pub fn exp2_f32<S: Simd>(s: S, x: S::Narrow, _: S::Mask) -> S::Narrow {
    narrow_exponential(s, s.mul_f64(s.f32_as_f64(x), f64::splat(s, consts::LN_2)))
}

/// The lanes of `mask` whose number is not positive and finite.
#[cfg_attr(optimized, inline(always))]
fn without_logarithm<S: Simd>(s: S, x: S::Narrow, mask: S::Mask) -> S::Mask {
    s.without(mask, s.lt_u32(s.sub_32(x, u32::splat(s, 1)), f32::splat(s, f32::MAX)))
}

#[cfg_attr(optimized, inline(always))]
pub fn powf_f32<S: Simd>(s: S, x: S::Narrow, y: S::Narrow, mask: S::Mask) -> S::Narrow {
    let power = s.mul_f64(logarithm::<S, 6>(s, s.f32_as_f64(x)), s.f32_as_f64(y));
    let unusual = s.or_mask(without_logarithm(s, x, mask), s.without(mask, s.eq_f64(power, power)));
    mended::<S, f32>(s, narrow_exponential(s, power), [x, y], unusual, f32::powf)
}

macro_rules! logarithms {
    ($($name:ident $factor:ident $exact:ident;)+) => {$(
        #[cfg_attr(optimized, inline(always))]
        pub fn $name<S: Simd>(s: S, x: S::Narrow, mask: S::Mask) -> S::Narrow {
            let quick = s.mul_f64(logarithm::<S, 6>(s, s.f32_as_f64(x)), f64::splat(s, consts::$factor));
            mended::<S, f32>(s, s.f64_as_f32(quick), [x, x], without_logarithm(s, x, mask), |x, _| x.$exact())
        }
    )+};
}

logarithms! {
    log2_f32 LOG2_E log2;
    log10_f32 LOG10_E log10;
}
