//! The heat solver's Rust bodies. `Jacobi.java` has their OpenCL C twins.

use gangway_kernel::{Accumulator, Part, export, kernel};

/// Gives each inner cell the mean of its four neighbours. The rim keeps its temperature.
#[kernel]
fn relax(part: Part, old: &[f32], new: &mut [f32]) {
    let [width, height, _] = part.size();
    for ([x, y, _], cell) in part.points().zip(new) {
        let i = y * width + x;
        let on_rim = x == 0 || y == 0 || x == width - 1 || y == height - 1;
        *cell = if on_rim { old[i] } else { 0.25 * (old[i - 1] + old[i + 1] + old[i - width] + old[i + width]) };
    }
}

/// Contributes each cell's change.
#[kernel]
fn compare(part: Part, old: &[f32], new: &[f32], change: &mut Accumulator<f32>) {
    let cells = old[part.indices()].iter().zip(&new[part.indices()]);
    change.combine_all(cells.map(|(old, new)| (new - old).abs()));
}

export!(relax, compare);
