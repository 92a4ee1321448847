//! The operations on values, which have no effects.

use crate::{Type, Value};

worded! {
    /// Each means what it does in Rust, where integers wrap and shift counts are masked. The operands have one type,
    /// but for the condition of `Select`. Where Rust has a method for one, that is its word.
    Op {
        Add = "add", Sub = "sub", Mul = "mul",
        /// Where Rust would panic, it must not be reached.
        Div = "div",
        /// Likewise.
        Rem = "rem",
        Neg = "neg", Min = "min", Max = "max",
        Not = "not", And = "and", Or = "or", Xor = "xor", Shl = "shl", Shr = "shr",
        CountOnes = "count_ones", LeadingZeros = "leading_zeros",
        Eq = "eq", Lt = "lt", Le = "le",
        Select = "select",
        /// `as`, to the type of the result.
        Cast = "cast",
        /// The same bits as another type of their size.
        Bits = "bits",
        Abs = "abs", Sqrt = "sqrt", MulAdd = "mul_add",
        Floor = "floor", Ceil = "ceil", Trunc = "trunc", Round = "round", RoundEven = "round_ties_even",
        Exp = "exp", Exp2 = "exp2", ExpM1 = "exp_m1", Ln = "ln", Ln1p = "ln_1p", Log2 = "log2", Log10 = "log10",
        Sin = "sin", Cos = "cos", Tan = "tan", Asin = "asin", Acos = "acos", Atan = "atan",
        Sinh = "sinh", Cosh = "cosh", Tanh = "tanh", Asinh = "asinh", Acosh = "acosh", Atanh = "atanh",
        Cbrt = "cbrt", Powf = "powf", Atan2 = "atan2", Hypot = "hypot",
    }
}

impl Op {
    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Select | MulAdd => 3,
            Add | Sub | Mul | Div | Rem | Min | Max | And | Or | Xor | Shl | Shr | Eq | Lt | Le | Powf | Atan2
            | Hypot => 2,
            _ => 1,
        }
    }

    /// Whether it is for floating-point numbers alone.
    pub fn is_real(self) -> bool {
        self >= Self::Abs
    }

    /// Whether devices may differ in the last bits of its result.
    pub fn is_approximate(self) -> bool {
        self >= Self::Exp
    }

    /// Whether it is quick, and safe with any operands.
    pub fn is_cheap(self) -> bool {
        !self.is_approximate() && !matches!(self, Self::Div | Self::Rem | Self::Sqrt | Self::MulAdd)
    }

    pub(crate) fn fits(self, result: Type, operands: &[Value]) -> bool {
        use Op::*;
        let Some(of) = operands.last().map(|last| last.ty()).filter(|_| operands.len() == self.arity()) else {
            return false;
        };
        let alike = operands[usize::from(self == Select)..].iter().all(|operand| operand.ty() == of);
        alike
            && match self {
                Select => result == of && operands[0].ty() == Type::Bool,
                Eq | Lt | Le => result == Type::Bool && of != Type::Bool,
                Cast => result != Type::Bool && (of != Type::Bool || result.is_integer()),
                Bits => result.bits() == of.bits() && result.is_float() != of.is_float(),
                Not | And | Or | Xor => result == of && !of.is_float(),
                Shl | Shr | CountOnes | LeadingZeros => result == of && of.is_integer(),
                _ if self.is_real() => result == of && of.is_float(),
                _ => result == of && of != Type::Bool,
            }
    }

    /// The bits of the result, if the operands are constants and the result is the same on every device.
    pub fn evaluate(self, result: Type, operands: &[Value]) -> Option<u64> {
        let mut bits = [0; 3];
        for (slot, operand) in bits.iter_mut().zip(operands) {
            *slot = operand.constant()?;
        }
        let of = operands.last()?.ty();
        match self {
            Self::Select => Some(if bits[0] != 0 { bits[1] } else { bits[2] }),
            Self::Bits => Some(bits[0]),
            Self::Neg if of.is_float() => Some(bits[0] ^ 1 << (of.bits() - 1)),
            _ if of.is_float() => self.of_reals(result, bits.map(|bits| of.real(bits))),
            _ => self.of_integers(result, of.number(bits[0]), of.number(bits[1])),
        }
    }

    /// For these operations, rounding to `f64` and then to `f32` gives the same as rounding once.
    fn of_reals(self, result: Type, [a, b, c]: [f64; 3]) -> Option<u64> {
        Some(result.round(match self {
            Self::Eq => return Some((a == b).into()),
            Self::Lt => return Some((a < b).into()),
            Self::Le => return Some((a <= b).into()),
            Self::Cast if result.is_integer() => {
                let (least, greatest) = result.range();
                return Some(result.wrap((a as i128).clamp(least, greatest)));
            }
            Self::Cast => a,
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a % b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::MulAdd if result == Type::F32 => (a as f32).mul_add(b as f32, c as f32).into(),
            Self::MulAdd => a.mul_add(b, c),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::Trunc => a.trunc(),
            Self::Round => a.round(),
            Self::RoundEven => a.round_ties_even(),
            _ => return None,
        }))
    }

    fn of_integers(self, result: Type, a: i128, b: i128) -> Option<u64> {
        let count = b as u32 & (result.bits() - 1);
        Some(result.wrap(match self {
            Self::Cast if result == Type::F32 => return Some((a as f32).to_bits().into()),
            Self::Cast if result == Type::F64 => return Some((a as f64).to_bits()),
            Self::Cast => a,
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a.wrapping_mul(b),
            Self::Div => a.checked_div(b)?,
            Self::Rem => a.checked_rem(b)?,
            Self::Neg => -a,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Not => !a,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a << count,
            Self::Shr => a >> count,
            Self::CountOnes => result.wrap(a).count_ones().into(),
            Self::LeadingZeros => (result.wrap(a).leading_zeros() + result.bits() - 64).into(),
            Self::Eq => (a == b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            _ => return None,
        }))
    }
}
