//! Puts the text of headers in place of their `#include`s, so that every build from that text sees the same files.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use gangway_hal::{Result, bail, error};

use super::body::MAX_SOURCE_BYTES;
use super::options;
use super::tokens::{Step, Token, lines, normalized, step, tokenize};

const MAX_DEPTH: usize = 64;

/// The source with its headers, or `None` if only a preprocessor can tell which files those are. A header that is in
/// none of the user's folders is left to the compiler.
pub(super) fn inline(source: &str, options: &str) -> Result<Option<String>> {
    let folders = ["."].into_iter().chain(options::folders(options)).map(PathBuf::from).collect();
    let mut inliner = Inliner { folders, is_complete: !options.contains("-include"), ..Inliner::default() };
    inliner.add(&options::directives(options), Path::new(""), 0)?;
    inliner.text.clear();
    inliner.add(source, Path::new("source.cl"), 0)?;
    Ok(inliner.is_complete.then_some(inliner.text))
}

#[derive(Default)]
struct Inliner {
    folders: Vec<PathBuf>,
    text: String,
    is_complete: bool,
    /// What each macro stands for, unless it has had several meanings.
    macros: HashMap<String, Option<String>>,
    /// The guarded headers that have been read on every way to this place, each with its guard.
    present: Vec<(PathBuf, String)>,
    /// A number for each header with `#pragma once`.
    numbers: HashMap<PathBuf, usize>,
}

impl Inliner {
    fn add(&mut self, text: &str, file: &Path, depth: usize) -> Result<()> {
        let tokens = tokenize(text);
        self.is_complete &= !tokens.iter().any(|token| token.text.starts_with("__has_include"));
        let guard = (depth > 0).then(|| self.guard(&tokens, file)).flatten();
        if let Some(Guard::Once(name)) = &guard {
            let _ = writeln!(self.text, "#ifndef {name}\n#define {name}");
        }
        if let Some(Guard::Once(name) | Guard::Written(name)) = &guard {
            self.present.push((identity(file), name.clone()));
        }
        if depth > 0 {
            self.mark(file, 1);
        }
        // For each open condition, how many headers were present before it.
        let mut conditions: Vec<usize> = Vec::new();
        let (mut copied, mut row, mut has_grown) = (0, 1, false);
        for line in lines(&tokens) {
            let (start, end) = (line[0].start, line[line.len() - 1].end());
            let word = |at: usize| line.get(at).map_or("", |token| token.text);
            let rest = |at: usize| line.get(at).map_or("", |token| &text[token.start..end]);
            let mut header = None;
            match (step(line), word(1)) {
                (Some(Step::Open), _) => conditions.push(self.present.len()),
                (Some(step), _) => {
                    let is_guard = conditions.len() == 1 && matches!(guard, Some(Guard::Written(_)));
                    let before = if step == Step::Close { conditions.pop() } else { conditions.last().copied() };
                    self.present.truncate(before.filter(|_| !is_guard).unwrap_or(usize::MAX));
                }
                (_, "define") => {
                    let meaning = self.macros.entry(word(2).into()).or_insert_with(|| Some(rest(3).into()));
                    meaning.take_if(|meaning| meaning != rest(3));
                }
                (_, "undef") => self.present.iter_mut().filter(|(_, guard)| guard == word(2)).for_each(|(file, _)| {
                    *file = PathBuf::new();
                }),
                (_, "include") => header = self.find(rest(2), file),
                (_, "include_next" | "import") => self.is_complete = false,
                _ => {}
            }
            let is_replaced = header.is_some() || depth > 0 && is_pragma_once(line);
            // A `#line` in a branch that is not taken has no effect.
            if !(is_replaced || has_grown && step(line).is_some()) {
                continue;
            }
            self.text += &text[copied..if is_replaced { start } else { end }];
            self.text.push('\n');
            row += text[copied..end].matches('\n').count();
            (copied, has_grown) = (end, true);
            if let Some(header) = header {
                self.include(&header, depth + 1)?;
            }
            self.mark(file, row);
        }
        self.text += &text[copied..];
        if depth > 0 {
            self.text += if matches!(guard, Some(Guard::Once(_))) { "\n\n#endif\n" } else { "\n\n" };
        }
        Ok(())
    }

