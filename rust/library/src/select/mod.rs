//! Finds the elements whose keys lie in an interval, or outside it. An index is a chunk: one launch counts its matches,
//! and the next writes their indices.

use std::sync::atomic::AtomicI32;

use gangway_kernel::{Part, kernel};

use crate::keys::{Bits, Keys};
use crate::strided::Output;

kernels!(matches_32, matches_64, select_32, select_64);

macro_rules! source {
    ($name:ident, $type:ident: $rest:literal) => {
        concat!(
            group!(int), "#define BITS ", stringify!($type), "\n", include_str!("../keys.cl"),
            include_str!("select.cl"),
            entry!($name, $type: "(long4 keys, long4 test, long length, long chunk, __global const " T $rest)
        )
    };
}

macro_rules! selections {
    ($($bits:ident $type:ident $matches:ident $select:ident;)+) => {$(
        #[kernel(attach("opencl-c-tiled" = source!($matches, $type: "* values, __global int* counts,
            ulong chunks) { COUNT }")))]
        pub fn $matches(
            part: Part, keys: [i64; 4], test: [i64; 4], _length: i64, chunk: i64, values: &[$bits], counts: &mut [i32],
        ) {
            for (own, count) in values.chunks(chunk as usize).skip(part.x().start).zip(counts) {
                *count = 0;
                for &value in own {
                    *count += i32::from(passes(value, keys, test));
                }
            }
        }

        #[kernel(attach("opencl-c-tiled" = source!($select, $type: "* values, __global const int* counts,
            __global int* indices, ulong chunks) { WRITE }")))]
        #[allow(clippy::too_many_arguments, reason = "a kernel takes no structs")]
        pub fn $select(
            part: Part, keys: [i64; 4], test: [i64; 4], _length: i64, chunk: i64, values: &[$bits], counts: &[i32],
            indices: &[AtomicI32],
        ) {
            // SAFETY: the counts give each index its own stretch.
            let (indices, chunk) = (unsafe { Output::of(indices) }, chunk as usize);
            for index in part.x() {
                let first = counts[..index].iter().sum::<i32>() as usize;
                let (own, mut next) = (indices.slice(first, counts[index] as usize), 0);
                for (at, &value) in values.iter().enumerate().skip(index * chunk).take(chunk) {
                    // An index that does not match is overwritten by the next, which spares a branch.
                    let Some(place) = own.get_mut(next) else { break };
                    *place = at as i32;
                    next += usize::from(passes(value, keys, test));
                }
            }
        }
    )+};
}

selections! {
    u32 uint matches_32 select_32;
    u64 ulong matches_64 select_64;
}

/// The test is the interval's first key, the number of its keys less one, and whether to match outside it.
#[inline(always)]
fn passes(value: impl Bits, keys: [i64; 4], [first, more, is_outside, _]: [i64; 4]) -> bool {
    (value.key(Keys::of(keys)).into().wrapping_sub(first as u64) <= more as u64) != (is_outside != 0)
}
