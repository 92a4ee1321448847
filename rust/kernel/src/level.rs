//! The instruction sets that a body is compiled for.

use crate::abi;

/// A set of vector instructions. Each body is compiled once for each level of its architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// What every CPU of the architecture has: SSE2 on x86-64, NEON on aarch64.
    Baseline,
    /// AVX2, FMA, BMI1, BMI2, LZCNT and POPCNT.
    Avx2,
    /// Those, and AVX-512 F, BW, CD, DQ and VL.
    Avx512,
}

impl Level {
    /// Whether `mul_add` is one instruction. Where it is not, it is a slow call, and `a * b + c` is the better choice.
    #[inline(always)]
    pub fn has_fma(self) -> bool {
        self != Self::Baseline || cfg!(target_arch = "aarch64")
    }

    /// The highest level of this CPU.
    #[doc(hidden)]
    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt),+) => { $(is_x86_feature_detected!($feature))&&+ };
            }
            if has!("avx2", "fma", "bmi1", "bmi2", "lzcnt", "popcnt") {
                let wide = has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl");
                return if wide { Self::Avx512 } else { Self::Avx2 };
            }
        }
        Self::Baseline
    }

    /// The `features` of a call at this level.
    #[doc(hidden)]
    pub fn features(self) -> u64 {
        match self {
            Self::Baseline => 0,
            Self::Avx2 => abi::AVX2,
            Self::Avx512 => abi::AVX2 | abi::AVX512,
        }
    }
}