    fn include(&mut self, header: &Path, depth: usize) -> Result<()> {
        let (name, identity) = (header.display(), identity(header));
        if let Some((_, guard)) = self.present.iter().find(|(present, _)| *present == identity) {
            let _ =
                writeln!(self.text, "#ifndef {guard}\n#error \"Gangway took {guard} for a guard that is set\"\n#endif");
            return Ok(());
        }
        if depth > MAX_DEPTH {
            // Conditions may keep the compiler from getting here.
            let _ = writeln!(self.text, "#error \"#include is nested more than {MAX_DEPTH} deep\"");
            return Ok(());
        }
        let (mut bytes, room) = (Vec::new(), MAX_SOURCE_BYTES.saturating_sub(self.text.len()));
        File::open(header)
            .and_then(|file| file.take(room as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| error!(Kernel, "the header {name} cannot be read: {cause}"))?;
        if bytes.len() > room {
            bail!(
                Kernel,
                "with the header {name}, the source is over the limit of {MAX_SOURCE_BYTES} bytes; give each header \
                 that is included many times a guard"
            );
        }
        if bytes.contains(&0) {
            bail!(Kernel, "the header {name} has a NUL character, as UTF-16 does; save it as UTF-8");
        }
        self.add(&normalized(&String::from_utf8_lossy(&bytes)), header, depth)
    }

    fn find(&mut self, written: &str, includer: &Path) -> Option<PathBuf> {
        let written = self.macros.get(written).and_then(Option::as_deref).unwrap_or(written);
        let between = |open, close| written.strip_prefix(open)?.strip_suffix(close);
        let beside = includer.parent().filter(|_| written.starts_with('"'));
        let Some(name) = between('"', '"').or_else(|| between('<', '>')) else {
            self.is_complete = false;
            return None;
        };
        let folders = beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        folders.map(|folder| folder.join(name)).find(|path| path.is_file())
    }

    /// Says that the next line is this row of this file.
    fn mark(&mut self, file: &Path, row: usize) {
        let name = file.to_string_lossy().replace(|next: char| matches!(next, '"' | '\\') || next.is_control(), "/");
        let _ = writeln!(self.text, "#line {row} \"{name}\"");
    }

    fn guard(&mut self, tokens: &[Token<'_>], file: &Path) -> Option<Guard> {
        if lines(tokens).any(is_pragma_once) {
            let next = self.numbers.len();
            return Some(Guard::Once(format!("GANGWAY_ONCE_{}", self.numbers.entry(identity(file)).or_insert(next))));
        }
        let mut all = tokens.chunk_by(|a, b| a.directive == b.directive);
        let words = |line: &[Token<'_>]| line.iter().map(|token| token.text.to_owned()).collect::<Vec<_>>();
        let (test, definition) = (words(all.next()?.get(..3)?), words(all.next()?.get(..3)?));
        if test[..2] != ["#", "ifndef"] || definition != ["#", "define", &test[2]] {
            return None;
        }
        let mut depth = 1;
        let end = all.by_ref().filter_map(step).find(|&step| {
            depth += i32::from(step == Step::Open) - i32::from(step == Step::Close);
            depth == 0 || depth == 1 && step == Step::Switch
        });
        (end == Some(Step::Close) && all.next().is_none()).then(|| Guard::Written(test[2].clone()))
    }
}

/// The macro that keeps a header from being read twice.
enum Guard {
    Written(String),
    /// Ours, for `#pragma once`.
    Once(String),
}

fn is_pragma_once(line: &[Token<'_>]) -> bool {
    line.iter().map(|token| token.text).eq(["#", "pragma", "once"])
}

fn identity(file: &Path) -> PathBuf {
    fs::canonicalize(file).unwrap_or_else(|_| file.to_owned())
}
