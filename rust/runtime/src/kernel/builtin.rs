//! The built-in kernels. Each has a Rust and an OpenCL C body, and works on row-major `f32` data.

use gangway_enums::JavaEnum;

use super::{Kernel, Recipe};
use crate::backend::Bodies;
use crate::backend::host::body::{RustBody, Stencil};
use crate::backend::opencl::OpenClBody;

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

impl Kernel {
    /// `y = a * x + y` over `[n]`, with the arguments `a, x, y`.
    pub fn saxpy() -> Self {
        Self::builtin("saxpy", &[])
    }

    /// `sum += x . y` over `[n]`, with the arguments `x, y, sum`; the last is a `Sum` reduction.
    pub fn sdot() -> Self {
        Self::builtin("sdot", &[])
    }

    /// `c = alpha * a * b + beta * c` over `[n, m]`, with the arguments `k, alpha, a, b, beta, c`.
    pub fn sgemm() -> Self {
        Self::builtin("sgemm", &[])
    }

    /// A square filter over `[width, height]`, with the arguments `radius, edge, weights, source, target`. It is
    /// specialized on the first two.
    pub fn convolve() -> Self {
        let kernel = Self::builtin("convolve", &["radius", "edge"]);
        kernel.bodies().rust.iter().for_each(|body| body.declare(Stencil { picture: "source", reach: "radius" }));
        kernel
    }

    fn builtin(name: &str, specialized: &[&str]) -> Self {
        let rust = RustBody::builtin(name).expect("the built-ins are linked in");
        let bodies = Bodies { rust: Some(rust), opencl: Some(OpenClBody::builtin(name)) };
        let specialized = specialized.iter().map(|&name| name.to_owned()).collect();
        Self::from_recipe(Recipe { bodies, specialized, variant_limit: None })
    }
}
