//! Contexts, buffers, queues and events. A failed release is ignored: nothing could be done about it.

use std::ptr::{null, null_mut};
use std::slice;
use std::sync::atomic::{AtomicU64, Ordering};

use opencl_sys::*;

use super::remarks::hear;
use super::{DeviceId, Driver, Failure, Handle, Status, call, create, info};

/// The context of one device.
pub(in super::super) struct Context {
    pub(super) device: DeviceId,
    pub(super) handle: Handle,
}

impl Context {
    pub fn new(device: DeviceId) -> Status<Self> {
        let properties = [CL_CONTEXT_PLATFORM, device.platform.0.expose_provenance() as cl_context_properties, 0];
        let handle =
            create!(device.driver, clCreateContext(properties.as_ptr(), 1, &device.handle.0, Some(hear), null_mut()))?;
        Ok(Self { device, handle })
    }

    pub fn buffer(&self, bytes: usize) -> Status<Buffer> {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let driver = self.device.driver;
        let handle = create!(driver, clCreateBuffer(self.handle.0, CL_MEM_READ_WRITE, bytes, null_mut()))?;
        Ok(Buffer { driver, handle, bytes, serial: SERIAL.fetch_add(1, Ordering::Relaxed) })
    }

    /// An in-order queue.
    pub fn queue(&self, profiling: bool) -> Status<Queue> {
        let driver = self.device.driver;
        let properties = if profiling { CL_QUEUE_PROFILING_ENABLE } else { 0 };
        let handle = create!(driver, clCreateCommandQueue(self.handle.0, self.device.handle.0, properties))?;
        Ok(Queue { driver, handle })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let _ = call!(self.device.driver, clReleaseContext(self.handle.0));
    }
}

/// Device memory. The driver keeps it until the commands that use it are complete.
pub(in super::super) struct Buffer {
    driver: Driver,
    pub(super) handle: Handle,
    bytes: usize,
    /// Never zero and never reused, unlike the handle.
    pub(super) serial: u64,
}

impl Buffer {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn native_handle(&self) -> u64 {
        self.handle.0.expose_provenance() as u64
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let _ = call!(self.driver, clReleaseMemObject(self.handle.0));
    }
}

pub(in super::super) struct Queue {
    pub(super) driver: Driver,
    pub(super) handle: Handle,
}

impl Queue {
    pub fn native_handle(&self) -> u64 {
        self.handle.0.expose_provenance() as u64
    }

    pub fn is_guarded(&self) -> bool {
        self.driver.guard.is_on()
    }

    pub fn flush(&self) -> Status<()> {
        call!(self.driver, clFlush(self.handle.0))
    }

    pub fn finish(&self) -> Status<()> {
        call!(self.driver, clFinish(self.handle.0))
    }

    /// Runs a `clEnqueue*` call that lacks only the length of its wait list, the list, and the place for its event.
    pub(super) fn enqueue(
        &self,
        after: &[&Event],
        call: impl FnOnce(cl_uint, *const cl_event, *mut cl_event) -> Status<()>,
    ) -> Status<Event> {
        let list: Vec<cl_event> = after.iter().map(|event| event.handle.0).collect();
        let mut event = null_mut();
        // An empty list must be null.
        call(list.len() as cl_uint, if list.is_empty() { null() } else { list.as_ptr() }, &raw mut event)?;
        Ok(Event { driver: self.driver, handle: Handle(event) })
    }

    /// A command that does nothing. The queue is in order, so it also follows all earlier commands.
    pub fn marker(&self, after: &[&Event]) -> Status<Event> {
        self.enqueue(after, |n, list, event| {
            call!(self.driver, clEnqueueMarkerWithWaitList(self.handle.0, n, list, event))
        })
    }

    pub fn copy(&self, from: (&Buffer, usize), to: (&Buffer, usize), bytes: usize, after: &[&Event]) -> Status<Event> {
        let (source, target) = (from.0.handle.0, to.0.handle.0);
        self.enqueue(after, |n, list, event| {
            call!(self.driver, clEnqueueCopyBuffer(self.handle.0, source, target, from.1, to.1, bytes, n, list, event))
        })
    }

    /// Zeroes the first `bytes`, and waits.
    pub fn clear(&self, buffer: &Buffer, bytes: usize) -> Status<()> {
        static ZEROS: [u64; 2] = [0; 2];
        // Drivers fill faster with a wide pattern, whose size must divide the length.
        let width = 1 << bytes.trailing_zeros().min(4);
        let (queue, buffer, pattern) = (self.handle.0, buffer.handle.0, ZEROS.as_ptr().cast());
        self.complete(self.enqueue(&[], |n, list, event| {
            call!(self.driver, clEnqueueFillBuffer(queue, buffer, pattern, width, 0, bytes, n, list, event))
        })?)
    }

