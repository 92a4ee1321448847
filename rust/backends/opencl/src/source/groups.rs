//! Whether a kernel can tell how its range is cut into groups and launches. Any doubt means that it can.

use std::collections::{HashMap, HashSet};

use super::Outline;
use super::tokens::Token;

const GROUP_FUNCTION_PARTS: [&str; 13] = [
    "barrier",
    "get_local_",
    "get_group_id",
    "get_num_groups",
    "get_enqueued_local_size",
    "get_global_offset",
    "get_global_linear_id",
    "work_group_",
    "sub_group",
    "__asm",
    "amdgcn_",
    "__nvvm",
    "__spirv",
];

impl Outline<'_> {
    /// Whether the kernel, or anything that it calls, may ask about its group or wait for it.
    pub fn may_see_groups(&self, kernel: &str) -> bool {
        if self.includes_files() || self.has_other_spellings() {
            return true;
        }
        let pastes = self.directives.windows(2).any(|pair| pair[0].text == "#" && pair[1].text == "#");
        let words = if pastes { None } else { self.words_reached_by(kernel) };
        let words = words.unwrap_or_else(|| self.code.iter().chain(&self.directives).map(|token| token.text).collect());
        let is_there = |part: &&str| words.iter().any(|word| word.contains(part)) || pastes && can_paste(part, &words);
        words.contains("asm") || GROUP_FUNCTION_PARTS.iter().any(is_there)
    }

    /// All words but those in the bodies of functions that it surely does not call.
    pub(super) fn words_reached_by(&self, kernel: &str) -> Option<HashSet<&str>> {
        if !self.is_balanced() {
            return None;
        }
        let mut unreached: HashMap<&str, Vec<&[Token<'_>]>> = HashMap::new();
        let (mut reached, mut words) = (vec![&self.directives[..]], HashSet::new());
        for block in self.blocks() {
            // A directive before the brace may choose among several names.
            match block.definition.filter(|found| found.name.directives_before == block.tokens[0].directives_before) {
                Some(definition) => unreached.entry(definition.name.text).or_default().push(block.tokens),
                None => reached.push(block.tokens),
            }
        }
        reached.extend(unreached.remove(kernel)?);
        while let Some(tokens) = reached.pop() {
            for token in tokens.iter().filter(|token| words.insert(token.text)) {
                reached.extend(unreached.remove(token.text).into_iter().flatten());
            }
        }
        Some(words)
    }
}

/// Whether several of the words, joined, can have `part` in them.
fn can_paste(part: &str, words: &HashSet<&str>) -> bool {
    let mut joints: Vec<usize> = Vec::new();
    for at in 1..part.len() {
        let is_joint = joints.iter().any(|&joint| words.contains(&part[joint..at]));
        if is_joint || words.iter().any(|word| word.ends_with(&part[..at])) {
            joints.push(at);
        }
    }
    joints.iter().any(|&joint| words.iter().any(|word| word.starts_with(&part[joint..])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_kernel_can_reach_decides_whether_it_sees_groups() {
        let source =
            "void wait(); void wait() { barrier(1); } void indirect() { wait(); } kernel void a() { indirect(); }
            kernel void b() { get_global_id(0); /* barrier */ }";
        let sees = |before: &str, name| Outline::new(&format!("{before}{source}"), "").may_see_groups(name);
        assert!(sees("", "a") && !sees("", "b") && sees("", "made_by_a_macro"));
        for doubt in ["#define SYNC wait()\n", "#include <a.h>\n", "#if A\n{\n#else\n}\n#endif\n", "MAKE({ wait(); })"]
        {
            assert!(sees(doubt, "b"), "{doubt}");
        }
        let generic = "#define MAKE(T) kernel void add_##T(global T* b) { b[get_global_id(0)]++; }\nMAKE(int)";
        assert!(!Outline::new(generic, "").may_see_groups("add_int"));
    }
}
