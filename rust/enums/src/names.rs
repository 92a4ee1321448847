//! The one rule by which a name finds a variant.

use std::fmt;

use crate::{EnumInfo, JavaEnum};

/// The answer of [`match_name`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameMatch {
    /// The candidate with this index matches best.
    One(usize),
    /// No candidate matches.
    None,
    /// These two, and perhaps more, match equally well.
    Ambiguous(usize, usize),
}

/// Finds the candidate called `name`, else the one that is equal to it ignoring case and underscores.
///
/// A candidate is an index and a name; the aliases of one variant share its index. Nothing is allocated.
///
/// ```
/// use gangway_enums::{NameMatch, match_name};
///
/// let candidates = [(0, "CopyIn"), (1, "Mb"), (2, "MB")];
/// assert_eq!(match_name("COPY_IN", candidates), NameMatch::One(0));
/// assert_eq!(match_name("MB", candidates), NameMatch::One(2));
/// assert_eq!(match_name("mb", candidates), NameMatch::Ambiguous(1, 2));
/// assert_eq!(match_name("COPY_OUT", candidates), NameMatch::None);
/// ```
pub fn match_name<'a>(name: &str, candidates: impl IntoIterator<Item = (usize, &'a str)>) -> NameMatch {
    let (mut exact, mut loose) = (NameMatch::None, NameMatch::None);
    for (index, candidate) in candidates {
        if candidate == name {
            exact = exact.and(index);
        } else if exact == NameMatch::None && loosely_equal(candidate, name) {
            loose = loose.and(index);
        }
    }
    if exact == NameMatch::None { loose } else { exact }
}

impl NameMatch {
    fn and(self, index: usize) -> Self {
        match self {
            Self::None => Self::One(index),
            Self::One(first) if first != index => Self::Ambiguous(first, index),
            settled => settled,
        }
    }
}

pub(crate) fn loosely_equal(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&c| c != '_').flat_map(char::to_uppercase)
}

/// The error of `FromStr`: the name matches no variant, or several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    name: String,
    info: &'static EnumInfo,
}

/// The body of the derived `FromStr`.
pub fn parse<E: JavaEnum>(name: &str) -> Result<E, ParseError> {
    E::from_name(name).ok_or_else(|| ParseError { name: name.to_owned(), info: E::INFO })
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, info } = self;
        if let NameMatch::Ambiguous(a, b) = info.find(name) {
            let (a, b) = (info.variants[a].name, info.variants[b].name);
            write!(f, "{name:?} could be {a} or {b} of {}; spell it exactly", info.name)
        } else {
            write!(f, "{name:?} is not a {}; the valid names are {}", info.name, variant_list(info))
        }
    }
}

impl std::error::Error for ParseError {}

pub(crate) fn variant_list(info: &EnumInfo) -> String {
    info.variants.iter().map(|variant| variant.name).collect::<Vec<_>>().join(", ")
}
