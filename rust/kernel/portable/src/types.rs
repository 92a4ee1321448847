//! The types of values. A value's bits are in the low end of a `u64`, and the rest is zero.

worded! {
    /// Each word is the type's name in Rust.
    Type {
        Bool = "bool", I8 = "i8", I16 = "i16", I32 = "i32", I64 = "i64",
        U8 = "u8", U16 = "u16", U32 = "u32", U64 = "u64", F32 = "f32", F64 = "f64",
    }
}

impl Type {
    pub fn bytes(self) -> u64 {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn bits(self) -> u32 {
        if self == Self::Bool { 1 } else { 8 * self.bytes() as u32 }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The integer of the same size.
    pub fn integer(self, signed: bool) -> Self {
        let all = [[Self::U8, Self::I8], [Self::U16, Self::I16], [Self::U32, Self::I32], [Self::U64, Self::I64]];
        all[self.bytes().ilog2() as usize][usize::from(signed)]
    }

    /// The least and the greatest value of an integer.
    pub fn range(self) -> (i128, i128) {
        let count = 1 << self.bits();
        if self.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }

    /// The bits of the integer that `number` wraps to.
    pub fn wrap(self, number: i128) -> u64 {
        number as u64 & u64::MAX >> (64 - self.bits())
    }

    /// The integer with these bits.
    pub fn number(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() { ((bits << unused).cast_signed() >> unused).into() } else { bits.into() }
    }

    /// The floating-point number with these bits.
    pub fn real(self, bits: u64) -> f64 {
        if self == Self::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    /// The bits of the floating-point number that is nearest to `real`.
    pub fn round(self, real: f64) -> u64 {
        if self == Self::F32 { (real as f32).to_bits().into() } else { real.to_bits() }
    }
}
