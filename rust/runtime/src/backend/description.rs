//! What selection and the limit checks know of a device.

/// The classes of device, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DeviceClass {
    DiscreteGpu,
    IntegratedGpu,
    Accelerator,
    Host,
    OpenClCpu,
}

impl DeviceClass {
    pub fn is_gpu(self) -> bool {
        matches!(self, Self::DiscreteGpu | Self::IntegratedGpu)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Description {
    pub name: String,
    pub vendor: String,
    /// The name of the product, where `name` is only the chip's.
    pub board: Option<String>,
    /// The name of the OpenCL platform.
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
