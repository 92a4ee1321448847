//! The built-in kernels. Each has a Rust and an OpenCL C body, and works on row-major `f32` data.

use gangway_enums::JavaEnum;

use super::Kernel;

/// What [`Kernel::convolve`] reads outside the picture.
#[derive(JavaEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// The nearest pixel inside.
    #[java(name = "CLAMP")]
    Clamp,
    /// The opposite side.
    #[java(name = "WRAP")]
    Wrap,
    /// Zero.
    #[java(name = "ZERO")]
    Zero,
}

fn built_in(name: &str) -> Kernel {
    Kernel::built_in(name).expect("it is linked in")
}

impl Kernel {
    /// `y = a * x + y` over `[n]`, with the arguments `a, x, y`.
    pub fn saxpy() -> Self {
        built_in("saxpy")
    }

    /// `sum += x . y` over `[n]`, with the arguments `x, y, sum`; the last is a `Sum` reduction.
    pub fn sdot() -> Self {
        built_in("sdot")
    }

    /// `c = alpha * a * b + beta * c` over `[n, m]`, with the arguments `k, alpha, a, b, beta, c`.
    pub fn sgemm() -> Self {
        built_in("sgemm")
    }

    /// A square filter over `[width, height]`, with the arguments `radius, edge, weights, source, target`. It is
    /// specialized on the first two.
    pub fn convolve() -> Self {
        built_in("convolve")
    }
}
