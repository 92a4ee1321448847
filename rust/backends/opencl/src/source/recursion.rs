//! Finds recursion, which OpenCL C forbids and compilers do not check: they inline until the process dies.
//!
//! A valid source must not be refused, so a name that may mean several things is not followed.

use std::collections::{BTreeMap, HashSet};

use super::Outline;
use super::outline::{Definition, definitions};
use super::tokens::Token;

/// A function or a macro.
#[derive(Default)]
struct Node {
    is_function: bool,
    uses: Vec<String>,
}

impl Outline<'_> {
    /// Functions that the kernel reaches, of which each calls the next, and the last is the first again.
    pub fn recursion(&self, kernel: &str) -> Option<Vec<String>> {
        let macros = self.macros();
        let overloading = self.words_for(&["overloadable", "__overloadable__"]);
        let uses = |body: &[Token<'_>], hidden: &[Token<'_>]| -> Vec<String> {
            let is_use = |&at: &usize| {
                let is_call = body.get(at + 1).is_none_or(|next| next.text == "(");
                body[at].is_name() && (is_call || macros.contains_key(body[at].text))
            };
            let names = (0..body.len()).filter(is_use).map(|at| pasted(&body[..=at]));
            names.filter(|name| hidden.iter().all(|parameter| parameter.text != name)).collect()
        };
        let (mut nodes, mut unclear) = (BTreeMap::<String, Node>::new(), HashSet::new());
        let mut add = |tokens: &[Token<'_>], definition: Definition<'_>| {
            let (before, after) = tokens.split_at(tokens.partition_point(|token| token.start <= definition.name.start));
            let name = pasted(before);
            let header = before.iter().rev().take_while(|token| !matches!(token.text, ";" | "}"));
            let mut header = header.chain(after.iter().take_while(|token| token.text != "{"));
            if macros.contains_key(&*name) || header.any(|token| overloading.contains(token.text)) {
                unclear.insert(name.clone());
            }
            let node = nodes.entry(name.clone()).or_insert(Node { is_function: true, uses: Vec::new() });
            node.uses.extend(uses(definition.body, &[]));
            name
        };
        definitions(&self.code).for_each(|definition| _ = add(&self.code, definition));
        // What a macro makes may be called by a name that is nowhere in the text.
        let (mut roots, written) = (vec![kernel.to_owned()], self.code.iter().map(|t| t.text).collect::<HashSet<_>>());
        for one in macros.iter().filter(|(name, _)| written.contains(*name)).flat_map(|(_, all)| all) {
            roots.extend(definitions(one.body).map(|definition| add(one.body, definition)));
        }
        for (&name, all) in &macros {
            if let [only] = &all[..] {
                nodes.entry(name.to_owned()).or_default().uses = uses(only.body, only.parameters);
            }
        }
        nodes.retain(|name, _| !unclear.contains(name));
        if !nodes.contains_key(kernel) {
            roots.extend(nodes.keys().cloned());
        }
        cycle(&nodes, &roots)
    }
}

/// The name that ends these tokens, with all that `##` joins to it.
fn pasted(tokens: &[Token<'_>]) -> String {
    let mut first = tokens.len() - 1;
    while first >= 3 && tokens.len() - first < 64 && tokens[first - 2..first].iter().all(|token| token.text == "#") {
        first -= 3;
    }
    tokens[first..].iter().map(|token| token.text).collect()
}

fn cycle(nodes: &BTreeMap<String, Node>, roots: &[String]) -> Option<Vec<String>> {
    let (mut path, mut pending) = (Vec::<&String>::new(), vec![roots.iter()]);
    let (mut seen, mut on_path) = (HashSet::new(), HashSet::new());
    while let Some(next) = pending.last_mut().map(Iterator::next) {
        match next.map(|name| nodes.get_key_value(name)) {
            None => {
                pending.pop();
                path.pop().map(|name| on_path.remove(name));
            }
            Some(Some((name, node))) if seen.insert(name) => {
                on_path.insert(name);
                path.push(name);
                pending.push(node.uses.iter());
            }
            Some(Some((name, _))) if on_path.contains(name) => {
                let start = path.iter().rposition(|step| *step == name)?;
                let functions = path[start..].iter().filter(|step| nodes[**step].is_function);
                if let Some(first) = functions.clone().next() {
                    return Some(functions.chain([first]).map(|name| (*name).clone()).collect());
                }
            }
            Some(_) => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_looks_like_recursion_is_left_alone() {
        for source in [
            "#define APPLY(f, x) f(x)\nint f(int n) { return APPLY(abs, n); }",
            "#define MAKE(T) T g_##T() { return 1; } T h_##T() { return g_##T(); }\nMAKE(int)",
            "#define OP abs\nint f(int n) { return OP(n); }\n#undef OP\n#define OP f\n",
            "#define ANY __attribute__((overloadable))\nANY int f(int n) { return f(1.0f); }",
            "#define A B\n#define B A\nint f(int f) { return A + f; }",
            "int unused() { return unused(); }",
        ] {
            assert_eq!(Outline::new(&format!("{source}\nkernel void k() {{ f(1); }}"), "").recursion("k"), None);
        }
        let pasted = "#define MAKE(T) T g_##T() { return g_##T(); }\nMAKE(int) kernel void k() { g_int(); }";
        assert_eq!(Outline::new(pasted, "").recursion("k").unwrap(), ["g_##T"; 2]);
    }
}
