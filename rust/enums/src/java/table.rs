//! Compares the names of a Java class with those of a Rust enum. No JNI here.

use crate::names::{loosely_equal, variant_list};
use crate::{EnumInfo, NameMatch};

/// Which constant is which variant.
pub struct Table {
    info: &'static EnumInfo,
    pub class: String,
    names: Vec<String>,
    /// By Java ordinal.
    matches: Vec<Match>,
}

#[derive(Clone, Copy, PartialEq)]
enum Match {
    Variant(usize),
    None,
    /// It is as close to one of these variants as to the other.
    TwoVariants(usize, usize),
    /// It is as close to the variant as the other constant is.
    TwoConstants {
        variant: usize,
        other: usize,
    },
}

impl Table {
    pub fn new(info: &'static EnumInfo, class: String, names: Vec<String>) -> Self {
        let found: Vec<_> = names.iter().map(|name| info.find(name)).collect();
        let is_exact = |constant: usize, variant: usize| info.variants[variant].names().any(|n| n == names[constant]);
        let settle = |constant: usize| match found[constant] {
            NameMatch::None => Match::None,
            NameMatch::Ambiguous(a, b) => Match::TwoVariants(a, b),
            NameMatch::One(variant) if is_exact(constant, variant) => Match::Variant(variant),
            // Java's `MB` and `Mb` are two things: they must not both become Rust's `Mb`.
            NameMatch::One(variant) => {
                let rivals = (0..names.len()).filter(|&other| {
                    other != constant
                        && found[other] == found[constant]
                        && loosely_equal(&names[other], &names[constant])
                });
                match rivals.max_by_key(|&other| is_exact(other, variant)) {
                    None => Match::Variant(variant),
                    Some(other) if is_exact(other, variant) => Match::None,
                    Some(other) => Match::TwoConstants { variant, other },
                }
            }
        };
        let matches = (0..names.len()).map(settle).collect();
        Self { info, class, names, matches }
    }

    /// For each constant, the ordinal of its variant.
    pub fn variants(&self) -> impl Iterator<Item = Option<usize>> {
        // Obfuscation would otherwise turn every constant into the catch-all without a word.
        let catch_all = self.info.catch_all.filter(|_| !self.looks_obfuscated());
        self.matches.iter().map(move |found| match *found {
            Match::Variant(variant) => Some(variant),
            Match::None => catch_all,
            Match::TwoVariants(..) | Match::TwoConstants { .. } => None,
        })
    }

    /// For each variant, the ordinal of its constant: the one for its name, else for its earliest alias.
    pub fn constants(&self) -> impl Iterator<Item = Option<usize>> {
        self.info.variants.iter().enumerate().map(|(ordinal, variant)| {
            let rank = |&constant: &usize| {
                let name = &self.names[constant];
                let exact = variant.names().position(|own| own == name);
                exact.or_else(|| variant.names().position(|own| loosely_equal(own, name)))
            };
            (0..self.names.len()).filter(|&constant| self.matches[constant] == Match::Variant(ordinal)).min_by_key(rank)
        })
    }

    /// Every difference that a strict binding refuses, or `None` if there is none.
    pub fn differences(&self) -> Option<String> {
        let mut lines: Vec<_> = (0..self.names.len()).filter_map(|constant| self.ambiguity(constant)).collect();
        if self.info.catch_all.is_none() || self.looks_obfuscated() {
            let added = self.names.iter().zip(&self.matches).filter(|(_, found)| **found == Match::None);
            lines.extend(listing("only in Java", added.map(|(name, _)| name.as_str())));
            let removed = self.info.variants.iter().enumerate().filter(|&(ordinal, _)| !self.is_mentioned(ordinal));
            lines.extend(listing("only in Rust", removed.map(|(_, variant)| variant.name)));
        }
        if lines.is_empty() {
            return None;
        }
        let advice = self.obfuscation_advice().unwrap_or_else(|| {
            "Make the two agree, or mark a variant with #[java(name)], #[java(alias)] or #[java(catch_all)].".into()
        });
        let (class, name, lines) = (&self.class, self.info.name, lines.join("\n  "));
        Some(format!("the Java enum {class} and the Rust enum {name} differ:\n  {lines}\n{advice}"))
    }

    /// Says why the constant with this ordinal has no variant.
    pub fn no_variant(&self, constant: usize) -> String {
        let (class, target) = (&self.class, self.info.name);
        let Some(name) = self.names.get(constant) else {
            return format!("{class} has no constant with the ordinal {}", constant as isize);
        };
        let reason = self.ambiguity(constant);
        let reason = reason.unwrap_or_else(|| format!("the valid ones are {}", variant_list(self.info)));
        self.with_advice(format!("{class}.{name} has no counterpart in {target}; {reason}"))
    }

    /// Says why the variant with this ordinal has no constant.
    pub fn no_constant(&self, variant: usize) -> String {
        let (source, name, class) = (self.info.name, self.info.variants[variant].name, &self.class);
        let reason =
            (0..self.names.len()).filter(|&c| self.matches[c].mentions(variant)).find_map(|c| self.ambiguity(c));
        let reason = reason.or_else(|| listing("its constants", self.names.iter().map(String::as_str)));
        let reason = reason.unwrap_or_else(|| "it has no constants".into());
        self.with_advice(format!("{source}.{name} has no counterpart in {class}; {reason}"))
    }

