//! One call of the library: its data on the device, its scratch and its launches.

use std::collections::BTreeMap;
use std::sync::Arc;

use gangway_hal::{ElementType, Range, Result, bail};
use parking_lot::Mutex;

use super::Matrix;
use crate::data::{Clause, HostLock, Map, Place, Presence, Span};
use crate::queue::Errand;
use crate::{Arg, DeviceBuffer, Kernel, Queue, Var};

/// A matrix, and its name for messages.
pub(super) type Named<'a> = (&'static str, Matrix<'a>);

/// Where a matrix's data is.
enum Home {
    Device(Span),
    Absent(Map),
}

/// Absent data gets storage for this call alone, as in a launch, so that no other call can see it.
pub(super) struct Work<'a> {
    queue: &'a Queue,
    /// The storage of the outputs that are present.
    written: Vec<Span>,
    copy_backs: Vec<(Matrix<'a>, Span)>,
    scratch: Vec<DeviceBuffer>,
}

/// Checks the data, has `steps` work on it, and copies the absent outputs back.
pub(super) fn run<'a, T>(
    queue: &'a Queue,
    inputs: &[Named<'a>],
    outputs: &[Named<'a>],
    steps: impl FnOnce(&mut Work<'a>) -> Result<T>,
) -> Result<T> {
    // It is several commands, so it cannot give up halfway and be called again.
    Errand::aside(|| {
        queue.check_open()?;
        let mut work = Work { queue, written: Vec::new(), copy_backs: Vec::new(), scratch: Vec::new() };
        work.check(inputs, outputs)?;
        let outcome = steps(&mut work)?;
        work.finish().map(|()| outcome)
    })
}

impl<'a> Work<'a> {
    pub fn queue(&self) -> &'a Queue {
        self.queue
    }

    fn home(&self, matrix: &Matrix<'_>) -> Result<Home> {
        let data = matrix.covered()?;
        let map = match Clause::of(&data, Place::Data)? {
            Clause::Map(map) => map,
            _ => return data.buffer_span(self.queue.device()).map(Home::Device),
        };
        // An empty view needs no storage, wherever its data is.
        let span = if matrix.layout.is_empty() { None } else { self.queue.mapping_of(&data.host()?.section)? };
        match (span, map.presence) {
            (Some(_), Presence::Forbidden) => bail!(Data, "{data} is mapped already, which its attributes forbid"),
            (Some(span), _) => Ok(Home::Device(span)),
            (None, Presence::Required) if !matrix.layout.is_empty() => {
                bail!(Data, "{data} is not present; map it first")
            }
            (None, _) => Ok(Home::Absent(map)),
        }
    }

    fn check(&mut self, inputs: &[Named<'_>], outputs: &[Named<'_>]) -> Result<()> {
        // Each matrix's space, and the place of its first byte there.
        let mut all = Vec::new();
        for (at, &(name, matrix)) in outputs.iter().chain(inputs).enumerate() {
            let (data, is_output) = (matrix.covered()?, at < outputs.len());
            let home = self.home(&matrix).map_err(|error| error.within(format_args!("`{name}`")))?;
            let (space, start) = match home {
                Home::Device(span) => {
                    self.written.extend(is_output.then(|| span.clone()));
                    (Ok(Arc::as_ptr(&span.storage)), span.offset)
                }
                Home::Absent(map) => {
                    let host = if is_output && map.copy_out { data.host()?.writable()? } else { data.host()? };
                    (Err(host.section.space), host.section.start)
                }
            };
            if is_output && matrix.layout.repeats_an_element() {
                bail!(Argument, "the matrices of the batch `{name}` overlap, so it cannot be an output");
            }
            for &(output, other, other_space, other_start) in all.iter().take(outputs.len()) {
                if space == other_space && share_an_element([(matrix, start), (other, other_start)]) {
                    bail!(Argument, "`{output}` overlaps `{name}`; an output needs elements of its own");
                }
            }
            all.push((name, matrix, space, start));
        }
        Ok(())
    }

    fn view(&self, element: ElementType, span: &Span) -> DeviceBuffer {
        DeviceBuffer::viewing(self.queue.device().clone(), element, span)
    }

    fn new_span(&mut self, bytes: u64, is_zeroed: bool) -> Result<Span> {
        let span =
            self.queue.device().new_storage(bytes, is_zeroed).map_err(|error| error.within("the library's scratch"))?;
        self.scratch.push(DeviceBuffer::allocated(self.queue.device().clone(), ElementType::Byte, span.clone()));
        Ok(span)
    }

    /// Storage that holds anything, until the end of the call's commands.
    pub fn scratch(&mut self, element: ElementType, length: u64) -> Result<DeviceBuffer> {
        let span = self.new_span(length * element.bytes(), false)?;
        Ok(self.view(element, &span))
    }

    /// Storage for absent data, which holds what its attributes say unless that makes no difference.
    fn stage(&mut self, matrix: &Matrix<'_>, map: Map, is_read: bool) -> Result<Span> {
        let data = matrix.covered()?;
        let span = self.new_span(data.bytes(), is_read && !map.copy_in)?;
        if is_read && map.copy_in {
            self.queue.write(&self.view(data.element(), &span), 0, &data.bare())?;
        }
        Ok(span)
    }

    /// Its elements from the first to the last.
    pub fn input(&mut self, matrix: Matrix<'_>) -> Result<DeviceBuffer> {
        let span = match self.home(&matrix)? {
            Home::Absent(map) => self.stage(&matrix, map, true)?,
            // No kernel may have an input among an output's bytes, though the two share no element.
            Home::Device(span) if self.written.iter().any(|output| interleave(output, &span)) => {
                let copy = self.new_span(span.bytes, false)?;
                let [source, target] = [&span, &copy].map(|span| self.view(ElementType::Byte, span));
                self.queue.copy(&source, 0, &target, 0, span.bytes)?;
                copy
            }
            Home::Device(span) => span,
        };
        Ok(self.view(matrix.element(), &span))
    }

    /// The same for an output, whose old values may be needed.
    pub fn output(&mut self, matrix: Matrix<'a>, is_read: bool) -> Result<DeviceBuffer> {
        let span = match self.home(&matrix)? {
            Home::Device(span) => span,
            Home::Absent(map) => {
                let span = self.stage(&matrix, map, is_read)?;
                self.copy_backs.extend(map.copy_out.then(|| (matrix, span.clone())));
                span
            }
        };
        Ok(self.view(matrix.element(), &span))
    }

    pub fn launch(&self, name: &'static str, size: &[u64], args: &[Arg<'_>]) -> Result<()> {
        static KERNELS: Mutex<BTreeMap<&str, Kernel>> = Mutex::new(BTreeMap::new());
        let kernel =
            KERNELS.lock().entry(name).or_insert_with(|| Kernel::built_in(name).expect("it is linked in")).clone();
        if size.contains(&0) { Ok(()) } else { self.queue.launch(&kernel, Range::of(size)?, args) }
    }

    fn finish(self) -> Result<()> {
        for (matrix, span) in &self.copy_backs {
            let (data, buffer) = (matrix.covered()?, self.view(matrix.element(), span));
            if !matrix.layout.has_gaps() {
                self.queue.read(&buffer, 0, &data.bare())?;
                continue;
            }
            // Another thread may be filling the gaps.
            let (mut bytes, size, host) = (vec![0u8; span.bytes as usize], data.element().bytes(), data.host()?);
            self.queue.read(&buffer, 0, &Var::of_mut(&mut bytes).view_as(data.element())?)?;
            let _exclusive = HostLock::for_copy(host, true);
            for run in matrix.layout.runs().map(|run| run.start * size..run.end * size) {
                host.part(run.start, run.end - run.start).write(&bytes[run.start as usize..run.end as usize])?;
            }
        }
        match self.scratch.iter().map(DeviceBuffer::bytes).sum() {
            bytes if bytes > 0 && self.copy_backs.is_empty() => self.queue.count_scratch(bytes),
            _ => Ok(()),
        }
    }
}

