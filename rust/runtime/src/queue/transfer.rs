//! Copies between the caller's data and device storage.

use std::sync::atomic::Ordering;
use std::time::Instant;

use gangway_hal::activity::{self, Work};
use gangway_hal::{Result, bail};

use super::claim::{Claim, any_claimed};
use super::ledger::{Books, Locked, damaged};
use super::{Inner, Queue, Step};
use crate::data::{HostLock, HostSection, LARGEST_TRANSIT_BYTES, Map, Place, Span, Transit, check_unwrapped};
use crate::{Device, DeviceBuffer, Var};

/// One copy that `update`, `write` or `read` asks for.
pub(super) struct Transfer<'a> {
    pub host: &'a HostSection<'a>,
    pub to_device: bool,
    /// A buffer and an element of it, in place of the data's own mapping.
    place: Option<(&'a DeviceBuffer, u64)>,
}

impl<'a> Transfer<'a> {
    pub fn of_update(var: &'a Var<'a>) -> Result<Self> {
        Self::new(Map::of(var, Place::Update)?.copy_in, var, None)
    }

    pub fn of_buffer(buffer: &'a DeviceBuffer, offset: u64, var: &'a Var<'a>, place: Place) -> Result<Self> {
        Map::of(var, place)?;
        let element = buffer.element_type();
        if var.host()?.section.element != element {
            bail!(Argument, "cannot {place} {var} with a buffer of {element}; give data of the buffer's element type");
        }
        Self::new(place == Place::Write, var, Some((buffer, offset)))
    }

