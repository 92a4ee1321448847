//! Shields the process from what drivers do to it.
//!
//! A driver that takes signal handlers has a compiler in this process, which also makes it unsafe to exit under. Only
//! such a driver is *guarded*: the exit waits for it. One that leaves the handlers alone is left alone in turn.

pub(super) mod exit;
#[cfg(target_os = "linux")]
pub(super) mod icd;
#[cfg(target_os = "linux")]
mod intercept;
#[cfg(target_os = "linux")]
mod modules;
#[cfg_attr(not(target_os = "linux"), path = "no_signals.rs")]
mod signals;
pub(super) mod stacks;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{panic, thread};

use gangway_hal::{Result, error};
use parking_lot::Mutex;

static ENABLED: AtomicBool = AtomicBool::new(true);

/// Turns all of this module's protection on or off.
pub fn set_guard(on: bool) {
    ENABLED.store(on, Ordering::Relaxed);
}

fn is_enabled() -> bool {
    ENABLED.load(Ordering::Relaxed)
}

/// Whether one platform's driver is guarded.
pub(super) struct Guard(AtomicBool);

impl Guard {
    /// For calls of the ICD loader itself.
    pub fn of_loader() -> &'static Self {
        static NEVER: Guard = Guard(AtomicBool::new(false));
        &NEVER
    }

    /// The same for each call with one `platform`.
    pub fn of(platform: usize) -> &'static Self {
        static ALL: Mutex<Vec<(usize, &Guard)>> = Mutex::new(Vec::new());
        let mut all = ALL.lock();
        all.iter().find(|(known, _)| *known == platform).map(|(_, guard)| *guard).unwrap_or_else(|| {
            let guard = Box::leak(Box::new(Self(AtomicBool::new(false))));
            all.push((platform, guard));
            guard
        })
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Judges a driver that is about to get its first work, and that holds the function `entry`. The ICD loader starts all drivers
    /// in one call, so a handler that was taken there is put down to those that run kernels on the CPU.
    pub fn judge(&self, entry: usize, runs_on_cpu: bool) {
        if is_enabled() && (signals::links_llvm(entry) || (runs_on_cpu && signals::thefts() > 0)) {
            self.0.store(true, Ordering::Relaxed);
            exit::arm();
        }
    }

    /// Runs `work`, which may start a device.
    pub fn start<R: Send>(&self, work: impl FnOnce() -> R + Send) -> Result<R> {
        self.observe(|| with_handlers_kept(work))
    }

    /// Runs `work`, which may run the driver's compiler.
    pub fn compile<R: Send>(&self, work: impl FnOnce() -> R + Send) -> Result<R> {
        self.observe(|| {
            let _handlers = is_enabled().then(signals::CompileGuard::new);
            with_large_stack(work, |_| ())
        })
    }

    fn observe<R>(&self, work: impl FnOnce() -> R) -> R {
        let thefts = signals::thefts();
        let result = work();
        self.0.fetch_or(signals::thefts() > thefts, Ordering::Relaxed);
        if self.is_on() {
            exit::arm();
        }
        result
    }
}

/// Runs `work`, which opens the ICD loader and so starts the drivers.
pub(super) fn load_drivers<R: Send>(work: impl FnOnce() -> R + Send) -> Result<R> {
    with_handlers_kept(|| {
        #[cfg(target_os = "linux")]
        if is_enabled() {
            intercept::before_drivers_start();
        }
        work()
    })
}

fn with_handlers_kept<R: Send>(work: impl FnOnce() -> R + Send) -> Result<R> {
    let mut handlers = is_enabled().then(signals::LoadGuard::new);
    let work = || stacks::widened(work);
    with_large_stack(work, |worker_is_done| {
        // Other threads go on faulting meanwhile, so a stolen handler is put back at once, not at the end.
        while let Some(handlers) = handlers.as_mut().filter(|_| !worker_is_done()) {
            handlers.restore();
            thread::sleep(Duration::from_micros(20));
        }
    })
}

fn with_large_stack<R: Send>(work: impl FnOnce() -> R + Send, meanwhile: impl FnOnce(&dyn Fn() -> bool)) -> Result<R> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("gangway-opencl".into()).stack_size(stacks::compiler_bytes());
        let worker = builder
            .spawn_scoped(scope, work)
            .map_err(|cause| error!(Device, "no thread could be started for the OpenCL driver: {cause}"))?;
        meanwhile(&|| worker.is_finished());
        Ok(worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