fn interleave(a: &Span, b: &Span) -> bool {
    Arc::ptr_eq(&a.storage, &b.storage) && a.offset.max(b.offset) < (a.offset + a.bytes).min(b.offset + b.bytes)
}

/// Each comes with the place of its first byte.
fn share_an_element(both: [(Matrix<'_>, u64); 2]) -> bool {
    let [first, second] = both.map(|(matrix, start)| start..start + matrix.layout.extent() * matrix.element().bytes());
    if first.start.max(second.start) >= first.end.min(second.end) {
        return false;
    }
    let mut runs = Vec::new();
    for (side, (matrix, start)) in both.into_iter().enumerate() {
        let size = matrix.element().bytes();
        runs.extend(matrix.layout.runs().map(|run| (start + run.start * size, start + run.end * size, side)));
    }
    runs.sort_unstable();
    let mut ends = [0; 2];
    runs.into_iter().any(|(start, end, side)| {
        ends[side] = end.max(ends[side]);
        start < ends[1 - side]
    })
}

/// A buffer's bytes as integers of this size.
pub(super) fn bits(buffer: &DeviceBuffer, bytes: u64) -> Result<Var<'_>> {
    Var::of_buffer(buffer).view_as(if bytes == 4 { ElementType::Int } else { ElementType::Long })
}

/// Stands for an array that a kernel will not touch.
pub(super) fn nothing(like: Var<'_>) -> Result<Arg<'_>> {
    like.section(0, 0).map(Arg::Var)
}

/// A `[i64; 4]` of a kernel's.
pub(super) fn words(words: &[i64; 4]) -> Arg<'_> {
    Var::of(words).into()
}
