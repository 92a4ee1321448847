//! What a linear layer does after its product.

use gangway_kernel::{JavaEnum, Part};

use crate::functions::{Lane, Simd, Twice, map, normal, sigmoid, tanh_f32, with_lanes};

/// The function that a linear layer applies to each output.
#[derive(JavaEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activation {
    /// `x`
    None,
    /// `max(x, 0)`
    Relu,
    /// `x * (1 + erf(x / sqrt(2))) / 2`
    Gelu,
    /// `x * sigmoid(x)`
    Silu,
    /// `tanh(x)`
    Tanh,
    /// `1 / (1 + exp(-x))`
    Sigmoid,
}

impl Activation {
    #[inline(always)]
    pub(crate) fn apply(self, part: Part, bias: Option<&[f32]>, row: &mut [f32]) {
        for (value, bias) in row.iter_mut().zip(bias.unwrap_or_default()) {
            *value += bias;
        }
        with_lanes!(part, |s| self.in_lanes(Twice(s), row));
    }

    #[inline(always)]
    fn in_lanes<S: Simd>(self, s: S, row: &mut [f32]) {
        // It keeps minus infinity from being multiplied by zero.
        let least = f32::splat(s, f32::MIN);
        match self {
            Self::None => {}
            Self::Relu => row.iter_mut().for_each(|x| *x = if *x < 0.0 { 0.0 } else { *x }),
            Self::Gelu => map(
                s,
                row,
                #[inline(always)]
                |x| s.mul_f32(s.max_f32(x, least), normal(s, x)),
            ),
            Self::Silu => map(
                s,
                row,
                #[inline(always)]
                |x| s.mul_f32(s.max_f32(x, least), sigmoid(s, x)),
            ),
            Self::Tanh => map(
                s,
                row,
                #[inline(always)]
                |x| tanh_f32(s, x, s.mask(!0)),
            ),
            Self::Sigmoid => map(
                s,
                row,
                #[inline(always)]
                |x| sigmoid(s, x),
            ),
        }
    }
}
