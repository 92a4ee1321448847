//! The one index that a portable kernel describes.

use std::ops::Deref;

use crate::Part;

/// One index of a range, and the range's size: the first parameter of a [portable](macro@crate::portable) kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    point: [usize; 3],
    size: [usize; 3],
}

impl Index {
    /// This point of a range of one to three dimensions, for calling a kernel from a test. Panics if it is outside.
    #[inline]
    pub fn new<const DIMENSIONS: usize>(point: [usize; DIMENSIONS], size: [usize; DIMENSIONS]) -> Self {
        assert!(point.iter().zip(size).all(|(&at, size)| at < size), "{point:?} is outside the range {size:?}");
        Self {
            point: std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(0)),
            size: Part::whole(size).size(),
        }
    }

    /// Every index of a range, in row-major order.
    #[inline]
    pub fn all<const DIMENSIONS: usize>(size: [usize; DIMENSIONS]) -> impl Iterator<Item = Self> {
        let whole = Part::whole(size);
        whole.points().map(move |point| Self { point, size: whole.size() })
    }

    /// Its place in the first dimension, which varies fastest.
    #[inline]
    pub fn x(self) -> usize {
        self.point[0]
    }

    /// Its place in the second dimension; 0 if there is none.
    #[inline]
    pub fn y(self) -> usize {
        self.point[1]
    }

    /// Its place in the third dimension; 0 if there is none.
    #[inline]
    pub fn z(self) -> usize {
        self.point[2]
    }

    /// Its row-major number, `(z * height + y) * width + x`.
    #[inline]
    pub fn linear(self) -> usize {
        (self.z() * self.height() + self.y()) * self.width() + self.x()
    }

    /// The range's size in the first dimension.
    #[inline]
    pub fn width(self) -> usize {
        self.size[0]
    }

    /// The range's size in the second dimension; 1 if there is none.
    #[inline]
    pub fn height(self) -> usize {
        self.size[1]
    }

    /// The range's size in the third dimension; 1 if there is none.
    #[inline]
    pub fn depth(self) -> usize {
        self.size[2]
    }
}

/// What a `check` sees in place of the index: the whole range, with the index's words for its size.
pub struct Whole(pub Part);

#[allow(missing_docs, reason = "they are those of `Index`")]
impl Whole {
    pub fn width(&self) -> usize {
        self.size()[0]
    }

    pub fn height(&self) -> usize {
        self.size()[1]
    }

    pub fn depth(&self) -> usize {
        self.size()[2]
    }
}

impl Deref for Whole {
    type Target = Part;

    fn deref(&self) -> &Part {
        &self.0
    }
}