    fn is_mentioned(&self, variant: usize) -> bool {
        self.matches.iter().any(|found| found.mentions(variant))
    }

    fn ambiguity(&self, constant: usize) -> Option<String> {
        let (name, variant_name) = (&self.names[constant], |variant: usize| self.info.variants[variant].name);
        match self.matches[constant] {
            Match::TwoVariants(a, b) => {
                Some(format!("ambiguous: {name} could be {} or {}", variant_name(a), variant_name(b)))
            }
            Match::TwoConstants { variant, other } => {
                Some(format!("ambiguous: {name} is as close to {} as {} is", variant_name(variant), self.names[other]))
            }
            Match::Variant(_) | Match::None => None,
        }
    }

    /// Obfuscators count `a`, `b`, .. `aa`, .., so the sign is: most names unmatched, and all of those that short.
    fn looks_obfuscated(&self) -> bool {
        let unmatched = || self.names.iter().zip(&self.matches).filter(|(_, found)| **found == Match::None);
        2 * unmatched().count() > self.names.len()
            && unmatched().all(|(name, _)| name.len() <= 2)
            && unmatched().any(|(name, _)| name.len() <= 1 && !name.starts_with(char::is_uppercase))
    }

    fn obfuscation_advice(&self) -> Option<String> {
        self.looks_obfuscated().then(|| format!("The Java names look obfuscated. {}", keep_rule(&self.class)))
    }

    fn with_advice(&self, message: String) -> String {
        match self.obfuscation_advice() {
            Some(advice) => format!("{message}. {advice}"),
            None => message,
        }
    }
}

impl Match {
    fn mentions(self, ordinal: usize) -> bool {
        match self {
            Self::Variant(variant) | Self::TwoConstants { variant, .. } => variant == ordinal,
            Self::TwoVariants(a, b) => a == ordinal || b == ordinal,
            Self::None => false,
        }
    }
}

pub fn keep_rule(class: &str) -> String {
    format!("With ProGuard or R8, add the rule: -keep enum {class} {{ *; }}")
}

fn listing<'a>(label: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names: Vec<_> = names.collect();
    (!names.is_empty()).then(|| format!("{label}: {}", names.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::VariantInfo;

    const VARIANTS: &[VariantInfo] =
        &[VariantInfo::new("Mb", &[]), VariantInfo::new("Generic", &["FALLBACK"]), VariantInfo::new("X", &[])];
    const CLOSED: &EnumInfo = &EnumInfo::new("Unit", None, VARIANTS, None);
    const OPEN: &EnumInfo = &EnumInfo::new("Unit", None, VARIANTS, Some(1));

    fn table(info: &'static EnumInfo, names: &str) -> Table {
        Table::new(info, "a.Unit".into(), names.split(' ').map(String::from).collect())
    }

    #[test]
    fn a_name_and_its_alias_both_come_in_and_the_name_goes_out() {
        let table = table(CLOSED, "FALLBACK x GENERIC MB");
        assert_eq!(table.differences(), None);
        assert_eq!(Vec::from_iter(table.variants()), [Some(1), Some(2), Some(1), Some(0)]);
        assert_eq!(Vec::from_iter(table.constants()), [Some(3), Some(2), Some(1)]);
    }

    #[test]
    fn a_near_twin_of_an_exact_match_is_another_constant() {
        let table = table(CLOSED, "MB Mb GENERIC X");
        assert_eq!(Vec::from_iter(table.variants()), [None, Some(0), Some(1), Some(2)]);
        assert!(table.differences().unwrap().contains("only in Java: MB\n"));
    }

    #[test]
    fn two_near_matches_are_ambiguous_both_ways() {
        let table = table(OPEN, "MB M_B GENERIC X");
        assert_eq!(Vec::from_iter(table.variants()), [None, None, Some(1), Some(2)]);
        assert_eq!(table.constants().next(), Some(None));
        assert!(table.no_constant(0).contains("ambiguous"));
        assert!(table.differences().unwrap().contains("ambiguous"));
    }

    #[test]
    fn a_constant_between_two_variants_is_ambiguous() {
        const TWINS: &EnumInfo =
            &EnumInfo::new("Unit", None, &[VariantInfo::new("Mb", &[]), VariantInfo::new("MB", &[])], Some(0));
        assert_eq!(table(TWINS, "MB Mb").differences(), None);
        assert!(table(TWINS, "mb").differences().unwrap().contains("ambiguous: mb could be Mb or MB"));
    }

    #[test]
    fn short_names_alone_are_not_obfuscation() {
        for names in ["X Y Z", "KB GB TB", "Mb X y"] {
            assert_eq!(table(OPEN, names).differences(), None, "{names}");
        }
        assert!(table(OPEN, "a b x").differences().unwrap().contains("-keep enum a.Unit { *; }"));
    }
}
