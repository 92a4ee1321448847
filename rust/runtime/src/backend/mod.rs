//! The seam between the runtime's rules and the devices that carry them out.
//!
//! A back end trusts its caller. Arguments have been checked against the parameters, views lie inside their memory,
//! memory outlives the commands that use it, and nothing reads or writes memory while something else writes it,
//! unless a stream's order or an `after` list puts them in sequence. The modules above see to all of that, once.

mod description;
pub(crate) mod host;
pub(crate) mod opencl;
mod parameter;

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use description::{Description, DeviceClass};
pub(crate) use parameter::{Access, EnumType, MAX_PARAMETERS, Parameter, ParameterKind, Pointer};

use crate::{ElementType, Range, Reduction, Result};

/// One device.
pub(crate) trait Backend: Send + Sync {
    fn description(&self) -> &Description;

    /// New memory of at least one byte. Its contents are unspecified unless [`Memory::starts_zeroed`].
    fn allocate(&self, bytes: u64) -> Result<Arc<dyn Memory>>;

    fn new_stream(&self, profiling: bool) -> Result<Box<dyn Stream>>;

    /// The general body for this device, or `None` if `bodies` has none of this back end's kind.
    fn build(&self, bodies: &Bodies) -> Option<Result<Arc<dyn Program>>>;

    /// Why this device cannot run `bodies`, as far as is known without building; `None` if it can.
    fn obstacle(&self, bodies: &Bodies) -> Option<String>;
}

/// The bodies of one kernel: at least one.
#[derive(Clone)]
pub(crate) struct Bodies {
    pub rust: Option<Arc<host::body::RustBody>>,
    pub opencl: Option<opencl::OpenClBody>,
}

/// Device memory, freed on drop. These calls are synchronous, wait for no stream, and get at least one byte.
pub(crate) trait Memory: Any + Send + Sync {
    /// Lets `fill` overwrite all of this range. It is called once.
    fn write(&self, offset: u64, bytes: u64, fill: &mut dyn FnMut(&mut [u8]) -> Result<()>) -> Result<()>;

    /// Shows this range to `take`, once. Commands that only read the memory may be running meanwhile.
    fn read(&self, offset: u64, bytes: u64, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>;

    /// Zeroes the first `bytes`.
    fn clear(&self, bytes: u64) -> Result<()>;

    /// Whether it held only zeros when it was allocated.
    fn starts_zeroed(&self) -> bool;

    /// The `cl_mem`, or the address.
    fn native_handle(&self) -> u64;
}

/// Runs commands in order. A command that fails does not stop later ones. It is idle when it is dropped.
pub(crate) trait Stream: Send + Sync {
    /// Enqueues `command` to run after the events `after`, which are of this device's other streams. Once this
    /// stream is started, it must complete without a further call on those. It does not wait, and on an error nothing
    /// has been enqueued that writes the command's memory.
    fn enqueue(&self, command: Command, after: &[Arc<dyn Event>]) -> Result<Arc<dyn Event>>;

    /// Starts all that is enqueued.
    fn flush(&self) -> Result<()>;

    /// The `cl_command_queue`, or 0.
    fn native_handle(&self) -> u64;
}

/// The completion of one command.
pub(crate) trait Event: Any + Send + Sync {
    /// Whether it has succeeded or failed. Neither waits nor flushes.
    fn is_complete(&self) -> bool;

    /// Starts its stream if need be, and waits until [`Event::is_complete`].
    fn wait(&self);

    /// Once complete: its failure, or how long it ran (zero is fine unless the stream is a profiling one).
    fn outcome(&self) -> Result<Duration>;
}

/// A kernel body that is ready to run on one device.
pub(crate) trait Program: Any + Send + Sync {
    /// The same for the general body and for its variants, which are given every argument too.
    fn parameters(&self) -> &[Parameter];

    /// The most work-items in a group.
    fn max_group_size(&self) -> u64;

    /// The group memory that the body declares itself.
    fn own_local_bytes(&self) -> u64;

    /// Refuses what only this back end knows to be wrong, and builds what this launch still lacks. It is called
    /// outside every lock, before [`Stream::enqueue`], for a range that is not empty. The views have no memory
    /// yet, and their offsets are only the likely ones.
    fn ready(&self, range: &Range, arguments: &[Argument]) -> Result<()>;

    /// The device memory that a launch which is ready needs besides its arguments. If that is any, the launch gets it
    /// as one more [`Argument::Global`], after the others, with unspecified contents.
    fn workspace_bytes(&self, _range: &Range, _arguments: &[Argument]) -> Result<u64> {
        Ok(0)
    }

    /// The variant of this general body with these parameters as constants, or `None` if there can be none.
    fn variant(&self, constants: &[Constant]) -> Result<Option<Arc<dyn Program>>>;

    /// Whether the variants were compiled ahead, so that [`Program::variant`] costs nothing.
    fn compiled_ahead(&self) -> bool;

    /// The way to run it on the caller's own memory, if it may.
    fn in_place(&self) -> Option<&dyn InPlace> {
        None
    }
}

/// A body that cannot fail, and that can be run a slice at a time, outside any stream.
pub(crate) trait InPlace {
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
pub(crate) struct Streamed<'a> {
    pub argument: usize,
    /// Not zero.
    pub index_bytes: u64,
    pub flow: Flow,
    pub data: Box<dyn SharedData + 'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Flow {
    Out(Start),
    /// A picture, of which an index reads only the rows within `reach` of its own. Every output must be streamed too.
    Stencil {
        reach: u64,
    },
}

/// What a kernel finds in an output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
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

/// The value of the parameter at `index`, as the `bits` of [`Argument::Scalar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Constant {
    pub index: usize,
    pub bits: u64,
}

pub(crate) enum Command {
    /// The range is not empty, and its group, if it has one, is within the program's and the device's limits.
    Launch { program: Arc<dyn Program>, range: Range, arguments: Vec<Argument> },
    /// Both views have the same length, which is not zero, and are of different memories.
    Copy { source: View, target: View },
    /// Does nothing. It completes after what others have enqueued through [`Stream::native_handle`].
    Marker,
}

/// A byte range of device memory, at any offset. An empty one may have no memory.
#[derive(Clone)]
pub(crate) struct View {
    pub memory: Option<Arc<dyn Memory>>,
    pub offset: u64,
    pub bytes: u64,
}

/// One argument, converted to its parameter's type.
#[derive(Clone)]
pub(crate) enum Argument {
    /// A value of 1, 2, 4 or 8 `bytes` in the low end of `bits`; the rest is zero.
    Scalar { bits: u64, bytes: u8 },
    /// A vector or struct, by value.
    Block(Box<[u8]>),
    /// Device storage. It overlaps a writable one only if it is writable itself, and never for a Rust body.
    Global(View),
    /// Memory of each work-group's own.
    Scratch { bytes: u64, zeroed: bool },
    /// Each work-group gets its own copy of the view.
    FirstPrivate(View),
    /// Each work-group reads the view from its fast memory.
    Cache(View),
    /// `result` is one element, at offset 0. It holds the caller's value, and the launch combines every work-item's
    /// accumulator into it.
    Reduce { operator: Reduction, element: ElementType, result: View },
}
