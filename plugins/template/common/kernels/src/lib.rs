//! The project's kernels. Each one in `export!` becomes a method of the Java class `Imaging`.

use gangway_kernel::{export, portable};

#[portable]
mod kernels {
    use gangway_kernel::{Index, JavaEnum};

    /// How the two slopes at a pixel make one number.
    #[derive(JavaEnum, Clone, Copy)]
    pub enum Norm {
        Manhattan,
        Euclidean,
    }

    fn pixel(image: &[f32], at: Index, dx: i32, dy: i32) -> f32 {
        let x = (at.x() as i32 + dx).clamp(0, at.width() as i32 - 1) as usize;
        let y = (at.y() as i32 + dy).clamp(0, at.height() as i32 - 1) as usize;
        image[y * at.width() + x]
    }

    /// The strength of the edge at each pixel.
    #[kernel(specialize(norm))]
    pub fn edges(at: Index, norm: Norm, image: &[f32], strength: &mut f32) {
        let gx = pixel(image, at, 1, 0) - pixel(image, at, -1, 0);
        let gy = pixel(image, at, 0, 1) - pixel(image, at, 0, -1);
        *strength = match norm {
            Norm::Manhattan => gx.abs() + gy.abs(),
            Norm::Euclidean => (gx * gx + gy * gy).sqrt(),
        };
    }
}

export!(kernels::edges);

#[cfg(test)]
mod tests {
    use gangway_kernel::Index;

    use super::kernels::{Norm, edges};

    #[test]
    fn the_slopes_combine() {
        let mut strength = 0.0;
        edges(Index::new([0, 0], [2, 2]), Norm::Euclidean, &[0.0, 3.0, 4.0, 0.0], &mut strength);
        assert_eq!(strength, 5.0);
    }
}
