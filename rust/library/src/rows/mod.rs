//! The layers that change each row of a matrix by itself.

use gangway_kernel::{AtomicF32, JavaEnum, Part, kernel};

use crate::functions::{Lane, Simd, exp_f32, fold, map, with_lanes};
use crate::strided::{Output, Steps};

kernels!(rows);

#[derive(JavaEnum, Clone, Copy, PartialEq, Eq)]
pub enum RowOperation {
    /// Adds `other`.
    Add,
    /// `number` is the scale.
    Softmax,
    /// The same, and `other` is the mask.
    MaskedSoftmax,
    Normalize,
    /// `number` is epsilon, and `other` the gain.
    LayerNorm,
}

/// An index is a row, counted through the batch.
#[kernel(attach("opencl-c-tiled" = concat!(group!(float), include_str!("rows.cl"))))]
#[allow(clippy::too_many_arguments, reason = "a kernel takes no structs")]
pub fn rows(
    part: Part,
    operation: RowOperation,
    height: i64,
    columns: i64,
    number: f32,
    other: &[f32],
    other_steps: [i64; 4],
    bias: &[f32],
    x: &[AtomicF32],
    steps: [i64; 4],
) {
    let (height, columns, other_steps, steps) =
        (height as usize, columns as usize, Steps::of(other_steps), Steps::of(steps));
    // SAFETY: a row belongs to one index, and no two rows have an element in common.
    let (x, mut spare, mut other_spare) = (unsafe { Output::of(x) }, Vec::new(), Vec::new());
    let other_columns = if other.is_empty() { 0 } else { columns };
    for index in part.x() {
        let start = |steps: Steps| index / height * steps.batch + index % height * steps.row;
        let other = other_steps.read(other, start(other_steps), other_columns, &mut other_spare);
        x.update(
            start(steps),
            steps.column,
            columns,
            &mut spare,
            #[inline(always)]
            |row| match operation {
                RowOperation::Add => row.iter_mut().zip(other).for_each(|(x, other)| *x += other),
                RowOperation::Softmax | RowOperation::MaskedSoftmax => {
                    with_lanes!(part, |s| softmax(s, number, other, row))
                }
                RowOperation::Normalize => normalize(row),
                RowOperation::LayerNorm => layer_norm(other, bias, number, row),
            },
        );
    }
}

#[inline(always)]
fn sum(row: &[f32], term: impl Fn(f32) -> f32 + Copy) -> f32 {
    // Short runs keep a long row's error small.
    let mut total = 0.0;
    for run in row.chunks(2048) {
        total += f64::from(fold(run, 0.0, term, |a, b| a + b));
    }
    total as f32
}

/// It passes over NaN.
#[inline(always)]
fn largest(row: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    fold(row, f32::NEG_INFINITY, term, |a, b| if b > a { b } else { a })
}

#[inline(always)]
fn softmax<S: Simd>(s: S, scale: f32, mask: &[f32], row: &mut [f32]) {
    row.iter_mut().for_each(|x| *x *= scale);
    row.iter_mut().zip(mask).for_each(|(x, mask)| *x += mask);
    // The bound leaves a wholly masked row at minus infinity.
    let top = f32::splat(s, largest(row, |x| x).max(f32::MIN));
    map(
        s,
        row,
        #[inline(always)]
        |x| exp_f32(s, s.sub_f32(x, top), s.mask(!0)),
    );
    let total = sum(row, |x| x);
    let share = if total == 0.0 { 0.0 } else { total.recip() };
    row.iter_mut().for_each(|x| *x *= share);
}

#[inline(always)]
fn normalize(row: &mut [f32]) {
    // Dividing by the largest element first keeps the squares in range.
    let size = largest(row, f32::abs).max(f32::MIN_POSITIVE);
    row.iter_mut().for_each(|x| *x /= size);
    let length = sum(row, |x| x * x).sqrt();
    row.iter_mut().for_each(|x| *x /= if length == 0.0 { 1.0 } else { length });
}

#[inline(always)]
fn layer_norm(gain: &[f32], bias: &[f32], epsilon: f32, row: &mut [f32]) {
    // Measuring from the first element keeps the digits of a row that lies far from zero.
    let (count, origin) = (row.len() as f32, row[0]);
    let mean = sum(row, |x| x - origin) / count;
    let centred = |x: f32| x - origin - mean;
    let scale = (sum(row, |x| centred(x) * centred(x)) / count + epsilon).sqrt().recip();
    for ((x, gain), bias) in row.iter_mut().zip(gain).zip(bias) {
        *x = centred(*x) * scale * gain + bias;
    }
}
