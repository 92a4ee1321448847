//! Finds the values that compare with a bound in some way. Those are an interval of their keys, or all outside it.

use std::cmp::Ordering;

use gangway_builtins::Keys;
use gangway_enums::JavaEnum;
use gangway_hal::ElementType::{self, Int};
use gangway_hal::{Result, bail};

use super::bulk::TYPES;
use super::chunks::Chunks;
use super::work::{self, bits, words};
use super::{Matrix, Scalar};
use crate::{Queue, Var};

const SHORTEST_CHUNK: u64 = 4096;

/// How a value must compare with a bound. Only `NotEqual` holds for NaN.
#[derive(JavaEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// `value < bound`
    Less,
    /// `value <= bound`
    LessOrEqual,
    /// `value == bound`
    Equal,
    /// `value != bound`
    NotEqual,
    /// `value >= bound`
    GreaterOrEqual,
    /// `value > bound`
    Greater,
}

/// Writes the indices of the values that pass the test to `indices`, as `i32` and in order, and returns their number.
/// The rest of `indices` is left as it is. The comparison is exact, whatever the bound's type.
pub fn select(queue: &Queue, values: Var<'_>, test: Comparison, bound: Scalar, indices: Var<'_>) -> Result<u64> {
    let (length, element, values) = (values.length(), values.element(), Matrix::vector(values));
    values.one_of("values", &TYPES)?;
    Matrix::vector(indices).one_of("indices", &[Int])?;
    if length > i32::MAX as u64 {
        bail!(Argument, "an index is an `int`, so there may be {} values, not {length}", i32::MAX);
    }
    let [count, write] = if element.bytes() == 4 { ["matches_32", "select_32"] } else { ["matches_64", "select_64"] };
    let (rule, test) =
        (Keys::new(element.bytes(), !element.is_integer(), false).words(), interval(element, test, bound));
    let chunks = Chunks::of(queue, length, SHORTEST_CHUNK);
    work::run(queue, &[("values", values)], &[("indices", Matrix::vector(indices))], |work| {
        let (values, counts, mut each) =
            (work.input(values)?, work.scratch(Int, chunks.count)?, vec![0u32; chunks.count as usize]);
        let args = [
            words(&rule),
            words(&test),
            length.into(),
            chunks.length.into(),
            bits(&values, element.bytes())?.into(),
            (&counts).into(),
        ];
        work.launch(count, &[chunks.count], &args)?;
        queue.read(&counts, 0, &Var::of_mut(&mut each))?;
        let total = each.into_iter().map(u64::from).sum();
        if total > indices.length() {
            bail!(Argument, "{total} values pass the test, but `indices` has room for {}", indices.length());
        }
        let indices = work.output(Matrix::vector(indices.section(0, total)?), false)?;
        work.launch(write, &[chunks.count * total.min(1)], &[&args[..], &[(&indices).into()]].concat()).map(|()| total)
    })
}

/// The kernels' test: the first key, the number of further keys, and whether to take those outside instead.
fn interval(element: ElementType, test: Comparison, bound: Scalar) -> [i64; 4] {
    // The keys of the numbers: a float's NaNs lie beyond its infinities.
    let half = 1u128 << (8 * element.bytes() - 1);
    let reach = match element {
        ElementType::Float => u128::from(f32::INFINITY.to_bits()) + 1,
        ElementType::Double => u128::from(f64::INFINITY.to_bits()) + 1,
        _ => half,
    };
    let (least, end) = (half - reach, half + reach);
    let first_that = |reaches: fn(Ordering) -> bool| {
        let (mut low, mut high) = (least, end);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if number(element, middle as u64).compare(bound).is_some_and(reaches) {
                (low, middle)
            } else {
                (middle + 1, high)
            };
        }
        low
    };
    let (equal, above) = (first_that(Ordering::is_ge), first_that(Ordering::is_gt));
    let keys = match test {
        _ if bound.compare(bound).is_none() => 0..0,
        Comparison::Less => least..equal,
        Comparison::LessOrEqual => least..above,
        Comparison::Equal | Comparison::NotEqual => equal..above,
        Comparison::GreaterOrEqual => equal..end,
        Comparison::Greater => above..end,
    };
    // An empty interval is the outside of the whole.
    let is_outside = (test == Comparison::NotEqual) != keys.is_empty();
    [keys.start as i64, (keys.end - keys.start).wrapping_sub(1) as i64, is_outside.into(), 0]
}

/// The number that has this key.
fn number(element: ElementType, key: u64) -> Scalar {
    let sign = 1 << (8 * element.bytes() - 1);
    let bits = if element.is_integer() || key & sign != 0 { key ^ sign } else { !key };
    match element {
        ElementType::Float => f32::from_bits(bits as u32).into(),
        ElementType::Double => f64::from_bits(bits).into(),
        ElementType::Long => (bits as i64).into(),
        _ => (bits as i32).into(),
    }
}
