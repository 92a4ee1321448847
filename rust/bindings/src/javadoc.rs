//! Turns a doc comment into Javadoc. Paragraphs, lists and code keep their form, and all else is plain text.

/// A piece of Javadoc, which is safe in a comment.
pub enum Block {
    /// Words, to be broken into lines.
    Prose(String),
    /// Lines that stay as they are.
    Lines(Vec<String>),
}

pub fn blocks(markdown: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut lines = markdown.lines().peekable();
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    while let Some(line) = lines.next() {
        let mut paragraph = |first: &str| {
            let goes_on = |line: &&str| !line.trim().is_empty() && !is_fence(line) && item(line).is_none();
            let rest = std::iter::from_fn(|| lines.next_if(goes_on));
            inline(&rest.fold(first.to_owned(), |text, line| text + " " + line))
        };
        if is_fence(line) {
            let indent = &line[..line.len() - line.trim_start().len()];
            let code = lines.by_ref().take_while(|line| !is_fence(line));
            let code: Vec<_> = code.map(|line| escape(line.strip_prefix(indent).unwrap_or(line))).collect();
            if code.iter().any(|line| !line.trim().is_empty()) {
                blocks.push(Block::Lines([vec!["<pre>".to_owned()], code, vec!["</pre>".to_owned()]].concat()));
            }
        } else if let Some(first) = item(line) {
            let text = format!("<li>{}", paragraph(first));
            match blocks.last() {
                Some(Block::Lines(last)) if last == &["</ul>"] => drop(blocks.pop()),
                _ => blocks.push(Block::Lines(vec!["<ul>".to_owned()])),
            }
            blocks.extend([Block::Prose(text), Block::Lines(vec!["</ul>".to_owned()])]);
        } else if let Some(heading) = line.trim_start().strip_prefix('#').filter(|rest| rest.starts_with([' ', '#'])) {
            add_paragraph(&mut blocks, inline(heading.trim_start_matches('#')));
        } else if !line.trim().is_empty() {
            add_paragraph(&mut blocks, paragraph(line));
        }
    }
    blocks
}

pub fn add_paragraph(blocks: &mut Vec<Block>, text: String) {
    match (text.is_empty(), blocks.is_empty()) {
        (true, _) => {}
        (_, true) => blocks.push(Block::Prose(text)),
        _ => blocks.extend([Block::Lines(vec![String::new()]), Block::Prose(format!("<p>{text}"))]),
    }
}

/// The text of a line that starts an item of a list.
fn item(line: &str) -> Option<&str> {
    let line = line.trim();
    line.strip_prefix("- ").or(line.strip_prefix("* "))
}

/// Running text, on one line.
pub fn inline(markdown: &str) -> String {
    let text = markdown.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let text = text.collect::<Vec<_>>().join(" ");
    let (mut javadoc, mut rest) = (String::new(), text.as_str());
    while let Some((before, (span, after))) =
        rest.split_once('`').and_then(|(before, after)| Some((before, after.split_once('`')?)))
    {
        // Or an empty span could join a `*` and a `/`.
        javadoc += &(escape(before) + &if span.trim().is_empty() { format!("`{span}`") } else { code(span) });
        rest = after;
    }
    javadoc + &escape(rest)
}

pub fn code(text: &str) -> String {
    let is_plain = !text.contains("*/") && text.chars().all(|c| matches!(c, ' '..='~') && !"{}@\\".contains(c));
    if is_plain { format!("{{@code {text}}}") } else { format!("<code>{}</code>", escape(text)) }
}

/// The result is ASCII, with no HTML, no tag, no end of a comment and no backslash, which could start an escape.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '/' if escaped.ends_with('*') => escaped += "&#47;",
            _ if c.is_control() => escaped.push(' '),
            '@' | '\\' | '\u{80}'.. => escaped += &format!("&#{};", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    escaped
}
