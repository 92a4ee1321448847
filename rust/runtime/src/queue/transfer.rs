//! Copies between the caller's data and device storage.

use std::time::Instant;

use super::claim::{Claim, any_claimed};
use super::ledger::{Books, damaged, users};
use super::{Inner, Queue, Step};
use crate::data::{HostLock, HostSection, Map, Place, Span, Transit};
use crate::{DeviceBuffer, Var};
use gangway_hal::activity::{self, Work};
use gangway_hal::{Result, bail};

/// One copy that `update`, `write` or `read` asks for.
struct Transfer<'a> {
    host: &'a HostSection<'a>,
    to_device: bool,
}

impl Queue {
    /// Copies mapped data now, as each `to_device` or `to_host` says.
    pub fn update(&self, vars: &[Var<'_>]) -> Result<()> {
        let transfer = |var| Ok(Transfer { to_device: Map::of(var, Place::Update)?.copy_in, host: var.host()? });
        let transfers = vars.iter().map(transfer).collect::<Result<Vec<_>>>()?;
        self.0.transfer(&transfers, |books, host| Ok(books.table.require(&host.section)?.span_of(&host.section)))
    }

    /// Copies all of `source` into `target`, from the element `offset` on.
    pub fn write(&self, target: &DeviceBuffer, offset: u64, source: &Var<'_>) -> Result<()> {
        self.transfer_buffer(target, offset, source, Place::Write)
    }

    /// Fills `target` from `source`, from the element `offset` on.
    pub fn read(&self, source: &DeviceBuffer, offset: u64, target: &Var<'_>) -> Result<()> {
        self.transfer_buffer(source, offset, target, Place::Read)
    }

    /// A view of the storage behind mapped data, for a `var` with `use_device`. It is stale once that is unmapped.
    pub fn buffer(&self, var: &Var<'_>) -> Result<DeviceBuffer> {
        Map::of(var, Place::Buffer)?;
        self.0.check_open()?;
        let section = &var.host()?.section;
        let span = self.0.lock().table.require(section)?.span_of(section);
        Ok(DeviceBuffer::viewing(self.device().clone(), section.element, &span))
    }

    fn transfer_buffer(&self, buffer: &DeviceBuffer, offset: u64, var: &Var<'_>, place: Place) -> Result<()> {
        Map::of(var, place)?;
        let (host, element) = (var.host()?, buffer.element_type());
        if host.section.element != element {
            bail!(Argument, "cannot {place} {var} with a buffer of {element}; give data of the buffer's element type");
        }
        self.0.transfer(&[Transfer { host, to_device: place == Place::Write }], |_, host| {
            let (span, length) = (buffer.span_on(self.device())?, host.section.bytes / element.bytes());
            if offset.checked_add(length).is_none_or(|end| end > buffer.length()) {
                bail!(Bounds, "{length} elements from {offset} on lie outside a buffer of {}", buffer.length());
            }
            Ok(span.part(offset * element.bytes(), host.section.bytes))
        })
    }
}

impl Inner {
    fn transfer(
        &self,
        transfers: &[Transfer<'_>],
        locate: impl Fn(&Books, &HostSection) -> Result<Span>,
    ) -> Result<()> {
        let downloads = || transfers.iter().filter(|transfer| !transfer.to_device);
        downloads().try_for_each(|transfer| transfer.host.section.check_writable())?;
        let mut must_settle = downloads().next().is_some();
        let mut books = self.admit()?;
        let spans = loop {
            self.check_open()?;
            let spans = transfers.iter().map(|transfer| locate(&books, transfer.host)).collect::<Result<Vec<_>>>()?;
            if std::mem::take(&mut must_settle) {
                // Most of the wait is over before the claim, which would hold up the other users of the storage.
                books = self.settle(books)?;
                for (_, span) in transfers.iter().zip(&spans).filter(|(transfer, _)| !transfer.to_device) {
                    let writer = span.storage.history().writer;
                    books = self.ledger().complete(books, writer);
                }
            } else if any_claimed(&spans) {
                books = self.ledger().await_claim(books);
            } else {
                break spans;
            }
        };
        let _claim = Claim::new(self.ledger(), &mut books, &spans, Vec::new());
        drop(books);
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
        if self.is_exposed() || !self.lock().is_at_rest(&span.storage) {
            if let Ok(step) = self.stage_upload(span, host)? {
                return self.enqueue(&mut self.lock(), step).map(drop);
            }
            // There is no room for a second copy, so wait instead.
            let books = self.settle(self.lock())?;
            drop(users(&span.storage).into_iter().fold(books, |books, user| self.ledger().complete(books, Some(user))));
        }
        let outcome = self.upload(span, host);
        span.set_damage(outcome.as_ref().err());
        outcome
    }

    /// Takes the values that `host` has now, for a command that brings them to `target`. The inner error says that the
    /// device has no room for them.
    pub(super) fn stage_upload(&self, target: &Span, host: &HostSection<'_>) -> Result<Result<Step>> {
        if self.device.goes_in_stream(target.bytes) {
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
