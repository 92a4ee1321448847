//! Integer division, for which no CPU here has vector instructions. An `f64` holds a 32-bit quotient exactly.
//!
//! A lane whose divisor is zero is off, and may get any result.

use super::math::mended;
use super::simd::{Lane, Simd, each};
use super::wide_math::ROUNDER;

macro_rules! divisions {
    ($($narrow:ident $wide:ident $as_real:ident $div_32:ident $div_64:ident;)+) => {$(
        #[cfg_attr(optimized, inline(always))]
        pub fn $div_32<S: Simd>(s: S, a: S::Narrow, b: S::Narrow, _: S::Mask) -> S::Narrow {
            // The CPUs without it have no instruction that truncates, either.
            if !S::HAS_FMA {
                return each(s, a, b, |a: $narrow, b: $narrow| a.checked_div(b).unwrap_or(0));
            }
            s.low_32(s.add_f64(s.trunc_f64(s.div_f64(s.$as_real(a), s.$as_real(b))), f64::splat(s, ROUNDER)))
        }

        /// Most wide numbers are indices, and small.
        #[cfg_attr(optimized, inline(always))]
        pub fn $div_64<S: Simd>(s: S, a: S::Wide, b: S::Wide, mask: S::Mask) -> S::Wide {
            let is_small = s.eq_64(s.shr_u64(s.or_64(a, b), u64::splat(s, 31)), u64::splat(s, 0));
            let quick = s.u32_as_64(div_i32(s, s.low_32(a), s.low_32(b), mask));
            mended::<S, $wide>(s, quick, [a, b], s.without(mask, is_small), |a, b| a.checked_div(b).unwrap_or(0))
        }
    )+};
}

divisions! {
    i32 i64 i32_as_f64 div_i32 div_i64;
    u32 u64 u32_as_f64 div_u32 div_u64;
}
