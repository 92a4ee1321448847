//! The inclusive scan of the elements from `first` to `end`, which goes on from the one before them.
//!
//! An index is a chunk. One launch finds what lies between each chunk's start and the last one's, and the next scans.

use std::sync::atomic::{AtomicI32, AtomicI64};

use gangway_kernel::{AtomicF32, AtomicF64, JavaEnum, Number, Operator, Part, kernel};

use crate::functions::fold;
use crate::strided::Output;

kernels!(totals_i32, totals_i64, totals_f32, totals_f64, scan_i32, scan_i64, scan_f32, scan_f64);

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

macro_rules! source {
    ($type:ident, $name:ident, $values:literal, $totals:literal, $body:literal) => {
        concat!(
            group!($type), include_str!("scan.cl"), "__kernel void ", stringify!($name),
            "(Reduction op, long first, long end, long chunk, __global ", $values, stringify!($type), "* values, __global ",
            $totals, stringify!($type), "* totals, ulong chunks) {
                __local VALUE room[GROUP_X];", $body, "(room, op, first, end, chunk, values, totals); }"
        )
    };
}

macro_rules! scans {
    ($($number:ident $cell:ident $type:ident $totals:ident $scan:ident;)+) => {$(
        #[kernel(attach("opencl-c-tiled" = source!($type, $totals, "const ", "", "find_total")))]
        pub fn $totals(part: Part, op: Reduction, first: i64, _end: i64, chunk: i64, values: &[$number], totals: &mut [$number]) {
            let (first, chunk) = (first as usize, chunk as usize);
            for (index, total) in part.x().zip(totals) {
                let before = if index == 0 { &values[first.saturating_sub(1)..first] } else { &values[first + (index - 1) * chunk..][..chunk] };
                op.with(#[inline(always)] |op| *total = fold(before, op.identity(), |x| x, |a, b| op.apply(a, b)));
            }
        }

        #[kernel(attach("opencl-c-tiled" = source!($type, $scan, "", "const ", "scan_chunk")))]
        pub fn $scan(part: Part, op: Reduction, first: i64, end: i64, chunk: i64, values: &[$cell], totals: &[$number]) {
            // SAFETY: a chunk belongs to one index.
            let (values, chunk) = (unsafe { Output::of(values) }, chunk as usize);
            for index in part.x() {
                let start = first as usize + index * chunk;
                let own = values.slice(start, chunk.min(end as usize - start));
                op.with(#[inline(always)] |op| scan(op, &totals[..=index], own));
            }
        }
    )+};
}

scans! {
    i32 AtomicI32 int totals_i32 scan_i32;
    i64 AtomicI64 long totals_i64 scan_i64;
    f32 AtomicF32 float totals_f32 scan_f32;
    f64 AtomicF64 double totals_f64 scan_f64;
}

#[inline(always)]
fn scan<T: Number>(op: Operator, before: &[T], values: &mut [T]) {
    let mut carry = before.iter().fold(op.identity(), |a, &b| op.apply(a, b));
    let (runs, rest) = values.as_chunks_mut::<8>();
    // Only one step of each run waits for the run before it.
    for run in runs {
        let mut own = op.identity();
        for value in run {
            own = op.apply(own, *value);
            *value = op.apply(carry, own);
        }
        carry = op.apply(carry, own);
    }
    for value in rest {
        carry = op.apply(carry, *value);
        *value = carry;
    }
}
