//! What the built-ins need beyond `pulp`, for loops whose register use must not be left to the vectoriser.

use pulp::Simd;

/// Evaluates `$body` with `$simd` as `pulp`'s token for the instructions of `$level`.
macro_rules! with_simd {
    ($level:expr, |$simd:ident| $body:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            gangway_kernel::Level::Avx512 if pulp::x86::V4::is_available() => {
                let $simd = pulp::x86::V4::try_new().expect("it is available");
                $body
            }
            #[cfg(target_arch = "x86_64")]
            gangway_kernel::Level::Avx2 if pulp::x86::V3::is_available() => {
                let $simd = pulp::x86::V3::try_new().expect("it is available");
                $body
            }
            // The compiler turns its arrays into SSE2 or NEON.
            _ => {
                let $simd = pulp::Scalar128b;
                $body
            }
        }
    };
}
pub(crate) use with_simd;

/// `sum + a * b`
#[inline(always)]
pub fn add_product<S: Simd>(simd: S, sum: S::f32s, a: S::f32s, b: S::f32s) -> S::f32s {
    // SSE2 has no fused instruction, and `pulp` would call a slow function for each lane.
    if cfg!(target_arch = "x86_64") && S::F32_LANES == 4 {
        simd.add_f32s(sum, simd.mul_f32s(a, b))
    } else {
        simd.mul_add_f32s(a, b, sum)
    }
}

/// Asks for the cache line at any address. Stable Rust has no intrinsic for it on aarch64.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch(address: *const f32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}
