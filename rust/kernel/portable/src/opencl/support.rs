//! The functions and types that a translation needs before its kernel. Each method gives the name of one.

use super::expression::{Expression, c_type, compute, literal};
use crate::{Atomic, Op, Type};

/// The plug-in ABI's code of the operator `And`, which only `Or` follows.
const LOGICAL_AND: usize = 8;

#[derive(Default)]
pub struct Support(Vec<(String, String)>);

impl Support {
    pub fn text(&self) -> String {
        self.0.iter().map(|(_, text)| format!("{text}\n\n")).collect()
    }

    fn define(&mut self, name: &str, text: impl FnOnce(&mut Self, &str) -> String) -> String {
        let name = format!("gangway_{name}");
        if self.0.iter().all(|(known, _)| *known != name) {
            let text = text(self, &name);
            self.0.push((name.clone(), text));
        }
        name
    }

    pub fn block(&mut self, ty: Type, width: u64) -> String {
        let t = c_type(ty);
        self.define(&format!("{t}_{width}"), |_, name| format!("typedef struct {{ {t} at[{width}]; }} {name};"))
    }

    pub fn fail(&mut self) -> String {
        self.define("fail", |_, name| {
            format!(
                "void {name}(__global uint* record, uint ticket, uint code, ulong index, ulong count) {{
    if (atomic_xchg(record, ticket) != ticket) {{
        record[1] = code;
        record[2] = (uint)index;
        record[3] = (uint)(index >> 32);
        record[4] = (uint)count;
        record[5] = (uint)(count >> 32);
    }}
}}"
            )
        })
    }

    /// Rust's `as`. Drivers differ in what their own saturating conversions make of NaN.
    pub fn saturate(&mut self, from: Type, to: Type) -> String {
        let ((least, greatest), f, t) = (to.range(), c_type(from), c_type(to));
        let [low, high] = [least, greatest + 1].map(|bound| literal(from, from.round(bound as f64)));
        let [least, greatest] = [least, greatest].map(|bound| literal(to, to.wrap(bound)));
        self.define(&format!("{f}_as_{t}"), |_, name| {
            format!("{t} {name}({f} x) {{\n    return x != x ? 0 : x <= {low} ? {least} : x >= {high} ? {greatest} : ({t})x;\n}}")
        })
    }

    /// PoCL's functions convert their argument to an integer. Where its compiler can foresee that this overflows, it
    /// drops the code around the call. So they get only arguments that they must work on.
    fn guarded(&mut self, function: &str, ty: Type, has_work: &str) -> String {
        let t = c_type(ty);
        self.define(&format!("{function}_{t}"), |_, name| {
            format!("{t} {name}({t} x) {{\n    return {has_work} ? {function}(x) : x;\n}}")
        })
    }

    pub fn function(&mut self, function: &str, ty: Type) -> String {
        self.guarded(function, ty, "x == x")
    }

    pub fn rounding(&mut self, function: &str, ty: Type) -> String {
        self.guarded(function, ty, if ty == Type::F32 { "fabs(x) < 0x1p23f" } else { "fabs(x) < 0x1p52" })
    }

    fn of_two(&mut self, op: Op, ty: Type, operands: [&str; 2]) -> String {
        compute(op, ty, ty, &operands.map(|name| Expression::atom(name.into())), self).bare()
    }

    pub fn combine(&mut self, ty: Type) -> String {
        let t = c_type(ty);
        self.define(&format!("reduce_{t}"), |support, name| {
            let ops = [Op::Add, Op::Mul, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor];
            let ops = ops[..if ty.is_float() { 4 } else { 7 }].iter().zip(1..);
            let cases: String =
                ops.map(|(&op, code)| format!("    if (op == {code}) return {};\n", support.of_two(op, ty, ["a", "b"]))).collect();
            format!(
                "{t} {name}(uint op, {t} a, {t} b) {{\n{cases}    return op == {LOGICAL_AND} ? (a != 0) & (b != 0) : (a != 0) | (b != 0);\n}}"
            )
        })
    }

    pub fn accumulate(&mut self, ty: Type) -> String {
        let t = c_type(ty);
        self.define(&format!("accumulate_{t}"), |support, name| {
            let quick = match native(Atomic::Add, ty) {
                Some(add) => format!("    if (op == 1) return {add}(at, a);\n"),
                None => String::new(),
            };
            let change = retrying(ty, &format!("{}(op, old, a)", support.combine(ty)));
            format!("{t} {name}(uint op, volatile __global {t}* at, {t} a) {{\n{quick}{change}}}")
        })
    }

    pub fn normalize(&mut self, ty: Type) -> String {
        let t = c_type(ty);
        self.define(&format!("normalize_{t}"), |support, name| {
            format!(
                "void {name}(uint op, __global {t}* all, ulong first, ulong count) {{
    const ulong indices = (ulong)get_global_size(0) * get_global_size(1) * get_global_size(2);
    for (ulong i = first; op >= {LOGICAL_AND} && i < count; i += indices) {}(op, all + i, op == {LOGICAL_AND});
}}",
                support.accumulate(ty)
            )
        })
    }

    /// It takes a pointer and the operands.
    pub fn atomic(&mut self, op: Atomic, ty: Type) -> String {
        if let Some(name) = native(op, ty) {
            return name;
        }
        let t = c_type(ty);
        self.define(&format!("{op}_{t}"), |support, name| {
            let mut with = |op| support.of_two(op, ty, ["old", "a"]);
            let new = match op {
                Atomic::Load => "old".into(),
                Atomic::Store | Atomic::Swap => "a".into(),
                Atomic::Exchange => "old == a ? b : old".into(),
                Atomic::Add => with(Op::Add),
                Atomic::Sub => with(Op::Sub),
                Atomic::Min => with(Op::Min),
                Atomic::Max => with(Op::Max),
                Atomic::And => with(Op::And),
                Atomic::Or => with(Op::Or),
                Atomic::Xor => with(Op::Xor),
            };
            let operands: String = ["a", "b"][..op.arity()].iter().map(|operand| format!(", {t} {operand}")).collect();
            format!("{t} {name}(volatile __global {t}* at{operands}) {{\n{}}}", retrying(ty, &new))
        })
    }
}

