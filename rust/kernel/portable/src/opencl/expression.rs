//! Operations in OpenCL C, with Rust's meaning. An expression has exactly its value's type, unless that is `bool`.

use std::fmt;

use super::support::Support;
use crate::{Op, Type};

/// It is displayed so that it can be an operand.
#[derive(Clone)]
pub struct Expression {
    text: String,
    needs_parentheses: bool,
}

impl Expression {
    pub fn atom(text: String) -> Self {
        Self { text, needs_parentheses: false }
    }

    fn compound(text: String) -> Self {
        Self { text, needs_parentheses: true }
    }

    pub fn bare(&self) -> String {
        self.text.clone()
    }

    pub fn negated(&self) -> Self {
        match self.text.strip_prefix('!') {
            Some(positive) if !self.needs_parentheses => Self::atom(positive.to_owned()),
            _ => Self::atom(format!("!{self}")),
        }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.needs_parentheses { write!(f, "({})", self.text) } else { f.write_str(&self.text) }
    }
}

pub fn c_type(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::I8 => "char",
        Type::I16 => "short",
        Type::I32 => "int",
        Type::I64 => "long",
        Type::U8 => "uchar",
        Type::U16 => "ushort",
        Type::U32 => "uint",
        Type::U64 => "ulong",
        Type::F32 => "float",
        Type::F64 => "double",
    }
}

/// The type in memory, and as a parameter.
pub fn stored_type(ty: Type) -> &'static str {
    c_type(if ty == Type::Bool { Type::U8 } else { ty })
}

pub fn literal(ty: Type, bits: u64) -> Expression {
    let (name, number) = (c_type(ty), ty.number(bits));
    let text = match ty {
        Type::Bool => (bits != 0).to_string(),
        Type::F32 | Type::F64 if !ty.real(bits).is_finite() => {
            format!("as_{name}({bits:#x}{})", if ty == Type::F32 { "u" } else { "ul" })
        }
        Type::F32 => format!("{:?}f", f32::from_bits(bits as u32)),
        Type::F64 => format!("{:?}", f64::from_bits(bits)),
        // The least number has no literal: its magnitude does not fit its type.
        Type::I32 if number == i32::MIN.into() => "INT_MIN".into(),
        Type::I64 if number == i64::MIN.into() => "LONG_MIN".into(),
        Type::I32 => number.to_string(),
        Type::I64 => format!("{number}l"),
        Type::U32 => format!("{number}u"),
        Type::U64 => format!("{number}ul"),
        _ => format!("({name}){number}"),
    };
    Expression { needs_parentheses: text.starts_with('-'), text }
}

/// `of` is the type of the last operand.
pub fn compute(op: Op, of: Type, result: Type, operands: &[Expression], support: &mut Support) -> Expression {
    let (a, b, name) = (&operands[0], &operands[operands.len() - 1], c_type(result));
    let call = |function: &str| {
        Expression::atom(format!(
            "{function}({})",
            operands.iter().map(Expression::bare).collect::<Vec<_>>().join(", ")
        ))
    };
    // C widens small integers to `int`, whose overflow is undefined.
    let wide = if of.bytes() == 8 { "ulong" } else { "uint" };
    let is_small = of.is_integer() && of.bytes() < 4;
    let unsigned = if of.is_signed() || is_small { format!("({wide})") } else { String::new() };
    let narrowed = |text: String, must: bool| match must {
        true => Expression::atom(format!("({name})({text})")),
        false => Expression::compound(text),
    };
    let wrapping = |sign: &str| narrowed(format!("{unsigned}{a} {sign} {unsigned}{b}"), !unsigned.is_empty());
    let plain = |sign: &str| narrowed(format!("{a} {sign} {b}"), is_small && result == of);
    match op {
        Op::Add => wrapping("+"),
        Op::Sub => wrapping("-"),
        Op::Mul => wrapping("*"),
        Op::Neg => narrowed(format!("-{unsigned}{a}"), !unsigned.is_empty()),
        Op::Div => plain("/"),
        Op::Rem if of.is_float() => call("fmod"),
        Op::Rem => plain("%"),
        Op::Min | Op::Max if of.is_float() => call(&format!("f{op}")),
        Op::Not if of == Type::Bool => a.negated(),
        Op::Not => narrowed(format!("~{a}"), is_small),
        Op::And => plain("&"),
        Op::Or => plain("|"),
        Op::Xor => plain("^"),
        Op::Shl => narrowed(format!("{unsigned}{a} << ({b} & {})", of.bits() - 1), !unsigned.is_empty()),
        Op::Shr => narrowed(format!("{a} >> ({b} & {})", of.bits() - 1), is_small),
        Op::Eq => plain("=="),
        Op::Lt => plain("<"),
        Op::Le => plain("<="),
        Op::Select => narrowed(format!("{a} ? {} : {b}", operands[1]), is_small),
        Op::Cast if of.is_float() && result.is_integer() => call(&support.saturate(of, result)),
        Op::Cast => Expression::atom(format!("({name}){a}")),
        Op::Bits => call(&format!("as_{name}")),
        Op::CountOnes => call("popcount"),
        Op::LeadingZeros => call("clz"),
        Op::Abs => call("fabs"),
        Op::MulAdd => call("fma"),
        Op::RoundEven => call(&support.rounding("rint", of)),
        Op::Floor | Op::Ceil | Op::Trunc | Op::Round => call(&support.rounding(op.word(), of)),
        Op::ExpM1 => call(&support.function("expm1", of)),
        Op::Ln => call(&support.function("log", of)),
        Op::Ln1p => call(&support.function("log1p", of)),
        Op::Powf => call("pow"),
        _ if op.is_approximate() && operands.len() == 1 => call(&support.function(op.word(), of)),
        _ => call(op.word()),
    }
}
