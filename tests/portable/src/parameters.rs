//! Each kind of parameter.

#[gangway_kernel::portable(lanes)]
pub mod kernels {
    use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

    use gangway_kernel::{Accumulator, Accumulators, AtomicF32, Index};

    #[kernel]
    pub fn tally(
        at: Index,
        values: &[i32],
        small: &[AtomicU8],
        wide: &[AtomicU64],
        real: &[AtomicF32],
        total: &mut Accumulator<i64>,
        bins: &mut Accumulators<i32>,
    ) {
        let value = values[at.linear()];
        if value % 3 != 0 {
            small[value as usize % small.len()].fetch_add(1, Relaxed);
            wide[0].fetch_max(value as u64, Relaxed);
            real[0].fetch_add(0.5, Relaxed);
            total.combine(value.into());
            bins.combine(value as usize % bins.len(), 2);
        }
    }

    #[kernel]
    pub fn shares(
        at: Index,
        n: usize,
        weights: [f32; 3],
        points: &[[f32; 3]],
        scaled: &mut [f32; 3],
        #[per_index(n)] row: &mut [u8],
    ) {
        let [x, y, z] = points[at.linear()];
        *scaled = [x * weights[0], y * weights[1], z * weights[at.x() % 3]];
        for (i, cell) in row.iter_mut().enumerate().skip(at.z()) {
            *cell += (i * at.y()) as u8;
        }
    }

    #[kernel]
    pub fn function(at: Index, arguments: &[f32], results: &mut [f32; 11]) {
        let (x, y) = (arguments[at.linear()], arguments[(at.linear() + 1) % arguments.len()]);
        *results = [
            x.exp(),
            x.ln(),
            x.sin(),
            x.cos(),
            x.tanh(),
            x.exp2(),
            x.log2(),
            x.log10(),
            x.atan(),
            x.atan2(y),
            x.powf(y),
        ];
    }

    #[kernel]
    pub fn wide_function(at: Index, arguments: &[f64], results: &mut [f64; 4]) {
        let x = arguments[at.linear()];
        *results = [x.exp(), x.ln(), x.sin(), x.cos()];
    }
}
