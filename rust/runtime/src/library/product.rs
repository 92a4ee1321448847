//! Matrix products.

use gangway_hal::ElementType::{Double, Float};
use gangway_hal::Result;

use super::chunks::Chunks;
use super::work::{self, Work, nothing, words};
use super::{Activation, Matrix};
use crate::{Arg, DeviceBuffer, Queue, Var};

/// The length from which a vector's sum is made in pieces.
const SPLIT_FROM: u64 = 4096;

/// The bias and the activation.
type Finish<'a> = (Option<&'a DeviceBuffer>, Activation);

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
    queue: &Queue,
    x: Matrix<'_>,
    weights: Matrix<'_>,
    bias: Option<Var<'_>>,
    activation: Activation,
    y: Matrix<'_>,
) -> Result<()> {
    x.one_of("x", &[Float])?;
    let ([m, k, count], n) = (x.shape(), weights.rows());
    weights.require("weights", Float, [n, k, count])?;
    y.require("y", Float, [m, n, count])?;
    let bias = bias.map(|bias| Matrix::require_vector(bias, "bias", Float, n)).transpose()?;
    multiply(queue, [1.0, 0.0], [("x", x), ("weights", weights.transposed()), ("y", y)], bias, activation)
}

fn multiply(
    queue: &Queue,
    factors: [f64; 2],
    named: [work::Named<'_>; 3],
    bias: Option<Matrix<'_>>,
    activation: Activation,
) -> Result<()> {
    let inputs: Vec<_> = named[..2].iter().copied().chain(bias.map(|bias| ("bias", bias))).collect();
    let [a, b, c] = named.map(|(_, matrix)| matrix);
    work::run(queue, &inputs, &named[2..], |work| {
        let buffers = [work.input(a)?, work.input(b)?, work.output(c, factors[1] != 0.0)?];
        let [a, b, c] = std::array::from_fn(|at| named[at].1.moved_to(&buffers[at]));
        let (bias, [m, n, count]) = (bias.map(|bias| work.input(bias)).transpose()?, c.shape());
        let is_long = count == 1 && a.columns() >= SPLIT_FROM && a.columns() > m.max(n);
        match (m, n) {
            (1, _) if is_long => in_pieces(work, factors, [a, b, c], (bias.as_ref(), activation)),
            (_, 1) if is_long && bias.is_none() => {
                in_pieces(work, factors, [b, a, c].map(Matrix::transposed), (None, activation))
            }
            _ => launch(work, factors, [a, b, c], (bias.as_ref(), activation)),
        }
    })
}

/// A vector times a tall matrix has too few results to share out, so pieces of the sum are a batch, and are then added.
fn in_pieces(work: &mut Work<'_>, factors: [f64; 2], [a, b, c]: [Matrix<'_>; 3], finish: Finish<'_>) -> Result<()> {
    let (k, n, queue) = (a.columns(), b.columns(), work.queue());
    let length = Chunks::of(queue, k, SPLIT_FROM / 4).length;
    let (whole, count) = (k / length, k.div_ceil(length));
    let (sums, ones) = (work.scratch(c.element(), count * n)?, work.scratch(c.element(), count)?);
    let sums = Matrix::of(Var::of_buffer(&sums), count, n)?;
    for (first, pieces, length_here) in [(0, whole, length), (whole, count - whole, k % length)] {
        let [a, b, sums] = [a, b, sums].map(Matrix::alone);
        let a = a.block(0, first * length, 1, length_here)?.batch(pieces, length * a.layout.column_step)?;
        let b = b.block(first * length, 0, length_here, n)?.batch(pieces, length * b.layout.row_step)?;
        launch(
            work,
            [1.0, 0.0],
            [a, b, sums.block(first, 0, pieces.min(1), n)?.batch(pieces, n)?],
            (None, Activation::None),
        )?;
    }
    queue.fill(&ones, 1)?;
    launch(work, factors, [Matrix::of(Var::of_buffer(&ones), 1, count)?, sums, c], finish)
}

/// The matrices are in buffers.
fn launch(
    work: &Work<'_>,
    [alpha, beta]: [f64; 2],
    [a, b, c]: [Matrix<'_>; 3],
    (bias, activation): Finish<'_>,
) -> Result<()> {
    let ([m, n, count], [a_steps, b_steps, c_steps]) = (c.shape(), [a, b, c].map(|matrix| matrix.layout.steps()));
    let args = [
        a.columns().into(),
        alpha.into(),
        beta.into(),
        a.covered()?.into(),
        words(&a_steps),
        b.covered()?.into(),
        words(&b_steps),
        c.covered()?.into(),
        words(&c_steps),
        bias.map_or_else(|| nothing(a.data), |bias| Ok(bias.into()))?,
        bias.is_some().into(),
        Arg::constant(activation),
    ];
    work.launch(if c.element() == Float { "product_f32" } else { "product_f64" }, &[n, m, count], &args)
}
