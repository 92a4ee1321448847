//! Buffers of the caller's own memory.

use std::fmt;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;

use gangway_hal::{ElementType, HostBytes, Result, bail, error};
use parking_lot::Mutex;

use super::slice::Slice;
use super::wraps::Registration;
use super::{DeviceBuffer, Element, Section, Span, Storage, Var};
use crate::Device;

/// What a buffer needs to give the caller's memory back.
pub(super) struct Wrap {
    pub bytes: HostBytes,
    _registration: Registration,
}

/// A [`DeviceBuffer`] that has been made of a vector, by [`Device::wrap`].
pub struct Wrapped<T> {
    buffer: DeviceBuffer,
    /// Commands keep it too, so it outlives them whatever becomes of the buffer.
    values: Arc<Mutex<Vec<T>>>,
}

impl Device {
    /// Whether its kernels work on the process's own memory, so that [`Device::wrap`] and [`Device::map`] copy nothing.
    pub fn shares_memory(&self) -> bool {
        self.capabilities().shares_memory
    }

    /// A buffer of `values`. Unless the device shares memory they are uploaded now, and copied back by
    /// [`Wrapped::into_inner`].
    pub fn wrap<T: Element + Send + 'static>(&self, mut values: Vec<T>) -> Result<Wrapped<T>> {
        let (section, start) = (Slice::exclusive(&mut values).section, values.as_mut_ptr().cast());
        let values = Arc::new(Mutex::new(values));
        let start = NonNull::new(start).expect("a vector's pointer is not null");
        // SAFETY: the owner keeps the elements, which are taken out only once no command can use them.
        let bytes = unsafe { HostBytes::new(start, section.bytes as usize, Some(values.clone())) };
        Ok(Wrapped { buffer: self.wrap_bytes(&section, bytes)?, values })
    }

    /// A read-only buffer of `values`.
    pub fn wrap_shared<T: Element + Send + Sync + 'static>(&self, values: Arc<[T]>) -> Result<DeviceBuffer> {
        let (section, start) = (Slice::shared(&values).section, NonNull::from(&*values).cast());
        // SAFETY: the owner keeps the elements, and a read-only buffer never writes them.
        self.wrap_bytes(&section, unsafe { HostBytes::new(start, section.bytes as usize, Some(Arc::new(values))) })
    }

    /// A buffer of a bridge's data.
    #[doc(hidden)]
    pub fn wrap_foreign(&self, var: &Var<'_>) -> Result<DeviceBuffer> {
        let (section, data) = var.host().map(|host| (&host.section, host.data()))?;
        let bytes = data.lasting(section.start, section.bytes)?;
        let bytes =
            bytes.ok_or_else(|| error!(Argument, "{var} is on the heap, where it moves; wrap a direct buffer"))?;
        if section.needs_swap() {
            bail!(Argument, "{var} is not in native byte order; make it after order(ByteOrder.nativeOrder())");
        }
        if section.bytes > 0 && !section.start.is_multiple_of(section.element.bytes()) {
            bail!(Argument, "{var} does not start on a multiple of {} bytes", section.element.bytes());
        }
        self.wrap_bytes(section, bytes)
    }

    fn wrap_bytes(&self, section: &Section, bytes: HostBytes) -> Result<DeviceBuffer> {
        let wrap = Wrap { _registration: Registration::new(section)?, bytes };
        self.buffer_of(section.element, wrap.bytes.clone(), section.read_only, Some(wrap))
    }

    pub(super) fn buffer_of(
        &self,
        element: ElementType,
        bytes: HostBytes,
        read_only: bool,
        wrap: Option<Wrap>,
    ) -> Result<DeviceBuffer> {
        let is_shared = self.shares_memory();
        let mut storage = match is_shared {
            true => Storage::shared(&*self.0.backend, bytes.clone()),
            false => Storage::new(&self.0.allocator, bytes.length() as u64, || self.make_room())?.0,
        };
        storage.read_only = read_only;
        let span = Span::whole(storage);
        if !is_shared {
            self.write_now(span.view(), &Slice::of_bytes(&bytes, false))?;
        }
        Ok(DeviceBuffer::owning(self.clone(), element, span, wrap))
    }
}

impl<T> Wrapped<T> {
    /// Waits for the commands that use it, and gives the vector back with their results, or a writer's failure.
    pub fn into_inner(self) -> Result<Vec<T>> {
        self.buffer.try_close()?;
        Ok(std::mem::take(&mut *self.values.lock()))
    }
}

impl<T> Deref for Wrapped<T> {
    type Target = DeviceBuffer;

    fn deref(&self) -> &DeviceBuffer {
        &self.buffer
    }
}

impl<T> fmt::Debug for Wrapped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.buffer.fmt(f)
    }
}
