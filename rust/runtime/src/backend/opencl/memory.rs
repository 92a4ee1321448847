//! Device memory, and transfers to and from it.

use std::any::Any;
use std::sync::Arc;

use super::device::Shared;
use super::raw::Buffer;
use crate::Result;
use crate::backend::{Memory, View};

/// Up to this size, a second copy costs less than the second command that a mapping needs.
const STAGED_BYTES: usize = 128 << 10;

pub(super) struct DeviceMemory {
    buffer: Buffer,
    device: Arc<Shared>,
}

impl DeviceMemory {
    pub fn new(device: &Arc<Shared>, bytes: u64) -> Result<Self> {
        let buffer = device.context()?.buffer(bytes as usize).map_err(|failure| {
            device.blame(crate::Error::from(failure).within(format_args!("{bytes} bytes could not be allocated")))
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

impl Memory for DeviceMemory {
    fn write(&self, offset: u64, bytes: u64, fill: &mut dyn FnMut(&mut [u8]) -> Result<()>) -> Result<()> {
        let (offset, bytes) = (offset as usize, bytes as usize);
        if bytes > STAGED_BYTES {
            return self.device.with_idle_queue(|queue| queue.edit(&self.buffer, offset, bytes, fill))?;
        }
        let mut staged = vec![0; bytes];
        fill(&mut staged)?;
        self.device.with_idle_queue(|queue| queue.write(&self.buffer, offset, &staged))
    }

    fn read(&self, offset: u64, bytes: u64, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (offset, bytes) = (offset as usize, bytes as usize);
        if bytes > STAGED_BYTES {
            return self.device.with_idle_queue(|queue| queue.view(&self.buffer, offset, bytes, take))?;
        }
        let mut staged = vec![0; bytes];
        self.device.with_idle_queue(|queue| queue.read(&self.buffer, offset, &mut staged))?;
        take(&staged)
    }

    fn clear(&self, bytes: u64) -> Result<()> {
        self.device.with_idle_queue(|queue| queue.clear(&self.buffer, bytes as usize))
    }

    fn starts_zeroed(&self) -> bool {
        false
    }

    fn native_handle(&self) -> u64 {
        self.buffer.native_handle()
    }
}
