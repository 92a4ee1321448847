//! The types that arrays hold.

use crate::{Operator, abi};

/// `i8` to `i64`, `u8` to `u64`, `f32` or `f64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number that a Java array can hold",
    note = "use `i8` to `i64`, `u8` to `u64`, `f32` or `f64`"
)]
pub trait Number: Copy + Send + Sync + Arithmetic + 'static {}

/// A [`Number`], or an array of them such as `[f32; 4]`.
#[diagnostic::on_unimplemented(
    message = "a kernel's array cannot hold `{Self}`",
    note = "use `i8` to `i64`, `u8` to `u64`, `f32`, `f64`, or an array of one of them"
)]
pub trait Element: Copy + Send + Sync + Layout + 'static {}

/// Seals [`Element`]. Each type that has it is `WIDTH` numbers without padding, and any bits are valid for it.
pub trait Layout {
    const TYPE: u32;
    const WIDTH: u32;
}

/// Seals [`Number`].
pub trait Arithmetic: Element {
    fn identity(operator: Operator) -> Self;
    fn apply(operator: Operator, a: Self, b: Self) -> Self;
    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
}

impl<T: Number, const N: usize> Element for [T; N] {}

impl<T: Number, const N: usize> Layout for [T; N] {
    const TYPE: u32 = T::TYPE;
    const WIDTH: u32 = {
        assert!(N >= 1 && N <= 1 << 16, "an array that serves as an element holds 1 to 65536 numbers");
        N as u32
    };
}

macro_rules! number {
    ($type:ty, $code:ident) => {
        impl Number for $type {}
        impl Element for $type {}
        impl Layout for $type {
            const TYPE: u32 = abi::$code;
            const WIDTH: u32 = 1;
        }
    };
}

macro_rules! integers {
    ($($type:ty, $unsigned:ty, $code:ident;)+) => {$(
        number!($type, $code);

        impl Arithmetic for $type {
            #[inline(always)]
            fn identity(operator: Operator) -> Self {
                match operator {
                    Operator::Sum | Operator::BitOr | Operator::BitXor | Operator::Or => 0,
                    Operator::Product | Operator::And => 1,
                    Operator::Min => Self::MAX,
                    Operator::Max => Self::MIN,
                    Operator::BitAnd => !0,
                }
            }

            #[inline(always)]
            fn apply(operator: Operator, a: Self, b: Self) -> Self {
                match operator {
                    Operator::Sum => a.wrapping_add(b),
                    Operator::Product => a.wrapping_mul(b),
                    Operator::Min => a.min(b),
                    Operator::Max => a.max(b),
                    Operator::BitAnd => a & b,
                    Operator::BitOr => a | b,
                    Operator::BitXor => a ^ b,
                    Operator::And => ((a != 0) & (b != 0)).into(),
                    Operator::Or => (a | b != 0).into(),
                }
            }

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                self as $unsigned as u64
            }
        }
    )+};
}

macro_rules! floats {
    ($($type:ty, $unsigned:ty, $code:ident;)+) => {$(
        number!($type, $code);

        impl Arithmetic for $type {
            #[inline(always)]
            fn identity(operator: Operator) -> Self {
                match operator {
                    Operator::Sum | Operator::Or => 0.0,
                    Operator::Product | Operator::And => 1.0,
                    Operator::Min => Self::INFINITY,
                    Operator::Max => Self::NEG_INFINITY,
                    Operator::BitAnd | Operator::BitOr | Operator::BitXor => not_for_floats(operator),
                }
            }

            #[inline(always)]
            fn apply(operator: Operator, a: Self, b: Self) -> Self {
                match operator {
                    Operator::Sum => a + b,
                    Operator::Product => a * b,
                    Operator::Min => a.min(b),
                    Operator::Max => a.max(b),
                    Operator::And => ((a != 0.0) & (b != 0.0)).into(),
                    Operator::Or => ((a != 0.0) | (b != 0.0)).into(),
                    Operator::BitAnd | Operator::BitOr | Operator::BitXor => not_for_floats(operator),
                }
            }

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                <$type>::from_bits(bits as $unsigned)
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                self.to_bits().into()
            }
        }
    )+};
}

#[cold]
fn not_for_floats(operator: Operator) -> ! {
    panic!("{operator} is for integers only")
}

integers! {
    i8, u8, I8;
    i16, u16, I16;
    i32, u32, I32;
    i64, u64, I64;
    u8, u8, U8;
    u16, u16, U16;
    u32, u32, U32;
    u64, u64, U64;
}

floats! {
    f32, u32, F32;
    f64, u64, F64;
}
