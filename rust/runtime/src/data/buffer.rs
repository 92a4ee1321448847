//! Device storage that the caller holds by itself.

use std::fmt;
use std::sync::{Arc, Weak};

use gangway_hal::{ElementType, Result, bail, error, log};
use parking_lot::Mutex;

use super::slice::Slice;
use super::wrap::Wrap;
use super::{HostLock, Span, Storage};
use crate::Device;
use crate::queue::{Locked, damaged};

/// Storage from [`Device::allocate`], [`Device::wrap`] or [`Device::map`], or a view of mapped data from [`crate::Queue::buffer`].
pub struct DeviceBuffer {
    device: Device,
    element: ElementType,
    offset: u64,
    bytes: u64,
    hold: Mutex<Hold>,
    /// Held for the whole of a close. It comes before the device's lock.
    wrap: Mutex<Option<Wrap>>,
}

enum Hold {
    Owner(Arc<Storage>),
    /// A view does not keep its mapping's memory.
    View(Weak<Storage>),
    Closed,
}

impl DeviceBuffer {
    pub(super) fn owning(device: Device, element: ElementType, span: Span, wrap: Option<Wrap>) -> Self {
        let (hold, wrap) = (Mutex::new(Hold::Owner(span.storage)), Mutex::new(wrap));
        Self { device, element, offset: span.offset, bytes: span.bytes, hold, wrap }
    }

    pub(crate) fn allocated(device: Device, element: ElementType, span: Span) -> Self {
        Self::owning(device, element, span, None)
    }

    pub(crate) fn viewing(device: Device, element: ElementType, span: &Span) -> Self {
        let hold = Mutex::new(Hold::View(Arc::downgrade(&span.storage)));
        Self { device, element, offset: span.offset, bytes: span.bytes, hold, wrap: Mutex::new(None) }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The type of its elements.
    pub fn element_type(&self) -> ElementType {
        self.element
    }

    /// The number of its elements.
    pub fn length(&self) -> u64 {
        self.bytes / self.element.bytes()
    }

    /// The `cl_mem`, or on the host the address, of the storage that it lies in. It is 0 if that is empty.
    pub fn native_handle(&self) -> Result<u64> {
        Ok(self.span_on(&self.device)?.storage.expose())
    }

    /// Where it starts in [`DeviceBuffer::native_handle`], in bytes.
    pub fn native_offset(&self) -> Result<u64> {
        Ok(self.span_on(&self.device)?.offset)
    }

    /// Frees its storage, once the commands that use it are complete. A view leaves its mapping as it is.
    pub fn close(&self) {
        if let Err(failure) = self.try_close() {
            log!(Error, "a buffer of wrapped memory was closed without its results: {failure}");
        }
    }

    /// The same. For wrapped memory it waits for those commands, and returns the failure of one that could write it.
    #[doc(hidden)]
    pub fn try_close(&self) -> Result<()> {
        let (mut wrap, ledger) = (self.wrap.lock(), &self.device.0.ledger);
        let (Some(Wrap { bytes, .. }), Ok(span)) = (&*wrap, self.span_on(&self.device)) else {
            self.end(ledger.lock());
            return Ok(());
        };
        self.end(ledger.free_of_claims(&span.storage)?);
        ledger.complete_users(&span.storage);
        let outcome = match span.damage() {
            Some(cause) => Err(damaged(&cause)),
            None if self.device.shares_memory() || !span.storage.may_have_changed() => Ok(()),
            None => {
                let host = Slice::of_bytes(bytes, true);
                let _exclusive = HostLock::for_copy(&host, true);
                self.device.read_now(span.view(), &host)
            }
        };
        *wrap = None;
        outcome
    }

    /// Closes it without a wait, and copies nothing back.
    #[doc(hidden)]
    pub fn abandon(&self) {
        let mut wrap = self.wrap.lock();
        self.end(self.device.0.ledger.lock());
        *wrap = None;
    }

    /// The device's lock comes first, so that a second close cannot return ahead of the release.
    fn end(&self, mut books: Locked<'_>) {
        let hold = std::mem::replace(&mut *self.hold.lock(), Hold::Closed);
        if let Hold::Owner(storage) = &hold {
            books.release(storage);
        }
        // Dropping the storage may free it, which is slow.
        drop(books);
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    /// `length` of its elements from `offset` on, for use on `device`.
    pub(crate) fn elements_on(&self, device: &Device, offset: u64, length: u64) -> Result<Span> {
        let (span, size) = (self.span_on(device)?, self.element.bytes());
        if offset.checked_add(length).is_none_or(|end| end > self.length()) {
            bail!(Bounds, "{length} elements from {offset} on lie outside a buffer of {}", self.length());
        }
        Ok(span.part(offset * size, length * size))
    }

    /// Its storage, for use on `device`.
    pub(crate) fn span_on(&self, device: &Device) -> Result<Span> {
        let storage = match &*self.hold.lock() {
            Hold::Owner(storage) => storage.clone(),
            Hold::View(storage) => storage.upgrade().filter(|storage| storage.is_live()).ok_or_else(|| {
                error!(State, "the buffer is stale: its data has been unmapped; ask buffer(..) for a new one")
            })?,
            Hold::Closed => bail!(State, "the buffer is closed"),
        };
        if *device != self.device {
            bail!(Argument, "the buffer is on {}, not on this queue's device {device}; copy it over", self.device);
        }
        Ok(Span { storage, offset: self.offset, bytes: self.bytes })
    }
}

impl Drop for DeviceBuffer {
    fn drop(&mut self) {
        self.close();
    }
}

impl fmt::Debug for DeviceBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}] on {}", self.element, self.length(), self.device)
    }
}

#[cfg(test)]
mod tests {
    use std::thread;
    use std::time::Duration;

    use super::*;

    #[test]
    fn neither_of_two_closes_returns_before_the_storage_is_released() {
        let buffer = Device::host().allocate(ElementType::Int, 1).unwrap();
        let storage = buffer.span_on(buffer.device()).unwrap().storage;
        thread::scope(|scope| {
            let _holds_up_the_release = buffer.device.0.ledger.lock();
            for _ in 0..2 {
                scope.spawn(|| {
                    buffer.close();
                    assert!(!storage.is_live());
                });
            }
            thread::sleep(Duration::from_millis(50));
        });
    }
}
