//! Gives the author's names to the OpenCL C, changed only where they are taken.

use std::collections::{HashMap, HashSet};

/// Keywords, types, macros of compilers, and the functions that a translation calls.
const RESERVED: &str = "asm auto barrier bool break case char clz complex const constant continue default do double else \
    enum extern fabs false float fma fmax fmin fmod for generic global goto half if imaginary inline int kernel linux \
    local long main max min pipe popcount private quad read_only read_write register restrict return short signed sizeof \
    static struct switch true typedef typeof uchar uint ulong uniform union unix unsigned ushort vec_step void volatile \
    while write_only acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh exp exp2 expm1 floor hypot log log10 \
    log1p log2 pow rint round sin sinh sqrt tan tanh trunc defined printf";
const TYPES: [&str; 12] =
    ["bool", "char", "double", "float", "half", "int", "long", "short", "uchar", "uint", "ulong", "ushort"];
const PREFIXES: [&str; 10] = ["_", "as_", "atom", "cl_", "cles_", "end_", "gangway", "get_", "memory_", "CL"];

#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    counts: HashMap<String, usize>,
}

impl Names {
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut stem: String =
            wanted.chars().take(100).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic())
            || PREFIXES.iter().any(|it| stem.starts_with(it))
        {
            stem.insert_str(0, "my_");
        }
        let is_vector = TYPES.contains(&stem.trim_end_matches(|last: char| last.is_ascii_digit()));
        let may_be_macro = !stem.contains(|letter: char| letter.is_ascii_lowercase());
        if is_vector || may_be_macro || stem.ends_with("_t") || RESERVED.split(' ').any(|word| word == stem) {
            stem.push_str("_v");
        }
        let count = self.counts.entry(stem.clone()).or_default();
        loop {
            *count += 1;
            let name = if *count == 1 { stem.clone() } else { format!("{stem}_{count}") };
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}
