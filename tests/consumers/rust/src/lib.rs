//! A plug-in with one kernel.

use gangway_kernel::{Part, export, kernel};

#[kernel]
fn square(part: Part, input: &[f32], output: &mut [f32]) {
    for (x, y) in input[part.indices()].iter().zip(output) {
        *y = x * x;
    }
}

export!(square);
