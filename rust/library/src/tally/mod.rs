//! Reductions and histograms of arrays.

use bodies::*;

kernels!(reduce_i32, reduce_i64, reduce_f32, reduce_f64, histogram_i32, histogram_i64, histogram_f32, histogram_f64);

macro_rules! bodies {
    ($($type:ident $reduce:ident $histogram:ident),+) => {
        #[gangway_kernel::portable]
        #[allow(clippy::unnecessary_cast, reason = "it is needless for one of the types")]
        pub mod bodies {
            use gangway_kernel::{Accumulator, Accumulators, Index};

            fn count(value: f64, low: f64, high: f64, counts: &mut Accumulators<i32>) {
                if low <= value && value < high {
                    // In this order, whole numbers on a bin's edge are exact.
                    let bin = (value - low) * counts.len() as f64 / (high - low);
                    counts.combine((bin as usize).min(counts.len() - 1), 1);
                }
            }

            $(#[kernel]
            pub fn $reduce(at: Index, values: &[$type], total: &mut Accumulator<$type>) {
                total.combine(values[at.linear()]);
            }

            #[kernel]
            pub fn $histogram(at: Index, values: &[$type], low: f64, high: f64, counts: &mut Accumulators<i32>) {
                count(values[at.linear()] as f64, low, high, counts);
            })+
        }
    };
}

bodies!(
    i32 reduce_i32 histogram_i32, i64 reduce_i64 histogram_i64,
    f32 reduce_f32 histogram_f32, f64 reduce_f64 histogram_f64
);
