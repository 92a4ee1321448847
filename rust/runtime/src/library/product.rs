//! Matrix products.

use gangway_hal::ElementType::{Double, Float};
use gangway_hal::Result;

use super::work::{self, nothing, words};
use super::{Activation, Matrix};
use crate::{Arg, Queue, Var};

/// `c = alpha * a * b + beta * c`, of `f32` or `f64`. With a `beta` of 0, `c` is not read.
pub fn gemm(queue: &Queue, alpha: f64, a: Matrix<'_>, b: Matrix<'_>, beta: f64, c: Matrix<'_>) -> Result<()> {
    a.one_of("a", &[Float, Double])?;
    let [m, k, count] = a.shape();
    b.require("b", a.element(), [k, b.columns(), count])?;
    c.require("c", a.element(), [m, b.columns(), count])?;
    multiply(queue, [alpha, beta], [("a", a), ("b", b), ("c", c)], None, Activation::None)
}

/// `y = activation(x * weights^T + bias)`, of `f32`, with one row of `weights` for each output.
pub fn linear(
    queue: &Queue, x: Matrix<'_>, weights: Matrix<'_>, bias: Option<Var<'_>>, activation: Activation, y: Matrix<'_>,
) -> Result<()> {
    x.one_of("x", &[Float])?;
    let ([m, k, count], n) = (x.shape(), weights.rows());
    weights.require("weights", Float, [n, k, count])?;
    y.require("y", Float, [m, n, count])?;
    let bias = bias.map(|bias| Matrix::require_vector(bias, "bias", Float, n)).transpose()?;
    multiply(queue, [1.0, 0.0], [("x", x), ("weights", weights.transposed()), ("y", y)], bias, activation)
}

fn multiply(
    queue: &Queue, [alpha, beta]: [f64; 2], named: [work::Named<'_>; 3], bias: Option<Matrix<'_>>, activation: Activation,
) -> Result<()> {
    let inputs: Vec<_> = named[..2].iter().copied().chain(bias.map(|bias| ("bias", bias))).collect();
    let [a, b, c] = named.map(|(_, matrix)| matrix);
    let ([m, n, count], [a_steps, b_steps, c_steps]) = (c.shape(), [a, b, c].map(|matrix| matrix.layout.steps()));
    let kernel = if c.element() == Float { "product_f32" } else { "product_f64" };
    work::run(queue, &inputs, &named[2..], |work| {
        let (k, a, b, c) = (a.columns(), work.input(a)?, work.input(b)?, work.output(c, beta != 0.0)?);
        let bias = bias.map(|bias| work.input(bias)).transpose()?;
        let args = [
            k.into(), alpha.into(), beta.into(), (&a).into(), words(&a_steps), (&b).into(), words(&b_steps), (&c).into(),
            words(&c_steps), bias.as_ref().map_or_else(|| nothing(Var::of_buffer(&a)), |bias| Ok(bias.into()))?,
            bias.is_some().into(), Arg::constant(activation),
        ];
        work.launch(kernel, &[n, m, count], &args)
    })
}
