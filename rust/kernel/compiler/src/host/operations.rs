//! Operations as Rust text: on single numbers, and on the lanes of `gangway-kernel`, whose instructions are `s`.
//!
//! A lane has 32 or 64 bits, so a small integer is kept extended.

use gangway_portable::{Op, Type};

pub fn constant(ty: Type, bits: u64) -> String {
    match ty {
        Type::Bool => (bits != 0).to_string(),
        Type::F32 | Type::F64 => format!("{ty}::from_bits({bits})"),
        _ => format!("({}{ty})", ty.number(bits)),
    }
}

/// `of` is the type of the last operand. It cannot panic, since lanes that are off hold anything.
pub fn scalar(op: Op, of: Type, result: Type, operands: &[String]) -> String {
    use Op::*;
    let (a, b) = (&operands[0], &operands[operands.len() - 1]);
    let call = |name: &str| format!("{of}::{name}({})", operands.join(", "));
    let sign = |sign: &str| format!("({a} {sign} {b})");
    match op {
        Add | Sub | Mul | Neg if of.is_integer() => call(&format!("wrapping_{op}")),
        Div | Rem if of.is_integer() => format!("{}.unwrap_or(0)", call(&format!("checked_{op}"))),
        Shl | Shr => format!("{of}::wrapping_{op}({a}, {b} as u32)"),
        Add => sign("+"),
        Sub => sign("-"),
        Mul => sign("*"),
        Div => sign("/"),
        Rem => sign("%"),
        And => sign("&"),
        Or => sign("|"),
        Xor => sign("^"),
        Eq => sign("=="),
        Lt => sign("<"),
        Le => sign("<="),
        Neg => format!("(-{a})"),
        Not => format!("(!{a})"),
        Select => format!("(if {a} {{ {} }} else {{ {b} }})", operands[1]),
        Cast => format!("({a} as {result})"),
        Bits if of.is_float() => format!("({} as {result})", call("to_bits")),
        Bits => format!("{result}::from_bits({a} as _)"),
        CountOnes | LeadingZeros => format!("({} as {of})", call(op.word())),
        // Those of `std` lose all their digits for some arguments.
        Asinh | Acosh | Atanh => format!("(l::{op}({a} as f64) as {of})"),
        _ => call(op.word()),
    }
}

/// The suffix of the instructions for a type's bits.
pub fn size(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "mask",
        _ if ty.bytes() == 8 => "64",
        _ => "32",
    }
}

pub fn splat(ty: Type, value: &str) -> String {
    if ty == Type::Bool {
        format!("s.mask(if {value} {{ !0 }} else {{ 0 }})")
    } else {
        format!("<{ty} as l::Lane>::splat(s, {value})")
    }
}

/// Extends a small integer again after its upper bits have changed.
fn narrowed(ty: Type, text: String) -> String {
    let unused = || splat(Type::U32, &(32 - ty.bits()).to_string());
    match ty {
        Type::I8 | Type::I16 => format!("s.shr_i32(s.shl_32({text}, {0}), {0})", unused()),
        Type::U8 | Type::U16 => format!("s.and_32({text}, {})", splat(Type::U32, &ty.wrap(-1).to_string())),
        _ => text,
    }
}

/// The type of a whole lane.
fn lane(ty: Type) -> Type {
    if ty.bytes() >= 4 { ty } else { Type::I32.integer(ty.is_signed()) }
}

/// Whether lanes compute this function together.
pub fn has_formula(op: Op, of: Type) -> bool {
    use Op::*;
    matches!(op, Exp | Ln | Sin | Cos)
        || of == Type::F32 && matches!(op, Tanh | Exp2 | Log2 | Log10 | Powf | Atan | Atan2)
}

/// `mask` has the lanes whose results matter.
pub fn vector(op: Op, of: Type, result: Type, operands: &[String], mask: &str) -> String {
    use Op::*;
    let (a, b, bits, own) = (&operands[0], &operands[operands.len() - 1], size(of), lane(of));
    let call = |suffix: &dyn std::fmt::Display| format!("s.{op}_{suffix}({})", operands.join(", "));
    let number = |ty: Type, number: i128| splat(ty, &constant(ty, ty.wrap(number)));
    let word = own.integer(false);
    let quotient = || format!("l::div_{}(s, {a}, {b}, {mask})", if of.bytes() < 4 { Type::I32 } else { of });
    match op {
        Select => call(&bits),
        Not if of == Type::Bool => format!("s.xor_mask({a}, s.mask(!0))"),
        And | Or | Xor => call(&bits),
        Bits => a.clone(),
        Cast => cast(of, result, a),
        Neg if of.is_float() => format!("s.xor_{bits}({a}, {})", number(word, 1 << (of.bits() - 1))),
        Abs => format!("s.and_{bits}({a}, {})", number(word, (1 << (of.bits() - 1)) - 1)),
        Add | Sub | Mul | Div | Min | Max | Sqrt | MulAdd | Floor | Ceil | Trunc | RoundEven | Eq | Lt | Le
            if of.is_float() =>
        {
            call(&of)
        }
        Round => format!("l::round_{of}(s, {a})"),
        _ if has_formula(op, of) => format!("l::{op}_{of}(s, {}, {mask})", operands.join(", ")),
        Div => narrowed(of, quotient()),
        Rem if of.is_integer() => narrowed(of, format!("s.sub_{bits}({a}, s.mul_{bits}({}, {b}))", quotient())),
        Add | Sub | Mul => narrowed(of, call(&bits)),
        Neg => narrowed(of, format!("s.sub_{bits}({}, {a})", number(of, 0))),
        Not => format!("s.xor_{bits}({a}, {})", number(of, -1)),
        Shl => narrowed(of, format!("s.shl_{bits}({a}, s.and_{bits}({b}, {}))", number(of, (of.bits() - 1).into()))),
        Shr => format!("s.shr_{own}({a}, s.and_{bits}({b}, {}))", number(of, (of.bits() - 1).into())),
        Min | Max | Lt => call(&own),
        Eq => call(&bits),
        Le => format!("s.xor_mask(s.lt_{own}({b}, {a}), s.mask(!0))"),
        _ => {
            let each = scalar(op, of, result, &["a".to_owned(), "b".to_owned()][..operands.len()]);
            format!("l::each(s, {a}, {b}, #[inline(always)] |a: {of}, b: {of}| {each})")
        }
    }
}

fn cast(from: Type, to: Type, a: &str) -> String {
    use Type::*;
    let number = |ty: Type, number: i128| splat(ty, &constant(ty, ty.wrap(number)));
    match (lane(from), lane(to)) {
        _ if from == Bool => format!("s.select_{}({a}, {}, {})", size(to), number(to, 1), number(to, 0)),
        (F32 | F64, _) if to.bytes() < 4 => {
            format!(
                "s.min_i32(s.max_i32(s.{from}_as_i32({a}), {}), {})",
                number(to, to.range().0),
                number(to, to.range().1)
            )
        }
        (F32, I64 | U64) => format!("s.f64_as_{to}(s.f32_as_f64({a}))"),
        (F32 | F64, _) => format!("s.{from}_as_{to}({a})"),
        (_, F32 | F64) => format!("s.{}_as_{to}({a})", if from.bytes() < 4 { I32 } else { from }),
        (I32 | U32, I64 | U64) => format!("s.{}_as_64({a})", lane(from)),
        (I64 | U64, I32 | U32) => narrowed(to, format!("s.low_32({a})")),
        _ => narrowed(to, a.to_owned()),
    }
}
