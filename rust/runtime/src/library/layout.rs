//! Where a matrix's elements lie in its data.

use std::fmt;
use std::ops::Range;

use gangway_hal::{Result, bail};

/// Both sides of a matrix, and a batch, fit Java's `int`.
const LARGEST: u64 = i32::MAX as u64;

/// All in elements. One of the two steps is 1, and the last element lies below `length`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub(super) length: u64,
    pub(super) offset: u64,
    pub(super) rows: u64,
    pub(super) columns: u64,
    pub(super) row_step: u64,
    pub(super) column_step: u64,
    /// The count and the step.
    pub(super) batch: Option<(u64, u64)>,
}

impl Layout {
    pub const WORDS: usize = 8;

    pub fn dense(length: u64, rows: u64, columns: u64) -> Result<Self> {
        if rows.max(columns) > LARGEST {
            bail!(Argument, "a matrix of {rows} x {columns} is too large; each side may have {LARGEST} elements");
        } else if rows * columns > length {
            bail!(
                Argument,
                "a matrix of {rows} x {columns} needs {} elements, but its data has {length}",
                rows * columns
            );
        }
        Ok(Self { rows, columns, row_step: columns, ..Self::vector(length) })
    }

    /// One row of any length.
    pub(super) fn vector(length: u64) -> Self {
        Self { length, offset: 0, rows: 1, columns: length, row_step: length, column_step: 1, batch: None }
    }

    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, row_step: self.column_step, column_step: self.row_step, ..self }
    }

    pub fn block(self, row: u64, column: u64, rows: u64, columns: u64) -> Result<Self> {
        if row.saturating_add(rows) > self.rows || column.saturating_add(columns) > self.columns {
            bail!(Argument, "a block of {rows} x {columns} from row {row} and column {column} lies outside {self}");
        }
        let offset = self.offset + row * self.row_step + column * self.column_step;
        Ok(Self { offset: offset.min(self.length), rows, columns, ..self })
    }

    pub fn batch(self, count: u64, step: u64) -> Result<Self> {
        if self.batch.is_some() {
            bail!(Argument, "{self} is a batch already, and there are no batches of batches");
        }
        let (own, length) = (self.extent(), self.length);
        let end = u128::from(self.offset + own) + u128::from(count.saturating_sub(1)) * u128::from(step);
        if count > LARGEST {
            bail!(Argument, "a batch may have {LARGEST} matrices, not {count}");
        } else if own > 0 && end > length.into() {
            bail!(Argument, "{count} of {self}, {step} apart, need {end} elements, but the data has {length}");
        }
        Ok(Self { batch: Some((count, if own == 0 || count < 2 { 0 } else { step })), ..self })
    }

    /// For a bridge, which gives them back as they are. The sides come first.
    pub fn words(self) -> [i64; Self::WORDS] {
        let (count, step) = self.batch.unwrap_or((!0, 0));
        [self.rows, self.columns, self.length, self.offset, self.row_step, self.column_step, count, step]
            .map(u64::cast_signed)
    }

    pub fn of_words(words: [i64; Self::WORDS]) -> Self {
        let [rows, columns, length, offset, row_step, column_step, count, step] = words.map(i64::cast_unsigned);
        Self { length, offset, rows, columns, row_step, column_step, batch: (count != !0).then_some((count, step)) }
    }

    pub(super) fn count(self) -> u64 {
        self.batch.map_or(1, |(count, _)| count)
    }

    fn batch_step(self) -> u64 {
        self.batch.map_or(0, |(_, step)| step)
    }

    pub(super) fn is_empty(self) -> bool {
        self.rows == 0 || self.columns == 0 || self.count() == 0
    }

    /// The elements from its first to its last.
    pub(super) fn extent(self) -> u64 {
        if self.is_empty() {
            return 0;
        }
        (self.rows - 1) * self.row_step
            + (self.columns - 1) * self.column_step
            + (self.count() - 1) * self.batch_step()
            + 1
    }

    /// As a kernel's argument.
    pub(super) fn steps(self) -> [i64; 4] {
        let column_step = if self.columns == 1 { 1 } else { self.column_step };
        [self.row_step, column_step, self.batch_step(), 0].map(u64::cast_signed)
    }

    /// For one matrix: its stretches of neighbouring elements, their length, and the step between them.
    fn lines(self) -> (u64, u64, u64) {
        let along =
            if self.column_step == 1 && (self.row_step != 1 || self.columns == 1) { self } else { self.transposed() };
        match along {
            _ if self.is_empty() => (0, 0, 0),
            Self { rows, columns, row_step, .. } if row_step == columns => (1, rows * columns, rows * columns),
            Self { rows, columns, row_step, .. } => (rows, columns, row_step),
        }
    }

    /// Its stretches of neighbouring elements, counted from its first element. A repeated matrix has them once.
    pub(super) fn runs(self) -> impl Iterator<Item = Range<u64>> {
        let ((lines, length, pitch), step) = (self.lines(), self.batch_step());
        let starts = (0..if step == 0 { 1 } else { self.count() })
            .flat_map(move |one| (0..lines).map(move |line| one * step + line * pitch));
        starts.map(move |start| start..start + length)
    }

    /// For a layout whose elements are distinct.
    pub(super) fn has_gaps(self) -> bool {
        self.extent() > self.rows * self.columns * self.count()
    }

    /// Whether two matrices of its batch have an element in common.
    pub(super) fn repeats_an_element(self) -> bool {
        let ((lines, length, pitch), step) = (self.lines(), self.batch_step());
        // Two matrices meet if their distance is within a line's length of a whole number of lines.
        let meets = |apart: u64| {
            let (line, rest) = (apart / pitch, apart % pitch);
            line < lines && rest < length || line + 1 < lines && pitch - rest < length
        };
        lines > 0 && (1..self.count()).map(|later| later * step).take_while(|&apart| apart < lines * pitch).any(meets)
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.batch {
            Some((count, _)) => write!(f, "a batch of {count} matrices of {} x {}", self.rows, self.columns),
            None => write!(f, "a matrix of {} x {}", self.rows, self.columns),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn runs_and_repeats_agree_with_a_list_of_the_elements() {
        let (mut random, mut repeating) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let [rows, columns] = [(); 2].map(|()| random.u64(0..7));
            let (row, column) = (random.u64(0..=rows), random.u64(0..=columns));
            let whole = Layout::dense(200, rows, columns).unwrap();
            let block = whole.block(row, column, random.u64(0..=rows - row), random.u64(0..=columns - column)).unwrap();
            let layout = if random.bool() { block } else { block.transposed() }
                .batch(random.u64(0..4), random.u64(0..30))
                .unwrap();
            let mut all = Vec::new();
            for (one, row) in (0..layout.count()).flat_map(|one| (0..layout.rows).map(move |row| (one, row))) {
                let start = one * layout.batch_step() + row * layout.row_step;
                all.extend((0..layout.columns).map(|column| start + column * layout.column_step));
            }
            let distinct: BTreeSet<_> = all.iter().copied().collect();
            assert_eq!(layout.runs().flatten().collect::<BTreeSet<_>>(), distinct, "{layout:?}");
            assert_eq!(layout.extent(), distinct.last().map_or(0, |last| last + 1), "{layout:?}");
            assert_eq!(layout.repeats_an_element(), distinct.len() < all.len(), "{layout:?}");
            repeating += usize::from(distinct.len() < all.len());
        }
        assert!(repeating > 100);
    }
}
