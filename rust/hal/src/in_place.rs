//! Running a body on the caller's own memory.

use crate::{Argument, Range, Result};

/// A body that cannot fail, and that can be run a slice at a time, outside any stream.
pub trait InPlace {
    /// Runs these row-major indices. The arguments that are `streamed` have no memory.
    fn run(
        &self,
        range: &Range,
        arguments: &[Argument],
        indices: std::ops::Range<u64>,
        streamed: &[Streamed<'_>],
    ) -> Result<()>;

    /// The bytes that each index has to itself in the output at `index`, if that can be streamed.
    fn index_bytes(&self, arguments: &[Argument], index: usize) -> Option<u64>;

    /// The bytes of a pixel and the reach in rows, if the input at `index` is worth streaming as [`Flow::Stencil`].
    fn stencil(&self, range: &Range, arguments: &[Argument], index: usize) -> Option<(u64, u64)>;

    /// Where a slice from the index `first` on had best end, if it has at least one index and at most `most`.
    fn slice_end(&self, range: &Range, first: u64, most: u64) -> u64;
}

/// An array that the threads which run a kernel copy themselves, piece by piece.
pub struct Streamed<'a> {
    pub argument: usize,
    /// Not zero.
    pub index_bytes: u64,
    pub flow: Flow,
    pub data: Box<dyn SharedData + 'a>,
}

#[derive(Clone, Copy)]
pub enum Flow {
    Out(Start),
    /// A picture, of which an index reads only the rows within `reach` of its own. Every output must be streamed too.
    Stencil {
        reach: u64,
    },
}

/// What a kernel finds in an output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Values,
    Zeros,
    Anything,
}

/// A section of the caller's data that several threads can copy at once, each a part of its own.
pub trait SharedData: Sync {
    /// Whether this thread may copy, as the one that made this always may.
    fn admits_this_thread(&self) -> bool;

    /// Fills `target` with whole elements, from `offset` bytes into the section on.
    fn read(&self, offset: u64, target: &mut [u8]);

    /// The opposite of `read`.
    fn write(&self, offset: u64, source: &[u8]);
}
