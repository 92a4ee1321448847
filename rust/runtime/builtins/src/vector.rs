//! One register of floats at each level, for loops whose register use must not be left to the vectoriser.

/// Every method is unsafe because the CPU must have the type's instructions. Pointers must be valid for `LANES`
/// floats, and need no alignment.
pub trait Vector: Copy {
    const LANES: usize;

    unsafe fn splat(value: f32) -> Self;
    unsafe fn load(from: *const f32) -> Self;
    unsafe fn store(self, to: *mut f32);
    /// `self + a * b`
    unsafe fn add_product(self, a: Self, b: Self) -> Self;
}

macro_rules! vector {
    ($type:ty, $splat:path, $load:path, $store:path, |$sum:ident, $a:ident, $b:ident| $add_product:expr) => {
        impl Vector for $type {
            const LANES: usize = size_of::<Self>() / size_of::<f32>();

            #[inline(always)]
            unsafe fn splat(value: f32) -> Self {
                // SAFETY: the trait's contract.
                unsafe { $splat(value) }
            }

            #[inline(always)]
            unsafe fn load(from: *const f32) -> Self {
                // SAFETY: the trait's contract.
                unsafe { $load(from) }
            }

            #[inline(always)]
            unsafe fn store(self, to: *mut f32) {
                // SAFETY: the trait's contract.
                unsafe { $store(to, self) }
            }

            #[inline(always)]
            unsafe fn add_product(self, $a: Self, $b: Self) -> Self {
                let $sum = self;
                // SAFETY: the trait's contract.
                unsafe { $add_product }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod registers {
    use std::arch::x86_64::*;

    use super::Vector;

    pub type Baseline = __m128;
    pub type Avx2 = __m256;
    pub type Avx512 = __m512;

    /// Asks for the cache line at any address.
    #[inline(always)]
    pub fn prefetch(address: *const f32) {
        // SAFETY: every x86-64 CPU has the instruction, and it never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }

    vector!(__m128, _mm_set1_ps, _mm_loadu_ps, _mm_storeu_ps, |sum, a, b| _mm_add_ps(sum, _mm_mul_ps(a, b)));
    vector!(__m256, _mm256_set1_ps, _mm256_loadu_ps, _mm256_storeu_ps, |sum, a, b| _mm256_fmadd_ps(a, b, sum));
    vector!(__m512, _mm512_set1_ps, _mm512_loadu_ps, _mm512_storeu_ps, |sum, a, b| _mm512_fmadd_ps(a, b, sum));
}

#[cfg(target_arch = "aarch64")]
mod registers {
    use std::arch::aarch64::*;

    use super::Vector;

    pub type Baseline = float32x4_t;

    /// Stable Rust has no intrinsic for it here.
    pub fn prefetch(_: *const f32) {}

    vector!(float32x4_t, vdupq_n_f32, vld1q_f32, vst1q_f32, |sum, a, b| vfmaq_f32(sum, a, b));
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("the built-in kernels are for x86-64 and aarch64");

pub use registers::*;
