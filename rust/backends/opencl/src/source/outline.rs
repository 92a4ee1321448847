//! What can be told about a source without preprocessing it. Where macros hide the answer, it errs on the safe side.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::signature::{Declaration, Space};
use super::tokens::{Step, Token, closing, lines, place, step, tokenize};

pub(crate) struct Outline<'a> {
    source: &'a str,
    /// The tokens outside directives.
    pub(super) code: Vec<Token<'a>>,
    /// The tokens of all directives, those for the build options first.
    pub(super) directives: Vec<Token<'a>>,
    is_balanced: bool,
}

/// One `#define`.
#[derive(Clone, Copy)]
pub(super) struct Macro<'a> {
    /// With the parentheses.
    pub parameters: &'a [Token<'a>],
    pub body: &'a [Token<'a>],
}

/// Outermost parentheses or braces, with what is between them.
pub(super) struct Block<'a> {
    pub tokens: &'a [Token<'a>],
    /// The function whose body it is.
    pub definition: Option<Definition<'a>>,
}

/// A function's definition.
pub(super) struct Definition<'a> {
    /// The token before the parameters.
    pub name: Token<'a>,
    /// With the parentheses.
    pub parameters: &'a [Token<'a>],
    /// With the braces.
    pub body: &'a [Token<'a>],
}

impl<'a> Definition<'a> {
    pub fn span(&self) -> Range<usize> {
        self.name.start..self.body[self.body.len() - 1].end()
    }

    /// The tokens of each parameter.
    pub fn split_parameters(&self) -> Vec<&'a [Token<'a>]> {
        match &self.parameters[1..self.parameters.len() - 1] {
            [] | [Token { text: "void", .. }] => Vec::new(),
            list => list.split(|token| token.text == ",").collect(),
        }
    }
}

/// The blocks, up to the first bracket that is never closed.
fn blocks<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = Block<'a>> {
    let (mut header, mut at) = (None, 0);
    std::iter::from_fn(move || {
        loop {
            let (token, before) = (tokens.get(at)?, at.checked_sub(1).map(|before| tokens[before]));
            // The braces of `extern "C"` are no scope.
            if !matches!(token.text, "(" | "{") || before.is_some_and(|before| before.text == "\"C\"") {
                header = header.filter(|_| token.text.starts_with("__attribute"));
                at += 1;
                continue;
            }
            let (inside, mut definition) = (&tokens[at..=closing(tokens, at)?], None);
            at += inside.len();
            if token.text == "{" {
                definition = header.take().map(|(name, parameters)| Definition { name, parameters, body: inside });
            } else if !before.is_some_and(|name| name.text.starts_with("__attribute")) {
                header = before.filter(Token::is_name).map(|name| (name, inside));
            }
            return Some(Block { tokens: inside, definition });
        }
    })
}

pub(super) fn definitions<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = Definition<'a>> {
    blocks(tokens).filter_map(|block| block.definition)
}

