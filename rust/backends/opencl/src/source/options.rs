//! Reads build options as a driver does.

use gangway_hal::{Result, bail};

/// These take the next word, and PoCL ends the process if there is none.
const WITH_VALUE: [&str; 6] = ["-D", "-I", "-U", "-x", "-include", "-spir-std"];

/// The words, of which a quoted one may have spaces.
fn words(options: &str) -> impl Iterator<Item = &str> {
    let (mut quoted, mut escaped) = (false, false);
    let separates = move |character| {
        quoted ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        character == ' ' && !quoted
    };
    options.split(separates).filter(|word| !word.is_empty())
}

/// Each option, with the word after it if that is its value.
fn pairs(options: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut words = words(options);
    std::iter::from_fn(move || {
        let word = words.next()?;
        Some((word, WITH_VALUE.contains(&word).then(|| words.next()).flatten()))
    })
}

fn values<'a>(options: &'a str, flag: &str) -> impl Iterator<Item = &'a str> {
    pairs(options).filter_map(move |(word, value)| word.strip_prefix(flag).map(|rest| value.unwrap_or(rest)))
}

/// Refuses options that are cut short. A later call may still add what they lack, so this waits for a build.
pub(crate) fn check(options: &str) -> Result<()> {
    if let Some((flag, None)) = pairs(options).last().filter(|(word, _)| WITH_VALUE.contains(word)) {
        bail!(Kernel, "the build options \"{options}\" end in {flag}, which needs a value; add it");
    }
    if words(&format!("{options} -")).last() != Some("-") {
        bail!(Kernel, "the build options {options} have a quotation mark that is never closed; close it");
    }
    Ok(())
}

/// The folders of `-I`, in order.
pub(super) fn folders(options: &str) -> impl Iterator<Item = &str> {
    values(options, "-I").map(|folder| folder.trim_matches('"'))
}

/// The macros of `-D`, as directives.
pub(super) fn directives(options: &str) -> String {
    let directive = |definition: &str| {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        format!("#define {name} {value}\n")
    };
    values(options, "-D").map(directive).collect()
}

pub(super) fn without_macros(options: &str) -> String {
    let kept = pairs(options).filter(|(word, _)| !word.starts_with("-D"));
    kept.flat_map(|(word, value)| [word].into_iter().chain(value)).collect::<Vec<_>>().join(" ")
}
