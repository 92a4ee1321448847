//! Keeps the process's signal handlers from drivers.
//!
//! A JVM turns SIGSEGV and SIGFPE into exceptions, and prints its threads on SIGQUIT. LLVM, inside a driver, takes
//! those signals and a dozen more, once, in order to delete temporary files; it loses nothing if we take them back.
//! PoCL takes SIGFPE in order to step over a kernel's division by zero, and does need it. So SIGFPE gets a handler of
//! ours, which asks the JVM first and then the driver.
//!
//! The libraries that `intercept` reaches never get to install a handler. Those of any other are put back afterwards.

use std::ffi::{CStr, CString, c_int, c_void};
use std::fs::File;
use std::mem::{transmute, zeroed};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use libc::{SA_NODEFER, SA_RESETHAND, SA_SIGINFO, SIG_DFL, SIG_IGN, SIGFPE, sigaction, siginfo_t};

use super::modules;

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
/// HotSpot's `JVM_handle_linux_signal`. With a last argument of 0, it returns 0 for a signal that is not its own.
type JvmHandler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void, c_int) -> c_int;

static JVM_HANDLER: OnceLock<JvmHandler> = OnceLock::new();
/// The address of a [`Handler`]. It is set before [`on_division_fault`] is installed.
static DRIVER_HANDLER: AtomicUsize = AtomicUsize::new(0);
/// How often a driver has taken a signal, or tried to.
static THEFTS: AtomicUsize = AtomicUsize::new(0);

const LLVM_REGISTERS_HANDLERS: &CStr = c"_ZN4llvm3sys20SetInterruptFunctionEPFvvE";

pub(super) fn thefts() -> usize {
    THEFTS.load(Ordering::Relaxed)
}

/// Whether the library that holds this address depends on a shared LLVM, which takes signals for whoever uses it first.
pub(super) fn links_llvm(address: usize) -> bool {
    modules::holding(address).and_then(|library| modules::symbol(&library, LLVM_REGISTERS_HANDLERS)).is_some()
}

/// What a driver's `sigaction` call comes to. It returns the action that was in place.
pub(super) fn answer(signal: c_int, asked: Option<&sigaction>) -> sigaction {
    let mut wanted = exchange(signal, None);
    let before = wanted;
    if let Some(asked) = asked {
        THEFTS.fetch_add(1, Ordering::Relaxed);
        if signal == SIGFPE {
            share_division_faults(&mut wanted, asked);
        }
        if wanted.sa_sigaction != before.sa_sigaction {
            exchange(signal, Some(&wanted));
        }
    }
    before
}

unsafe extern "C" fn on_division_fault(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: both are signal handlers in libraries that stay loaded, and get the kernel's own arguments.
    unsafe {
        if JVM_HANDLER.get().is_none_or(|jvm| jvm(signal, info, context, 0) == 0) {
            transmute::<usize, Handler>(DRIVER_HANDLER.load(Ordering::Acquire))(signal, info, context);
        }
    }
}

/// Installs `new`, if it is given, and returns what was there.
fn exchange(signal: c_int, new: Option<&sigaction>) -> sigaction {
    // SAFETY: zeros are a valid `sigaction`. Each one that we install was installed before, or is
    // `on_division_fault` with the flags and mask of the JVM's handler.
    unsafe {
        let mut old = zeroed();
        libc::sigaction(signal, new.map_or(null(), |new| new), &raw mut old);
        old
    }
}

fn snapshot() -> Vec<(c_int, sigaction)> {
    (1..32).map(|signal| (signal, exchange(signal, None))).collect()
}

/// LLVM's handlers are the only ones in use that remove themselves when they run.
fn is_llvm(action: &sigaction) -> bool {
    action.sa_flags & (SA_RESETHAND | SA_NODEFER) == SA_RESETHAND | SA_NODEFER
}

/// Whether Java code asked for this handler, through `sun.misc.Signal`, or the JVM itself did.
fn is_jvm(action: &sigaction) -> bool {
    modules::holding(action.sa_sigaction).is_some_and(|path| path.to_bytes().ends_with(b"libjvm.so"))
}

/// Lasts while drivers are loaded and started.
pub(super) struct LoadGuard {
    wanted: Vec<(c_int, sigaction)>,
    /// Held so that another copy of this library does not mistake a driver's handlers for the process's own.
    turn: Option<File>,
    /// The libraries from before, which are no driver's doing.
    earlier: Vec<CString>,
}