/// Whether each macro, and each branch of each condition, closes the brackets that it opens and no others.
fn is_balanced(tokens: &[Token<'_>]) -> bool {
    let follow = |open: &mut Vec<u8>, tokens: &[Token<'_>]| {
        tokens.iter().all(|token| match *token.text.as_bytes() {
            [opener @ (b'(' | b'{')] => {
                open.push(opener);
                true
            }
            [b')'] => open.pop() == Some(b'('),
            [b'}'] => open.pop() == Some(b'{'),
            _ => true,
        })
    };
    let mut open = Vec::new();
    let is_whole = tokens.chunk_by(|a, b| a.directive == b.directive).all(|run| match step(run) {
        Some(step) => {
            let was_closed = step == Step::Open || open.pop() == Some(b'#');
            open.extend((step != Step::Close).then_some(b'#'));
            was_closed
        }
        None if run[0].directive == 0 => follow(&mut open, run),
        None if run.get(1).is_none_or(|word| word.text != "define") => true,
        None => {
            let mut own = Vec::new();
            follow(&mut own, run) && own.is_empty()
        }
    });
    is_whole && open.is_empty()
}

impl<'a> Outline<'a> {
    /// `given` has the directives that stand for the build options.
    pub fn new(source: &'a str, given: &'a str) -> Self {
        let (mut directives, all) = (tokenize(given), tokenize(source));
        let is_balanced = is_balanced(&directives) && is_balanced(&all);
        directives.iter_mut().for_each(|token| token.directive = u32::MAX - token.directive);
        let (code, own): (_, Vec<_>) = all.into_iter().partition(|token| token.directive == 0);
        directives.extend(own);
        Self { source, code, directives, is_balanced }
    }

    fn each_directive(&self) -> impl Iterator<Item = &[Token<'a>]> {
        lines(&self.directives)
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        blocks(&self.code)
    }

    pub(super) fn place(&self, at: usize) -> (&str, usize) {
        place(self.source, at)
    }

    /// Whether brackets pair up in the text as they do for the compiler, whatever the conditions and macros.
    pub fn is_balanced(&self) -> bool {
        self.is_balanced
    }

    pub fn has_conditions(&self) -> bool {
        self.each_directive().any(|line| step(line).is_some())
    }

    /// Whether it has a digraph or a trigraph for a brace, a `#` or a backslash.
    pub(super) fn has_other_spellings(&self) -> bool {
        let is_digraph = |pair: &[Token<'_>]| matches!([pair[0].text, pair[1].text], ["<", "%"] | ["%", ">" | ":"]);
        [&self.code, &self.directives].iter().any(|tokens| tokens.windows(2).any(is_digraph))
            || ["??/", "??<", "??>", "??="].iter().any(|trigraph| self.source.contains(trigraph))
    }

    /// Whether other files take part in the build.
    pub fn includes_files(&self) -> bool {
        let includes = |word: &Token<'_>| word.text.starts_with("include") || word.text == "import";
        self.each_directive().any(|line| line.get(1).is_some_and(includes))
    }

    /// Every definition of each macro.
    pub(super) fn macros(&self) -> HashMap<&str, Vec<Macro<'_>>> {
        let mut macros: HashMap<_, Vec<_>> = HashMap::new();
        for line in self.each_directive().filter(|line| line.len() > 2 && line[1].text == "define") {
            let has_parameters = line.get(3).is_some_and(|next| next.text == "(" && next.start == line[2].end());
            let end = closing(line, 3).filter(|_| has_parameters).unwrap_or(2);
            macros.entry(line[2].text).or_default().push(Macro { parameters: &line[3..=end], body: &line[end + 1..] });
        }
        macros
    }

    /// These words, and the macros that may expand to one of them.
    pub(super) fn words_for<'b>(&'b self, words: &[&'b str]) -> HashSet<&'b str> {
        let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
        for (name, all) in self.macros() {
            all.iter().flat_map(|one| one.body).for_each(|token| users.entry(token.text).or_default().push(name));
        }
        let (mut found, mut pending) = (HashSet::new(), words.to_vec());
        while let Some(word) = pending.pop() {
            found.insert(word);
            pending.extend(users.remove(word).into_iter().flatten());
        }
        found
    }

    /// Tells whether a word may be a macro.
    fn macro_test(&self) -> impl Fn(&str) -> bool {
        let (macros, includes) = (self.macros(), self.includes_files());
        move |word| includes || macros.contains_key(word)
    }

    /// Whether no build can succeed without double precision.
    pub fn needs_doubles(&self) -> bool {
        let is_double = |word: &str| matches!(word.strip_prefix("double"), Some("" | "2" | "3" | "4" | "8" | "16"));
        let is_macro = self.macro_test();
        self.code.iter().any(|token| !token.conditional && is_double(token.text) && !is_macro(token.text))
    }

    /// The places where ordinary code defines this function: several, if `#if` chooses among them.
    pub(super) fn definitions_of(&self, name: &str) -> Vec<Definition<'_>> {
        definitions(&self.code).filter(|definition| definition.name.text == name).collect()
    }

    /// The definitions, in ordinary code or in a macro, of kernels whose parameters have these names.
    pub(super) fn templates_of(&self, parameters: &[&str]) -> Vec<Definition<'_>> {
        let matches = |definition: &Definition<'_>| {
            let names = definition.split_parameters().into_iter().map(|tokens| tokens.last().map(|name| name.text));
            names.eq(parameters.iter().copied().map(Some))
        };
        let is_kernel = |line: &&[Token<'_>]| line.iter().any(|token| matches!(token.text, "kernel" | "__kernel"));
        // The build options are no part of the text that can be edited.
        let is_own = |line: &&[Token<'_>]| line[0].directive == line[0].directives_before;
        self.each_directive().filter(is_own).filter(is_kernel).flat_map(definitions).filter(matches).collect()
    }

    /// Whether the kernel's own body mentions local memory.
    pub fn mentions_local_memory(&self, kernel: &str) -> bool {
        let words = self.words_for(&["local", "__local"]);
        let mentions = |token: &Token<'_>| words.contains(token.text);
        self.definitions_of(kernel).iter().any(|definition| definition.body.iter().any(mentions))
    }

    /// The kernel's parameters, if the text leaves no doubt.
    pub fn declarations(&self, kernel: &str) -> Option<Vec<Declaration>> {
        let [definition] = &self.definitions_of(kernel)[..] else { return None };
        let is_macro = self.macro_test();
        let plain = |token: &Token<'_>| !(token.conditional || token.is_name() && is_macro(token.text));
        if !plain(&definition.name) || !definition.parameters.iter().all(plain) {
            return None;
        }
        definition.split_parameters().into_iter().map(declaration).collect()
    }
}

fn declaration(tokens: &[Token<'_>]) -> Option<Declaration> {
    let (name, rest) = tokens.split_last().filter(|(name, _)| name.is_name())?;
    let mut declared = Declaration { name: name.text.to_owned(), ..Declaration::default() };
    let (mut words, mut pointer) = (Vec::new(), false);
    for token in rest {
        match token.text {
            "*" if !pointer => pointer = true,
            "restrict" | "__restrict" => declared.restrict = true,
            "const" | "volatile" if pointer => {}
            _ if pointer || !token.is_name() => return None,
            "const" => declared.constant = true,
            "volatile" => declared.volatile = true,
            "global" | "__global" => declared.space = Space::Global,
            "constant" | "__constant" => declared.space = Space::Constant,
            "local" | "__local" => declared.space = Space::Local,
            "private" | "__private" => {}
            word => words.push(word),
        }
    }
    declared.type_name = words.join(" ");
    (pointer != (declared.space == Space::Value)).then_some(declared)
}

#[cfg(test)]
mod tests {
    use super::super::options::directives;
    use super::super::tokens::normalized;
    use super::super::{branches, includes};
    use super::*;

    fn declared(source: &str, options: &str) -> Option<Vec<String>> {
        let spell = |found: Declaration| format!("{} {}", found.spelled_with(&found.type_name), found.name);
        Some(Outline::new(source, &directives(options)).declarations("k")?.into_iter().map(spell).collect())
    }

    #[test]
    fn declarations_are_read_only_where_they_are_certain() {
        let plain = "/* k(int no) {} */ kernel void k(int a);\n__kernel __attribute__((x(1))) void k(\n\
            global float const *restrict a, // b,\n unsigned int n, __local int* const t) { \"}\"; '{'; }";
        assert_eq!(declared(plain, "-DX").unwrap(), ["__global const float* a", "unsigned int n", "__local int* t"]);
        assert_eq!(declared("kernel void k(void) {}", "").unwrap(), [""; 0]);
        assert_eq!(declared(plain, "-Dfloat=double"), None);
        for before in ["#define n m\n", "#include \"a.h\"\n", "#if A\n", "kernel void k() {}"] {
            assert_eq!(declared(&format!("{before}{plain}"), ""), None, "{before}");
        }
        assert_eq!(declared("kernel void k(global int a[]) {}", ""), None);
    }

    #[test]
    fn doubles_are_needed_only_if_nothing_can_take_them_out() {
        let needs = |source| Outline::new(source, "").needs_doubles();
        assert!(needs("double4 a;") && needs("#if A\n#endif\ndouble a;"));
        assert!(!needs("#ifdef cl_khr_fp64\ndouble a;\n#endif\n// double\nint doubled;"));
        assert!(!needs("#define double float\ndouble a;"));
    }

    #[test]
    fn no_text_makes_it_panic() {
        let pieces = [
            "k", "(", ")", "{", "}", "#", "define ", "if", "\n", "\\", "\"", "'", "/", "*", ",", "é", " ", "kernel ",
            "\r", "[", "]", ";", "1", "int a[", "endif", "-D", "include ",
        ];
        let mut random = fastrand::Rng::with_seed(2);
        let mut found = 0;
        for _ in 0..20_000 {
            let mut text =
                |most| (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
            let source = normalized(&format!("{}k({}){{{}}}", text(8), text(4), text(8)));
            let outline = Outline::new(&source, "");
            let _ = (outline.may_see_groups("k"), outline.needs_doubles(), outline.templates_of(&["k"]));
            let _ = (outline.recursion("k"), outline.private_bytes("k"), outline.check_nesting("k"));
            let _ = (branches::skeleton(&source), branches::taken(&source, &[]), includes::inline(&source, &text(4)));
            found += usize::from(outline.declarations("k").is_some());
        }
        assert!(found > 50);
    }
}
