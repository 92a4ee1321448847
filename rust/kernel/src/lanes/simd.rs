//! The operations on lanes. Each is defined here lane by lane, and a level replaces those that it has instructions for.

use crate::Part;

/// A set of instructions. A value of the type proves that the CPU has them.
///
/// # Safety
/// `Narrow` must be `LANES` numbers of 32 bits and `Wide` as many of 64, for which any bits are valid.
pub unsafe trait Registers: Copy {
    /// 32 at most.
    const LANES: usize;
    const HAS_FMA: bool;
    type Narrow: Copy;
    type Wide: Copy;
    type Mask: Copy;

    /// The lanes whose bits are set.
    fn mask(self, bits: u32) -> Self::Mask;
    fn bits(self, mask: Self::Mask) -> u32;
}

/// A type that lanes can hold. A small integer is extended to 32 bits.
pub trait Lane: Copy + Default {
    type Vector<S: Registers>: Copy;

    fn splat<S: Registers>(s: S, value: Self) -> Self::Vector<S>;
    fn get<S: Registers>(s: S, vector: &Self::Vector<S>, lane: usize) -> Self;
    fn set<S: Registers>(s: S, vector: &mut Self::Vector<S>, lane: usize, value: Self);
    fn select<S: Simd>(s: S, mask: S::Mask, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;

    /// The vector whose lanes `value` gives.
    #[inline(always)]
    fn build<S: Registers>(s: S, value: impl Fn(usize) -> Self) -> Self::Vector<S> {
        let mut vector = Self::splat(s, Self::default());
        for lane in 0..S::LANES {
            Self::set(s, &mut vector, lane, value(lane));
        }
        vector
    }
}

macro_rules! lanes {
    ($($vector:ident $select:ident: $($type:ident in $held:ty),+;)+) => {$($(
        impl Lane for $type {
            type Vector<S: Registers> = S::$vector;

            #[cfg_attr(optimized, inline(always))]
            fn splat<S: Registers>(_: S, value: Self) -> S::$vector {
                // SAFETY: a vector is at most 32 such numbers.
                unsafe { std::mem::transmute_copy(&[value as $held; 32]) }
            }

            #[cfg_attr(optimized, inline(always))]
            fn get<S: Registers>(_: S, vector: &S::$vector, lane: usize) -> Self {
                // SAFETY: a vector is `LANES` such numbers.
                unsafe { std::ptr::from_ref(vector).cast::<$held>().add(lane % S::LANES).read_unaligned() as Self }
            }

            #[cfg_attr(optimized, inline(always))]
            fn set<S: Registers>(_: S, vector: &mut S::$vector, lane: usize, value: Self) {
                // SAFETY: a vector is `LANES` such numbers.
                unsafe { std::ptr::from_mut(vector).cast::<$held>().add(lane % S::LANES).write_unaligned(value as $held) }
            }

            #[inline(always)]
            fn select<S: Simd>(s: S, mask: S::Mask, a: S::$vector, b: S::$vector) -> S::$vector {
                s.$select(mask, a, b)
            }
        }
    )+)+};
}

lanes! {
    Narrow select_32: i8 in i32, i16 in i32, i32 in i32, u8 in u32, u16 in u32, u32 in u32, f32 in f32;
    Wide select_64: i64 in i64, u64 in u64, f64 in f64;
}

impl Lane for bool {
    type Vector<S: Registers> = S::Mask;

    #[inline(always)]
    fn splat<S: Registers>(s: S, value: Self) -> S::Mask {
        s.mask(if value { !0 } else { 0 })
    }

    #[inline(always)]
    fn get<S: Registers>(s: S, mask: &S::Mask, lane: usize) -> Self {
        s.bits(*mask) >> lane & 1 != 0
    }

    #[inline(always)]
    fn set<S: Registers>(s: S, mask: &mut S::Mask, lane: usize, value: Self) {
        *mask = s.mask(s.bits(*mask) & !(1 << lane) | u32::from(value) << lane);
    }

    #[inline(always)]
    fn select<S: Simd>(s: S, mask: S::Mask, a: S::Mask, b: S::Mask) -> S::Mask {
        s.select_mask(mask, a, b)
    }
}

/// An operation that has no instruction, lane by lane.
#[cfg_attr(optimized, inline(always))]
pub fn each<S: Registers, T: Lane, R: Lane>(
    s: S,
    a: T::Vector<S>,
    b: T::Vector<S>,
    op: impl Fn(T, T) -> R,
) -> R::Vector<S> {
    R::build(
        s,
        #[inline(always)]
        |lane| op(T::get(s, &a, lane), T::get(s, &b, lane)),
    )
}

/// Two vectors as one.
#[derive(Clone, Copy)]
pub struct Twice<S>(pub S);

// SAFETY: an array of two has twice the numbers.
unsafe impl<S: Registers> Registers for Twice<S> {
    const LANES: usize = 2 * S::LANES;
    const HAS_FMA: bool = S::HAS_FMA;
    type Narrow = [S::Narrow; 2];
    type Wide = [S::Wide; 2];
    type Mask = [S::Mask; 2];

