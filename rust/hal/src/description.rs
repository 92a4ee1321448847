//! What selection and the limit checks know of a device.

use crate::Language;

/// The classes of device, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceClass {
    DiscreteGpu,
    IntegratedGpu,
    Accelerator,
    Host,
    /// The CPU, by way of a driver.
    DriverCpu,
}

impl DeviceClass {
    pub fn is_gpu(self) -> bool {
        matches!(self, Self::DiscreteGpu | Self::IntegratedGpu)
    }
}

/// What differs between devices in the runtime's rules.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    /// Its kernels can work on the process's own memory, through [`crate::Device::share`].
    pub shares_memory: bool,
    /// From this size on, [`crate::Memory::write`] and `read` are quicker than commands. `None` if they never are.
    pub direct_from_bytes: Option<u64>,
    /// Two arguments that a kernel writes may overlap.
    pub overlapping_writes: bool,
    /// A reduction takes group memory for each work-item.
    pub accumulators_in_group_memory: bool,
}

#[derive(Clone, Debug)]
pub struct Description {
    /// The [`crate::Backend::name`] of its back end.
    pub backend: &'static str,
    /// The language of the bodies that it runs.
    pub language: Language,
    pub capabilities: Capabilities,
    pub name: String,
    pub vendor: String,
    /// The name of the product, where `name` is only the chip's.
    pub board: Option<String>,
    /// The name of the driver's platform.
    pub platform: Option<String>,
    /// The platform and driver version; for the host, the vector level.
    pub driver: String,
    pub class: DeviceClass,
    pub compute_units: u32,
    /// The multiply-adds that a unit does at once, as far as that is needed to rank devices of one class.
    pub lanes_per_unit: u32,
    pub clock_mhz: u32,
    pub memory_bytes: u64,
    pub max_allocation_bytes: u64,
    pub local_memory_bytes: u64,
    /// The largest work-group in each dimension.
    pub max_group_extent: [u64; 3],
    pub doubles: bool,
    pub extensions: Vec<String>,
}
