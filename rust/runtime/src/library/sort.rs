//! Sorting: a stable radix sort, a byte at a time, between the data and scratch of its size.

use gangway_builtins::Keys;
use gangway_enums::JavaEnum;
use gangway_hal::ElementType::Long;
use gangway_hal::{Result, bail};

use super::Matrix;
use super::bulk::TYPES;
use super::chunks::Chunks;
use super::work::{self, bits, nothing, words};
use crate::{Queue, Var};

const DIGITS: u64 = 256;
const SHORTEST_CHUNK: u64 = 8192;

/// Which keys come first.
#[derive(JavaEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// The lowest. -0 is below 0, and NaN is above everything.
    Ascending,
    /// The highest.
    Descending,
}

/// Sorts `keys`, and moves each of `values` with its key. Equal keys keep their order.
pub fn sort(queue: &Queue, order: Order, keys: Var<'_>, values: Option<Var<'_>>) -> Result<()> {
    let (length, size, is_float) = (keys.length(), keys.element().bytes(), !keys.element().is_integer());
    let mut named = vec![("keys", Matrix::vector(keys))];
    named.extend(values.map(|values| ("values", Matrix::vector(values))));
    named.iter().try_for_each(|(name, data)| data.one_of(name, &TYPES).map(drop))?;
    if let Some(values) = values.filter(|values| values.length() != length) {
        bail!(Argument, "there are {length} keys, but {} values", values.length());
    }
    let [count, spread] = if size == 4 { ["digits_32", "spread_32"] } else { ["digits_64", "spread_64"] };
    let (chunks, rule) =
        (Chunks::of(queue, length, SHORTEST_CHUNK), Keys::new(size, is_float, order == Order::Descending).words());
    let value_words = values.map_or(0, |values| values.element().bytes() / 4);
    work::run(queue, &[], &named, |work| {
        let mut pairs = Vec::new();
        for &(_, data) in &named {
            pairs.push([work.output(data, true)?, work.scratch(data.element(), length)?]);
        }
        let counts = work.scratch(Long, chunks.count * DIGITS)?;
        for pass in 0..size as usize {
            let [source, target] = [pass % 2, 1 - pass % 2].map(|side| bits(&pairs[0][side], size));
            let [values, moved] = [pass % 2, 1 - pass % 2].map(|side| match pairs.get(1) {
                Some(values) => bits(&values[side], 4).map(Into::into),
                None => nothing(bits(&counts, 4)?),
            });
            let args = [
                words(&rule),
                (8 * pass as i32).into(),
                length.into(),
                chunks.length.into(),
                source?.into(),
                (&counts).into(),
                target?.into(),
                value_words.into(),
                values?,
                moved?,
            ];
            work.launch(count, &[chunks.count], &args[..6])?;
            work.launch(spread, &[chunks.count], &args)?;
        }
        Ok(())
    })
}
