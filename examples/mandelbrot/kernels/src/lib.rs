//! The kernel, for the host's vector lanes and for every OpenCL device.

use gangway_kernel::{export, portable};

#[portable]
mod kernels {
    use gangway_kernel::Index;

    /// For a pixel of a slice that starts at row `top`: the steps until it escapes, up to `limit`.
    #[kernel]
    pub fn escape(at: Index, left: f32, bottom: f32, pitch: f32, top: i32, limit: i32, steps: &mut i32) {
        let (cx, cy) = (left + at.x() as f32 * pitch, bottom + (top + at.y() as i32) as f32 * pitch);
        let (mut x, mut y, mut count) = (0.0f32, 0.0f32, 0);
        while count < limit && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
            count += 1;
        }
        *steps = count;
    }
}

export!(kernels::escape);
