//! Contexts, buffers and queues. A failed release is ignored: nothing could be done about it.

use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU64, Ordering};

use opencl_sys::*;

use super::remarks::hear;
use super::{DeviceId, Driver, Event, Handle, Status, call, create};
use crate::process::exit::Drainable;

/// The context of one device.
pub(crate) struct Context {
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
        self.buffer_with(CL_MEM_READ_WRITE, bytes)
    }

    /// A buffer in the host's memory.
    pub fn host_buffer(&self, bytes: usize) -> Status<Buffer> {
        self.buffer_with(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes)
    }

    fn buffer_with(&self, flags: cl_mem_flags, bytes: usize) -> Status<Buffer> {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let driver = self.device.driver;
        let handle = create!(driver, clCreateBuffer(self.handle.0, flags, bytes, null_mut()))?;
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
pub(crate) struct Buffer {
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

pub(crate) struct Queue {
    pub(super) driver: Driver,
    pub(super) handle: Handle,
}

impl Queue {
    pub fn native_handle(&self) -> u64 {
        self.handle.0.expose_provenance() as u64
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
}

impl Drainable for Queue {
    fn drain(&self) {
        if self.driver.guard.is_on() {
            let _ = self.finish();
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let _ = call!(self.driver, clReleaseCommandQueue(self.handle.0));
    }
}
