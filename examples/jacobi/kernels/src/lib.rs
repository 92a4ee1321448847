//! The heat solver's kernels, for every device.

use gangway_kernel::{export, portable};

#[portable]
mod kernels {
    use gangway_kernel::{Accumulator, Index};

    /// Gives an inner cell the mean of its four neighbours. The rim keeps its temperature.
    #[kernel]
    pub fn relax(at: Index, old: &[f32], new: &mut f32) {
        let (i, width) = (at.linear(), at.width());
        let on_rim = at.x() == 0 || at.y() == 0 || at.x() == width - 1 || at.y() == at.height() - 1;
        *new = if on_rim { old[i] } else { 0.25 * (old[i - 1] + old[i + 1] + old[i - width] + old[i + width]) };
    }

    /// Contributes a cell's change.
    #[kernel]
    pub fn compare(at: Index, old: &[f32], new: &[f32], change: &mut Accumulator<f32>) {
        change.combine((new[at.linear()] - old[at.linear()]).abs());
    }
}

export!(kernels::relax, kernels::compare);
