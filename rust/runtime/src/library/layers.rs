//! The layers of a neural network, besides its products. All are of `f32`.

use gangway_builtins::RowOperation;
use gangway_hal::ElementType::{Float, Int};
use gangway_hal::{Result, bail};

use super::work::{self, Named, nothing, words};
use super::{Layout, Matrix};
use crate::data::{Data, HostLock};
use crate::{Arg, Queue, Var};

/// `y += x`. A single row of `x` is added to every row.
pub fn add(queue: &Queue, x: Matrix<'_>, y: Matrix<'_>) -> Result<()> {
    each_row(queue, RowOperation::Add, 0.0, &[repeated(("x", x), y)?], ("y", y))
}

/// Replaces each row by the softmax of `scale * x + mask`. A single row of `mask` serves for every row, and a row
/// that is all minus infinity becomes zeros.
pub fn softmax(queue: &Queue, scale: f64, x: Matrix<'_>, mask: Option<Matrix<'_>>) -> Result<()> {
    match mask {
        Some(mask) => each_row(queue, RowOperation::MaskedSoftmax, scale, &[repeated(("mask", mask), x)?], ("x", x)),
        None => each_row(queue, RowOperation::Softmax, scale, &[], ("x", x)),
    }
}

/// Gives each row the length 1. A row of zeros stays as it is.
pub fn normalize(queue: &Queue, x: Matrix<'_>) -> Result<()> {
    each_row(queue, RowOperation::Normalize, 0.0, &[], ("x", x))
}

/// Replaces each row by `(x - mean) / sqrt(variance + epsilon) * gain + bias`.
pub fn layer_norm(queue: &Queue, x: Matrix<'_>, gain: Var<'_>, bias: Var<'_>, epsilon: f64) -> Result<()> {
    if epsilon.is_nan() || epsilon < 0.0 {
        bail!(Argument, "`epsilon` must be 0 or more, not {epsilon}");
    }
    let vector = |name, data| repeated((name, Matrix::require_vector(data, name, Float, x.columns())?), x);
    each_row(queue, RowOperation::LayerNorm, epsilon, &[vector("gain", gain)?, vector("bias", bias)?], ("x", x))
}

/// Checks that it has the shape of `whole`, or is a single row, which need not be a batch.
fn repeated<'a>((name, matrix): Named<'a>, whole: Matrix<'_>) -> Result<Named<'a>> {
    let single = [1, whole.columns(), if matrix.layout.count() == 1 { 1 } else { whole.layout.count() }];
    matrix.require(name, Float, if matrix.rows() == 1 { single } else { whole.shape() }).map(|()| (name, matrix))
}

fn each_row(
    queue: &Queue,
    operation: RowOperation,
    number: f64,
    inputs: &[Named<'_>],
    (name, x): Named<'_>,
) -> Result<()> {
    x.one_of(name, &[Float])?;
    let ([rows, columns, count], steps) = (x.shape(), x.layout.steps());
    let other_steps = inputs.first().map_or([0; 4], |(_, Matrix { layout, .. })| {
        Layout { row_step: if layout.rows == 1 { 0 } else { layout.row_step }, ..*layout }.steps()
    });
    work::run(queue, inputs, &[(name, x)], |work| {
        let inputs = inputs.iter().map(|&(_, input)| work.input(input)).collect::<Result<Vec<_>>>()?;
        let x = work.output(x, true)?;
        let input = |at: usize| inputs.get(at).map_or_else(|| nothing(Var::of_buffer(&x)), |input| Ok(input.into()));
        let args = [
            Arg::constant(operation),
            rows.into(),
            columns.into(),
            number.into(),
            input(0)?,
            words(&other_steps),
            input(1)?,
            (&x).into(),
            words(&steps),
        ];
        work.launch("rows", &[rows * count * columns.min(1)], &args)
    })
}

/// Sets each row of `target` to the row of `table` whose number `rows` has, as `i32`. A batch shares one list of
/// numbers, or has a list for each of its matrices.
///
/// If `rows` is present, a number that is no row of the table fails the kernel, since nothing waits to read it.
pub fn gather(queue: &Queue, table: Matrix<'_>, rows: Var<'_>, target: Matrix<'_>) -> Result<()> {
    table.one_of("table", &[Float])?;
    let ([height, columns, count], wanted) = (table.shape(), target.rows());
    target.require("target", Float, [wanted, columns, count])?;
    let (length, step) = if rows.length() == wanted * count { (wanted * count, wanted) } else { (wanted, 0) };
    let numbers = Matrix::require_vector(rows, "rows", Int, length)?;
    let [table_steps, steps] = [table, target].map(|matrix| matrix.layout.steps());
    work::run(queue, &[("table", table), ("rows", numbers)], &[("target", target)], |work| {
        if let (Data::Host(host), false) = (rows.data, queue.device().is_present(&rows)?) {
            let (_shared, mut bytes) = (HostLock::for_copy(&host, false), vec![0; rows.bytes() as usize]);
            host.read(&mut bytes)?;
            let mut all = bytes.as_chunks().0.iter().map(|&number| i32::from_ne_bytes(number));
            if let Some(number) = all.find(|&number| !(0..height as i32).contains(&number)) {
                bail!(Argument, "`rows` has the number {number}, but the table has {height} rows");
            }
        }
        let (table, numbers, target) = (work.input(table)?, work.input(numbers)?, work.output(target, false)?);
        let args = [
            (&table).into(),
            words(&table_steps),
            height.into(),
            (&numbers).into(),
            step.into(),
            (&target).into(),
            words(&steps),
        ];
        work.launch("gather", &[columns, wanted, count], &args)
    })
}
