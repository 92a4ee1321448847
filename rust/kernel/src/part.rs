//! The piece of a range that one call of a body works on.

use std::ops::Range;

use crate::{Level, abi};

/// The indices that one call of a body works on.
///
/// A part is a piece of one row, or whole rows of one plane, or whole planes, so it is contiguous in row-major order.
/// How a range is cut into parts differs from launch to launch.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    start: [usize; 3],
    end: [usize; 3],
    size: [usize; 3],
    group: [usize; 3],
    dimensions: usize,
    level: Level,
}

impl Part {
    /// All of a range of one to three dimensions, for calling a kernel from a unit test.
    pub fn whole<const DIMENSIONS: usize>(size: [usize; DIMENSIONS]) -> Self {
        const { assert!(DIMENSIONS >= 1 && DIMENSIONS <= 3, "a range has 1 to 3 dimensions") };
        let size = std::array::from_fn(|axis| size.get(axis).copied().unwrap_or(1));
        Self { start: [0; 3], end: size, size, group: [0; 3], dimensions: DIMENSIONS, level: Level::Baseline }
    }

    #[inline(always)]
    pub(crate) fn of(call: &abi::Call, level: Level) -> Self {
        let cast = |[x, y, z]: [u64; 3]| [x as usize, y as usize, z as usize];
        let (start, end, size, group) = (cast(call.start), cast(call.end), cast(call.size), cast(call.group));
        Self { start, end, size, group, dimensions: call.dimensions as usize, level }
    }

    /// Its indices in the first dimension, which varies fastest.
    #[inline(always)]
    pub fn x(&self) -> Range<usize> {
        self.start[0]..self.end[0]
    }

    /// Its indices in the second dimension; `0..1` if there is none.
    #[inline(always)]
    pub fn y(&self) -> Range<usize> {
        self.start[1]..self.end[1]
    }

    /// Its indices in the third dimension; `0..1` if there is none.
    #[inline(always)]
    pub fn z(&self) -> Range<usize> {
        self.start[2]..self.end[2]
    }

    /// Its row-major indices, `(z * height + y) * width + x`. A `&mut` slice starts at the first of them.
    #[inline(always)]
    pub fn indices(&self) -> Range<usize> {
        let ([x, y, z], [width, height, _]) = (self.start, self.size);
        let first = (z * height + y) * width + x;
        first..first + self.x().len() * self.y().len() * self.z().len()
    }

    /// Each `[x, y, z]`, in row-major order. Nested loops vectorise better.
    #[inline(always)]
    pub fn points(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let part = *self;
        part.z().flat_map(move |z| part.y().flat_map(move |y| part.x().map(move |x| [x, y, z])))
    }

    /// The size of the whole range; 1 in the dimensions that it lacks.
    #[inline(always)]
    pub fn size(&self) -> [usize; 3] {
        self.size
    }

    /// How many dimensions the caller gave the range.
    #[inline(always)]
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The size of a work-group, if the caller gave one.
    #[inline(always)]
    pub fn group_size(&self) -> Option<[usize; 3]> {
        (self.group[0] != 0).then_some(self.group)
    }

    /// The instructions that this copy of the body was compiled for. The CPU has them, and a test of the level costs
    /// nothing at run time.
    #[inline(always)]
    pub fn level(&self) -> Level {
        self.level
    }
}