fn native(op: Atomic, ty: Type) -> Option<String> {
    let is_basic = matches!(op, Atomic::Store | Atomic::Swap | Atomic::Exchange | Atomic::Add | Atomic::Sub);
    let name = match op {
        Atomic::Load => return None,
        Atomic::Store | Atomic::Swap => "xchg",
        Atomic::Exchange => "cmpxchg",
        _ => op.word().trim_start_matches("fetch_"),
    };
    match ty {
        Type::I32 | Type::U32 => Some(format!("atomic_{name}")),
        Type::I64 | Type::U64 if is_basic => Some(format!("atom_{name}")),
        _ => None,
    }
}

/// Statements that replace `old`, the number at `at`, by `new`, and return it. A small one is part of a word.
fn retrying(ty: Type, new: &str) -> String {
    let (t, bits) = (c_type(ty), c_type(ty.integer(false)));
    let (word, family) = if ty.bytes() == 8 { ("ulong", "atom") } else { ("uint", "atomic") };
    let (place, old, wanted) = if ty.bytes() >= 4 {
        (format!("(volatile __global {word}*)at;"), format!("as_{t}(seen)"), format!("as_{word}(({t})({new}))"))
    } else {
        (
            "(volatile __global uint*)((volatile __global uchar*)at - (size_t)at % 4);\n    \
             const uint shift = (size_t)at % 4 * 8;"
                .into(),
            format!("({t})(seen >> shift)"),
            format!("seen ^ (uint)({bits})(old ^ ({t})({new})) << shift"),
        )
    };
    format!(
        "    volatile __global {word}* word = {place}
    for ({word} seen = {family}_add(word, ({word})0);;) {{
        const {t} old = {old};
        const {word} found = {family}_cmpxchg(word, seen, {wanted});
        if (found == seen) return old;
        seen = found;
    }}\n"
    )
}
