//! The instructions of AVX2 and AVX-512. Lanes of 64 bits take two registers.

use std::arch::x86_64::*;

use super::simd::{Lane, Registers, Simd, each};
use crate::{Level, Part};

const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
const DOWN: i32 = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;
const UP: i32 = _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC;
const INWARD: i32 = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC;

/// # Safety
/// Any bits must be valid for `B`.
#[cfg_attr(optimized, inline(always))]
unsafe fn cast<A: Copy, B>(value: A) -> B {
    const { assert!(size_of::<A>() == size_of::<B>()) };
    // SAFETY: the sizes are the same.
    unsafe { std::mem::transmute_copy(&value) }
}

macro_rules! halves {
    ($instruction:expr, $($operand:ident),+) => {
        [$instruction($(cast($operand[0])),+), $instruction($(cast($operand[1])),+)]
    };
}

macro_rules! instructions {
    (
        $level:ident, $s:ident,
        narrow { $($narrow:ident($($a:ident),+) $one:expr,)+ }
        wide { $($wide:ident($($b:ident),+) $two:expr,)+ }
        others { $($name:ident($($operand:ident: $type:ident),+) -> $result:ident = $value:expr;)+ }
    ) => {
        #[derive(Clone, Copy)]
        pub struct $level(());

        impl $level {
            #[inline(always)]
            pub fn of(part: &Part) -> Self {
                assert!(part.level() >= Level::$level);
                Self(())
            }
        }

        impl Simd for $level {
            $(instructions!(@ $s $narrow($($a: Narrow),+) -> Narrow = $one($(cast($a)),+));)+
            $(instructions!(@ $s $wide($($b: Wide),+) -> Wide = [$two($(cast($b[0])),+), $two($(cast($b[1])),+)]);)+
            $(instructions!(@ $s $name($($operand: $type),+) -> $result = $value);)+
        }
    };
    (@ $s:ident $name:ident($($operand:ident: $type:ident),+) -> $result:ident = $value:expr) => {
        #[cfg_attr(optimized, inline(always))]
        fn $name(self, $($operand: Self::$type),+) -> Self::$result {
            #[allow(unused_variables)]
            let $s = self;
            // SAFETY: `self` proves that the CPU has the instructions, and all that is cast is plain numbers.
            unsafe { cast($value) }
        }
    };
}

// SAFETY: the registers have that many numbers.
unsafe impl Registers for Avx2 {
    const LANES: usize = 8;
    const HAS_FMA: bool = true;
    type Narrow = __m256i;
    type Wide = [__m256i; 2];
    /// All ones in a lane that is on.
    type Mask = __m256i;

    #[cfg_attr(optimized, inline(always))]
    fn mask(self, bits: u32) -> __m256i {
        let own = u32::build(self, |lane| 1 << lane);
        self.eq_32(self.and_32(u32::splat(self, bits), own), own)
    }

    #[cfg_attr(optimized, inline(always))]
    fn bits(self, mask: __m256i) -> u32 {
        // SAFETY: `self` proves that the CPU has the instruction.
        unsafe { _mm256_movemask_ps(cast(mask)) as u32 }
    }
}

// SAFETY: the registers have that many numbers.
unsafe impl Registers for Avx512 {
    const LANES: usize = 16;
    const HAS_FMA: bool = true;
    type Narrow = __m512i;
    type Wide = [__m512i; 2];
    type Mask = u16;

    #[inline(always)]
    fn mask(self, bits: u32) -> u16 {
        bits as u16
    }

    #[inline(always)]
    fn bits(self, mask: u16) -> u32 {
        mask.into()
    }
}

