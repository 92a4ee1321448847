//! What can be told about a source without preprocessing it. Where macros hide the answer, it errs on the safe side.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::signature::{Declaration, Space};
use super::tokens::{Token, closing, tokenize};

/// A kernel that calls none of these cannot tell how its range is cut into groups and launches.
const GROUP_FUNCTION_PARTS: [&str; 9] = [
    "barrier",
    "get_local_",
    "get_group_id",
    "get_num_groups",
    "get_enqueued_local_size",
    "get_global_offset",
    "get_global_linear_id",
    "work_group_",
    "sub_group",
];

pub(crate) struct Outline<'a> {
    /// The tokens outside directives.
    code: Vec<Token<'a>>,
    /// The tokens of all directives.
    directives: Vec<Token<'a>>,
    options: &'a str,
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

/// The definitions at the outermost level of `tokens`, up to the first bracket that is never closed.
fn definitions<'a>(tokens: &'a [Token<'a>]) -> Vec<Definition<'a>> {
    let mut found = Vec::new();
    let mut header = None;
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        if matches!(token.text, "(" | "{") {
            let Some(end) = closing(tokens, at) else { break };
            let before = at.checked_sub(1).map(|before| tokens[before]).filter(Token::is_name);
            if token.text == "{" {
                let body = &tokens[at..=end];
                found.extend(header.take().map(|(name, parameters)| Definition { name, parameters, body }));
            } else if let Some(name) = before.filter(|name| !name.text.starts_with("__attribute")) {
                header = Some((name, &tokens[at..=end]));
            }
            at = end;
        } else if !token.text.starts_with("__attribute") {
            header = None;
        }
        at += 1;
    }
    found
}

impl<'a> Outline<'a> {
    pub fn new(source: &'a str, options: &'a str) -> Self {
        let (code, directives) = tokenize(source).into_iter().partition(|token| token.directive == 0);
        Self { code, directives, options }
    }

    fn each_directive(&self) -> impl Iterator<Item = &[Token<'a>]> {
        self.directives.chunk_by(|a, b| a.directive == b.directive)
    }

    /// Whether other files take part in the build.
    pub fn includes_files(&self) -> bool {
        self.options.contains("-include")
            || self.each_directive().any(|line| line.get(1).is_some_and(|word| word.text.starts_with("include")))
    }

    /// Tells whether a word may be a macro.
    fn macro_test(&self) -> impl Fn(&str) -> bool {
        let defined = self.each_directive().filter(|line| line.len() > 2 && line[1].text == "define");
        let mut names: HashSet<&str> = defined.map(|line| line[2].text).collect();
        names.extend(tokenize(self.options).iter().flat_map(|word| [word.text, word.text.trim_start_matches('D')]));
        let includes = self.includes_files();
        move |word| includes || names.contains(word)
    }

    /// Whether no build can succeed without double precision.
    pub fn needs_doubles(&self) -> bool {
        let is_double = |word: &str| matches!(word.strip_prefix("double"), Some("" | "2" | "3" | "4" | "8" | "16"));
        let is_macro = self.macro_test();
        self.code.iter().any(|token| !token.conditional && is_double(token.text) && !is_macro(token.text))
    }

    /// The places where ordinary code defines this function: several, if `#if` chooses among them.
    pub(super) fn definitions_of(&self, name: &str) -> Vec<Definition<'_>> {
        definitions(&self.code).into_iter().filter(|definition| definition.name.text == name).collect()
    }

    /// The definitions, in ordinary code or in a macro, of kernels whose parameters have these names.
    pub(super) fn templates_of(&self, parameters: &[&str]) -> Vec<Definition<'_>> {
        let matches = |definition: &Definition<'_>| {
            let names = definition.split_parameters().into_iter().map(|tokens| tokens.last().map(|name| name.text));
            names.eq(parameters.iter().copied().map(Some))
        };
        let is_kernel = |line: &&[Token<'_>]| line.iter().any(|token| matches!(token.text, "kernel" | "__kernel"));
        self.each_directive().filter(is_kernel).flat_map(definitions).filter(matches).collect()
    }

    /// Whether the kernel's own body mentions local memory.
    pub fn mentions_local_memory(&self, kernel: &str) -> bool {
        let mentions = |token: &Token<'_>| matches!(token.text, "local" | "__local");
        self.definitions_of(kernel).iter().any(|definition| definition.body.iter().any(mentions))
    }

    /// Whether the kernel, or anything that it calls, may ask about its group or wait for it.
    pub fn may_see_groups(&self, kernel: &str) -> bool {
        let sees = |word: &str| GROUP_FUNCTION_PARTS.iter().any(|part| word.contains(part));
        let pastes = self.directives.windows(2).any(|pair| pair[0].text == "#" && pair[1].text == "#");
        if self.includes_files() || sees(self.options) {
            return true;
        }
        let mut unreached: HashMap<&str, Vec<&[Token<'_>]>> = HashMap::new();
        for definition in definitions(&self.code) {
            unreached.entry(definition.name.text).or_default().push(definition.body);
        }
        let options = tokenize(self.options);
        let mut reached = vec![&self.directives[..], &options[..]];
        match unreached.remove(kernel) {
            Some(bodies) if !pastes => reached.extend(bodies),
            _ => reached.push(&self.code),
        }
        while let Some(tokens) = reached.pop() {
            for token in tokens.iter().filter(|token| token.is_name()) {
                // Pasting can put a name together from pieces.
                if sees(token.text) || pastes && token.text.starts_with("get_") && token.text.ends_with('_') {
                    return true;
                }
                reached.extend(unreached.remove(token.text).into_iter().flatten());
            }
        }
        false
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
    use super::*;

    fn declared(source: &str, options: &str) -> Option<Vec<String>> {
        let spell = |found: Declaration| format!("{} {}", found.spelled_with(&found.type_name), found.name);
        Some(Outline::new(source, options).declarations("k")?.into_iter().map(spell).collect())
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
    fn only_what_a_kernel_can_reach_decides_whether_it_sees_groups() {
        let source = "void wait() { barrier(1); } void indirect() { wait(); } kernel void a() { indirect(); }
            kernel void b() { get_global_id(0); /* barrier */ }";
        let sees = |before: &str, name| Outline::new(&format!("{before}{source}"), "").may_see_groups(name);
        assert!(sees("", "a") && !sees("", "b") && sees("", "made_by_a_macro"));
        assert!(sees("#define SYNC wait()\n", "b") && sees("#include <a.h>\n", "b"));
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
        let pieces =
            ["k", "(", ")", "{", "}", "#", "define ", "if", "\n", "\\", "\"", "'", "/", "*", ",", "é", " ", "kernel "];
        let mut random = fastrand::Rng::with_seed(2);
        let mut found = 0;
        for _ in 0..20_000 {
            let mut text =
                |most| (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
            let source = format!("{}k({}){{{}}}", text(8), text(4), text(8));
            let outline = Outline::new(&source, "");
            let _ = (outline.may_see_groups("k"), outline.needs_doubles(), outline.templates_of(&["k"]));
            found += usize::from(outline.declarations("k").is_some());
        }
        assert!(found > 100);
    }
}
