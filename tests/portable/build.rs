//! Writes random portable kernels: as many as `PORTABLE_PROGRAMS` says, from the seed `PORTABLE_SEED` on.

use std::fmt::Write;
use std::{env, fs, path::Path};

const TYPES: [&str; 11] = ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "usize", "f32", "f64"];

struct Writer {
    random: fastrand::Rng,
    /// Each with its type, and whether it is mutable.
    locals: Vec<(String, &'static str, bool)>,
    loops: Vec<usize>,
    names: usize,
}

impl Writer {
    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())]
    }

    fn local(&mut self, test: impl Fn(&str, bool) -> bool) -> Option<(String, &'static str)> {
        let fitting: Vec<_> = self.locals.iter().filter(|(_, ty, mutable)| test(ty, *mutable)).collect();
        self.random.choice(fitting).map(|(name, ty, _)| (name.clone(), *ty))
    }

    /// It is mostly inside; only an armed launch goes outside.
    fn index(&mut self, length: &str, depth: usize) -> String {
        let (any, shift) = (self.number("usize", depth), self.random.i32(-3..4));
        match self.random.u8(..12) {
            0 => format!("({any}) % ({length} + armed as usize)"),
            1..4 => format!("(at.x() as i32 + {shift}).clamp(0, {length} as i32 - 1) as usize"),
            4 => format!("(at.linear() * {} + 1).min({length} - 1)", shift + 3),
            5 => format!("(at.linear() + 5) % {length}"),
            _ => format!("({any}) % {length}"),
        }
    }

    fn number(&mut self, ty: &'static str, depth: usize) -> String {
        let (is_float, other) = (ty.starts_with('f'), self.pick(&TYPES));
        let Some(depth) = depth.checked_sub(1) else {
            return match (self.random.u8(..9), self.local(|own, _| own == ty), self.local(|_, _| true)) {
                (0..3, Some((name, _)), _) => name,
                (0..5, _, Some((name, _))) => format!("({name} as {ty})"),
                (5, ..) => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
                (6, ..) => format!("({} as {ty})", self.pick(&["at.x()", "at.y()", "at.linear()", "at.width()"])),
                _ => format!("{}{ty}", self.random.u8(..100)),
            };
        };
        let a = self.number(ty, depth);
        match self.random.u8(..14) {
            0..3 => format!("({a} {} {})", self.pick(&["+", "-", "*"]), self.number(ty, depth)),
            3 | 4 => format!("({} as {ty})", self.number(other, depth)),
            5 => format!("(if {} {{ {a} }} else {{ {} }})", self.condition(depth), self.number(ty, depth)),
            6 => format!("(data[{}] as {ty})", self.index("data.len()", depth)),
            7 => format!("(own[{}] as {ty})", self.index("own.len()", depth)),
            8 | 9 if is_float => format!("({a} {} {})", self.pick(&["/", "%"]), self.number(ty, depth)),
            // The sign of a tied zero is open.
            10 if is_float => format!("({a}.{}({}) + 0.0)", self.pick(&["min", "max"]), self.number(ty, depth)),
            11 if is_float => format!("{a}.mul_add({}, {})", self.number(ty, 0), self.number(ty, 0)),
            _ if is_float => format!(
                "{a}.{}()",
                self.pick(&["abs", "sqrt", "floor", "ceil", "round", "trunc", "round_ties_even", "fract"])
            ),
            8 => format!("({a} {} {})", self.pick(&["&", "|", "^", "<<", ">>"]), self.number(ty, depth)),
            9 => format!("({a} {} ({} & 63 | !armed as {ty}))", self.pick(&["/", "%"]), self.number(ty, depth)),
            10 => format!(
                "({a}.{}() as {ty})",
                self.pick(&["count_ones", "leading_zeros", "trailing_zeros", "swap_bytes", "reverse_bits"])
            ),
            11 => format!(
                "{a}.{}({} & 7)",
                self.pick(&["rotate_left", "rotate_right", "pow", "saturating_pow"]),
                self.number("u32", depth)
            ),
            _ => {
                let method = self.pick(&[
                    "min",
                    "max",
                    "saturating_add",
                    "saturating_sub",
                    "saturating_mul",
                    "abs_diff",
                    "midpoint",
                ]);
                format!("({a}.{method}({}) as {ty})", self.number(ty, depth))
            }
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        let ty = self.pick(&TYPES);
        match self.random.u8(..6) {
            0 if depth > 0 => format!(
                "({} {} {})",
                self.condition(depth - 1),
                self.pick(&["&&", "||", "^"]),
                self.condition(depth - 1)
            ),
            1 | 2 => format!("(data[at.linear()] >> {} & 1 == 0)", self.random.u8(..8)),
            _ => format!(
                "({} {} {})",
                self.number(ty, depth),
                self.pick(&["<", "<=", "==", "!=", ">", ">="]),
                self.number(ty, 0)
            ),
        }
    }

    fn block(&mut self, depth: usize) -> String {
        let known = self.locals.len();
        let mut text: String = (0..self.random.usize(2..5)).map(|_| self.statement(depth) + "\n").collect();
        for (name, ty, _) in self.locals.split_off(known) {
            let bits = if ty.starts_with('f') { format!("bits({name} as f64)") } else { format!("{name} as i64") };
            let _ = writeln!(text, "out[{0}] = out[{0}] * 31 + {bits};", self.random.usize(..4));
        }
        text
    }

    fn statement(&mut self, depth: usize) -> String {
        self.names += 1;
        let (number, ty, target) = (self.names, self.pick(&TYPES), self.local(|_, mutable| mutable));
        match (self.random.u8(if depth > 0 { 0..16 } else { 0..9 }), target) {
            (2 | 3, Some((name, ty))) => format!("{name} {}= {};", self.pick(&["", "+", "-"]), self.number(ty, 2)),
            (4, _) => format!("own[{}] = {};", self.index("own.len()", 1), self.number("i32", 1)),
            (5, _) => format!("out[{}] ^= {};", self.index("out.len()", 1), self.number("i64", 1)),
            (6 | 7, _) if !self.loops.is_empty() => {
                let label = self.pick(&self.loops.clone());
                format!("if {} {{ {} 'l{label}; }}", self.condition(1), self.pick(&["break", "continue"]))
            }
            (8, _) if self.random.bool() => format!("assert!(!armed || {});", self.condition(1)),
            (8, _) => format!("if {} && data[at.linear()] & 3 == 0 {{ return; }}", self.condition(1)),
            (9 | 10, _) => {
                format!("if {} {{\n{}}} else {{\n{}}}", self.condition(1), self.block(depth - 1), self.block(depth - 1))
            }
            (11, _) => {
                let (value, guard) = (self.number("u8", 1), self.condition(0));
                format!(
                    "match {value} % 8 {{\n0 | 5 => {{\n{}}}\n1..=3 if {guard} => {{\n{}}}\n_ => {{}}\n}}",
                    self.block(0),
                    self.block(depth - 1)
                )
            }
            (12.., _) => {
                let (count, known) = (format!("({} % 5)", self.number("u8", 1)), self.locals.len());
                let head = match self.random.u8(..5) {
                    0 => format!(
                        "let mut v{number} = 0u8;\n'l{number}: while v{number} < 6 && {} {{\nv{number} += 1;",
                        self.condition(0)
                    ),
                    1 => format!("'l{number}: for v{number} in 0..3u8 {{"),
                    2 => format!("'l{number}: for v{number} in (1..={count}).rev().step_by(2) {{"),
                    _ => format!("'l{number}: for v{number} in 0..{count} {{"),
                };
                self.locals.push((format!("v{number}"), "u8", false));
                self.loops.push(number);
                let body = self.block(depth - 1);
                self.loops.pop();
                self.locals.truncate(known);
                format!("{head}\n{body}}}")
            }
            _ => {
                let (value, mutable) = (self.number(ty, 2), self.random.bool());
                self.locals.push((format!("v{number}"), ty, mutable));
                format!("let {}v{number} = {value};", if mutable { "mut " } else { "" })
            }
        }
    }
}

