//! The private arrays of a kernel. A CPU driver keeps them on a stack, and PoCL does not say how large they are.

use std::collections::HashMap;

use super::Outline;
use super::outline::{Macro, definitions};
use super::signature::{Declaration, Type};
use super::tokens::Token;

/// A length whose macros expand to more than this is left unknown.
const MAX_LENGTH_TOKENS: usize = 128;
/// From the loosest on. A shift is two tokens.
const OPERATORS: [&[&str]; 3] = [&["<"], &["+", "-"], &["*", "/"]];

type Macros<'a> = HashMap<&'a str, Vec<Macro<'a>>>;

impl Outline<'_> {
    /// The bytes, for each work-item, of those arrays whose lengths are plain arithmetic.
    pub fn private_bytes(&self, kernel: &str) -> u64 {
        let Some(reached) = self.words_reached_by(kernel) else { return 0 };
        let macros = self.macros();
        let elsewhere = self.words_for(&["local", "__local", "constant", "__constant", "typedef", "return", "else"]);
        let functions =
            definitions(&self.code).filter(|one| one.name.text == kernel || reached.contains(one.name.text));
        let statements = functions.flat_map(|function| function.body.split(|token| token.text == ";"));
        // A declaration starts a statement or a block.
        let pieces =
            statements.flat_map(|tokens| tokens.chunk_by(|a, b| !(matches!(a.text, "{" | "}") && b.is_name())));
        let bytes = pieces.filter_map(|tokens| {
            let words = tokens.iter().take_while(|token| token.is_name()).count();
            let (type_name, is_private) =
                (tokens[..words].iter().nth_back(1)?, !tokens[..words].iter().any(|t| elsewhere.contains(t.text)));
            is_private.then(|| elements(&tokens[words - 1..], &macros).saturating_mul(size(type_name, &macros)))
        });
        bytes.fold(0, u64::saturating_add)
    }
}

/// At least this, for a type that only the compiler knows.
fn size(type_name: &Token<'_>, macros: &Macros<'_>) -> u64 {
    let type_name = expanded(std::slice::from_ref(type_name), macros).unwrap_or_default().join(" ");
    Type::known(&Declaration { type_name, ..Declaration::default() }, &[]).map_or(1, |known| known.bytes())
}

/// The elements of all arrays in a list of declarators.
fn elements(declarators: &[Token<'_>], macros: &Macros<'_>) -> u64 {
    let mut depth = 0i64;
    let all = declarators.split(move |token| {
        depth += i64::from(matches!(token.text, "(" | "{")) - i64::from(matches!(token.text, ")" | "}"));
        depth == 0 && token.text == ","
    });
    let count = |declarator: &[Token<'_>]| {
        let bounds = declarator.get(1..)?.split_inclusive(|token| token.text == "]");
        let lengths = bounds.take_while(|bound| bound.len() > 1 && bound[0].text == "[");
        let lengths = lengths.map(|bound| value(&expanded(&bound[1..bound.len() - 1], macros)?));
        lengths.reduce(|a, b| Some(a?.saturating_mul(b?)))?
    };
    all.filter_map(count).fold(0, u64::saturating_add)
}

fn expanded<'a>(tokens: &[Token<'a>], macros: &Macros<'a>) -> Option<Vec<&'a str>> {
    let (mut pending, mut done): (Vec<&str>, _) = (tokens.iter().rev().map(|token| token.text).collect(), Vec::new());
    for _ in 0..MAX_LENGTH_TOKENS {
        let Some(word) = pending.pop() else { return Some(done) };
        match macros.get(word).map(Vec::as_slice) {
            None => done.push(word),
            Some([Macro { parameters: [], body }]) if body.len() < MAX_LENGTH_TOKENS => {
                pending.extend(body.iter().rev().map(|token| token.text));
            }
            Some(_) => return None,
        }
    }
    None
}

fn value(words: &[&str]) -> Option<u64> {
    for operators in OPERATORS {
        let mut depth = 0;
        let outermost = words.iter().rposition(|word| {
            depth += i32::from(*word == ")") - i32::from(*word == "(");
            depth == 0 && operators.contains(word)
        });
        let Some(at) = outermost else { continue };
        let (left, right) = (&words[..at], value(&words[at + 1..])?);
        return match words[at] {
            "<" => value(left.strip_suffix(&["<"])?)?.checked_shl(right.try_into().ok()?),
            "+" => value(left)?.checked_add(right),
            "-" => value(left)?.checked_sub(right),
            "*" => value(left)?.checked_mul(right),
            _ => value(left)?.checked_div(right),
        };
    }
    match words {
        ["(", inner @ .., ")"] => value(inner),
        [number] => {
            let digits = number.trim_end_matches(['u', 'U', 'l', 'L']);
            let decimal = (digits, if digits.starts_with('0') { 8 } else { 10 });
            let (digits, radix) = digits.strip_prefix("0x").map_or(decimal, |digits| (digits, 16));
            u64::from_str_radix(digits, radix).ok()
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_private_arrays_that_a_kernel_reaches_count() {
        let source = "#define SHARED __local\n#define N (2 + M)\nvoid unused() { int a[1000]; }
            int used() { REAL a[N][0x10], b, c[1 << 2] = {1, 2}; return a[5000][1]; }
            kernel void k(global int* out) { SHARED int t[512]; if (t[9]) { uchar4 d[10 - 2 * 3]; } else out[700] = used(); }";
        assert_eq!(Outline::new(source, "#define M 1\n#define REAL double").private_bytes("k"), 8 * (48 + 4) + 16);
    }
}
