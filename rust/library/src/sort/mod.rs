//! One pass of a stable radix sort, by a byte of the keys. An index is a chunk: one launch counts its digits, and the
//! next moves its elements.

use std::sync::atomic::{AtomicU32, AtomicU64};

use gangway_kernel::{Part, kernel};

use crate::keys::{Bits, Keys};
use crate::strided::Output;

kernels!(digits_32, digits_64, spread_32, spread_64);

const DIGITS: usize = 256;
/// The elements of one digit that are collected before they are written. Else each write would miss the caches.
const BURST: usize = 64;

macro_rules! source {
    ($name:ident, $type:ident: $($rest:tt)+) => {
        concat!(
            group!(long), "#define BITS ", stringify!($type), "\n", include_str!("../keys.cl"), include_str!("sort.cl"),
            entry!($name, $type: "(long4 keys, int shift, long length, long chunk, __global const " T $($rest)+)
        )
    };
}

macro_rules! passes {
    ($($bits:ident $cell:ident $type:ident $digits:ident $spread:ident;)+) => {$(
        #[kernel(attach("opencl-c-tiled" = source!($digits, $type: "* source, __global long* counts,
            ulong chunks) { COUNT }")))]
        pub fn $digits(
            part: Part, keys: [i64; 4], shift: i32, _length: i64, chunk: i64, source: &[$bits],
            #[per_index(256)] counts: &mut [i64],
        ) {
            for (own, counts) in source.chunks(chunk as usize).skip(part.x().start).zip(counts.as_chunks_mut().0) {
                count(Keys::of(keys), shift, own, counts);
            }
        }

        /// Each value is `words` words, which may be none.
        #[kernel(attach("opencl-c-tiled" = source!($spread, $type: "* source, __global const long* counts,
            __global " T "* target, int words, __global const uint* values, __global uint* moved,
            ulong chunks) { SPREAD }")))]
        #[allow(clippy::too_many_arguments, reason = "a kernel takes no structs")]
        pub fn $spread(
            part: Part, keys: [i64; 4], shift: i32, _length: i64, chunk: i64, source: &[$bits], counts: &[i64],
            target: &[$cell], words: i32, values: &[u32], moved: &[AtomicU32],
        ) {
            // SAFETY: the counts give each index its own stretch for each digit.
            let (target, moved) = unsafe { (Output::of(target), Output::of(moved)) };
            let (keys, chunk, words) = (Keys::of(keys), chunk as usize, words as usize);
            for index in part.x() {
                let own = &source[index * chunk..source.len().min((index + 1) * chunk)];
                let (places, values) = (places(counts.as_chunks().0, index), &values[index * chunk * words..]);
                spread::<_, _, 1>(keys, shift, own, own.as_chunks().0, places, target);
                match words {
                    1 => spread::<_, _, 1>(keys, shift, own, values.as_chunks().0, places, moved),
                    2 => spread::<_, _, 2>(keys, shift, own, values.as_chunks().0, places, moved),
                    _ => {}
                }
            }
        }
    )+};
}

passes! {
    u32 AtomicU32 uint digits_32 spread_32;
    u64 AtomicU64 ulong digits_64 spread_64;
}

/// Gives `work` the digits of a run at a time, so that they are computed in vectors.
#[inline(always)]
fn with_digits(keys: Keys, shift: i32, source: &[impl Bits], mut work: impl FnMut(usize, &[u8])) {
    let mut digits = [0; 512];
    for (number, run) in source.chunks(digits.len()).enumerate() {
        for (digit, bits) in digits.iter_mut().zip(run) {
            *digit = bits.key(keys).byte(shift as u32);
        }
        work(number * digits.len(), &digits[..run.len()]);
    }
}

#[inline(always)]
fn count(keys: Keys, shift: i32, source: &[impl Bits], counts: &mut [i64; DIGITS]) {
    // Several tables keep a run of one digit from waiting on its own counter.
    let mut tables = [[0; DIGITS]; 4];
    with_digits(
        keys,
        shift,
        source,
        #[inline(always)]
        |_, digits| {
            let (fours, rest) = digits.as_chunks::<4>();
            for four in fours {
                tables.iter_mut().zip(four).for_each(|(table, &digit)| table[usize::from(digit)] += 1);
            }
            rest.iter().for_each(|&digit| tables[0][usize::from(digit)] += 1);
        },
    );
    *counts = std::array::from_fn(|digit| tables.iter().map(|table| table[digit]).sum());
}

/// Where a chunk's first element of each digit goes.
fn places(counts: &[[i64; DIGITS]], index: usize) -> [usize; DIGITS] {
    let mut next = 0;
    std::array::from_fn(|digit| {
        let sum = |chunks: &[[i64; DIGITS]]| chunks.iter().map(|counts| counts[digit] as usize).sum::<usize>();
        let place = next + sum(&counts[..index]);
        next += sum(counts);
        place
    })
}

/// Moves each item to the next place of its key's digit.
#[inline(always)]
fn spread<K: Bits, T: Copy + Default, const WORDS: usize>(
    keys: Keys,
    shift: i32,
    source: &[K],
    items: &[[T; WORDS]],
    mut places: [usize; DIGITS],
    target: Output<'_, T>,
) {
    #[allow(clippy::useless_vec, reason = "it is too large for the stack of a Java thread")]
    let mut bursts = vec![[[T::default(); WORDS]; BURST]; DIGITS];
    let (bursts, mut filled): (&mut [_; DIGITS], _) =
        ((&mut bursts[..]).try_into().expect("it has them"), [0u8; DIGITS]);
    let mut write = |digit: usize, burst: &[[T; WORDS]]| {
        target.slice(places[digit] * WORDS, burst.len() * WORDS).copy_from_slice(burst.as_flattened());
        places[digit] += burst.len();
    };
    with_digits(
        keys,
        shift,
        source,
        #[inline(always)]
        |first, digits| {
            for (&digit, &item) in digits.iter().zip(&items[first..]) {
                let (digit, place) = (usize::from(digit), usize::from(filled[usize::from(digit)]) % BURST);
                (bursts[digit][place], filled[digit]) = (item, place as u8 + 1);
                if place == BURST - 1 {
                    write(digit, &bursts[digit]);
                }
            }
        },
    );
    (0..DIGITS).for_each(|digit| write(digit, &bursts[digit][..usize::from(filled[digit]) % BURST]));
}
