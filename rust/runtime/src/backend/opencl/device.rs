//! One OpenCL device.

use std::sync::{Arc, Mutex};

use super::compiler::Builds;
use super::memory::DeviceMemory;
use super::process::Guard;
use super::program::KernelProgram;
use super::raw::{Context, DeviceId, Queue, take_remark};
use super::stream::QueueStream;
use crate::Result;
use crate::backend::{Backend, Bodies, Description, DeviceClass, Memory, Program, Stream};
use crate::error::error;
use crate::sync::lock;

/// More queues than this for transfers are released after use.
const SPARE_QUEUES: usize = 8;

/// The limits that only this back end checks.
pub(super) struct Limits {
    pub group_size: usize,
    pub constant_bytes: u64,
    /// The largest `size_t`, on the device and on the host.
    pub index: u64,
}

pub(super) struct Device(Arc<Shared>);

/// What a device's memory, streams and programs share.
pub(super) struct Shared {
    pub description: Description,
    pub limits: Limits,
    /// `CL_DEVICE_VERSION`, where some drivers name their target.
    pub version: String,
    pub builds: Builds,
    spare_queues: Mutex<Vec<Queue>>,
    context: Mutex<Option<Arc<Context>>>,
    id: DeviceId,
}

impl Device {
    pub fn new(id: DeviceId, description: Description, limits: Limits, version: String) -> Self {
        let (builds, spare_queues, context) = Default::default();
        Self(Arc::new(Shared { description, limits, version, builds, spare_queues, context, id }))
    }
}

impl Shared {
    pub fn guard(&self) -> &'static Guard {
        self.id.guard()
    }

    /// The context, made on first use. A failure is not remembered.
    pub fn context(&self) -> Result<Arc<Context>> {
        let mut context = lock(&self.context);
        if let Some(context) = &*context {
            return Ok(context.clone());
        }
        self.guard().judge(self.id.driver_function(), self.is_cpu());
        // Some drivers start a device only now.
        let made = self.guard().start(|| Context::new(self.id))?;
        Ok(context.insert(Arc::new(made.map_err(|failure| self.blame(failure))?)).clone())
    }

    /// Lends an idle queue, so that a transfer waits neither for a stream nor for another thread's transfer.
    pub fn with_idle_queue<R>(&self, work: impl FnOnce(&Queue) -> super::raw::Status<R>) -> Result<R> {
        let spare = lock(&self.spare_queues).pop();
        let queue = match spare {
            Some(queue) => queue,
            None => self.context()?.queue(false).map_err(|failure| self.blame(failure))?,
        };
        // A queue on which something failed is not used again.
        let result = work(&queue).map_err(|failure| self.blame(failure))?;
        let mut spares = lock(&self.spare_queues);
        if spares.len() < SPARE_QUEUES {
            spares.push(queue);
        }
        Ok(result)
    }

    /// The error, with this device's name in front, and the driver's own words if it has just had any.
    pub fn blame(&self, error: impl Into<crate::Error>) -> crate::Error {
        let error = error.into().within(&self.description.name);
        match take_remark() {
            Some(remark) => crate::Error::new(error.kind(), format!("{error}. The driver's last remark: {remark}")),
            None => error,
        }
    }

    /// Whether a work-group is a loop on one core, rather than many lanes side by side.
    pub fn is_cpu(&self) -> bool {
        self.description.class == DeviceClass::OpenClCpu
    }
}

impl Backend for Device {
    fn description(&self) -> &Description {
        &self.0.description
    }

    fn allocate(&self, bytes: u64) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(DeviceMemory::new(&self.0, bytes)?))
    }

    fn new_stream(&self, profiling: bool) -> Result<Box<dyn Stream>> {
        Ok(Box::new(QueueStream::new(&self.0, profiling)?))
    }

    fn build(&self, bodies: &Bodies) -> Option<Result<Arc<dyn Program>>> {
        let body = bodies.opencl.as_ref()?;
        Some(match self.obstacle(bodies) {
            Some(reason) => Err(error!(
                Kernel,
                "the kernel {} cannot be built for {}: {reason}; select a device with requireDoubles(), or use float",
                body.name(),
                self.0.description.name
            )),
            None => KernelProgram::general(&self.0, body).map(|program| Arc::new(program) as _),
        })
    }

    fn obstacle(&self, bodies: &Bodies) -> Option<String> {
        match &bodies.opencl {
            None => Some("the kernel has no OpenCL C body".into()),
            Some(body) if !self.0.description.doubles && body.needs_doubles() => {
                Some("the kernel's source uses doubles, and the device has no double precision (cl_khr_fp64)".into())
            }
            Some(_) => None,
        }
    }
}
