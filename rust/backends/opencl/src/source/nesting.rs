//! How deep a compiler must recurse for a source. One that runs out of stack ends the process.

use std::collections::HashMap;

use gangway_hal::{Result, bail};

use super::Outline;
use super::outline::Macro;
use super::tokens::{Token, lines};

/// Clang takes a few KiB of stack for each.
const MAX_DEPTH: usize = 20_000;
const NESTING_WORDS: [&str; 12] = [
    "if",
    "else",
    "for",
    "while",
    "do",
    "switch",
    "sizeof",
    "vec_step",
    "__alignof",
    "__alignof__",
    "__extension__",
    "_Alignof",
];

/// The statement that is being read between one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// Its operators, each of which may have all the others as its operand.
    chain: usize,
    /// Its commas, which are operators too unless they turn out to be those of a list.
    commas: usize,
    /// The depth of its deepest brackets.
    inner: usize,
    /// The depth of the deepest statement before it.
    earlier: usize,
    has_restarted: bool,
}

impl Level {
    fn depth(&self) -> usize {
        self.earlier.max(self.chain.saturating_add(self.inner))
    }

    fn restart(&mut self) {
        (self.earlier, self.chain, self.inner, self.has_restarted) = (self.depth(), 0, 0, true);
    }

    fn charge_commas(&mut self) {
        self.earlier = self.earlier.max(std::mem::take(&mut self.commas));
    }
}

struct Gauge<'a> {
    macros: HashMap<&'a str, Vec<Macro<'a>>>,
    /// A macro is empty while it is being measured, since it does not expand in itself.
    measured: HashMap<&'a str, Level>,
    open_macros: usize,
}

impl<'a> Gauge<'a> {
    /// The error is the token at which the limit is passed.
    fn measure(&mut self, tokens: &'a [Token<'a>]) -> std::result::Result<Level, Token<'a>> {
        let (mut level, mut outer) = (Level::default(), Vec::new());
        for (at, &token) in tokens.iter().enumerate() {
            let next = tokens.get(at + 1).map_or("", |next| next.text);
            match token.text {
                "(" | "[" | "{" => outer.push(std::mem::take(&mut level)),
                closer @ (")" | "]" | "}") => {
                    if closer != "}" {
                        level.charge_commas();
                    }
                    let inside = level.depth();
                    level = outer.pop().unwrap_or_default();
                    (level.chain, level.inner) = (level.chain + 1, level.inner.max(inside));
                    if closer == "}" && next != "else" {
                        level.restart();
                    }
                }
                ";" if next != "else" => {
                    level.charge_commas();
                    level.restart();
                }
                "," => {
                    level.commas += 1;
                    level.restart();
                }
                "." if next.starts_with(|first: char| first.is_ascii_digit()) => {}
                word if NESTING_WORDS.contains(&word) => level.chain += 1,
                word if token.is_name() => {
                    let expansion = self.expansion(word).ok_or(token)?;
                    if expansion.has_restarted {
                        level.inner = level.inner.max(expansion.earlier);
                        level.restart();
                    }
                    (level.chain, level.inner) = (level.chain + expansion.chain, level.inner.max(expansion.inner));
                }
                mark => level.chain += usize::from(mark.len() == 1 && !mark.as_bytes()[0].is_ascii_digit()),
            }
            if level.depth().max(outer.len()) > MAX_DEPTH {
                return Err(token);
            }
        }
        Ok(level)
    }

    /// `None` if it is past the limit.
    fn expansion(&mut self, name: &'a str) -> Option<Level> {
        let Some(definitions) = self.macros.remove(name) else {
            return Some(self.measured.get(name).copied().unwrap_or_default());
        };
        self.open_macros += 1;
        let mut deepest = Level::default();
        for definition in definitions {
            let level = (self.open_macros <= MAX_DEPTH).then(|| self.measure(definition.body).ok())??;
            deepest = std::cmp::max_by_key(deepest, level, Level::depth);
        }
        self.open_macros -= 1;
        self.measured.insert(name, deepest);
        Some(deepest)
    }
}

impl Outline<'_> {
    /// Whether [`Self::check_nesting`], which recurses for macros, needs a large stack itself.
    pub fn has_many_macros(&self) -> bool {
        lines(&self.directives).count() > 32
    }

    pub fn check_nesting(&self, kernel: &str) -> Result<()> {
        let mut gauge = Gauge { macros: self.macros(), measured: HashMap::new(), open_macros: 0 };
        let conditions = lines(&self.directives).filter(|line| line.len() > 1 && line[1].text.ends_with("if"));
        if let Some(token) = conditions.chain([&self.code[..]]).find_map(|tokens| gauge.measure(tokens).err()) {
            let (file, row) = self.place(token.start);
            bail!(
                Kernel,
                "the source of {kernel} has a statement with more than {MAX_DEPTH} nested or chained operators, at \
                 line {row} of {file}, which a compiler may not survive; split it"
            );
        }
        Ok(())
    }
}
