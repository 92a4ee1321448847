//! Cuts OpenCL C into tokens, without preprocessing it.

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    /// A word, a literal, or one byte of punctuation.
    pub text: &'a str,
    pub start: usize,
    /// Which directive it is part of, counting from 1; 0 for ordinary code.
    pub directive: u32,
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

pub(super) fn tokenize(source: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let (mut at, mut directives, mut directive, mut depth) = (0, 0, 0, 0u32);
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
            '\\' if rest.starts_with("\\\r\n") => 3,
            _ => usize::from(first.is_ascii_whitespace()),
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
            directive = directives;
        } else if directive != 0 && tokens.last().is_some_and(|last| last.text == "#") {
            match text {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        tokens.push(Token { text, start: at, directive, conditional: depth > 0 });
        at += length;
    }
    tokens
}

/// Up to the first line break that no backslash precedes.
fn line_length(text: &str) -> usize {
    let ends_line = |&at: &usize| !text[..at].trim_end_matches('\r').ends_with('\\');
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
