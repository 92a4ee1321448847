//! A queue's commands that move bytes. A place is a buffer and an offset in it.

use std::ptr::{NonNull, null, null_mut};
use std::slice;

use gangway_hal::HostBytes;
use opencl_sys::*;

use super::{Buffer, Event, Handle, Queue, Status, call, create};

type Place<'a> = (&'a Buffer, usize);

/// Where the driver has mapped some of a buffer.
pub(crate) struct Mapped(Handle);

impl Mapped {
    pub fn start(&self) -> NonNull<u8> {
        NonNull::new(self.0.0.cast()).expect("a null result is a failure")
    }
}

impl Queue {
    pub fn copy(&self, from: Place<'_>, to: Place<'_>, bytes: usize, after: &[&Event]) -> Status<Event> {
        let (source, target) = (from.0.handle.0, to.0.handle.0);
        self.enqueue(after, |n, list, event| {
            call!(self.driver, clEnqueueCopyBuffer(self.handle.0, source, target, from.1, to.1, bytes, n, list, event))
        })
    }

    pub fn fill(&self, to: Place<'_>, bytes: usize, pattern: &[u8], after: &[&Event]) -> Status<Event> {
        let (queue, buffer, width, pattern) = (self.handle.0, to.0.handle.0, pattern.len(), pattern.as_ptr().cast());
        self.enqueue(after, |n, list, event| {
            call!(self.driver, clEnqueueFillBuffer(queue, buffer, pattern, width, to.1, bytes, n, list, event))
        })
    }

    /// The caller keeps `from` until the command is complete.
    pub fn upload(&self, from: &HostBytes, to: Place<'_>, after: &[&Event]) -> Status<Event> {
        let (queue, buffer, bytes, from) = (self.handle.0, to.0.handle.0, from.length(), from.start().as_ptr().cast());
        self.enqueue(after, |n, list, event| {
            call!(self.driver, clEnqueueWriteBuffer(queue, buffer, CL_FALSE, to.1, bytes, from, n, list, event))
        })
    }

    /// The caller keeps `to` until the command is complete.
    pub fn download(&self, from: Place<'_>, to: &HostBytes, after: &[&Event]) -> Status<Event> {
        let (queue, buffer, bytes, to) = (self.handle.0, from.0.handle.0, to.length(), to.start().as_ptr().cast());
        self.enqueue(after, |n, list, event| {
            call!(self.driver, clEnqueueReadBuffer(queue, buffer, CL_FALSE, from.1, bytes, to, n, list, event))
        })
    }

    /// Copies from the device, and waits.
    pub fn read(&self, buffer: &Buffer, offset: usize, data: &mut [u8]) -> Status<()> {
        let (queue, buffer, bytes, to) = (self.handle.0, buffer.handle.0, data.len(), data.as_mut_ptr().cast());
        call!(self.driver, clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, bytes, to, 0, null(), null_mut()))
    }

    /// Shows a range of `buffer` to `take`. Nothing may write the buffer meanwhile.
    pub fn view<R>(&self, buffer: &Buffer, offset: usize, bytes: usize, take: impl FnOnce(&[u8]) -> R) -> Status<R> {
        let mapping = Mapping { queue: self, buffer, address: self.map(buffer, CL_MAP_READ, offset, bytes)? };
        // SAFETY: the driver has mapped `bytes` at this address until `mapping` ends, and the runtime orders every
        // writer before or after a transfer.
        let result = take(unsafe { slice::from_raw_parts(mapping.address.start().as_ptr(), bytes) });
        mapping.end().map(|()| result)
    }

    /// Lets `fill` overwrite a range of `buffer`. Nothing may use the buffer meanwhile.
    pub fn edit<R>(
        &self,
        buffer: &Buffer,
        offset: usize,
        bytes: usize,
        fill: impl FnOnce(&mut [u8]) -> R,
    ) -> Status<R> {
        let address = self.map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, offset, bytes)?;
        let mapping = Mapping { queue: self, buffer, address };
        // SAFETY: the driver has mapped `bytes` at this address until `mapping` ends, and the runtime orders every
        // other use before or after a transfer to the device.
        let result = fill(unsafe { slice::from_raw_parts_mut(mapping.address.start().as_ptr(), bytes) });
        mapping.end().map(|()| result)
    }

    /// It waits, as does `unmap`.
    pub fn map(&self, buffer: &Buffer, flags: cl_map_flags, offset: usize, bytes: usize) -> Status<Mapped> {
        let (queue, memory) = (self.handle.0, buffer.handle.0);
        create!(self.driver, clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, offset, bytes, 0, null(), null_mut()))
            .map(Mapped)
    }

    pub fn unmap(&self, buffer: &Buffer, address: &Mapped) -> Status<()> {
        self.complete(self.start_unmap(buffer, address)?)
    }

    fn start_unmap(&self, buffer: &Buffer, Mapped(address): &Mapped) -> Status<Event> {
        self.enqueue(&[], |n, list, event| {
            call!(self.driver, clEnqueueUnmapMemObject(self.handle.0, buffer.handle.0, address.0, n, list, event))
        })
    }

    fn complete(&self, event: Event) -> Status<()> {
        // Even if the wait fails, the command must not outlast the call.
        event.wait().inspect_err(|_| _ = self.finish())
    }
}

/// A mapped range. Dropping it unmaps it, which covers a panic in the code that uses it.
struct Mapping<'a> {
    queue: &'a Queue,
    buffer: &'a Buffer,
    address: Mapped,
}

impl Mapping<'_> {
    fn end(self) -> Status<()> {
        // If this fails, the drop tries once more.
        let (event, queue) = (self.queue.start_unmap(self.buffer, &self.address)?, self.queue);
        std::mem::forget(self);
        queue.complete(event)
    }
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        let _ = self.queue.unmap(self.buffer, &self.address);
    }
}
