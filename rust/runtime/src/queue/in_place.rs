//! Running a launch on the caller's own memory, which spares its copies.
//!
//! This is for a launch that would wait anyway, and whose body cannot fail. Then nothing can
//! tell it from one with copies, and it is counted as one.

use std::ptr::NonNull;
use std::time::Instant;

use gangway_hal::activity::{self, Work};
use gangway_hal::{Argument, Flow, HostBytes, InPlace, Pattern, Range, Result, Start, Streamed, View};

use super::Inner;
use super::launch::mirrors;
use super::ledger::Use;
use super::mapping::Request;
use super::slices::Slices;
use super::staging::needs_snapshot;
use crate::data::{HostLock, Pinnable, Span, clusters};
use crate::kernel::{Operand, Source};
use crate::{Device, Kernel};

/// Less than this is copied as quickly as it is lent.
const LEND_FROM_BYTES: u64 = 4 << 10;
/// Less than this stays in a cache anyway.
const STREAM_FROM_BYTES: u64 = 256 << 10;
const CLEAR_BYTES: u64 = 4 << 20;

/// A launch's operands, by how the kernel gets at their data.
pub(super) struct Lending<'o, 'a> {
    fixed: Vec<Lent<'o, 'a>>,
    movable: Vec<Lent<'o, 'a>>,
    /// Some that cannot be lent. There are none if any are movable, since a pin forbids other calls of the JVM.
    streamed: Vec<Streamed<'a>>,
    /// All that the kernel gets at in one of those three ways.
    reached: Vec<&'o Operand<'a>>,
    copied: Vec<&'o Operand<'a>>,
    resident: Vec<(&'o Operand<'a>, Span)>,
    /// There if any are movable.
    slices: Option<Slices>,
}

struct Lent<'o, 'a> {
    device: &'o Device,
    operand: &'o Operand<'a>,
    memory: Box<dyn Pinnable + 'a>,
}

struct Pinned<'a> {
    device: &'a Device,
    memory: &'a dyn Pinnable,
    start: NonNull<u8>,
}

impl Lent<'_, '_> {
    fn bytes(&self) -> u64 {
        self.operand.host().section.bytes
    }

    fn pin(&self) -> Result<Pinned<'_>> {
        Ok(Pinned { device: self.device, memory: &*self.memory, start: self.memory.pin()? })
    }

    /// Pins it, and points its argument at it. The argument must be set anew before it is used without the pin.
    fn pin_for(&self, arguments: &mut [Argument]) -> Result<Pinned<'_>> {
        let pinned = self.pin()?;
        // SAFETY: the memory is of the operand's section, and the callers keep to the rule above.
        self.operand.set_view(arguments, unsafe { pinned.view(0, self.bytes()) });
        Ok(pinned)
    }

    /// Makes an output read as new storage does.
    fn clear(&self) -> Result<()> {
        (0..self.bytes()).step_by(CLEAR_BYTES as usize).try_for_each(|offset| {
            let pinned = self.pin()?;
            // SAFETY: the chunk is inside the memory, and the view ends before the pin does.
            let view = unsafe { pinned.view(offset, CLEAR_BYTES.min(self.bytes() - offset)) };
            self.device.fill_now(view, Pattern::ZERO)
        })
    }
}

impl Pinned<'_> {
    /// # Safety
    ///
    /// The range must be inside the memory, and the view must not be used once `self` has been dropped.
    unsafe fn view(&self, offset: u64, bytes: u64) -> View {
        // SAFETY: the memory keeps its bytes at `start` until `self` is dropped.
        let lent = unsafe { HostBytes::new(self.start.add(offset as usize), bytes as usize, None) };
        View { memory: Some(self.device.0.backend.share(lent)), offset: 0, bytes }
    }
}

impl Drop for Pinned<'_> {
    fn drop(&mut self) {
        self.memory.unpin(self.start);
    }
}

/// Whether the kernel sees and leaves the same values with the data lent as with it copied.
fn may_lend(operand: &Operand<'_>) -> bool {
    let Source::Mapped(host, map) = operand.source else { return false };
    let is_copied = if operand.writes { map.copy_out } else { map.copy_in };
    is_copied && host.section.bytes >= LEND_FROM_BYTES && !host.section.needs_swap()
}

fn start_of(operand: &Operand<'_>) -> Start {
    match (operand.map().copy_in, operand.is_overwritten) {
        (_, true) => Start::Anything,
        (true, _) => Start::Values,
        _ => Start::Zeros,
    }
}

