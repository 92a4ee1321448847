//! Shields the process from what drivers do to it.

pub(super) mod exit;
#[cfg(target_os = "linux")]
mod modules;
#[cfg(target_os = "linux")]
mod signals;

use std::time::Duration;
use std::{panic, thread};

use crate::error::{Result, error};

/// Compilers recurse deeply, and a Java thread may have a stack of a few hundred KiB.
const COMPILER_STACK_BYTES: usize = 64 << 20;

/// Runs `work`, which may load and start drivers, and undoes what they do to the signal handlers.
pub(super) fn load_drivers<R: Send>(work: impl FnOnce() -> R + Send) -> Result<R> {
    #[cfg(target_os = "linux")]
    let mut handlers = {
        modules::pin_this_library();
        signals::LoadGuard::new()
    };
    with_large_stack(work, |worker_is_done| {
        // Other threads go on faulting meanwhile, so a stolen handler is put back at once, not at the end.
        while !worker_is_done() {
            #[cfg(target_os = "linux")]
            handlers.restore();
            thread::sleep(Duration::from_micros(20));
        }
    })
}

/// Runs `work`, which may run a driver's compiler.
pub(super) fn compile<R: Send>(work: impl FnOnce() -> R + Send) -> Result<R> {
    #[cfg(target_os = "linux")]
    let _handlers = signals::CompileGuard::new();
    let result = with_large_stack(work, |_| ());
    exit::arm();
    result
}

fn with_large_stack<R: Send>(work: impl FnOnce() -> R + Send, meanwhile: impl FnOnce(&dyn Fn() -> bool)) -> Result<R> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("gangway-opencl".into()).stack_size(COMPILER_STACK_BYTES);
        let worker = builder
            .spawn_scoped(scope, work)
            .map_err(|cause| error!(Device, "no thread could be started for the OpenCL driver: {cause}"))?;
        meanwhile(&|| worker.is_finished());
        Ok(worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
