//! Devices: finding, ranking and describing them.

mod ranking;
pub(crate) mod registry;
mod selector;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use selector::Selector;

use crate::backend::{Backend, Description, DeviceClass};
use crate::data::{Allocator, Data, Span, Storage};
use crate::error::{Result, error};
use crate::queue::Ledger;
use crate::{DeviceBuffer, DeviceType, ElementType, Queue, Var};

/// The host, or one OpenCL device. Two are equal when they are the same device.
#[derive(Clone)]
pub struct Device(pub(crate) &'static DeviceState);

/// It lasts as long as the process, as the devices of a driver do.
pub(crate) struct DeviceState {
    pub backend: Arc<dyn Backend>,
    pub allocator: Allocator,
    pub ledger: Ledger,
}

impl Device {
    /// The device that runs Rust bodies on this CPU. It is always there.
    pub fn host() -> Self {
        registry::host()
    }

    /// The best device of this type.
    pub fn select(device_type: DeviceType) -> Result<Self> {
        Selector::new().prefer(&[device_type]).select()
    }

    /// The devices of this type, best first.
    pub fn list(device_type: DeviceType) -> Result<Vec<Self>> {
        Selector::new().prefer(&[device_type]).list()
    }

    pub(crate) fn new(backend: Arc<dyn Backend>) -> Self {
        let ledger = Ledger::new(&backend.description().name);
        Self(Box::leak(Box::new(DeviceState { allocator: Allocator::new(backend.clone()), ledger, backend })))
    }

    pub(crate) fn description(&self) -> &'static Description {
        self.0.backend.description()
    }

    /// `Cpu`, `Gpu` or `Accelerator`.
    pub fn device_type(&self) -> DeviceType {
        ranking::type_of(self.description().class)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.description().name
    }

    /// Its vendor.
    pub fn vendor(&self) -> &str {
        &self.description().vendor
    }

    /// Whether it is [`Device::host`].
    pub fn is_host(&self) -> bool {
        self.description().class == DeviceClass::Host
    }

    /// Its cores or multiprocessors.
    pub fn compute_units(&self) -> u32 {
        self.description().compute_units
    }

    /// Whether its kernels can compute in double precision.
    pub fn supports_doubles(&self) -> bool {
        self.description().doubles
    }

    /// Whether its driver lists this OpenCL extension.
    pub fn has_extension(&self, name: &str) -> bool {
        self.description().extensions.iter().any(|extension| extension == name)
    }

    /// The most bytes that its mappings and buffers can hold together.
    pub fn memory_bytes(&self) -> u64 {
        self.description().memory_bytes
    }

    /// The most bytes of one mapping or buffer.
    pub fn max_allocation_bytes(&self) -> u64 {
        self.description().max_allocation_bytes
    }

    /// The most memory of one work-group.
    pub fn local_memory_bytes(&self) -> u64 {
        self.description().local_memory_bytes
    }

    /// The bytes that live mappings and buffers hold.
    pub fn allocated_bytes(&self) -> u64 {
        self.0.allocator.held()
    }

    /// Whether all of `var` is on this device. Its attributes make no difference.
    pub fn is_present(&self, var: &Var<'_>) -> Result<bool> {
        Ok(match var.data {
            Data::Host(host) => matches!(self.0.ledger.lock().table.find(&host.section), Ok(Some(_))),
            Data::Buffer { buffer, .. } => buffer.span_on(buffer.device()).map(|_| buffer.device() == self)?,
            Data::Local { .. } => false,
        })
    }

    /// A new queue.
    pub fn new_queue(&self) -> Result<Queue> {
        Queue::new(self.clone(), false)
    }

    /// A new queue whose statistics include times.
    pub fn new_profiling_queue(&self) -> Result<Queue> {
        Queue::new(self.clone(), true)
    }

    /// Zeroed storage for `length` elements.
    pub fn allocate(&self, element: ElementType, length: u64) -> Result<DeviceBuffer> {
        let bytes = length.checked_mul(element.bytes()).filter(|&bytes| i64::try_from(bytes).is_ok());
        let bytes = bytes.ok_or_else(|| error!(Argument, "the size of {element}[{length}] overflows 64 bits"))?;
        Ok(DeviceBuffer::owning(self.clone(), element, self.new_storage(bytes, true)?))
    }

    /// Frees the blocks that are kept for reuse. Otherwise they go with later calls, once they are a second old.
    pub fn trim(&self) {
        self.0.allocator.trim(0);
    }

    /// The caller must not hold the device's lock.
    pub(crate) fn new_storage(&self, bytes: u64, zeroed: bool) -> Result<Span> {
        let DeviceState { allocator, ledger, .. } = self.0;
        let make_room = || {
            ledger.drain_temporaries();
            allocator.trim(0)
        };
        Storage::new(allocator, bytes, zeroed, make_room).map(Span::whole)
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({})", self.device_type())
    }
}
