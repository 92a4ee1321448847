//! Refuses a module whose syntax tree would be too deep for the stack, before anything recurses over it.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Result;

use crate::refuse;

/// Brackets count as several levels, and an operator or keyword as one.
const DEEPEST: usize = 400;
const BRACKETS: usize = 4;
const MOST_TOKENS: usize = 500_000;

pub fn check_size(tokens: &TokenStream) -> Result<()> {
    // For each open group: its other tokens, its depth, that of the expression in it so far, and its brackets.
    let mut open = vec![(tokens.clone().into_iter(), 0, 0, Delimiter::None)];
    let (mut count, mut follows_braces) = (0, false);
    while let Some((rest, base, depth, brackets)) = open.last_mut() {
        let Some(token) = rest.next() else {
            follows_braces = *brackets == Delimiter::Brace;
            open.pop();
            continue;
        };
        let span = token.span();
        count += 1;
        match &token {
            TokenTree::Punct(punct) if matches!(punct.as_char(), ';' | ',') => *depth = 0,
            TokenTree::Punct(punct) if follows_braces && punct.as_char() == '#' => *depth = 0,
            TokenTree::Punct(punct) => *depth += usize::from(punct.as_char() != '#'),
            TokenTree::Ident(word) if word == "else" || word == "as" => *depth += 1,
            TokenTree::Ident(_) | TokenTree::Literal(_) if follows_braces => *depth = 0,
            TokenTree::Ident(word) => {
                *depth += usize::from(["return", "break", "if", "match"].iter().any(|it| word == it))
            }
            TokenTree::Group(group) => *depth += usize::from(group.delimiter() != Delimiter::Brace),
            TokenTree::Literal(_) => {}
        }
        follows_braces = false;
        let level = *base + *depth;
        if level > DEEPEST {
            refuse!(span, "this expression is too long or too deeply nested; give its parts names with `let`");
        } else if count > MOST_TOKENS {
            refuse!(
                span,
                "a portable module may have {MOST_TOKENS} tokens; split it, or pass large tables as arguments"
            );
        }
        match token {
            // An attribute, such as a line of documentation, nests nothing.
            TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket && is_doc(&group.stream()) => {
                *depth -= 1
            }
            TokenTree::Group(group) => open.push((group.stream().into_iter(), level + BRACKETS, 0, group.delimiter())),
            _ => {}
        }
    }
    Ok(())
}

fn is_doc(tokens: &TokenStream) -> bool {
    let tokens: Vec<_> = tokens.clone().into_iter().take(4).collect();
    matches!(&tokens[..], [TokenTree::Ident(word), TokenTree::Punct(_), TokenTree::Literal(_)] if word == "doc")
}
