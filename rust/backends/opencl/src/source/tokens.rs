//! Cuts OpenCL C into tokens, without preprocessing it.

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    /// A word, a literal, or one byte of punctuation.
    pub text: &'a str,
    pub start: usize,
    /// Which directive it is part of, counting from 1; 0 for ordinary code.
    pub directive: u32,
    pub directives_before: u32,
    /// Whether it lies between an `#if` and its `#endif`.
    pub conditional: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| !first.is_ascii_digit() && is_word_character(first))
    }
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$') || !character.is_ascii()
}

/// The same program with no byte-order mark, with line feeds, and with no line continued in the middle of a token.
pub(super) fn normalized(source: &str) -> String {
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (mut text, mut put_off) = (String::with_capacity(source.len()), 0);
    for line in source.split_inclusive('\n') {
        // Compilers allow spaces after the backslash.
        let continued = line.trim_ascii_end().strip_suffix('\\').filter(|_| line.ends_with('\n'));
        let line = continued.unwrap_or(line);
        let (glued, rest) = line.split_at(line.find([' ', '\t', '\n']).unwrap_or(line.len()));
        let (glued, rest) = if text.ends_with([' ', '\t', '\n']) && put_off == 1 { ("", line) } else { (glued, rest) };
        text += glued;
        if !rest.is_empty() {
            text += &"\\\n".repeat(std::mem::take(&mut put_off));
        }
        text += rest;
        put_off += usize::from(continued.is_some());
    }
    text
}

/// What a directive does to the conditions that are open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Open,
    Switch,
    Close,
}

pub(super) fn step(line: &[Token<'_>]) -> Option<Step> {
    match line.get(1).filter(|word| word.directive != 0)?.text {
        "if" | "ifdef" | "ifndef" => Some(Step::Open),
        "elif" | "elifdef" | "elifndef" | "else" => Some(Step::Switch),
        "endif" => Some(Step::Close),
        _ => None,
    }
}

/// The tokens of each directive.
pub(super) fn lines<'a, 'b>(tokens: &'b [Token<'a>]) -> impl Iterator<Item = &'b [Token<'a>]> {
    tokens.chunk_by(|a, b| a.directive == b.directive).filter(|line| line[0].directive != 0)
}

/// The file and the row that the compiler gives to this byte.
pub(super) fn place(source: &str, at: usize) -> (&str, usize) {
    let before = &source.as_bytes()[..at.min(source.len())];
    let marked = before.rsplit(|&byte| byte == b'\n').enumerate().skip(1).find_map(|(rows, line)| {
        let (row, file) = str::from_utf8(line.strip_prefix(b"#line ")?).ok()?.split_once(' ')?;
        Some((file.trim_matches('"'), row.parse::<u32>().ok()? as usize + rows - 1))
    });
    marked.unwrap_or_else(|| ("source.cl", before.split(|&byte| byte == b'\n').count()))
}

/// The source must be [`normalized`].
pub(super) fn tokenize(source: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let (mut at, mut directives, mut directive, mut depth) = (0, 0, 0, 0u32);
    let mut directive_start = 0;
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let skipped = match first {
            '\n' => {
                directive = 0;
                1
            }
            '/' if rest.starts_with("//") => line_length(rest),
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            '\\' if rest.starts_with("\\\n") => 2,
            _ => usize::from(first.is_ascii_whitespace() || first == '\x0b'),
        };
        if skipped > 0 {
            at += skipped;
            continue;
        }
        let length = match first {
            '"' | '\'' => literal_length(rest, first),
            _ if is_word_character(first) => rest.find(|next| !is_word_character(next)).unwrap_or(rest.len()),
            _ => 1,
        };
        let text = &rest[..length];
        if text == "#" && directive == 0 {
            directives += 1;
            (directive, directive_start) = (directives, tokens.len());
        } else if directive != 0 && tokens.len() == directive_start + 1 {
            match text {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        tokens.push(Token { text, start: at, directive, directives_before: directives, conditional: depth > 0 });
        at += length;
    }
    tokens
}

/// Up to the first line break that no backslash precedes.
fn line_length(text: &str) -> usize {
    let ends_line = |&at: &usize| !text[..at].ends_with('\\');
    text.match_indices('\n').map(|(at, _)| at).find(ends_line).unwrap_or(text.len())
}

/// Through the closing quote, or up to the end of the line if there is none.
fn literal_length(text: &str, quote: char) -> usize {
    let mut escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        match character {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '\n' => return at,
            _ if character == quote => return at + 1,
            _ => {}
        }
    }
    text.len()
}

/// The index of the bracket that closes the one at `open`.
pub(super) fn closing(tokens: &[Token<'_>], open: usize) -> Option<usize> {
    let opener = tokens.get(open)?.text;
    let closer = match opener {
        "(" => ")",
        "{" => "}",
        _ => return None,
    };
    let mut depth = 0usize;
    let length = tokens[open..].iter().position(|token| {
        depth += usize::from(token.text == opener);
        depth -= usize::from(token.text == closer);
        depth == 0
    })?;
    Some(open + length)
}
