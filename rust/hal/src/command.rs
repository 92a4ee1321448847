//! What a stream carries out.

use std::sync::Arc;

use crate::{ElementType, HostBytes, Memory, Program, Range, Reduction};

/// The two sides of a transfer or a copy have the same length, which is not zero, and no byte in common.
pub enum Command {
    /// The range is not empty, its group is within the program's and the device's limits, and the program is ready.
    Launch {
        program: Arc<dyn Program>,
        range: Range,
        arguments: Vec<Argument>,
    },
    Upload {
        source: HostBytes,
        target: View,
    },
    Download {
        source: View,
        target: HostBytes,
    },
    Copy {
        source: View,
        target: View,
    },
    /// The view is not empty, and its offset and length are multiples of the pattern's.
    Fill {
        target: View,
        pattern: Pattern,
    },
    /// Does nothing. It completes after what others have enqueued through [`crate::Stream::native_handle`].
    Marker,
}

/// One element's bytes, to be repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    repeated: [u8; 16],
}

impl Pattern {
    pub const ZERO: Self = Self { repeated: [0; 16] };

    /// `element` has 1, 2, 4 or 8 bytes.
    pub fn of(element: &[u8]) -> Self {
        Self { repeated: std::array::from_fn(|index| element[index % element.len()]) }
    }

    /// As many whole elements as divide both the offset and the length of `target`. Wide patterns fill faster.
    pub fn widest_for(&self, target: &View) -> &[u8] {
        &self.repeated[..1 << (target.offset | target.bytes).trailing_zeros().min(4)]
    }

    /// Fills `bytes`, which start with an element.
    pub fn fill(&self, bytes: &mut [u8]) {
        if *self == Self::ZERO {
            return bytes.fill(0);
        }
        let (whole, rest) = bytes.as_chunks_mut();
        whole.fill(self.repeated);
        rest.copy_from_slice(&self.repeated[..rest.len()]);
    }
}

/// A byte range of device memory, at any offset. An empty one may have no memory.
#[derive(Clone)]
pub struct View {
    pub memory: Option<Arc<dyn Memory>>,
    pub offset: u64,
    pub bytes: u64,
}

impl View {
    pub fn part(&self, offset: u64, bytes: u64) -> Self {
        debug_assert!(offset + bytes <= self.bytes);
        Self { memory: self.memory.clone(), offset: self.offset + offset, bytes }
    }
}

/// One argument, converted to its parameter's type.
#[derive(Clone)]
pub enum Argument {
    /// A value of 1, 2, 4 or 8 `bytes` in the low end of `bits`; the rest is zero.
    Scalar { bits: u64, bytes: u8 },
    /// A vector or struct, by value.
    Block(Box<[u8]>),
    /// Device storage. It overlaps a writable one only if it is writable itself, and only with
    /// [`crate::Capabilities::overlapping_writes`].
    Global(View),
    /// Memory of each work-group's own.
    Scratch { bytes: u64, zeroed: bool },
    /// Each work-group gets its own copy of the view.
    FirstPrivate(View),
    /// Each work-group reads the view from its fast memory.
    Cache(View),
    /// The launch combines every work-item's accumulators into `result`, element by element.
    Reduce { operator: Reduction, element: ElementType, result: View },
}
