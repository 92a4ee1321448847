//! Numbers of any type as unsigned keys that have their order. `keys.cl` is the same in OpenCL C.

/// How a number's bits become its key. Floats get the order of Java's `Arrays.sort`: -0 before 0, and every NaN last.
#[derive(Clone, Copy)]
pub struct Keys {
    /// What a negative number's bits are flipped by.
    negative: u64,
    /// Without its sign, anything above this is NaN.
    largest: u64,
    /// What every key is flipped by.
    reversal: u64,
}

impl Keys {
    pub fn new(bytes: u64, is_float: bool, is_reversed: bool) -> Self {
        let infinity = if bytes == 4 { f32::INFINITY.to_bits().into() } else { f64::INFINITY.to_bits() };
        let all = |wanted| if wanted { !0 } else { 0 };
        Self { negative: all(is_float), largest: if is_float { infinity } else { !0 }, reversal: all(is_reversed) }
    }

    /// As a kernel's argument.
    pub fn words(self) -> [i64; 4] {
        [self.negative, self.largest, self.reversal, 0].map(u64::cast_signed)
    }

    #[inline(always)]
    pub(crate) fn of(words: [i64; 4]) -> Self {
        let [negative, largest, reversal, _] = words.map(i64::cast_unsigned);
        Self { negative, largest, reversal }
    }
}

pub trait Bits: Copy + Default + Into<u64> {
    fn key(self, keys: Keys) -> Self;
    fn byte(self, shift: u32) -> u8;
}

macro_rules! bits {
    ($($type:ty),+) => {$(
        impl Bits for $type {
            #[inline(always)]
            fn key(self, keys: Keys) -> Self {
                let sign = !(Self::MAX >> 1);
                let flips = (self.cast_signed() >> (Self::BITS - 1)).cast_unsigned() & keys.negative as Self | sign;
                (if self & !sign > keys.largest as Self { Self::MAX } else { self ^ flips }) ^ keys.reversal as Self
            }

            #[inline(always)]
            fn byte(self, shift: u32) -> u8 {
                (self >> shift) as u8
            }
        }
    )+};
}

bits!(u32, u64);
