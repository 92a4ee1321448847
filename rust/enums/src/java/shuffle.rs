//! Turns the one word of a small Java `EnumSet` into a set of variants, at a cost that does not grow with its members.

use crate::{EnumSet, JavaEnum};

pub struct Shuffle<E: JavaEnum> {
    /// The bits of the constants that have a variant.
    matched: u64,
    /// For each byte of the word, the variants that each of its values stands for.
    by_byte: Box<[[EnumSet<E>; 256]]>,
}

impl<E: JavaEnum> Shuffle<E> {
    /// `variants` is by Java ordinal. With more than 64, the result translates only the empty word.
    pub fn new(variants: &[Option<E>]) -> Self {
        let variants = if variants.len() <= 64 { variants } else { &[] };
        let table = |eight: &[Option<E>]| {
            let mut table = [EnumSet::new(); 256];
            for byte in 1..table.len() {
                table[byte] = table[byte & (byte - 1)];
                table[byte].extend(eight.get(byte.trailing_zeros() as usize).copied().flatten());
            }
            table
        };
        Self {
            matched: variants.iter().rev().fold(0, |bits, variant| bits << 1 | u64::from(variant.is_some())),
            by_byte: variants.chunks(8).map(table).collect(),
        }
    }

    /// `None` if a member has no variant.
    #[inline(always)]
    pub fn apply(&self, mut word: u64) -> Option<EnumSet<E>> {
        if word & !self.matched != 0 {
            return None;
        }
        let (mut set, mut tables) = (EnumSet::new(), self.by_byte.iter());
        while word != 0 {
            set |= tables.next()?[usize::from(word as u8)];
            word >>= 8;
        }
        Some(set)
    }
}
