//! The inclusive scan, a slab at a time. A launch scans the elements from `first` to `end`, going on from the one
//! before them, and finds the totals of the chunks from there to `next_end`. So a slab comes from memory only once.
//!
//! An index is a chunk, and `slabs` has those three numbers and a chunk's length.

use std::sync::atomic::{AtomicI32, AtomicI64};

use gangway_kernel::{AtomicF32, AtomicF64, JavaEnum, Number, Operator, Part, kernel};

use crate::functions::fold;
use crate::strided::Output;
use crate::vector::prefetch;

kernels!(scan_i32, scan_i64, scan_f32, scan_f64);

const RUN: usize = 8;
const BLOCK: usize = 512;

macro_rules! operators {
    ($($name:ident)+) => {
        #[derive(JavaEnum, Clone, Copy)]
        pub enum Reduction {
            $($name),+
        }

        impl Reduction {
            pub fn identity<T: Number>(self) -> T {
                match self {
                    $(Self::$name => Operator::$name.identity()),+
                }
            }

            /// Makes a copy of `work` for each operator.
            #[inline(always)]
            fn with(self, mut work: impl FnMut(Operator)) {
                match self {
                    $(Self::$name => work(Operator::$name)),+
                }
            }
        }
    };
}

operators!(Sum Product Min Max BitAnd BitOr BitXor And Or);

macro_rules! scans {
    ($($name:ident $number:ident $cell:ident $type:ident $is_exact:literal;)+) => {$(
        #[kernel(attach("opencl-c-tiled" = concat!(
            group!($type), include_str!("scan.cl"),
            entry!($name, $type: "(Reduction op, long4 slabs, __global " T "* values, __global const " T "* totals,
                __global " T "* next_totals, ulong chunks) { SCAN }")
        )))]
        pub fn $name(
            part: Part, op: Reduction, slabs: [i64; 4], values: &[$cell], totals: &[$number],
            next_totals: &mut [$number],
        ) {
            // SAFETY: a chunk belongs to one index, and no index writes before or after the slab.
            let (values, slabs) = (unsafe { Output::of(values) }, slabs.map(|at| at as usize));
            for (index, total) in part.x().zip(next_totals) {
                op.with(#[inline(always)] |op| *total = step(op, $is_exact, slabs, index, values, totals));
            }
        }
    )+};
}

scans! {
    scan_i32 i32 AtomicI32 int true;
    scan_i64 i64 AtomicI64 long true;
    scan_f32 f32 AtomicF32 float false;
    scan_f64 f64 AtomicF64 double false;
}

/// Scans one chunk, and gives the total of its counterpart in the next slab, which arrives from memory meanwhile.
#[inline(always)]
fn step<T: Number>(
    op: Operator,
    is_exact: bool,
    [first, end, next_end, chunk]: [usize; 4],
    index: usize,
    values: Output<'_, T>,
    totals: &[T],
) -> T {
    let own = |first: usize, end: usize| {
        let start = end.min(first + index * chunk);
        values.slice(start, chunk.min(end - start))
    };
    let (current, next, mut carry) = (own(first, end), own(end, next_end), op.identity());
    if !current.is_empty() {
        carry =
            totals[..index].iter().fold(if first == 0 { carry } else { values.get(first - 1) }, |a, &b| op.apply(a, b));
    }
    let (blocks, rest) = current.as_chunks_mut::<BLOCK>();
    for (number, block) in blocks.iter_mut().enumerate() {
        let ahead = next.as_ptr().wrapping_add(number * BLOCK);
        carry = if is_exact { in_lanes(op, carry, block, ahead) } else { in_runs(op, carry, block, ahead) };
    }
    for value in rest {
        carry = op.apply(carry, *value);
        *value = carry;
    }
    fold(next, op.identity(), |value| value, |a, b| op.apply(a, b))
}

/// Each result is the one a run before it, combined with the window of a run that ends at it. The rounding of floats
/// would drift apart from lane to lane.
#[inline(always)]
fn in_lanes<T: Number>(op: Operator, mut carry: T, block: &mut [T; BLOCK], ahead: *const T) -> T {
    let mut halves = [carry; BLOCK];
    for at in RUN / 2..BLOCK {
        halves[at] = op.apply(op.apply(block[at - 3], block[at - 2]), op.apply(block[at - 1], block[at]));
    }
    for value in &mut block[..RUN] {
        carry = op.apply(carry, *value);
        *value = carry;
    }
    let runs = block.as_chunks_mut::<RUN>().0;
    let mut last = runs[0];
    for (number, run) in runs.iter_mut().enumerate().skip(1) {
        prefetch(ahead.wrapping_add(number * RUN).cast());
        for (lane, at) in (number * RUN..).take(RUN).enumerate() {
            last[lane] = op.apply(last[lane], op.apply(halves[at - RUN / 2], halves[at]));
        }
        *run = last;
    }
    last[RUN - 1]
}

/// Only one step of a run waits for the run before it.
#[inline(always)]
fn in_runs<T: Number>(op: Operator, mut carry: T, block: &mut [T; BLOCK], ahead: *const T) -> T {
    for (number, run) in block.as_chunks_mut::<RUN>().0.iter_mut().enumerate() {
        prefetch(ahead.wrapping_add(number * RUN).cast());
        let mut own = op.identity();
        for value in run {
            own = op.apply(own, *value);
            *value = op.apply(carry, own);
        }
        carry = op.apply(carry, own);
    }
    carry
}
