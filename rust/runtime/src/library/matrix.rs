//! A view of data as rows and columns.

use std::fmt;

use gangway_hal::{ElementType, Result, bail};

use super::Layout;
use crate::{DeviceBuffer, Var};

/// A row-major view of some data, which may be longer. What lies outside an output's view is left as it is.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub(super) data: Var<'a>,
    pub(super) layout: Layout,
}

impl<'a> Matrix<'a> {
    /// The first `rows * columns` elements of `data`.
    pub fn of(data: Var<'a>, rows: u64, columns: u64) -> Result<Self> {
        Ok(Self { data, layout: Layout::dense(data.length(), rows, columns)? })
    }

    #[doc(hidden)]
    pub fn with_layout(data: Var<'a>, layout: Layout) -> Self {
        assert_eq!(data.length(), layout.length);
        Self { data, layout }
    }

    pub(super) fn vector(data: Var<'a>) -> Self {
        Self { data, layout: Layout::vector(data.length()) }
    }

    /// The same elements, with rows and columns exchanged.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { layout: self.layout.transposed(), ..self }
    }

    /// `rows` by `columns` of its elements, from this row and column on.
    pub fn block(self, row: u64, column: u64, rows: u64, columns: u64) -> Result<Self> {
        Ok(Self { layout: self.layout.block(row, column, rows, columns)?, ..self })
    }

    /// This one and its followers, `step` elements apart. A step of 0 repeats an input.
    pub fn batch(self, count: u64, step: u64) -> Result<Self> {
        Ok(Self { layout: self.layout.batch(count, step)?, ..self })
    }

    /// The number of its rows.
    pub fn rows(&self) -> u64 {
        self.layout.rows
    }

    /// The number of its columns.
    pub fn columns(&self) -> u64 {
        self.layout.columns
    }

    pub(super) fn element(&self) -> ElementType {
        self.data.element()
    }

    /// Its data from its first element to its last.
    pub(super) fn covered(&self) -> Result<Var<'a>> {
        self.data.section(self.layout.offset, self.layout.extent())
    }

    /// The same view of a buffer that holds what it covers.
    pub(super) fn moved_to(self, buffer: &DeviceBuffer) -> Matrix<'_> {
        Matrix { data: Var::of_buffer(buffer), layout: Layout { length: buffer.length(), offset: 0, ..self.layout } }
    }

    /// The first matrix of its batch.
    pub(super) fn alone(self) -> Self {
        Self { layout: Layout { batch: None, ..self.layout }, ..self }
    }

    /// The position of its element type among `types`.
    pub(super) fn one_of(&self, name: &str, types: &[ElementType]) -> Result<usize> {
        let Some(position) = types.iter().position(|&known| known == self.element()) else {
            let types: Vec<_> = types.iter().map(ToString::to_string).collect();
            bail!(Argument, "`{name}` must hold {}, not {}", types.join(" or "), self.element());
        };
        Ok(position)
    }

    /// Refuses it unless it has this type, these sides and this count.
    pub(super) fn require(&self, name: &str, element: ElementType, [rows, columns, count]: [u64; 3]) -> Result<()> {
        self.one_of(name, &[element])?;
        if self.layout.count() != count {
            bail!(
                Argument,
                "`{name}` is {}, but the batch has {count}; to repeat an input, give it batch({count}, 0)",
                self.layout
            );
        } else if (self.rows(), self.columns()) != (rows, columns) {
            bail!(Argument, "`{name}` is {}, but must be {rows} x {columns}", self.layout);
        }
        Ok(())
    }

    pub(super) fn require_vector(data: Var<'a>, name: &str, element: ElementType, length: u64) -> Result<Self> {
        let vector = Self::vector(data);
        vector.one_of(name, &[element])?;
        if data.length() != length {
            bail!(Argument, "`{name}` has {} elements, but must have {length}", data.length());
        }
        Ok(vector)
    }

    /// Its rows, its columns and the count of its batch.
    pub(super) fn shape(&self) -> [u64; 3] {
        [self.rows(), self.columns(), self.layout.count()]
    }
}

impl fmt::Debug for Matrix<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.layout, self.data)
    }
}
