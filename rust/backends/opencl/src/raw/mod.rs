//! The driver's calls, with statuses as errors, and objects that release themselves.

mod event;
mod info;
mod objects;
mod programs;
mod remarks;
mod transfers;

use cl3::OpenClRuntime;
use cl3::error_codes::{DLOPEN_FUNCTION_NOT_AVAILABLE, error_text};
use gangway_hal::{Error, error};
use opencl_sys::{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, CL_SUCCESS, cl_int};
use parking_lot::Mutex;

pub(super) use event::Event;
pub(super) use info::{DeviceId, PlatformId};
pub(super) use objects::{Buffer, Context, Queue};
pub(super) use programs::{Grid, Kernel, Program, Value};
pub(super) use remarks::take_remark;
pub(super) use transfers::Mapped;

use super::process::{Guard, exit};

/// Our own status, for a call that was not made because the process is ending.
const EXITING: cl_int = -2100;
/// NVIDIA's status, in no standard, for a kernel that has made an illegal access.
const KERNEL_FAULT_NV: cl_int = -9999;

pub(super) type Status<T> = Result<T, Failure>;

/// A call that the driver refused, or a command that failed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    pub call: &'static str,
    pub code: cl_int,
}

impl From<Failure> for Error {
    fn from(Failure { call, code }: Failure) -> Self {
        let advice = match code {
            EXITING => return error!(State, "the process is exiting, so OpenCL takes no more work"),
            KERNEL_FAULT_NV => {
                return error!(
                    Device,
                    "OpenCL: {call} failed with {code}, by which NVIDIA's driver reports a fault in a kernel, such as \
                     an access out of bounds; correct the kernel, and restart the process to use the device again"
                );
            }
            CL_MEM_OBJECT_ALLOCATION_FAILURE => "; the device is out of memory, so unmap or close data that is idle",
            CL_OUT_OF_HOST_MEMORY => "; the driver is out of host memory, so unmap or close data that is idle",
            CL_OUT_OF_RESOURCES => "; try less data or smaller groups, and check that no kernel goes out of bounds",
            _ => "",
        };
        let message = format!("OpenCL: {call} failed with {} ({code}){advice}", error_text(code));
        match code {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => Self::of_full_device(message),
            _ => Self::new(gangway_hal::ErrorKind::Device, message),
        }
    }
}

/// The way into one platform's driver.
#[derive(Clone, Copy)]
pub(super) struct Driver {
    api: &'static OpenClRuntime,
    /// Whether the driver is not thread-safe, whatever the specification says.
    serial: bool,
    guard: &'static Guard,
}

impl Driver {
    /// Opens the OpenCL library, or gives the reason why not.
    pub fn open() -> Result<Self, String> {
        cl3::load_library()
            .as_ref()
            .map(|api| Self { api, serial: false, guard: Guard::of_loader() })
            .map_err(ToString::to_string)
    }

    fn call(self, call: &'static str, make: impl FnOnce(&OpenClRuntime) -> Option<cl_int>) -> Status<()> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let Some(_inside) = exit::enter_driver(self.guard) else { return Err(Failure { call, code: EXITING }) };
        let _alone = self.serial.then(|| ONE_AT_A_TIME.lock());
        match make(self.api).unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
            CL_SUCCESS => Ok(()),
            code => Err(Failure { call, code }),
        }
    }
}

/// Calls a function that returns a status. `cl3` declares them all safe, so it is for this module to pass live
/// objects and pointers to enough memory.
macro_rules! call {
    ($driver:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $driver.call(stringify!($function), |api| api.$function($($argument),*))
    };
}

/// Calls a function that returns a pointer, and its status through one more parameter.
macro_rules! create {
    ($driver:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        let mut created = std::ptr::null_mut();
        let status = $driver.call(stringify!($function), |api| {
            let mut code = opencl_sys::CL_SUCCESS;
            created = api.$function($($argument,)* &mut code)?;
            Some(if code == opencl_sys::CL_SUCCESS && created.is_null() { opencl_sys::CL_INVALID_VALUE } else { code })
        });
        status.map(|()| $crate::raw::Handle(created))
    }};
}

use {call, create};

/// A pointer that only the driver follows.
#[derive(Clone, Copy)]
struct Handle(*mut std::ffi::c_void);

// SAFETY: OpenCL objects belong to no thread. The one call that is not thread-safe, `clSetKernelArg`, is reached only
// through `&mut Kernel`.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}
