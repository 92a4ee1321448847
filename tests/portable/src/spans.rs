//! The host's short cuts: checks that it makes ahead, for a span of a row or a whole loop, and narrow arithmetic.

#[gangway_kernel::portable(lanes)]
pub mod kernels {
    use gangway_kernel::Index;

    fn end(at: Index, row: usize) -> usize {
        if at.y() == row { 150 } else { 400 }
    }

    /// A span ends at the first index that spoils it, which is another one in each row.
    #[kernel]
    pub fn stencils(at: Index, _armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let (x, width) = (at.x(), at.width());
        out[0] = data[(x as i32 - 3).max(0) as usize] - data[(x + 9).min(width - 1)] + data[width - 1 - x];
        out[1] = data[x % end(at, 0)] + data[x / end(at, 1)] + data[2 * x];
        let wrapping = (x as u32).wrapping_sub(end(at, 2) as u32);
        out[2] = data[(wrapping as usize).wrapping_sub(u32::MAX as usize - 400).min(data.len() - 1)];
    }

    /// Only indices in whole vectors fail, and those after them would if they read.
    #[kernel]
    pub fn overruns(at: Index, armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        if at.x() < 160 + usize::from(armed) {
            out[0] = data[(at.x() + data.len()).wrapping_sub(data.len().min(160))];
        }
    }

    /// Whole vectors of small numbers take a shorter way, so these grow along the row.
    #[kernel]
    pub fn conversions(at: Index, _armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let size = (at.x() as u32 / 16 + [0, 25, 51][at.y()]).min(63);
        let whole = (data[at.linear()] | 1).rotate_left(at.x() as u32) >> (63 - size);
        let (real, natural) = (if at.x() == 99 { f64::NAN } else { whole as f64 * 1.25 }, whole.unsigned_abs());
        out[0] = (whole as f32).to_bits() as i64 ^ ((natural as f32).to_bits() as i64) << 32;
        out[1] = (natural as f64).to_bits() as i64 ^ real as i32 as i64;
        out[2] = real as i64 + (real as u64 >> 1) as i64;
        out[3] = whole / (at.x() as i64 + 1) + (natural % (at.x() as u64 + 3)) as i64;
    }

    #[kernel]
    pub fn slides(at: Index, armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let (x, rounds) = (at.x(), data.len() % 7 + at.y() + 2);
        for outer in 0..at.height() {
            for i in 0..rounds {
                out[0] += data[x * 3 + i] * outer as i64 - data[i + x * 2 + outer];
                out[1] ^= data[x + i] + if x + i < 9 { data[data.len() - 9 + x + i] } else { 3 };
            }
            for i in 0..(140 - outer * 70).min(data.len()) {
                out[2] += data[i + x * 2];
            }
        }
        if armed && x < 64 {
            for i in 0..rounds {
                out[3] += data[data.len() - 64 + x + i];
            }
        }
    }
}