fn stream<'a>(
    body: &dyn InPlace,
    range: &Range,
    arguments: &[Argument],
    operand: &Operand<'a>,
) -> Option<Streamed<'a>> {
    let (host, argument, start) = (operand.host(), operand.index(), start_of(operand));
    let (index_bytes, flow) = match operand.writes {
        true => (body.index_bytes(arguments, argument)?, Flow::Out(start)),
        false => body.stencil(range, arguments, argument).map(|(bytes, reach)| (bytes, Flow::Stencil { reach }))?,
    };
    // What lies past the last index is left as it is, and each index must have whole elements.
    let suits = may_lend(operand)
        && host.section.bytes >= STREAM_FROM_BYTES
        && (start != Start::Zeros || host.section.bytes == index_bytes * range.count())
        && index_bytes.is_multiple_of(host.section.element.bytes());
    let data = suits.then(|| host.data().share(host.section.start, host.section.bytes))??;
    Some(Streamed { argument, index_bytes, flow, data })
}

impl Inner {
    /// The lent memory for a launch that can run in place. It makes the checks that such a launch needs.
    pub(super) fn lend<'o, 'a>(
        &'o self,
        body: &dyn InPlace,
        range: &Range,
        arguments: &[Argument],
        operands: &'o [Operand<'a>],
    ) -> Result<Option<Lending<'o, 'a>>> {
        if !operands.iter().any(may_lend) {
            return Ok(None);
        }
        let (books, spans) = self.place(self.lock(), operands)?;
        let absent = || operands.iter().zip(&spans).filter(|(_, span)| span.is_none()).map(|(operand, _)| operand);
        let waits = absent().any(|operand| operand.writes && operand.map().copy_out);
        if !waits || !absent().any(may_lend) || !mirrors(&books, operands)?.is_empty() {
            return Ok(None);
        }
        drop(books);
        self.check_stage(operands, &spans)?;
        let sections = || absent().map(|operand| operand.host().section);
        if sections().enumerate().any(|(index, later)| sections().take(index).any(|earlier| earlier.overlaps(&later)))
            || (0..spans.len()).any(|index| needs_snapshot(operands, &spans, index))
        {
            return Ok(None);
        }
        let resident: Vec<_> =
            operands.iter().zip(&spans).filter_map(|(operand, span)| Some((operand, span.clone()?))).collect();

        let (mut fixed, mut movable, mut copied) = (Vec::new(), Vec::new(), Vec::new());
        for operand in absent() {
            let host = operand.host();
            let lend = || host.data().lend(host.section.start, host.section.bytes, operand.pointer.alignment);
            match may_lend(operand).then(lend).flatten() {
                Some(memory) if memory.may_move() => movable.push(Lent { device: &self.device, operand, memory }),
                Some(memory) => fixed.push(Lent { device: &self.device, operand, memory }),
                None => copied.push(operand),
            }
        }
        let bytes = movable.iter().map(Lent::bytes).sum();
        let slices = Slices::new(range.count(), self.device.compute_units(), bytes).filter(|_| bytes > 0);
        if slices.is_none() {
            copied.extend(movable.drain(..).map(|lent| lent.operand));
        }
        let mut reached: Vec<_> = fixed.iter().chain(&movable).map(|lent| lent.operand).collect();
        let mut streamed = Vec::new();
        let mut try_streaming = |copied: &mut Vec<&'o Operand<'a>>, writes: bool| {
            let mut take = |operand| stream(body, range, arguments, operand).map(|array| streamed.push(array));
            reached.extend(copied.extract_if(.., |operand| operand.writes == writes && take(*operand).is_some()));
        };
        if movable.is_empty() {
            try_streaming(&mut copied, true);
            let others = fixed.iter().map(|lent| lent.operand).chain(resident.iter().map(|(operand, _)| *operand));
            if !copied.iter().copied().chain(others).any(|operand| operand.writes) {
                try_streaming(&mut copied, false);
            }
        }
        Ok((!reached.is_empty()).then_some(Lending { fixed, movable, streamed, reached, copied, resident, slices }))
    }

    /// It does nothing, and says so, if another thread has unmapped some of the resident data.
    pub(super) fn run_in_place(
        &self,
        kernel: &Kernel,
        body: &dyn InPlace,
        range: &Range,
        mut arguments: Vec<Argument>,
        lending: &Lending<'_, '_>,
        on_start: impl FnOnce(),
    ) -> Result<bool> {
        let mut books = self.settle_or_defer(self.lock())?;
        let mut uses = Vec::new();
        for (operand, span) in &lending.resident {
            operand.set_view(&mut arguments, span.view());
            uses.push((span.clone(), if operand.writes { Use::Modify } else { Use::Read }));
        }
        uses.retain(|(span, _)| span.bytes > 0);
        for earlier in books.conflicts(self.account, &uses) {
            books = self.ledger().complete_or_defer(books, Some(earlier))?;
        }
        drop(books);
        let copied = &lending.copied;
        let mut groups = Vec::new();
        for (index, operand) in copied.iter().enumerate() {
            groups.extend(clusters(std::iter::once((index, operand.host().section)))?);
        }
        let spans = self.fill(&groups, |index| Request::of(copied[index]), None)?;
        copied.iter().zip(&spans).for_each(|(operand, span)| operand.set_view(&mut arguments, span.view()));
        self.check_open()?;
        let turn = if uses.is_empty() { None } else { self.take_turn(&uses)? };
        if turn.is_none() && !uses.is_empty() {
            return Ok(false);
        }
        on_start();

        let reached = || lending.reached.iter();
        let exclusive = HostLock::for_kernel(reached().map(|operand| (operand.host(), operand.writes)));
        for operand in reached().filter(|operand| operand.map().copy_in) {
            self.count_transfer(operand.host(), true, || Ok(()))?;
        }
        let lent = lending.fixed.iter().chain(&lending.movable);
        lent.filter(|lent| start_of(lent.operand) == Start::Zeros).try_for_each(Lent::clear)?;
        let counters = &self.status.counters;
        counters.launches.add(1);
        match lending.streamed.len() == lending.reached.len() {
            true => gangway_hal::log!(Trace, "the host runs a launch over {range}, and copies as it goes"),
            false => gangway_hal::log!(Trace, "the host runs a launch over {range} on the caller's own memory"),
        }
        let start = Instant::now();
        self.run_lent(body, range, arguments, lending)
            .inspect_err(|failure| turn.iter().for_each(|turn| turn.fail(failure)))?;
        let duration = start.elapsed();
        drop((exclusive, turn));
        counters.add_time(&counters.kernel_nanos, duration);
        activity::report(Work::Launch { kernel: kernel.name(), indices: range.count() }, self.device.name(), duration);

        for operand in reached().filter(|operand| operand.writes) {
            self.count_transfer(operand.host(), false, || Ok(()))?;
        }
        let mut outputs = copied.iter().zip(&spans).filter(|(operand, _)| operand.writes && operand.map().copy_out);
        outputs.try_for_each(|(operand, span)| self.download(span, operand.host())).map(|()| true)
    }

    fn run_lent(
        &self,
        body: &dyn InPlace,
        range: &Range,
        mut arguments: Vec<Argument>,
        Lending { fixed, movable, streamed, slices, .. }: &Lending<'_, '_>,
    ) -> Result<()> {
        let _fixed = fixed.iter().map(|lent| lent.pin_for(&mut arguments)).collect::<Result<Vec<_>>>()?;
        let Some(slices) = slices else { return body.run(range, &arguments, 0..range.count(), streamed) };
        let (mut first, mut most) = (0, Slices::FIRST);
        while first < range.count() {
            let pins = movable.iter().map(|lent| lent.pin_for(&mut arguments)).collect::<Result<Vec<_>>>()?;
            let (end, start) = (body.slice_end(range, first, most), Instant::now());
            body.run(range, &arguments, first..end, &[])?;
            let next = slices.next(end - first, start.elapsed(), range.count() - end);
            drop(pins);
            first = end;
            // A device that has no room for the copies goes on in slices.
            let storage = || movable.iter().map(|lent| self.device.new_storage_at_once(lent.bytes())).collect();
            most = match next.ok_or_else(storage) {
                Ok(next) => next,
                Err(Ok(spans)) => return run_rest_on_copies(body, range, first, arguments, movable, spans),
                Err(Result::Err(_)) => most,
            };
        }
        Ok(())
    }
}

fn run_rest_on_copies(
    body: &dyn InPlace,
    range: &Range,
    first: u64,
    mut arguments: Vec<Argument>,
    movable: &[Lent<'_, '_>],
    spans: Vec<Span>,
) -> Result<()> {
    gangway_hal::log!(Trace, "the launch over {range} is slow enough to go on with copies, from the index {first}");
    let copies = || movable.iter().zip(&spans);
    for (Lent { device, operand, .. }, span) in copies() {
        device.write_now(span.view(), operand.host())?;
        operand.set_view(&mut arguments, span.view());
    }
    body.run(range, &arguments, first..range.count(), &[])?;
    let mut outputs = copies().filter(|(lent, _)| lent.operand.writes);
    outputs.try_for_each(|(lent, span)| lent.device.read_now(span.view(), lent.operand.host()))
}