fn setting(name: &str, otherwise: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).map_or(otherwise, |text| text.parse().expect("it is a number"))
}

fn main() {
    let (first, count) = (setting("PORTABLE_SEED", 0), setting("PORTABLE_PROGRAMS", 12));
    let (mut text, mut kernels, mut entries) = (String::new(), String::new(), String::new());
    for seed in first..first + count {
        let mut writer =
            Writer { random: fastrand::Rng::with_seed(seed), locals: Vec::new(), loops: Vec::new(), names: 0 };
        let (body, strategy) = (writer.block(2) + &writer.block(1), if seed % 6 == 5 { "one_by_one" } else { "lanes" });
        let _ = writeln!(
            text,
            "#[gangway_kernel::portable({strategy})]
#[allow(warnings, unconditional_panic, clippy::all)]
mod program_{seed} {{
use gangway_kernel::Index;
fn bits(real: f64) -> i64 {{ if real.is_nan() {{ 1 }} else {{ real.to_bits() as i64 }} }}
#[kernel]
pub fn random_{seed}(at: Index, armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {{
let mut own = [1, 2, 3, 4, 5];
{body}}}
}}"
        );
        let _ = write!(kernels, "program_{seed}::random_{seed}, ");
        let _ = write!(entries, "(\"random_{seed}\", program_{seed}::random_{seed}), ");
    }
    let _ = writeln!(text, "pub const RANDOM: &[(&str, Function)] = &[{entries}];\nexport_with!({kernels});");
    fs::write(Path::new(&env::var("OUT_DIR").expect("Cargo sets it")).join("random.rs"), text).expect("it is writable");
}
