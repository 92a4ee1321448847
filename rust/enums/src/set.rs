//! A set of variants, held as bits.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

use crate::JavaEnum;

/// An array of `u64`, of the length that the derive chose.
pub trait Words: Copy + Eq + Hash + Send + Sync + AsRef<[u64]> + AsMut<[u64]> {
    const ZERO: Self;
}

impl<const N: usize> Words for [u64; N] {
    const ZERO: Self = [0; N];
}

/// A set of the variants of `E`: `Copy`, and one bit for each variant, however many there are.
///
/// `|`, `&` and `-` take a set or a variant on the right.
///
/// ```
/// use gangway_enums::{EnumSet, JavaEnum};
///
/// #[derive(JavaEnum, Clone, Copy)]
/// enum Access { Read, Write, Run }
///
/// let granted = EnumSet::from([Access::Run, Access::Read]);
/// assert!(granted.contains(Access::Read));
/// assert_eq!((EnumSet::all() - granted | Access::Run).to_string(), "[Write, Run]");
/// ```
#[derive(Clone, Copy)]
pub struct EnumSet<E: JavaEnum> {
    words: E::Words,
}

impl<E: JavaEnum> EnumSet<E> {
    /// The empty set.
    pub const fn new() -> Self {
        Self { words: E::Words::ZERO }
    }

    /// The set of every variant.
    pub fn all() -> Self {
        E::VARIANTS.iter().copied().collect()
    }

    /// The set with these bits, unless they do not fit `E`.
    #[cfg(feature = "_jni")]
    #[inline]
    pub(crate) fn from_words(words: &[u64]) -> Option<Self> {
        let mut set = Self::new();
        let spare_bits = 64 * set.words.as_ref().len() - E::VARIANTS.len();
        if words.len() != set.words.as_ref().len() || (words.last()?.leading_zeros() as usize) < spare_bits {
            return None;
        }
        set.words.as_mut().copy_from_slice(words);
        Some(set)
    }

    /// Whether `variant` is a member.
    pub fn contains(self, variant: E) -> bool {
        let (word, bit) = place(variant);
        self.words.as_ref()[word] & bit != 0
    }

    /// Adds `variant`, and returns whether it was absent.
    pub fn insert(&mut self, variant: E) -> bool {
        let absent = !self.contains(variant);
        let (word, bit) = place(variant);
        self.words.as_mut()[word] |= bit;
        absent
    }

    /// Removes `variant`, and returns whether it was present.
    pub fn remove(&mut self, variant: E) -> bool {
        let present = self.contains(variant);
        let (word, bit) = place(variant);
        self.words.as_mut()[word] &= !bit;
        present
    }

    /// The number of members.
    pub fn len(self) -> usize {
        self.words.as_ref().iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there are no members.
    pub fn is_empty(self) -> bool {
        self.words == E::Words::ZERO
    }

    /// Whether every member is also in `other`.
    pub fn is_subset(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    /// Whether no member is also in `other`.
    pub fn is_disjoint(self, other: Self) -> bool {
        (self & other).is_empty()
    }

    /// The members, in the order of declaration.
    pub fn iter(self) -> Iter<E> {
        Iter { rest: self }
    }
}

fn place(variant: impl JavaEnum) -> (usize, u64) {
    let ordinal = variant.ordinal();
    (ordinal / 64, 1 << (ordinal % 64))
}

macro_rules! operator {
    ($Op:ident $op:ident, $Assign:ident $assign:ident, $combine:expr) => {
        impl<E: JavaEnum, R: Into<Self>> $Assign<R> for EnumSet<E> {
            fn $assign(&mut self, other: R) {
                let combine: fn(u64, u64) -> u64 = $combine;
                for (word, &other) in self.words.as_mut().iter_mut().zip(other.into().words.as_ref()) {
                    *word = combine(*word, other);
                }
            }
        }

        impl<E: JavaEnum, R: Into<Self>> $Op<R> for EnumSet<E> {
            type Output = Self;

            fn $op(mut self, other: R) -> Self {
                self.$assign(other);
                self
            }
        }
    };
}

operator!(BitOr bitor, BitOrAssign bitor_assign, |a, b| a | b);
operator!(BitAnd bitand, BitAndAssign bitand_assign, |a, b| a & b);
operator!(Sub sub, SubAssign sub_assign, |a, b| a & !b);

impl<E: JavaEnum> Default for EnumSet<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: JavaEnum> PartialEq for EnumSet<E> {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl<E: JavaEnum> Eq for EnumSet<E> {}

impl<E: JavaEnum> Hash for EnumSet<E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.words.hash(state);
    }
}

/// Writes the names as Java does: `[A, B]`.
impl<E: JavaEnum> fmt::Display for EnumSet<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.iter().map(E::name).collect::<Vec<_>>().join(", "))
    }
}

impl<E: JavaEnum> fmt::Debug for EnumSet<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<E: JavaEnum> From<E> for EnumSet<E> {
    fn from(variant: E) -> Self {
        Self::from([variant])
    }
}

impl<E: JavaEnum, const N: usize> From<[E; N]> for EnumSet<E> {
    fn from(variants: [E; N]) -> Self {
        variants.into_iter().collect()
    }
}

impl<E: JavaEnum> Extend<E> for EnumSet<E> {
    fn extend<I: IntoIterator<Item = E>>(&mut self, variants: I) {
        for variant in variants {
            self.insert(variant);
        }
    }
}

impl<E: JavaEnum> FromIterator<E> for EnumSet<E> {
    fn from_iter<I: IntoIterator<Item = E>>(variants: I) -> Self {
        let mut set = Self::new();
        set.extend(variants);
        set
    }
}

impl<E: JavaEnum> IntoIterator for EnumSet<E> {
    type Item = E;
    type IntoIter = Iter<E>;

    fn into_iter(self) -> Iter<E> {
        self.iter()
    }
}

/// The members of an [`EnumSet`], in the order of declaration.
#[derive(Clone, Debug)]
pub struct Iter<E: JavaEnum> {
    rest: EnumSet<E>,
}

impl<E: JavaEnum> Iterator for Iter<E> {
    type Item = E;

    fn next(&mut self) -> Option<E> {
        let (index, word) = self.rest.words.as_mut().iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        E::from_ordinal(index * 64 + bit)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.rest.len(), Some(self.rest.len()))
    }
}

impl<E: JavaEnum> ExactSizeIterator for Iter<E> {}
