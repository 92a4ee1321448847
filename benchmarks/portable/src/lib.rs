//! Six kernels, written the natural way. All take the same kinds of argument, so that one harness launches them.

use gangway_kernel::{Index, Part, export, kernel, portable};

#[portable]
mod kernels {
    use gangway_kernel::Index;

    #[kernel]
    #[inline(always)]
    pub fn mandelbrot(at: Index, limit: i32, _ints: &[i32], _a: &[f32], _b: &[f32], steps: &mut f32) {
        let (cx, cy) = (at.x() as f32 * (3.0 / 1024.0) - 2.0, at.y() as f32 * (3.0 / 1024.0) - 1.5);
        let (mut x, mut y, mut count) = (0.0, 0.0, 0);
        while count < limit && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
            count += 1;
        }
        *steps = count as f32;
    }

    #[kernel]
    #[inline(always)]
    pub fn nbody(at: Index, _n: i32, _ints: &[i32], bodies: &[[f32; 4]], _b: &[f32], pull: &mut f32) {
        let [x, y, z, _] = bodies[at.linear()];
        let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
        for other in bodies {
            let (dx, dy, dz) = (other[0] - x, other[1] - y, other[2] - z);
            let square = dx * dx + dy * dy + dz * dz + 0.01;
            let force = other[3] / (square * square.sqrt());
            ax += dx * force;
            ay += dy * force;
            az += dz * force;
        }
        *pull = ax.abs() + ay.abs() + az.abs();
    }

    #[inline(always)]
    fn normal(d: f32) -> f32 {
        let k = 1.0 / (1.0 + 0.2316419 * d.abs());
        let series = k * (0.3193815 + k * (-0.3565638 + k * (1.781478 + k * (-1.821256 + k * 1.330274))));
        let tail = 0.3989423 * (-0.5 * d * d).exp() * series;
        if d > 0.0 { 1.0 - tail } else { tail }
    }

    #[kernel]
    #[inline(always)]
    pub fn options(at: Index, _n: i32, _ints: &[i32], prices: &[f32], years: &[f32], call: &mut f32) {
        let (price, years) = (prices[at.linear()] + 0.5, years[at.linear()] + 0.5);
        let spread = 0.3 * years.sqrt();
        let d = (price.ln() + 0.065 * years) / spread;
        *call = price * normal(d) - (-0.02 * years).exp() * normal(d - spread);
    }

    #[inline(always)]
    fn pixel(image: &[f32], at: Index, dx: i32, dy: i32) -> f32 {
        let x = (at.x() as i32 + dx).clamp(0, at.width() as i32 - 1) as usize;
        let y = (at.y() as i32 + dy).clamp(0, at.height() as i32 - 1) as usize;
        image[y * at.width() + x]
    }

    #[kernel]
    #[inline(always)]
    pub fn sobel(at: Index, _n: i32, _ints: &[i32], image: &[f32], _b: &[f32], strength: &mut f32) {
        let (a, b, c) = (pixel(image, at, -1, -1), pixel(image, at, 0, -1), pixel(image, at, 1, -1));
        let (d, e) = (pixel(image, at, -1, 0), pixel(image, at, 1, 0));
        let (f, g, h) = (pixel(image, at, -1, 1), pixel(image, at, 0, 1), pixel(image, at, 1, 1));
        let (gx, gy) = (c + 2.0 * e + h - (a + 2.0 * d + f), f + 2.0 * g + h - (a + 2.0 * b + c));
        *strength = (gx * gx + gy * gy).sqrt();
    }

    #[kernel]
    #[inline(always)]
    pub fn kmeans(at: Index, dimensions: i32, _ints: &[i32], points: &[f32], centres: &[f32], nearest: &mut f32) {
        let n = dimensions as usize;
        let point = &points[at.linear() * n..(at.linear() + 1) * n];
        let (mut best, mut least) = (0, f32::INFINITY);
        for (number, centre) in centres.chunks_exact(n).enumerate() {
            let mut distance = 0.0;
            for (a, b) in point.iter().zip(centre) {
                distance += (a - b) * (a - b);
            }
            if distance < least {
                (best, least) = (number, distance);
            }
        }
        *nearest = best as f32;
    }

    /// `ints` has the start of each row, and from `columns` on the column of each value.
    #[kernel]
    #[inline(always)]
    pub fn sparse(at: Index, columns: i32, ints: &[i32], values: &[f32], x: &[f32], y: &mut f32) {
        let mut sum = 0.0;
        for j in ints[at.linear()] as usize..ints[at.linear() + 1] as usize {
            sum += values[j] * x[ints[columns as usize + j] as usize];
        }
        *y = sum;
    }
}

/// The same functions, index by index, compiled for the same vector level.
macro_rules! one_by_one {
    ($($name:ident $scalar:ident $element:ty),+) => {
        $(#[kernel]
        fn $scalar(part: Part, n: i32, ints: &[i32], a: &[$element], b: &[f32], out: &mut [f32]) {
            for (y, row) in part.y().zip(out.chunks_exact_mut(part.x().len())) {
                for (x, own) in part.x().zip(row) {
                    kernels::$name(Index::new([x, y, 0], part.size()), n, ints, a, b, own);
                }
            }
        })+

        export!($(kernels::$name, $scalar),+);
    };
}

one_by_one!(
    mandelbrot scalar_mandelbrot f32, nbody scalar_nbody [f32; 4], options scalar_options f32, sobel scalar_sobel f32,
    kmeans scalar_kmeans f32, sparse scalar_sparse f32
);
