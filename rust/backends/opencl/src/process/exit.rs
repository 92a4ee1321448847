//! Keeps guarded drivers idle while the process ends.
//!
//! `exit` destroys a compiler's static objects while other threads run on, and PoCL compiles on threads of its own,
//! long after a launch was enqueued. So a handler of ours refuses further calls and waits for the queues. Exit
//! handlers run newest first, and a compiler adds to them as it runs. Those that `intercept` sees let ours go first.
//! For the others, ours is registered again and again.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Guard;

/// Windows ends all other threads before it runs a library's exit handlers, and starts no more. So nothing is left to
/// wait for, and a lock may be held for good.
const HAS_HANDLER: bool = !cfg!(windows);
const POLL: Duration = Duration::from_millis(1);
/// How long our handler is kept the newest, once the process is shutting down.
const WATCH: Duration = Duration::from_secs(60);

static QUEUES: Mutex<Vec<Weak<dyn Drainable>>> = Mutex::new(Vec::new());
/// How long the exit handler may wait.
static PATIENCE: Mutex<Duration> = Mutex::new(Duration::from_secs(5));
static CALLS_IN_DRIVER: AtomicUsize = AtomicUsize::new(0);
static ARMED: AtomicBool = AtomicBool::new(false);
static SHUTTING_DOWN: AtomicBool = AtomicBool::new(false);
static CLOSED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_DRAINING: Cell<bool> = const { Cell::new(false) };
}

/// A queue, as the exit sees it.
pub(crate) trait Drainable: Send + Sync {
    /// Waits for its commands, if its driver is guarded.
    fn drain(&self);
}

/// Lasts while a thread is inside a driver.
pub(crate) struct Inside {
    is_counted: bool,
}

/// `None` once the process is ending, if the driver is guarded.
#[inline]
pub(crate) fn enter_driver(guard: &Guard) -> Option<Inside> {
    if !guard.is_on() {
        return Some(Inside { is_counted: false });
    }
    CALLS_IN_DRIVER.fetch_add(1, SeqCst);
    let inside = Inside { is_counted: true };
    (!CLOSED.load(SeqCst) || IS_DRAINING.get()).then_some(inside)
}

impl Drop for Inside {
    #[inline]
    fn drop(&mut self) {
        if self.is_counted {
            CALLS_IN_DRIVER.fetch_sub(1, SeqCst);
        }
    }
}

/// Has the exit wait for this queue, as long as it lives, if its driver is guarded by then.
pub(crate) fn watch(queue: &Arc<impl Drainable + 'static>) {
    let mut queues = QUEUES.lock();
    if queues.len() == queues.capacity() {
        queues.retain(|queue| queue.strong_count() > 0);
    }
    queues.push(Arc::downgrade(queue) as _);
}

/// Waits, for at most `limit`, until OpenCL devices have done the work that they have been given. Call it when the
/// process starts to shut down. Later calls still work, until the process exits.
pub fn stop_for_exit(limit: Duration) {
    SHUTTING_DOWN.store(true, SeqCst);
    if !ARMED.load(SeqCst) {
        return;
    }
    // Work that has outlasted the limit once gets no second chance.
    *PATIENCE.lock() = if drain(limit, || true) { limit } else { limit / 20 };
    arm();
}

/// Makes our exit handler the first to run.
pub(super) fn arm() {
    static WATCHING: AtomicBool = AtomicBool::new(false);
    ARMED.store(true, SeqCst);
    if !HAS_HANDLER || CLOSED.load(SeqCst) {
        return;
    }
    register();
    // A shutdown hook may yet start a driver, or its first compile.
    if SHUTTING_DOWN.load(SeqCst) && !WATCHING.swap(true, SeqCst) {
        let _ = thread::Builder::new().name("gangway-exit".into()).spawn(|| {
            wait_until(WATCH, || {
                arm();
                CLOSED.load(SeqCst)
            })
        });
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn register() {
    use std::ffi::c_void;
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn handler(status: c_int, _: *mut c_void) {
        close(Some(status));
    }
    // SAFETY: that is glibc's signature, and this library was pinned before any driver was loaded.
    unsafe { on_exit(handler, std::ptr::null_mut()) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn register() {
    extern "C" fn handler() {
        close(None);
    }
    // SAFETY: the C library runs the handler no later than it unloads this library.
    unsafe { libc::atexit(handler) };
}

fn close(status: Option<c_int>) {
    if CLOSED.swap(true, SeqCst) {
        return;
    }
    let patience = *PATIENCE.lock();
    let idle = drain(patience, || CALLS_IN_DRIVER.load(SeqCst) == 0);
    if let (false, Some(status)) = (idle, status) {
        // SAFETY: neither call has a precondition. The remaining handlers would destroy what a driver still uses.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::_exit(status);
        }
    }
}

/// Waits for `may_start` and then for every queue, and tells whether that took less than `limit`.
fn drain(limit: Duration, may_start: fn() -> bool) -> bool {
    let finish_all = move || {
        IS_DRAINING.set(true);
        wait_until(limit, may_start);
        let queues: Vec<_> = QUEUES.lock().iter().filter_map(Weak::upgrade).collect();
        queues.iter().for_each(|queue| queue.drain());
    };
    // `clFinish` has no time limit, so another thread calls it.
    let worker = thread::Builder::new().name("gangway-exit".into()).spawn(finish_all);
    worker.is_ok_and(|worker| wait_until(limit, || worker.is_finished())) && may_start()
}

fn wait_until(limit: Duration, done: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed() >= limit {
            return false;
        }
        thread::sleep(POLL);
    }
    true
}
