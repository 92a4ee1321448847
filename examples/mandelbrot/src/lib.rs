//! The host's body of the kernel. `Mandelbrot.java` has the same in OpenCL C.

use gangway_kernel::{Part, export, kernel};

/// For each pixel of a slice that starts at row `top`: the steps until it escapes, up to `limit`.
#[kernel]
fn escape(part: Part, left: f32, bottom: f32, pitch: f32, top: i32, limit: i32, steps: &mut [i32]) {
    for ([column, row, _], steps) in part.points().zip(steps) {
        let (cx, cy) = (left + column as f32 * pitch, bottom + (top + row as i32) as f32 * pitch);
        let (mut x, mut y, mut count) = (0.0f32, 0.0f32, 0);
        while count < limit && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
            count += 1;
        }
        *steps = count;
    }
}

export!(escape);