    #[cfg_attr(optimized, inline(always))]
    fn mask(self, bits: u32) -> Self::Mask {
        [self.0.mask(bits), self.0.mask(bits >> S::LANES)]
    }

    #[cfg_attr(optimized, inline(always))]
    fn bits(self, [low, high]: Self::Mask) -> u32 {
        self.0.bits(low) | self.0.bits(high) << S::LANES
    }
}

macro_rules! vector {
    (bool) => {
        Self::Mask
    };
    (i64) => {
        Self::Wide
    };
    (u64) => {
        Self::Wide
    };
    (f64) => {
        Self::Wide
    };
    ($narrow:ident) => {
        Self::Narrow
    };
}

macro_rules! operations {
    ($($name:ident($($operand:ident: $type:ident),+) -> $result:ident = $value:expr;)+) => {
        pub trait Simd: Registers {
            $(#[cfg_attr(optimized, inline(always))]
            fn $name(self, $($operand: vector!($type)),+) -> vector!($result) {
                $result::build(self, #[inline(always)] |lane| {
                    $(let $operand = $type::get(self, &$operand, lane);)+
                    $value
                })
            })+

            #[cfg_attr(optimized, inline(always))]
            fn any(self, mask: Self::Mask) -> bool {
                self.bits(mask) != 0
            }

            #[cfg_attr(optimized, inline(always))]
            fn all(self, mask: Self::Mask) -> bool {
                self.bits(mask) == u32::MAX >> (32 - Self::LANES)
            }

            #[cfg_attr(optimized, inline(always))]
            fn select_mask(self, mask: Self::Mask, a: Self::Mask, b: Self::Mask) -> Self::Mask {
                self.or_mask(self.and_mask(mask, a), self.without(b, mask))
            }
        }

        impl<S: Simd> Simd for Twice<S> {
            $(#[cfg_attr(optimized, inline(always))]
            fn $name(self, $($operand: vector!($type)),+) -> vector!($result) {
                [self.0.$name($($operand[0]),+), self.0.$name($($operand[1]),+)]
            })+

            #[cfg_attr(optimized, inline(always))]
            fn any(self, [low, high]: Self::Mask) -> bool {
                self.0.any(self.0.or_mask(low, high))
            }
        }
    };
}

macro_rules! all_operations {
    (
        same { $($type:ident: $($name:ident $operands:tt = $value:expr),+;)+ }
        tests { $($test:ident $of:ident $sign:tt),+ }
        casts { $($cast:ident $from:ident $to:ident),+ }
    ) => { all_operations!(@ $($($name $operands $type = $value;)+)+ @ $($test $of $sign)+ @ $($cast $from $to)+); };
    (@ $($name:ident($($operand:ident),+) $type:ident = $value:expr;)+ @ $($test:ident $of:ident $sign:tt)+
     @ $($cast:ident $from:ident $to:ident)+) => {
        operations! {
            $($name($($operand: $type),+) -> $type = $value;)+
            $($test(a: $of, b: $of) -> bool = a $sign b;)+
            $($cast(a: $from) -> $to = a as $to;)+
            select_32(mask: bool, a: u32, b: u32) -> u32 = if mask { a } else { b };
            select_64(mask: bool, a: u64, b: u64) -> u64 = if mask { a } else { b };
        }
    };
}

