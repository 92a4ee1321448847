//! Device memory, and the host memory that transfers pass through.

use std::any::Any;
use std::sync::Arc;

use gangway_hal::{HostBytes, Memory, Result, View};
use opencl_sys::{CL_MAP_READ, CL_MAP_WRITE};

use super::context::Shared;
use super::raw::{Buffer, Mapped};

pub(super) struct DeviceMemory {
    buffer: Buffer,
    device: Arc<Shared>,
}

impl DeviceMemory {
    pub fn new(device: &Arc<Shared>, bytes: u64) -> Result<Self> {
        // Atomics on its last bytes need the whole word.
        let buffer = device.context()?.buffer((bytes as usize).next_multiple_of(4)).map_err(|failure| {
            device.blame(gangway_hal::Error::from(failure).within(format_args!("{bytes} bytes could not be allocated")))
        })?;
        Ok(Self { buffer, device: device.clone() })
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }
}

/// The buffer behind a view, unless the view is empty and has none.
pub(super) fn buffer_of(view: &View) -> Option<&Buffer> {
    let memory: &dyn Any = view.memory.as_deref()?;
    Some(&memory.downcast_ref::<DeviceMemory>().expect("the memory is of this device").buffer)
}

/// Host memory that the driver has pinned, so that the device reaches it with no further copy.
pub(super) fn pinned(device: &Arc<Shared>, bytes: usize) -> Result<HostBytes> {
    let buffer = device.context()?.host_buffer(bytes).map_err(|failure| device.blame(failure))?;
    let address = device.with_idle_queue(|queue| queue.map(&buffer, CL_MAP_READ | CL_MAP_WRITE, 0, bytes))?;
    let start = address.start();
    // SAFETY: the owner keeps the buffer mapped.
    Ok(unsafe { HostBytes::new(start, bytes, Some(Arc::new(Pinned { buffer, address, device: device.clone() }))) })
}

struct Pinned {
    buffer: Buffer,
    address: Mapped,
    device: Arc<Shared>,
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let _ = self.device.with_idle_queue(|queue| queue.unmap(&self.buffer, &self.address));
    }
}

impl Memory for DeviceMemory {
    fn write(&self, offset: u64, bytes: u64, fill: &mut dyn FnMut(&mut [u8]) -> Result<()>) -> Result<()> {
        self.device.with_idle_queue(|queue| queue.edit(&self.buffer, offset as usize, bytes as usize, fill))?
    }

    fn read(&self, offset: u64, bytes: u64, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.device.with_idle_queue(|queue| queue.view(&self.buffer, offset as usize, bytes as usize, take))?
    }

    fn starts_zeroed(&self) -> bool {
        false
    }

    fn native_handle(&self) -> u64 {
        self.buffer.native_handle()
    }
}
