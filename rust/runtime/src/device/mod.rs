//! Devices: finding, ranking and describing them.

mod copier;
mod ranking;
pub(crate) mod registry;
mod selector;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use gangway_hal::{self as hal, Capabilities, Description, DeviceClass, ElementType, Pattern, Result, error};

use copier::IdleStreams;
pub use selector::Selector;

use crate::data::{Allocator, Data, Span, Storage, TransitPool};
use crate::queue::Ledger;
use crate::{DeviceBuffer, DeviceType, Queue, Var};

/// The host, or one device of a driver. Two are equal when they are the same device.
#[derive(Clone)]
pub struct Device(pub(crate) &'static DeviceState);

/// It lasts as long as the process, as the devices of a driver do.
pub(crate) struct DeviceState {
    pub backend: Arc<dyn hal::Device>,
    pub allocator: Allocator,
    pub transit: TransitPool,
    idle_streams: IdleStreams,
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

    pub(crate) fn new(backend: Arc<dyn hal::Device>) -> Self {
        let ledger = Ledger::new(&backend.description().name);
        let (allocator, transit) = (Allocator::new(backend.clone()), TransitPool::new(backend.clone()));
        Self(Box::leak(Box::new(DeviceState {
            backend,
            allocator,
            transit,
            idle_streams: IdleStreams::default(),
            ledger,
        })))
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

    pub(crate) fn capabilities(&self) -> &'static Capabilities {
        &self.description().capabilities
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
        Ok(DeviceBuffer::allocated(self.clone(), element, self.new_storage(bytes, true)?))
    }

    /// Frees the blocks that are kept for reuse. Otherwise they go with later calls, once they are a second old.
    pub fn trim(&self) {
        self.0.allocator.trim(0);
        self.0.transit.trim(0);
    }

    /// The caller must not hold the device's lock, here or in the next two.
    pub(crate) fn new_storage(&self, bytes: u64, zeroed: bool) -> Result<Span> {
        let (span, is_zero) = self.new_raw_storage(bytes)?;
        if zeroed && !is_zero {
            self.fill_now(span.view(), Pattern::ZERO)?;
        }
        Ok(span)
    }

    /// Storage, and whether it happens to hold only zeros.
    pub(crate) fn new_raw_storage(&self, bytes: u64) -> Result<(Span, bool)> {
        let (storage, is_zero) = Storage::new(&self.0.allocator, bytes, || self.make_room())?;
        Ok((Span::whole(storage), is_zero))
    }

    /// Storage for a caller who may wait for no command.
    pub(crate) fn new_storage_at_once(&self, bytes: u64) -> Result<Span> {
        Ok(Span::whole(Storage::new(&self.0.allocator, bytes, || false)?.0))
    }

    /// Frees all that is only kept for reuse or for earlier commands, and says whether that was anything.
    pub(crate) fn make_room(&self) -> bool {
        self.0.ledger.drain_temporaries();
        self.0.allocator.trim(0) | self.0.transit.trim(0)
    }

    /// Tries `work` once more if the device was full. Many drivers allocate a buffer only at its first use.
    pub(crate) fn with_room<T>(&self, work: impl Fn() -> Result<T>) -> Result<T> {
        work().or_else(|error| if error.device_is_full() && self.make_room() { work() } else { Err(error) })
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