// A shift's count is below the number of bits.
all_operations! {
    same {
        bool: and_mask(a, b) = a & b, or_mask(a, b) = a | b, xor_mask(a, b) = a ^ b, without(a, b) = a & !b;
        u32: add_32(a, b) = a.wrapping_add(b), sub_32(a, b) = a.wrapping_sub(b), mul_32(a, b) = a.wrapping_mul(b),
            and_32(a, b) = a & b, or_32(a, b) = a | b, xor_32(a, b) = a ^ b, shl_32(a, b) = a.wrapping_shl(b),
            shr_u32(a, b) = a.wrapping_shr(b), min_u32(a, b) = a.min(b), max_u32(a, b) = a.max(b);
        i32: shr_i32(a, b) = a.wrapping_shr(b as u32), min_i32(a, b) = a.min(b), max_i32(a, b) = a.max(b);
        u64: add_64(a, b) = a.wrapping_add(b), sub_64(a, b) = a.wrapping_sub(b), mul_64(a, b) = a.wrapping_mul(b),
            and_64(a, b) = a & b, or_64(a, b) = a | b, xor_64(a, b) = a ^ b, shl_64(a, b) = a.wrapping_shl(b as u32),
            shr_u64(a, b) = a.wrapping_shr(b as u32), min_u64(a, b) = a.min(b), max_u64(a, b) = a.max(b);
        i64: shr_i64(a, b) = a.wrapping_shr(b as u32), min_i64(a, b) = a.min(b), max_i64(a, b) = a.max(b);
        f32: add_f32(a, b) = a + b, sub_f32(a, b) = a - b, mul_f32(a, b) = a * b, div_f32(a, b) = a / b,
            min_f32(a, b) = a.min(b), max_f32(a, b) = a.max(b), sqrt_f32(a) = a.sqrt(), floor_f32(a) = a.floor(),
            ceil_f32(a) = a.ceil(), trunc_f32(a) = a.trunc(), round_ties_even_f32(a) = a.round_ties_even(),
            mul_add_f32(a, b, c) = a.mul_add(b, c);
        f64: add_f64(a, b) = a + b, sub_f64(a, b) = a - b, mul_f64(a, b) = a * b, div_f64(a, b) = a / b,
            min_f64(a, b) = a.min(b), max_f64(a, b) = a.max(b), sqrt_f64(a) = a.sqrt(), floor_f64(a) = a.floor(),
            ceil_f64(a) = a.ceil(), trunc_f64(a) = a.trunc(), round_ties_even_f64(a) = a.round_ties_even(),
            mul_add_f64(a, b, c) = a.mul_add(b, c);
    }
    tests {
        eq_32 u32 ==, lt_u32 u32 <, lt_i32 i32 <, eq_64 u64 ==, lt_u64 u64 <, lt_i64 i64 <,
        eq_f32 f32 ==, lt_f32 f32 <, le_f32 f32 <=, eq_f64 f64 ==, lt_f64 f64 <, le_f64 f64 <=
    }
    casts {
        i32_as_64 i32 i64, u32_as_64 u32 u64, low_32 u64 u32, f32_as_f64 f32 f64, f64_as_f32 f64 f32,
        i32_as_f32 i32 f32, u32_as_f32 u32 f32, i64_as_f32 i64 f32, u64_as_f32 u64 f32,
        i32_as_f64 i32 f64, u32_as_f64 u32 f64, i64_as_f64 i64 f64, u64_as_f64 u64 f64,
        f32_as_i32 f32 i32, f32_as_u32 f32 u32, f64_as_i32 f64 i32, f64_as_u32 f64 u32, f64_as_i64 f64 i64,
        f64_as_u64 f64 u64
    }
}

/// Four lanes, which the compiler maps to the vectors that every CPU of the architecture has.
#[derive(Clone, Copy)]
pub struct Baseline;

impl Baseline {
    #[inline(always)]
    pub fn of(_: &Part) -> Self {
        Self
    }
}

// SAFETY: they are arrays of four such numbers.
unsafe impl Registers for Baseline {
    const LANES: usize = 4;
    const HAS_FMA: bool = cfg!(target_arch = "aarch64");
    type Narrow = [u32; 4];
    type Wide = [u64; 4];
    /// All ones in a lane that is on.
    type Mask = [u32; 4];

    #[cfg_attr(optimized, inline(always))]
    fn mask(self, bits: u32) -> [u32; 4] {
        u32::build(self, |lane| (bits >> lane & 1).wrapping_neg())
    }

    #[cfg_attr(optimized, inline(always))]
    fn bits(self, [a, b, c, d]: [u32; 4]) -> u32 {
        a & 1 | b & 2 | c & 4 | d & 8
    }
}

macro_rules! baseline {
    ($($name:ident($a:ident, $b:ident: $type:ident) = $value:expr;)+) => {
        impl Simd for Baseline {
            $(#[cfg_attr(optimized, inline(always))]
            fn $name(self, a: vector!($type), b: vector!($type)) -> [u32; 4] {
                each(self, a, b, |$a: $type, $b: $type| -> u32 { $value })
            })+

            #[cfg_attr(optimized, inline(always))]
            fn select_32(self, mask: [u32; 4], a: [u32; 4], b: [u32; 4]) -> [u32; 4] {
                self.or_32(self.and_32(mask, a), self.without(b, mask))
            }
        }
    };
}

baseline! {
    and_mask(a, b: u32) = a & b;
    or_mask(a, b: u32) = a | b;
    xor_mask(a, b: u32) = a ^ b;
    without(a, b: u32) = a & !b;
    eq_32(a, b: u32) = u32::from(a == b).wrapping_neg();
    lt_u32(a, b: u32) = u32::from(a < b).wrapping_neg();
    lt_i32(a, b: i32) = u32::from(a < b).wrapping_neg();
    eq_f32(a, b: f32) = u32::from(a == b).wrapping_neg();
    lt_f32(a, b: f32) = u32::from(a < b).wrapping_neg();
    le_f32(a, b: f32) = u32::from(a <= b).wrapping_neg();
}