impl LoadGuard {
    pub fn new() -> Self {
        modules::pin_this_library();
        // Copies of a library share no static, but they do share this folder.
        let turn = File::open("/proc/self/task").ok().filter(|folder| folder.lock().is_ok());
        let jvm = modules::holding(exchange(SIGFPE, None).sa_sigaction)
            .and_then(|library| modules::symbol(&library, c"JVM_handle_linux_signal"));
        if let Some(jvm) = jvm {
            // SAFETY: that is the type which HotSpot gives this export.
            JVM_HANDLER.get_or_init(|| unsafe { transmute::<*mut c_void, JvmHandler>(jvm.as_ptr()) });
        }
        Self { wanted: snapshot(), turn, earlier: modules::all() }
    }

    /// Puts back the handlers that have been replaced, and tells whether there were any.
    pub fn restore(&mut self) -> bool {
        let mut changed = false;
        for (signal, wanted) in &mut self.wanted {
            let mut found = exchange(*signal, None);
            if found.sa_sigaction == wanted.sa_sigaction {
                continue;
            }
            // `answer` has shared the signal already.
            if found.sa_sigaction == on_division_fault as Handler as usize {
                *wanted = found;
                continue;
            }
            // Another thread may have asked for a handler: Java code, or a library that takes a free signal. LLVM
            // takes SIGUSR1 with other flags. `is_jvm` may wait for a library to load, so it comes last.
            let was_free = [SIG_DFL, SIG_IGN].contains(&wanted.sa_sigaction) && *signal != libc::SIGUSR1;
            if !is_llvm(&found) && *signal != SIGFPE && (was_free || is_jvm(&found)) {
                *wanted = found;
                continue;
            }
            changed = true;
            THEFTS.fetch_add(1, Ordering::Relaxed);
            // A driver may install one more handler between any two of these calls, and it must not get lost.
            loop {
                if *signal == SIGFPE {
                    share_division_faults(wanted, &found);
                }
                let displaced = exchange(*signal, Some(wanted));
                if displaced.sa_sigaction == found.sa_sigaction || displaced.sa_sigaction == wanted.sa_sigaction {
                    break;
                }
                found = displaced;
            }
        }
        changed
    }
}

/// Changes the `wanted` action for SIGFPE so that the handler `found`, if it is a driver's, gets its kernels' faults.
fn share_division_faults(wanted: &mut sigaction, found: &sigaction) {
    let ours = on_division_fault as Handler as usize;
    if is_llvm(found) || found.sa_flags & SA_SIGINFO == 0 || [SIG_DFL, SIG_IGN, ours].contains(&found.sa_sigaction) {
        return;
    }
    if JVM_HANDLER.get().is_some() {
        DRIVER_HANDLER.store(found.sa_sigaction, Ordering::Release);
        wanted.sa_sigaction = ours;
    } else if [SIG_DFL, SIG_IGN].contains(&wanted.sa_sigaction) {
        *wanted = *found;
    }
}

impl Drop for LoadGuard {
    fn drop(&mut self) {
        self.restore();
        // LLVM would otherwise take the signals in the middle of its first build. Once it believes that it has them,
        // it never tries again, unless one arrived before we took them back: hence the repeats.
        let is_llvm_library =
            |path: &CString| path.to_string_lossy().contains("libLLVM") && !self.earlier.contains(path);
        for library in modules::all().into_iter().filter(is_llvm_library).collect::<Vec<_>>() {
            let Some(register) = modules::symbol(&library, LLVM_REGISTERS_HANDLERS) else {
                continue;
            };
            for _ in 0..100 {
                // SAFETY: the mangled name says that this is `void SetInterruptFunction(void (*)())`; null means none.
                unsafe { transmute::<*mut c_void, unsafe extern "C" fn(*mut c_void)>(register.as_ptr())(null_mut()) };
                if !self.restore() {
                    break;
                }
            }
        }
        if let Some(turn) = &self.turn {
            // Closing is not enough if a child process has inherited the descriptor.
            let _ = turn.unlock();
        }
    }
}

/// Lasts while a compiler runs. It is for drivers with a private LLVM, which [`LoadGuard`] cannot reach.
pub(super) struct CompileGuard(Vec<(c_int, sigaction)>);

impl CompileGuard {
    pub fn new() -> Self {
        Self(snapshot())
    }
}

impl Drop for CompileGuard {
    fn drop(&mut self) {
        for (signal, before) in &self.0 {
            if !is_llvm(before) && is_llvm(&exchange(*signal, None)) {
                THEFTS.fetch_add(1, Ordering::Relaxed);
                exchange(*signal, Some(before));
            }
        }
    }
}
