//! The best `k` rows of each chunk for each query. An index is a chunk, and its share has a heap for each query.

mod best;
mod bytes;
mod floats;

use std::ops::Range;

use best::Best;
pub use best::found;
use gangway_kernel::{JavaEnum, Part, kernel};

use crate::strided::Steps;

kernels!(nearest_f32, nearest_i8);

/// How near two vectors are.
#[derive(JavaEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// Their dot product. The highest is best.
    Dot,
    /// The cosine of their angle, or 0 if one is zero. The highest is best.
    Cosine,
    /// Their distance. The lowest is best.
    Euclidean,
}

/// Some rows of a matrix.
struct Rows<'a, T> {
    all: &'a [T],
    steps: Steps,
    range: Range<usize>,
    length: usize,
}

impl<T: Copy> Rows<'_, T> {
    /// Past the end, it repeats the last row.
    #[inline(always)]
    fn row<'a>(&'a self, number: usize, spare: &'a mut Vec<T>) -> &'a [T] {
        self.steps.read(self.all, number.min(self.range.end - 1) * self.steps.row, self.length, spare)
    }
}

macro_rules! nearest {
    ($name:ident, $number:ident, $type:ident, $sums:literal, $search:path) => {
        #[kernel(attach("opencl-c-tiled" = concat!(
            group!(float), "typedef ", stringify!($type), " Element;\n", $sums, include_str!("nearest.cl"),
            entry!($name, $type: "(Metric metric, long height, long length, long chunk, __global const " T "* rows,
                long4 steps, long count, __global const " T "* queries, long4 query_steps, long share,
                __global ulong* heaps, ulong chunks) { SEARCH }")
        )))]
        #[allow(clippy::too_many_arguments, reason = "a kernel takes no structs")]
        pub fn $name(
            part: Part, metric: Metric, height: i64, length: i64, chunk: i64, rows: &[$number], steps: [i64; 4],
            count: i64, queries: &[$number], query_steps: [i64; 4], share: i64, #[per_index(share)] heaps: &mut [u64],
        ) {
            let [height, length, chunk, count, share] = [height, length, chunk, count, share].map(|size| size as usize);
            let queries = Rows { all: queries, steps: Steps::of(query_steps), range: 0..count, length };
            for (index, heaps) in part.x().zip(heaps.chunks_exact_mut(share)) {
                let range = index * chunk..height.min((index + 1) * chunk);
                let rows = Rows { all: rows, steps: Steps::of(steps), range, length };
                $search(part, metric, &rows, &queries, &mut Best::new(heaps, count));
            }
        }
    };
}

nearest!(nearest_f32, f32, float, "#define SUMS float8\n#define WIDE float\n", floats::search);
nearest!(nearest_i8, i8, char, "#define SUMS int8\n#define WIDE long\n", bytes::search);

/// What a dot product is multiplied by for a cosine, given a vector's own.
#[inline(always)]
fn inverse_length(square: f32) -> f32 {
    if square == 0.0 { 0.0 } else { square.sqrt().recip() }
}
