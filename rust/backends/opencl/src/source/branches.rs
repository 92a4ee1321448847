//! Has the compiler tell which branches of a source's `#if`s it takes.

use std::collections::HashSet;
use std::fmt::Write;

use super::tokens::{Step, lines, step, tokenize};

const MARKER: &str = "gangway_branch_";

/// The source's directives alone, with an empty kernel in each branch.
pub(crate) fn skeleton(source: &str) -> String {
    let mut text = String::new();
    for line in lines(&tokenize(source)) {
        let (step, word) = (step(line), |at: usize| line.get(at).map_or("", |token| token.text));
        if step.is_some() || matches!(word(1), "define" | "undef" | "include") || word(2) == "OPENCL" {
            let _ = writeln!(text, "{}", &source[line[0].start..line[line.len() - 1].end()]);
        }
        if step.is_some_and(|step| step != Step::Close) {
            let _ = writeln!(text, "__kernel void {MARKER}{}(void) {{}}", line[0].directive);
        }
    }
    text
}

/// The source with spaces for its conditions, and for the branches whose kernels the skeleton does not have.
pub(crate) fn taken(source: &str, kernels: &[String]) -> String {
    let taken: HashSet<u32> = kernels.iter().filter_map(|name| name.strip_prefix(MARKER)?.parse().ok()).collect();
    let (mut text, mut open) = (source.as_bytes().to_vec(), Vec::new());
    for run in tokenize(source).chunk_by(|a, b| a.directive == b.directive) {
        let step = step(run);
        if step.is_some_and(|step| step != Step::Open) {
            open.pop();
        }
        if step.is_some_and(|step| step != Step::Close) {
            open.push(taken.contains(&run[0].directive));
        }
        if step.is_some() || open.last() == Some(&false) {
            run.iter().for_each(|token| text[token.start..token.end()].fill(b' '));
        }
    }
    String::from_utf8(text).expect("whole characters were replaced")
}