    fn new(to_device: bool, var: &'a Var<'a>, place: Option<(&'a DeviceBuffer, u64)>) -> Result<Self> {
        let host = if to_device { var.host()? } else { var.host()?.writable()? };
        check_unwrapped(&host.section).map(|()| Self { host, to_device, place })
    }

    fn locate(&self, books: &Books, device: &Device) -> Result<Span> {
        let section = &self.host.section;
        let Some((buffer, offset)) = self.place else { return Ok(books.table.require(section)?.span_of(section)) };
        let span = buffer.elements_on(device, offset, section.bytes / section.element.bytes())?;
        if self.to_device { span.check_writable() } else { Ok(()) }.map(|()| span)
    }
}

impl Queue {
    /// Copies mapped data now, as each `to_device` or `to_host` says.
    pub fn update(&self, vars: &[Var<'_>]) -> Result<()> {
        self.0.transfer(&vars.iter().map(Transfer::of_update).collect::<Result<Vec<_>>>()?)
    }

    /// Copies all of `source` into `target`, from the element `offset` on.
    pub fn write(&self, target: &DeviceBuffer, offset: u64, source: &Var<'_>) -> Result<()> {
        self.0.transfer(&[Transfer::of_buffer(target, offset, source, Place::Write)?])
    }

    /// Fills `target` from `source`, from the element `offset` on.
    pub fn read(&self, source: &DeviceBuffer, offset: u64, target: &Var<'_>) -> Result<()> {
        self.0.transfer(&[Transfer::of_buffer(source, offset, target, Place::Read)?])
    }

    /// A view of the storage behind mapped data, for a `var` with `use_device`. It is stale once that is unmapped.
    pub fn buffer(&self, var: &Var<'_>) -> Result<DeviceBuffer> {
        Map::of(var, Place::Buffer)?;
        self.0.check_open()?;
        let section = &var.host()?.section;
        let span = self.0.lock().table.require(section)?.span_of(section);
        Ok(DeviceBuffer::viewing(self.device().clone(), section.element, &span))
    }
}

impl Inner {
    fn locate_all(&self, books: &Books, transfers: &[Transfer<'_>]) -> Result<Vec<Span>> {
        self.check_open()?;
        transfers.iter().map(|transfer| transfer.locate(books, &self.device)).collect()
    }

    /// Finds and claims the storage of each transfer.
    pub(super) fn claim(
        &self,
        mut books: Locked<'static>,
        transfers: &[Transfer<'_>],
    ) -> Result<(Vec<Span>, Claim<'static>)> {
        loop {
            let spans = self.locate_all(&books, transfers)?;
            if !any_claimed(&spans) {
                let claim = Claim::new(self.ledger(), &mut books, &spans, Vec::new());
                return Ok((spans, claim));
            }
            books = self.ledger().await_claim_or_defer(books)?;
        }
    }

    fn transfer(&self, transfers: &[Transfer<'_>]) -> Result<()> {
        let mut books = self.admit()?;
        if transfers.iter().any(|transfer| !transfer.to_device) {
            // Most of the wait is over before the claim, which would hold up the other users of the storage.
            let spans = self.locate_all(&books, transfers)?;
            books = self.settle_or_defer(books)?;
            for (_, span) in transfers.iter().zip(&spans).filter(|(transfer, _)| !transfer.to_device) {
                let writer = span.storage.history().writer;
                books = self.ledger().complete_or_defer(books, writer)?;
            }
        }
        let (spans, _claim) = self.claim(books, transfers)?;
        transfers.iter().zip(&spans).try_for_each(|(transfer, span)| match transfer.to_device {
            true => self.overwrite(span, transfer.host),
            false => self.download_when_written(span, transfer.host),
        })
    }

    /// Copies to claimed storage, in order with the commands that use it, and if it can without waiting for them.
    fn overwrite(&self, span: &Span, host: &HostSection<'_>) -> Result<()> {
        if span.bytes == 0 {
            return Ok(());
        }
        // A busy driver would keep this thread waiting for its turn, and the launch that follows too.
        let is_busy = !self.device.shares_memory() && self.status.unsettled.load(Ordering::Relaxed);
        let is_quicker_in_stream = is_busy && span.bytes <= LARGEST_TRANSIT_BYTES;
        if is_quicker_in_stream || self.is_exposed() || !self.lock().is_at_rest(&span.storage) {
            if let Ok(step) = self.stage_upload(span, host)? {
                return self.enqueue(&mut self.lock(), step).map(drop);
            }
            // There is no room for a second copy, so wait instead.
            drop(self.settle(self.lock())?);
            self.ledger().complete_users(&span.storage);
        }
        self.overwrite_at_rest(span, host)
    }

    /// Copies to claimed storage that no command uses.
    pub(super) fn overwrite_at_rest(&self, span: &Span, host: &HostSection<'_>) -> Result<()> {
        span.storage.note_write();
        let outcome = self.upload(span, host);
        span.set_damage(outcome.as_ref().err());
        outcome
    }

    /// Takes the values that `host` has now, for a command that brings them to `target`. The inner error says that the
    /// device has no room for them.
    pub(super) fn stage_upload(&self, target: &Span, host: &HostSection<'_>) -> Result<Result<Step>> {
        if target.bytes <= LARGEST_TRANSIT_BYTES {
            let _shared = HostLock::for_copy(host, false);
            return Ok(Ok(Step::upload(
                self.count_transfer(host, true, || self.device.0.transit.holding(host))?,
                target,
            )));
        }
        let staged = match self.device.new_storage(target.bytes, false) {
            Ok(staged) => staged,
            Err(no_room) => return Ok(Err(no_room)),
        };
        self.upload(&staged, host)?;
        staged.storage.release();
        let mut step = Step::copy(&staged, target);
        step.entry.temporary_bytes = target.bytes;
        Ok(Ok(step))
    }

    /// Copies from storage that no further command will write, once those that do are complete.
    pub(super) fn download_when_written(&self, span: &Span, host: &HostSection<'_>) -> Result<()> {
        let books = self.lock();
        let writer = span.storage.history().writer;
        drop(self.ledger().complete(books, writer));
        span.damage().map_or_else(|| self.download(span, host), |cause| Err(damaged(&cause)))
    }

    /// Copies to storage that nothing else is using.
    pub(super) fn upload(&self, span: &Span, host: &HostSection<'_>) -> Result<()> {
        if span.bytes == 0 {
            return Ok(());
        }
        let _shared = HostLock::for_copy(host, false);
        self.count_transfer(host, true, || self.device.write_now(span.view(), host))
    }

    /// Copies from storage that nothing is writing.
    pub(super) fn download(&self, span: &Span, host: &HostSection<'_>) -> Result<()> {
        if span.bytes == 0 {
            return Ok(());
        }
        let _exclusive = HostLock::for_copy(host, true);
        self.count_transfer(host, false, || self.device.read_now(span.view(), host))
    }

    /// Copies from a buffer whose download is complete.
    pub(super) fn deliver(&self, transit: &Transit, host: &HostSection<'_>) -> Result<()> {
        let _exclusive = HostLock::for_copy(host, true);
        self.count_transfer(host, false, || transit.deliver(host))
    }

    /// Counts and logs the transfer that `copy` makes.
    pub(super) fn count_transfer<T>(
        &self,
        host: &HostSection<'_>,
        to_device: bool,
        copy: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (counters, bytes) = (&self.status.counters, host.section.bytes);
        let start = (counters.profiling || activity::observed()).then(Instant::now);
        let copied = copy()?;
        if let Some(duration) = start.map(|start| start.elapsed()) {
            counters.add_time(&counters.transfer_nanos, duration);
            activity::report(Work::Transfer { bytes, to_device }, self.device.name(), duration);
        }
        let (counter, way) =
            if to_device { (&counters.bytes_to_device, "to") } else { (&counters.bytes_to_host, "from") };
        counter.add(bytes);
        gangway_hal::log!(Debug, "copied {} ({bytes} bytes) {way} {}", host.section, self.device);
        Ok(copied)
    }
}
