//! Indices whose checks the host makes ahead: for a span of a row, or for a whole loop.

#[gangway_kernel::portable(lanes)]
pub mod kernels {
    use gangway_kernel::Index;

    #[kernel]
    pub fn stencils(at: Index, armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let (x, width) = (at.x(), at.width());
        out[0] = data[(x as i32 - 3).max(0) as usize] - data[(x + 9).min(width - 1)] + data[width - 1 - x];
        out[1] = data[at.linear() % 150] + data[at.linear() / 140] + data[2 * x];
        // The first wraps around in the middle of a row, and the second is outside where it is not read.
        out[2] = data[((x as u32).wrapping_sub(100).min(170)) as usize] + if x > 130 { data[x - 131] } else { 1 };
        if armed {
            out[3] = data[x + data.len() - 203];
        }
    }

    #[kernel]
    pub fn slides(at: Index, armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let (x, rounds) = (at.x(), data.len() % 7 + at.y());
        for outer in 0..at.height() {
            for i in 0..rounds {
                out[0] += data[x * 3 + i] * outer as i64 - data[i + x * 2 + outer];
                out[1] ^= data[x + i] + if x + i < 99 { data[data.len() - 99 + x + i] } else { 3 };
            }
            for i in 0..(140 - outer * 70).min(data.len()) {
                out[2] += data[i + x * 2];
            }
        }
        for i in 0..rounds * usize::from(armed) {
            out[3] += data[data.len() - at.width() + x + i];
        }
    }
}