instructions! {
    Avx2, s,
    narrow {
        add_32(a, b) _mm256_add_epi32, sub_32(a, b) _mm256_sub_epi32,
        mul_32(a, b) _mm256_mullo_epi32, shl_32(a, b) _mm256_sllv_epi32,
        shr_u32(a, b) _mm256_srlv_epi32, shr_i32(a, b) _mm256_srav_epi32,
        min_u32(a, b) _mm256_min_epu32, max_u32(a, b) _mm256_max_epu32,
        min_i32(a, b) _mm256_min_epi32, max_i32(a, b) _mm256_max_epi32,
        and_32(a, b) _mm256_and_si256, or_32(a, b) _mm256_or_si256,
        xor_32(a, b) _mm256_xor_si256, add_f32(a, b) _mm256_add_ps,
        sub_f32(a, b) _mm256_sub_ps, mul_f32(a, b) _mm256_mul_ps,
        div_f32(a, b) _mm256_div_ps, sqrt_f32(a) _mm256_sqrt_ps,
        mul_add_f32(a, b, c) _mm256_fmadd_ps, floor_f32(a) _mm256_round_ps::<DOWN>,
        ceil_f32(a) _mm256_round_ps::<UP>, trunc_f32(a) _mm256_round_ps::<INWARD>,
        round_ties_even_f32(a) _mm256_round_ps::<NEAREST>,
    }
    wide {
        add_64(a, b) _mm256_add_epi64, sub_64(a, b) _mm256_sub_epi64,
        shl_64(a, b) _mm256_sllv_epi64, shr_u64(a, b) _mm256_srlv_epi64,
        and_64(a, b) _mm256_and_si256, or_64(a, b) _mm256_or_si256,
        xor_64(a, b) _mm256_xor_si256, add_f64(a, b) _mm256_add_pd,
        sub_f64(a, b) _mm256_sub_pd, mul_f64(a, b) _mm256_mul_pd,
        div_f64(a, b) _mm256_div_pd, sqrt_f64(a) _mm256_sqrt_pd,
        mul_add_f64(a, b, c) _mm256_fmadd_pd, floor_f64(a) _mm256_round_pd::<DOWN>,
        ceil_f64(a) _mm256_round_pd::<UP>, trunc_f64(a) _mm256_round_pd::<INWARD>,
        round_ties_even_f64(a) _mm256_round_pd::<NEAREST>,
    }
    others {
        min_f32(a: Narrow, b: Narrow) -> Narrow = s.select_32(s.eq_f32(b, b), cast(_mm256_min_ps(cast(a), cast(b))), a);
        min_f64(a: Wide, b: Wide) -> Wide = s.select_64(s.eq_f64(b, b), cast(halves!(_mm256_min_pd, a, b)), a);
        max_f32(a: Narrow, b: Narrow) -> Narrow = s.select_32(s.eq_f32(b, b), cast(_mm256_max_ps(cast(a), cast(b))), a);
        max_f64(a: Wide, b: Wide) -> Wide = s.select_64(s.eq_f64(b, b), cast(halves!(_mm256_max_pd, a, b)), a);
        eq_f32(a: Narrow, b: Narrow) -> Mask = _mm256_cmp_ps::<_CMP_EQ_OQ>(cast(a), cast(b));
        eq_f64(a: Wide, b: Wide) -> Mask = s.low_32(cast(halves!(_mm256_cmp_pd::<_CMP_EQ_OQ>, a, b)));
        lt_f32(a: Narrow, b: Narrow) -> Mask = _mm256_cmp_ps::<_CMP_LT_OQ>(cast(a), cast(b));
        lt_f64(a: Wide, b: Wide) -> Mask = s.low_32(cast(halves!(_mm256_cmp_pd::<_CMP_LT_OQ>, a, b)));
        le_f32(a: Narrow, b: Narrow) -> Mask = _mm256_cmp_ps::<_CMP_LE_OQ>(cast(a), cast(b));
        le_f64(a: Wide, b: Wide) -> Mask = s.low_32(cast(halves!(_mm256_cmp_pd::<_CMP_LE_OQ>, a, b)));
        eq_32(a: Narrow, b: Narrow) -> Mask = _mm256_cmpeq_epi32(a, b);
        lt_i32(a: Narrow, b: Narrow) -> Mask = _mm256_cmpgt_epi32(b, a);
        lt_u32(a: Narrow, b: Narrow) -> Mask = s.xor_32(s.eq_32(s.max_u32(a, b), a), s.mask(!0));
        eq_64(a: Wide, b: Wide) -> Mask = s.low_32(cast(halves!(_mm256_cmpeq_epi64, a, b)));
        lt_i64(a: Wide, b: Wide) -> Mask = s.low_32(cast(halves!(_mm256_cmpgt_epi64, b, a)));
        lt_u64(a: Wide, b: Wide) -> Mask = { let top = i64::splat(s, i64::MIN); s.lt_i64(s.xor_64(a, top), s.xor_64(b, top)) };
        and_mask(a: Mask, b: Mask) -> Mask = s.and_32(a, b);
        or_mask(a: Mask, b: Mask) -> Mask = s.or_32(a, b);
        xor_mask(a: Mask, b: Mask) -> Mask = s.xor_32(a, b);
        without(a: Mask, b: Mask) -> Mask = _mm256_andnot_si256(b, a);
        select_32(m: Mask, a: Narrow, b: Narrow) -> Narrow = _mm256_blendv_ps(cast(b), cast(a), cast(m));
        select_64(m: Mask, a: Wide, b: Wide) -> Wide = { let m = s.i32_as_64(m); halves!(_mm256_blendv_pd, b, a, m) };
        i32_as_64(a: Narrow) -> Wide = { let a: [__m128i; 2] = cast(a); halves!(_mm256_cvtepi32_epi64, a) };
        u32_as_64(a: Narrow) -> Wide = { let a: [__m128i; 2] = cast(a); halves!(_mm256_cvtepu32_epi64, a) };
        f32_as_f64(a: Narrow) -> Wide = { let a: [__m128i; 2] = cast(a); halves!(_mm256_cvtps_pd, a) };
        i32_as_f64(a: Narrow) -> Wide = { let a: [__m128i; 2] = cast(a); halves!(_mm256_cvtepi32_pd, a) };
        f64_as_f32(a: Wide) -> Narrow = halves!(_mm256_cvtpd_ps, a);
        i32_as_f32(a: Narrow) -> Narrow = _mm256_cvtepi32_ps(a);
        f32_as_i32(a: Narrow) -> Narrow = {
            let is_high = s.le_f32(f32::splat(s, 2147483648.0), a);
            let number = s.select_32(is_high, i32::splat(s, i32::MAX), _mm256_cvttps_epi32(cast(a)));
            s.select_32(s.eq_f32(a, a), number, i32::splat(s, 0))
        };
        low_32(a: Wide) -> Narrow = _mm256_permute4x64_epi64::<0xd8>(cast(_mm256_shuffle_ps::<0x88>(cast(a[0]), cast(a[1]))));
        i64_as_f32(a: Wide) -> Narrow =
            if s.fits_i32(a) { s.i32_as_f32(s.low_32(a)) } else { each(s, a, a, |a: i64, _| a as f32) };
        i64_as_f64(a: Wide) -> Wide =
            if s.fits_i32(a) { s.i32_as_f64(s.low_32(a)) } else { each(s, a, a, |a: i64, _| a as f64) };
        u64_as_f32(a: Wide) -> Narrow =
            if s.fits_u31(a) { s.i32_as_f32(s.low_32(a)) } else { each(s, a, a, |a: u64, _| a as f32) };
        u64_as_f64(a: Wide) -> Wide =
            if s.fits_u31(a) { s.i32_as_f64(s.low_32(a)) } else { each(s, a, a, |a: u64, _| a as f64) };
        f64_as_i32(a: Wide) -> Narrow = {
            let low = s.min_f64(a, f64::splat(s, i32::MAX.into()));
            s.and_32(s.eq_f64(a, a), cast(halves!(_mm256_cvttpd_epi32, low)))
        };
        f64_as_i64(a: Wide) -> Wide =
            if s.is_small(a) { s.i32_as_64(s.f64_as_i32(a)) } else { each(s, a, a, |a: f64, _| a as i64) };
        f64_as_u64(a: Wide) -> Wide = if s.is_small(a) {
            s.i32_as_64(s.max_i32(s.f64_as_i32(a), i32::splat(s, 0)))
        } else {
            each(s, a, a, |a: f64, _| a as u64)
        };
    }
}

