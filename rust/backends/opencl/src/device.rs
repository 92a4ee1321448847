//! One OpenCL device.

use std::sync::Arc;

use gangway_hal::{self as hal, Body, Description, HostBytes, Memory, Program, Result, Stream, bail};

use super::context::Shared;
use super::memory::{self, DeviceMemory};
use super::portable::PortableBody;
use super::program::KernelProgram;
use super::source::OpenClBody;
use super::stream::QueueStream;

pub(super) struct Device(pub Arc<Shared>);

impl hal::Device for Device {
    fn description(&self) -> &Description {
        &self.0.description
    }

    fn allocate(&self, bytes: u64) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(DeviceMemory::new(&self.0, bytes)?))
    }

    fn allocate_transit(&self, bytes: usize) -> Result<HostBytes> {
        let is_mapped_cheaply = self.0.description.capabilities.direct_from_bytes.is_some();
        if is_mapped_cheaply { HostBytes::zeroed(bytes) } else { memory::pinned(&self.0, bytes) }
    }

    fn new_stream(&self, profiling: bool) -> Result<Box<dyn Stream>> {
        Ok(Box::new(QueueStream::new(&self.0, profiling)?))
    }

    fn build(&self, body: &Arc<dyn Body>) -> Result<Arc<dyn Program>> {
        if let Some(portable) = PortableBody::of(&**body) {
            return portable.build(&self.0);
        }
        if let Some(reason) = self.obstacle(&**body) {
            bail!(
                Kernel,
                "the kernel {} cannot be built for {}: {reason}; select a device with requireDoubles(), or use float",
                body.name(),
                self.0.description.name
            );
        }
        Ok(Arc::new(KernelProgram::general(&self.0, OpenClBody::of(&**body))?))
    }

    fn obstacle(&self, body: &dyn Body) -> Option<String> {
        if let Some(portable) = PortableBody::of(body) {
            return portable.obstacle(&self.0);
        }
        (!self.0.description.doubles && OpenClBody::of(body).needs_doubles())
            .then(|| "the kernel's source uses doubles, and the device has no double precision (cl_khr_fp64)".into())
    }
}
