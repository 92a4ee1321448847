//! The `JavaEnum` trait and the description that its derive records.

use crate::names::{NameMatch, match_name};
use crate::set::Words;

/// A Rust enum whose variants stand for the constants of a Java enum. Derive it, along with `Clone` and `Copy`.
///
/// | attribute | on | meaning |
/// | --- | --- | --- |
/// | `#[java(name = "GREY")]` | a variant | its Java name, in place of the Rust one |
/// | `#[java(alias = "GRAY")]` | a variant | a further name that it accepts; may be repeated |
/// | `#[java(catch_all)]` | one variant | it receives every name that no variant matches |
/// | `#[java(class = "com.example.Outer$Color")]` | the enum | its Java class, as `Class.getName()` spells it |
/// | `#[java(crate = "path")]` | the enum | where this crate is, if it was renamed or re-exported |
///
/// ```
/// use gangway_enums::JavaEnum;
///
/// #[derive(JavaEnum, Clone, Copy, Debug, PartialEq)]
/// enum Color {
///     DarkRed,
///     #[java(name = "GREY", alias = "GRAY")]
///     Grey,
/// }
///
/// assert_eq!(Color::from_name("DARK_RED"), Some(Color::DarkRed));
/// assert_eq!("gray".parse(), Ok(Color::Grey));
/// assert_eq!((Color::Grey.name(), Color::Grey.ordinal()), ("GREY", 1));
/// ```
pub trait JavaEnum: Copy + Send + Sync + 'static {
    /// The names of the enum and of its variants.
    const INFO: &'static EnumInfo;

    /// Every variant, in the order of declaration.
    const VARIANTS: &'static [Self];

    /// The storage of an `EnumSet`: one bit for each variant.
    #[doc(hidden)]
    type Words: Words;

    /// The position in [`VARIANTS`](Self::VARIANTS), whatever the discriminant or the order in Java.
    fn ordinal(self) -> usize;

    /// The `#[java(name)]` if there is one, else the variant's name in Rust.
    fn name(self) -> &'static str {
        Self::INFO.variants[self.ordinal()].name
    }

    /// The variant at that position in [`VARIANTS`](Self::VARIANTS).
    #[inline]
    fn from_ordinal(ordinal: usize) -> Option<Self> {
        Self::VARIANTS.get(ordinal).copied()
    }

    /// The variant that [`match_name`] picks, else the catch-all. An ambiguous name gives `None`.
    fn from_name(name: &str) -> Option<Self> {
        match Self::INFO.find(name) {
            NameMatch::One(ordinal) => Self::from_ordinal(ordinal),
            NameMatch::None => Self::from_ordinal(Self::INFO.catch_all?),
            NameMatch::Ambiguous(..) => None,
        }
    }
}

/// A [`JavaEnum`] described without its type.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EnumInfo {
    /// The name of the Rust type.
    pub name: &'static str,
    /// The `#[java(class)]`, with dots between the packages.
    pub class: Option<&'static str>,
    /// The variants, by ordinal.
    pub variants: &'static [VariantInfo],
    /// The ordinal of the `#[java(catch_all)]` variant.
    pub catch_all: Option<usize>,
    /// The doc comment of the enum, and then that of each variant.
    #[doc(hidden)]
    pub docs: &'static [&'static str],
}

impl EnumInfo {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        class: Option<&'static str>,
        variants: &'static [VariantInfo],
        catch_all: Option<usize>,
    ) -> Self {
        Self { name, class, variants, catch_all, docs: &[] }
    }

    #[doc(hidden)]
    pub const fn documented(self, docs: &'static [&'static str]) -> Self {
        Self { docs, ..self }
    }

    /// Applies [`match_name`] to the variants' names and aliases. The catch-all gets no special treatment.
    pub fn find(&self, name: &str) -> NameMatch {
        let variants = self.variants.iter().enumerate();
        match_name(name, variants.flat_map(|(ordinal, variant)| variant.names().map(move |name| (ordinal, name))))
    }
}

/// The Java names of one variant.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VariantInfo {
    /// What [`JavaEnum::name`] returns.
    pub name: &'static str,
    /// Its `#[java(alias)]` names.
    pub aliases: &'static [&'static str],
}

impl VariantInfo {
    #[doc(hidden)]
    pub const fn new(name: &'static str, aliases: &'static [&'static str]) -> Self {
        Self { name, aliases }
    }

    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}
