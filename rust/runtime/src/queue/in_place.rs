//! Running a launch on the caller's own memory, which spares its copies.
//!
//! This is for a launch that would wait anyway, whose data is all absent, and whose body cannot fail. Then nothing can
//! tell it from one with copies, and it is counted as one. The range runs in slices, between which the memory may move.

use std::ptr::NonNull;
use std::time::{Duration, Instant};

use super::Inner;
use super::mapping::Request;
use crate::activity::{self, Work};
use crate::backend::host::memory;
use crate::backend::{Argument, InPlace, View};
use crate::data::{Loan, clusters};
use crate::kernel::{Operand, Source};
use crate::{Kernel, Range, Result};

/// Less than this is copied as quickly as it is lent.
const LEND_FROM_BYTES: u64 = 4 << 10;
/// About how long memory stays pinned, which holds up a garbage collector.
const SLICE_TIME: Duration = Duration::from_millis(4);
/// The first slice is small, since nothing is known of its pace.
const FIRST_SLICE_INDICES: u64 = 64;
/// A slice is at most this many times the last, whose time may have been too short to measure.
const MAX_GROWTH: f64 = 1024.0;
const CLEAR_BYTES: u64 = 16 << 20;

/// For each operand, the loan of its data, or `None` if that must be copied.
pub(super) type Lenders<'a> = Vec<Option<Box<dyn Loan + 'a>>>;

struct Pinned<'a> {
    loan: &'a dyn Loan,
    start: NonNull<u8>,
}

impl<'a> Pinned<'a> {
    fn new(loan: &'a dyn Loan) -> Result<Self> {
        Ok(Self { loan, start: loan.pin()? })
    }

    /// # Safety
    ///
    /// The range must be inside the loan, and the view must not be used once `self` has been dropped.
    unsafe fn view(&self, offset: u64, bytes: u64) -> View {
        // SAFETY: the loan keeps its bytes at `start` until `self` is dropped.
        View { memory: Some(unsafe { memory::lent(self.start.add(offset as usize), bytes) }), offset: 0, bytes }
    }
}

impl Drop for Pinned<'_> {
    fn drop(&mut self) {
        self.loan.unpin(self.start);
    }
}

/// Whether the kernel sees and leaves the same values with the data lent as with it copied.
fn may_lend(operand: &Operand<'_>) -> bool {
    let Source::Mapped(host, map) = operand.source else { return false };
    let is_copied = if operand.writes { map.copy_out } else { map.copy_in };
    is_copied && host.section.bytes >= LEND_FROM_BYTES && !host.section.needs_swap()
}

impl Inner {
    /// The loans for a launch that can run in place. It makes the checks that such a launch needs.
    pub(super) fn find_lenders<'a>(&self, operands: &[Operand<'a>]) -> Result<Option<Lenders<'a>>> {
        if !operands.iter().any(may_lend) || !operands.iter().any(|operand| operand.writes && operand.map().copy_out) {
            return Ok(None);
        }
        let (books, spans) = self.place(self.lock(), operands)?;
        drop(books);
        if spans.iter().any(Option::is_some) {
            return Ok(None);
        }
        self.check_stage(operands, &spans)?;
        let sections = || operands.iter().map(|operand| operand.host().section);
        if sections().enumerate().any(|(index, later)| sections().take(index).any(|earlier| earlier.overlaps(&later))) {
            return Ok(None);
        }
        let lend = |operand: &Operand<'a>| {
            let host = may_lend(operand).then(|| operand.host())?;
            host.data().lend(host.section.start, host.section.bytes, operand.alignment)
        };
        let lenders: Lenders<'a> = operands.iter().map(lend).collect();
        Ok(lenders.iter().any(Option::is_some).then_some(lenders))
    }

    pub(super) fn run_in_place(
        &self,
        kernel: &Kernel,
        body: &dyn InPlace,
        range: &Range,
        mut arguments: Vec<Argument>,
        operands: &[Operand<'_>],
        lenders: &Lenders<'_>,
    ) -> Result<()> {
        let (mut lent, mut copied) = (Vec::new(), Vec::new());
        for (index, (operand, loan)) in operands.iter().zip(lenders).enumerate() {
            match loan {
                Some(loan) => lent.push((operand, &**loan)),
                None => copied.extend(clusters(std::iter::once((index, operand.host().section)))?),
            }
        }
        let spans = self.fill(&copied, |index| Request { host: operands[index].host(), map: operands[index].map() })?;
        let copied = || copied.iter().map(|cluster| &operands[cluster.members[0]]).zip(&spans);
        copied().for_each(|(operand, span)| operand.set_view(&mut arguments, span.view()));
        drop(self.settle(self.lock())?);
        self.check_open()?;

        for &(operand, loan) in &lent {
            if operand.map().copy_in {
                self.account(operand.host(), true, || Ok(()))?;
            } else if !body.overwrites(range, &arguments, operand.index()) {
                clear(loan, operand.host().section.bytes)?;
            }
        }
        let counters = &self.status.counters;
        counters.launches.add(1);
        crate::log!(Trace, "the host runs a launch over {range} on the caller's own memory");
        let duration = run_slices(body, range, arguments, &lent)?;
        counters.add_time(&counters.kernel_nanos, duration);
        activity::report(Work::Launch { kernel: kernel.name(), indices: range.count() }, self.device.name(), duration);

        for (operand, _) in lent.iter().filter(|(operand, _)| operand.writes) {
            self.account(operand.host(), false, || Ok(()))?;
        }
        let mut outputs = copied().filter(|(operand, _)| operand.writes && operand.map().copy_out);
        outputs.try_for_each(|(operand, span)| self.download(span, operand.host()))
    }
}

/// Makes an output read as new storage does.
fn clear(loan: &dyn Loan, bytes: u64) -> Result<()> {
    (0..bytes).step_by(CLEAR_BYTES as usize).try_for_each(|offset| {
        let pinned = Pinned::new(loan)?;
        // SAFETY: the chunk is inside the loan, and the view ends before the pin does.
        let view = unsafe { pinned.view(offset, CLEAR_BYTES.min(bytes - offset)) };
        view.memory.map_or(Ok(()), |memory| memory.clear(view.bytes))
    })
}

/// Returns the time that it took.
fn run_slices(
    body: &dyn InPlace,
    range: &Range,
    mut arguments: Vec<Argument>,
    lent: &[(&Operand<'_>, &dyn Loan)],
) -> Result<Duration> {
    let (mut first, mut count, mut total) = (0, FIRST_SLICE_INDICES, Duration::ZERO);
    while first < range.count() {
        let pins = lent.iter().map(|&(_, loan)| Pinned::new(loan)).collect::<Result<Vec<_>>>()?;
        for ((operand, _), pinned) in lent.iter().zip(&pins) {
            // SAFETY: the loan is of the operand's section, and each slice gets new views before it runs.
            operand.set_view(&mut arguments, unsafe { pinned.view(0, operand.host().section.bytes) });
        }
        let start = Instant::now();
        let end = body.run_slice(range, &arguments, first, count)?;
        let time = start.elapsed();
        count = ((end - first) as f64 * SLICE_TIME.div_duration_f64(time).min(MAX_GROWTH)) as u64;
        (first, total) = (end, total + time);
    }
    Ok(total)
}