    /// Copies to the device, and waits until every queue can see the data. A blocking write alone promises only that
    /// `data` may be reused.
    pub fn write(&self, buffer: &Buffer, offset: usize, data: &[u8]) -> Status<()> {
        let (queue, buffer, from) = (self.handle.0, buffer.handle.0, data.as_ptr().cast());
        self.complete(self.enqueue(&[], |n, list, event| {
            call!(self.driver, clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, data.len(), from, n, list, event))
        })?)
    }

    /// Copies from the device, and waits.
    pub fn read(&self, buffer: &Buffer, offset: usize, data: &mut [u8]) -> Status<()> {
        let (queue, buffer, bytes, to) = (self.handle.0, buffer.handle.0, data.len(), data.as_mut_ptr().cast());
        call!(self.driver, clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, bytes, to, 0, null(), null_mut()))
    }

    /// Shows a range of `buffer` to `take`. Nothing may write the buffer meanwhile.
    pub fn view<R>(&self, buffer: &Buffer, offset: usize, bytes: usize, take: impl FnOnce(&[u8]) -> R) -> Status<R> {
        let mapping = self.map(buffer, CL_MAP_READ, offset, bytes)?;
        // SAFETY: the driver has mapped `bytes` at this address until `mapping` ends, and the runtime orders every
        // writer before or after a transfer.
        let result = take(unsafe { slice::from_raw_parts(mapping.address.0.cast(), bytes) });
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
        let mapping = self.map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, offset, bytes)?;
        // SAFETY: the driver has mapped `bytes` at this address until `mapping` ends, and the runtime orders every
        // other use before or after a transfer to the device.
        let result = fill(unsafe { slice::from_raw_parts_mut(mapping.address.0.cast(), bytes) });
        mapping.end().map(|()| result)
    }

    fn map<'a>(&'a self, buffer: &'a Buffer, flags: cl_map_flags, offset: usize, bytes: usize) -> Status<Mapping<'a>> {
        let (queue, memory) = (self.handle.0, buffer.handle.0);
        let address = create!(
            self.driver,
            clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, offset, bytes, 0, null(), null_mut())
        )?;
        Ok(Mapping { queue: self, buffer, address })
    }

    fn complete(&self, event: Event) -> Status<()> {
        // Even if the wait fails, the command must not outlast the call.
        event.wait().inspect_err(|_| _ = self.finish())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let _ = call!(self.driver, clReleaseCommandQueue(self.handle.0));
    }
}

/// A mapped range. Dropping it unmaps it, which covers a panic in the code that uses it.
struct Mapping<'a> {
    queue: &'a Queue,
    buffer: &'a Buffer,
    address: Handle,
}

impl Mapping<'_> {
    fn unmap(&self) -> Status<Event> {
        let (queue, buffer) = (self.queue, self.buffer.handle.0);
        queue.enqueue(&[], |n, list, event| {
            call!(queue.driver, clEnqueueUnmapMemObject(queue.handle.0, buffer, self.address.0, n, list, event))
        })
    }

    fn end(self) -> Status<()> {
        // If this fails, the drop tries once more.
        let (event, queue) = (self.unmap()?, self.queue);
        std::mem::forget(self);
        queue.complete(event)
    }
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        let _ = self.unmap().and_then(|event| self.queue.complete(event));
    }
}

pub(in super::super) struct Event {
    driver: Driver,
    handle: Handle,
}

impl Event {
    /// `CL_COMPLETE`, a positive stage before it, or a negative error.
    pub fn stage(&self) -> Status<cl_int> {
        info::value(|size, to, needed| {
            call!(self.driver, clGetEventInfo(self.handle.0, CL_EVENT_COMMAND_EXECUTION_STATUS, size, to, needed))
        })
    }

    /// Starts the command's queue and waits. If the command fails, the error has its own status.
    pub fn wait(&self) -> Status<()> {
        call!(self.driver, clWaitForEvents(1, &self.handle.0)).map_err(|failure| match self.stage() {
            Ok(code) if code < 0 => Failure { call: "a command", code },
            _ => failure,
        })
    }

    /// The device's clock, in nanoseconds, at one stage of a complete command on a profiling queue.
    pub fn time(&self, stage: cl_profiling_info) -> Status<u64> {
        info::value(|size, to, needed| {
            call!(self.driver, clGetEventProfilingInfo(self.handle.0, stage, size, to, needed))
        })
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let _ = call!(self.driver, clReleaseEvent(self.handle.0));
    }
}
