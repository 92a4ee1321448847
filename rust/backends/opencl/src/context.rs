//! What the objects of one OpenCL device share.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use gangway_hal::{Description, DeviceClass, Result};
use parking_lot::Mutex;

use super::builds::Builds;
use super::process::Guard;
use super::raw::{Context, DeviceId, Queue, take_remark};

/// More idle queues than this are released after use.
const SPARE_QUEUES: usize = 8;

/// The limits that only this back end checks.
pub(super) struct Limits {
    pub group_size: usize,
    pub constant_bytes: u64,
    /// The largest `size_t`, on the device and on the host.
    pub index: u64,
    /// The driver keeps a core busy while it waits.
    pub waits_spin: bool,
    /// `clEnqueueFillBuffer` cannot be trusted.
    pub fill_is_broken: bool,
}

/// What a device's memory, streams and programs share.
pub(super) struct Shared {
    pub description: Description,
    pub limits: Limits,
    /// `CL_DEVICE_VERSION`, where some drivers name their target.
    pub version: String,
    pub builds: Builds,
    /// Whether a thread is in a wait that spins.
    pub has_spinner: AtomicBool,
    spare_queues: Mutex<Vec<Queue>>,
    context: Mutex<Option<Arc<Context>>>,
    id: DeviceId,
}

impl Shared {
    pub fn new(id: DeviceId, description: Description, limits: Limits, version: String) -> Self {
        let (builds, spare_queues, context, has_spinner) = Default::default();
        Self { description, limits, version, builds, has_spinner, spare_queues, context, id }
    }

    pub fn guard(&self) -> &'static Guard {
        self.id.guard()
    }

    /// The context, made on first use. A failure is not remembered.
    pub fn context(&self) -> Result<Arc<Context>> {
        let mut context = self.context.lock();
        if let Some(context) = &*context {
            return Ok(context.clone());
        }
        self.guard().judge(self.id.driver_function(), self.is_cpu());
        // Some drivers start a device only now.
        let made = self.guard().start(|| Context::new(self.id))?;
        Ok(context.insert(Arc::new(made.map_err(|failure| self.blame(failure))?)).clone())
    }

    /// Lends an idle queue, so that a mapping waits neither for a stream nor for another thread's.
    pub fn with_idle_queue<R>(&self, work: impl FnOnce(&Queue) -> super::raw::Status<R>) -> Result<R> {
        let spare = self.spare_queues.lock().pop();
        let queue = match spare {
            Some(queue) => queue,
            None => self.context()?.queue(false).map_err(|failure| self.blame(failure))?,
        };
        // A queue on which something failed is not used again.
        let result = work(&queue).map_err(|failure| self.blame(failure))?;
        let mut spares = self.spare_queues.lock();
        if spares.len() < SPARE_QUEUES {
            spares.push(queue);
        }
        Ok(result)
    }

    /// The error, with this device's name in front, and the driver's own words if it has just had any.
    pub fn blame(&self, error: impl Into<gangway_hal::Error>) -> gangway_hal::Error {
        let error = error.into().within(&self.description.name);
        if !error.device_is_full() {
            self.builds.evict_loaded();
        }
        match take_remark() {
            Some(remark) => error.reworded(format!("{error}. The driver's last remark: {remark}")),
            None => error,
        }
    }

    /// Whether it can be asked to divide floats, and take their roots, as IEEE 754 does.
    pub fn rounds_correctly(&self) -> bool {
        let abilities = self.id.value::<u64>(opencl_sys::CL_DEVICE_SINGLE_FP_CONFIG);
        abilities.is_ok_and(|abilities| abilities & opencl_sys::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0)
    }

    /// Whether a work-group is a loop on one core, rather than many lanes side by side.
    pub fn is_cpu(&self) -> bool {
        self.description.class == DeviceClass::DriverCpu && !super::vendor::imitates_gpu(&self.description)
    }
}
