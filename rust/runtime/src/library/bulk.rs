//! Reductions, scans and histograms of `i32`, `i64`, `f32` or `f64`.

use gangway_builtins::Number;
use gangway_enums::JavaEnum;
use gangway_hal::ElementType::{self, Double, Float, Int, Long};
use gangway_hal::{Reduction, Result, bail};

use super::chunks::Chunks;
use super::work::{self, Work, words};
use super::{Matrix, Scalar};
use crate::{Arg, DeviceBuffer, Element, Queue, Var};

pub(super) const TYPES: [ElementType; 4] = [Int, Long, Float, Double];
/// A scan reads its data twice, so it goes in slabs that stay in a cache. This is a slab's size for each compute unit.
const SLAB_BYTES: u64 = 1 << 20;
const SHORTEST_CHUNK: u64 = 4096;

/// The position of the values' type in [`TYPES`].
fn check(operator: Reduction, values: Matrix<'_>) -> Result<usize> {
    let position = values.one_of("values", &TYPES)?;
    if !values.element().is_integer() && matches!(operator, Reduction::BitAnd | Reduction::BitOr | Reduction::BitXor) {
        bail!(Argument, "{operator} combines integers, not {}", values.element());
    }
    Ok(position)
}

/// All the values, combined in any order. Without any, it is the operator's identity.
pub fn reduce(queue: &Queue, operator: Reduction, values: Var<'_>) -> Result<Scalar> {
    fn total<T: Number + Element + Into<Scalar>>(
        work: &Work<'_>,
        kernel: &'static str,
        operator: Reduction,
        values: &DeviceBuffer,
    ) -> Result<Scalar> {
        let mut total = [gangway_builtins::Reduction::VARIANTS[operator.ordinal()].identity::<T>()];
        work.launch(kernel, &[values.length()], &[values.into(), Var::of_mut(&mut total).reduce(operator).into()])?;
        Ok(total[0].into())
    }
    let values = Matrix::vector(values);
    let position = check(operator, values)?;
    work::run(queue, &[("values", values)], &[], |work| {
        let (values, kernel) =
            (work.input(values)?, ["reduce_i32", "reduce_i64", "reduce_f32", "reduce_f64"][position]);
        [total::<i32>, total::<i64>, total::<f32>, total::<f64>][position](work, kernel, operator, &values)
    })
}

/// Replaces each value by it and all before it, combined.
pub fn scan(queue: &Queue, operator: Reduction, values: Var<'_>) -> Result<()> {
    let (length, element, values) = (values.length(), values.element(), Matrix::vector(values));
    let kernel = ["scan_i32", "scan_i64", "scan_f32", "scan_f64"][check(operator, values)?];
    let slab = SLAB_BYTES * u64::from(queue.device().compute_units()) / element.bytes();
    let chunks = Chunks::of(queue, length.min(slab), SHORTEST_CHUNK);
    work::run(queue, &[], &[("values", values)], |work| {
        let values = work.output(values, true)?;
        let mut totals = [work.scratch(element, chunks.count)?, work.scratch(element, chunks.count)?];
        // The first launch has nothing to scan yet, and a single chunk needs no total.
        let (mut first, mut end) = (0, if length <= chunks.length { length } else { 0 });
        while first < length {
            let next_end = length.min(end + slab);
            let slabs = [first, end, next_end, chunks.length].map(u64::cast_signed);
            let args =
                [Arg::constant(operator), words(&slabs), (&values).into(), (&totals[0]).into(), (&totals[1]).into()];
            work.launch(kernel, &[chunks.count], &args)?;
            (first, end) = (end, next_end);
            totals.reverse();
        }
        Ok(())
    })
}

/// Sets each of `counts`, of `i32`, to the number of values in its bin. The bins divide `low..high` equally, and other
/// values are not counted. The device must have doubles.
pub fn histogram(queue: &Queue, values: Var<'_>, low: f64, high: f64, counts: Var<'_>) -> Result<()> {
    let (length, bins, values, counts) =
        (values.length(), counts.length(), Matrix::vector(values), Matrix::vector(counts));
    let kernel =
        ["histogram_i32", "histogram_i64", "histogram_f32", "histogram_f64"][values.one_of("values", &TYPES)?];
    counts.one_of("counts", &[Int])?;
    if bins == 0 {
        bail!(Argument, "`counts` is empty, but a histogram needs a bin");
    } else if !(low < high && ((high - low) * bins as f64).is_finite()) {
        bail!(Argument, "{bins} bins cannot divide {low} to {high}; `low` must be below `high`, and both finite");
    } else if length > i32::MAX as u64 {
        bail!(Argument, "a histogram counts in `int`, so it takes {} values at most, not {length}", i32::MAX);
    } else if !queue.device().supports_doubles() {
        bail!(Argument, "a histogram computes in doubles, which {} lacks; use another device", queue.device());
    }
    work::run(queue, &[("values", values)], &[("counts", counts)], |work| {
        let (values, counts) = (work.input(values)?, work.output(counts, false)?);
        queue.fill(&counts, 0)?;
        let sums = Var::of_buffer(&counts).reduce(Reduction::Sum);
        work.launch(kernel, &[length], &[(&values).into(), low.into(), high.into(), sums.into()])
    })
}
