//! The event of one command.

use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};

use opencl_sys::*;

use super::{Driver, Failure, Handle, Status, call, info};

type Wake = Box<dyn FnOnce() + Send>;

pub(crate) struct Event {
    pub(super) driver: Driver,
    pub(super) handle: Handle,
}

impl Event {
    /// `CL_COMPLETE`, a positive stage before it, or a negative error.
    pub fn stage(&self) -> Status<cl_int> {
        info::value(|size, to, needed| {
            call!(self.driver, clGetEventInfo(self.handle.0, CL_EVENT_COMMAND_EXECUTION_STATUS, size, to, needed))
        })
    }

    /// Starts the command's queue and waits. If the command fails, the error has its own status.
    pub fn wait(&self) -> Status<()> {
        call!(self.driver, clWaitForEvents(1, &self.handle.0)).map_err(|failure| match self.stage() {
            Ok(code) if code < 0 => Failure { call: "a command", code },
            _ => failure,
        })
    }

    /// Has the driver call `wake` when the command has ended.
    pub fn on_end(&self, wake: Wake) -> Status<()> {
        extern "C" fn ended(_: cl_event, _: cl_int, wake: *mut c_void) {
            // SAFETY: it is the box from below, and a driver calls back once.
            let wake = unsafe { Box::from_raw(wake.cast::<Wake>()) };
            // A panic must not unwind into the driver.
            let _ = panic::catch_unwind(AssertUnwindSafe(wake));
        }
        let wake = Box::into_raw(Box::new(wake));
        call!(self.driver, clSetEventCallback(self.handle.0, CL_COMPLETE, Some(ended), wake.cast())).inspect_err(|_| {
            // SAFETY: the driver has refused the box.
            drop(unsafe { Box::from_raw(wake) });
        })
    }

    /// The device's clock, in nanoseconds, at one stage of a complete command on a profiling queue.
    pub fn time(&self, stage: cl_profiling_info) -> Status<u64> {
        info::value(|size, to, needed| {
            call!(self.driver, clGetEventProfilingInfo(self.handle.0, stage, size, to, needed))
        })
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let _ = call!(self.driver, clReleaseEvent(self.handle.0));
    }
}