/// AVX2 converts only integers of 32 bits. Most wider ones are indices, which have no more.
impl Avx2 {
    #[cfg_attr(optimized, inline(always))]
    fn fits_u31(self, a: [__m256i; 2]) -> bool {
        self.all(self.lt_u64(a, u64::splat(self, 1 << 31)))
    }

    #[cfg_attr(optimized, inline(always))]
    fn fits_i32(self, a: [__m256i; 2]) -> bool {
        self.all(self.eq_64(self.i32_as_64(self.low_32(a)), a))
    }

    #[cfg_attr(optimized, inline(always))]
    fn is_small(self, a: [__m256i; 2]) -> bool {
        self.all(self.lt_f64(self.and_64(a, i64::splat(self, i64::MAX)), f64::splat(self, i32::MAX.into())))
    }
}

instructions! {
    Avx512, s,
    narrow {
        add_32(a, b) _mm512_add_epi32, sub_32(a, b) _mm512_sub_epi32,
        mul_32(a, b) _mm512_mullo_epi32, shl_32(a, b) _mm512_sllv_epi32,
        shr_u32(a, b) _mm512_srlv_epi32, shr_i32(a, b) _mm512_srav_epi32,
        min_u32(a, b) _mm512_min_epu32, max_u32(a, b) _mm512_max_epu32,
        min_i32(a, b) _mm512_min_epi32, max_i32(a, b) _mm512_max_epi32,
        and_32(a, b) _mm512_and_si512, or_32(a, b) _mm512_or_si512,
        xor_32(a, b) _mm512_xor_si512, add_f32(a, b) _mm512_add_ps,
        sub_f32(a, b) _mm512_sub_ps, mul_f32(a, b) _mm512_mul_ps,
        div_f32(a, b) _mm512_div_ps, sqrt_f32(a) _mm512_sqrt_ps,
        mul_add_f32(a, b, c) _mm512_fmadd_ps, floor_f32(a) _mm512_roundscale_ps::<DOWN>,
        ceil_f32(a) _mm512_roundscale_ps::<UP>, trunc_f32(a) _mm512_roundscale_ps::<INWARD>,
        round_ties_even_f32(a) _mm512_roundscale_ps::<NEAREST>,
    }
    wide {
        add_64(a, b) _mm512_add_epi64, sub_64(a, b) _mm512_sub_epi64,
        mul_64(a, b) _mm512_mullo_epi64, shl_64(a, b) _mm512_sllv_epi64,
        shr_u64(a, b) _mm512_srlv_epi64, shr_i64(a, b) _mm512_srav_epi64,
        min_u64(a, b) _mm512_min_epu64, max_u64(a, b) _mm512_max_epu64,
        min_i64(a, b) _mm512_min_epi64, max_i64(a, b) _mm512_max_epi64,
        and_64(a, b) _mm512_and_si512, or_64(a, b) _mm512_or_si512,
        xor_64(a, b) _mm512_xor_si512, add_f64(a, b) _mm512_add_pd,
        sub_f64(a, b) _mm512_sub_pd, mul_f64(a, b) _mm512_mul_pd,
        div_f64(a, b) _mm512_div_pd, sqrt_f64(a) _mm512_sqrt_pd,
        mul_add_f64(a, b, c) _mm512_fmadd_pd, floor_f64(a) _mm512_roundscale_pd::<DOWN>,
        ceil_f64(a) _mm512_roundscale_pd::<UP>, trunc_f64(a) _mm512_roundscale_pd::<INWARD>,
        round_ties_even_f64(a) _mm512_roundscale_pd::<NEAREST>, i64_as_f64(a) _mm512_cvtepi64_pd,
        u64_as_f64(a) _mm512_cvtepu64_pd,
    }
    others {
        min_f32(a: Narrow, b: Narrow) -> Narrow = s.select_32(s.eq_f32(b, b), cast(_mm512_min_ps(cast(a), cast(b))), a);
        min_f64(a: Wide, b: Wide) -> Wide = s.select_64(s.eq_f64(b, b), cast(halves!(_mm512_min_pd, a, b)), a);
        max_f32(a: Narrow, b: Narrow) -> Narrow = s.select_32(s.eq_f32(b, b), cast(_mm512_max_ps(cast(a), cast(b))), a);
        max_f64(a: Wide, b: Wide) -> Wide = s.select_64(s.eq_f64(b, b), cast(halves!(_mm512_max_pd, a, b)), a);
        eq_f32(a: Narrow, b: Narrow) -> Mask = _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(cast(a), cast(b));
        eq_f64(a: Wide, b: Wide) -> Mask = halves!(_mm512_cmp_pd_mask::<_CMP_EQ_OQ>, a, b);
        lt_f32(a: Narrow, b: Narrow) -> Mask = _mm512_cmp_ps_mask::<_CMP_LT_OQ>(cast(a), cast(b));
        lt_f64(a: Wide, b: Wide) -> Mask = halves!(_mm512_cmp_pd_mask::<_CMP_LT_OQ>, a, b);
        le_f32(a: Narrow, b: Narrow) -> Mask = _mm512_cmp_ps_mask::<_CMP_LE_OQ>(cast(a), cast(b));
        le_f64(a: Wide, b: Wide) -> Mask = halves!(_mm512_cmp_pd_mask::<_CMP_LE_OQ>, a, b);
        eq_32(a: Narrow, b: Narrow) -> Mask = _mm512_cmpeq_epi32_mask(a, b);
        eq_64(a: Wide, b: Wide) -> Mask = halves!(_mm512_cmpeq_epi64_mask, a, b);
        lt_u32(a: Narrow, b: Narrow) -> Mask = _mm512_cmplt_epu32_mask(a, b);
        lt_u64(a: Wide, b: Wide) -> Mask = halves!(_mm512_cmplt_epu64_mask, a, b);
        lt_i32(a: Narrow, b: Narrow) -> Mask = _mm512_cmplt_epi32_mask(a, b);
        lt_i64(a: Wide, b: Wide) -> Mask = halves!(_mm512_cmplt_epi64_mask, a, b);
        and_mask(a: Mask, b: Mask) -> Mask = a & b;
        or_mask(a: Mask, b: Mask) -> Mask = a | b;
        xor_mask(a: Mask, b: Mask) -> Mask = a ^ b;
        without(a: Mask, b: Mask) -> Mask = a & !b;
        select_32(m: Mask, a: Narrow, b: Narrow) -> Narrow = _mm512_mask_blend_epi32(m, b, a);
        select_64(m: Mask, a: Wide, b: Wide) -> Wide = { let m = m.to_le_bytes(); halves!(_mm512_mask_blend_epi64, m, b, a) };
        i32_as_64(a: Narrow) -> Wide = { let a: [__m256i; 2] = cast(a); halves!(_mm512_cvtepi32_epi64, a) };
        u32_as_64(a: Narrow) -> Wide = { let a: [__m256i; 2] = cast(a); halves!(_mm512_cvtepu32_epi64, a) };
        f32_as_f64(a: Narrow) -> Wide = { let a: [__m256i; 2] = cast(a); halves!(_mm512_cvtps_pd, a) };
        i32_as_f64(a: Narrow) -> Wide = { let a: [__m256i; 2] = cast(a); halves!(_mm512_cvtepi32_pd, a) };
        u32_as_f64(a: Narrow) -> Wide = { let a: [__m256i; 2] = cast(a); halves!(_mm512_cvtepu32_pd, a) };
        f64_as_f32(a: Wide) -> Narrow = halves!(_mm512_cvtpd_ps, a);
        i32_as_f32(a: Narrow) -> Narrow = _mm512_cvtepi32_ps(a);
        f32_as_i32(a: Narrow) -> Narrow = {
            let is_high = s.le_f32(f32::splat(s, 2147483648.0), a);
            let number = s.select_32(is_high, i32::splat(s, i32::MAX), _mm512_cvttps_epi32(cast(a)));
            s.select_32(s.eq_f32(a, a), number, i32::splat(s, 0))
        };
        low_32(a: Wide) -> Narrow = halves!(_mm512_cvtepi64_epi32, a);
        i64_as_f32(a: Wide) -> Narrow = halves!(_mm512_cvtepi64_ps, a);
        u64_as_f32(a: Wide) -> Narrow = halves!(_mm512_cvtepu64_ps, a);
        u32_as_f32(a: Narrow) -> Narrow = _mm512_cvtepu32_ps(a);
        f32_as_u32(a: Narrow) -> Narrow = _mm512_cvttps_epu32(_mm512_max_ps(cast(a), _mm512_setzero_ps()));
        f64_as_u32(a: Wide) -> Narrow = { let a = s.max_f64(a, f64::splat(s, 0.0)); halves!(_mm512_cvttpd_epu32, a) };
        f64_as_u64(a: Wide) -> Wide = { let a = s.max_f64(a, f64::splat(s, 0.0)); halves!(_mm512_cvttpd_epu64, a) };
    }
}
