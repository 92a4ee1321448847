//! Carries log records and Flight Recorder events to Java.
//!
//! The runtime makes them under its locks and on threads that the JVM does not know, so they wait in a backlog. A Java
//! thread has its own, and delivers it at the end of its call. Rust's threads share one, which the next call to end
//! delivers, or else the pump thread of `Log.java`.

mod backlog;

use std::cell::{Cell, RefCell};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gangway_runtime::activity::{self, Activity, Work};
use gangway_runtime::{LogLevel, log};
use parking_lot::{Condvar, Mutex};

use self::backlog::Backlog;
pub use self::backlog::{Entry, EventKind};
use crate::operation;

/// How long the pump leaves records for a call that may be about to end.
const PUMP_DELAY: Duration = Duration::from_millis(10);
/// How long a call waits for shared records that another thread is delivering. A sink may block, so there is a limit.
const DELIVERY_GRACE: Duration = Duration::from_millis(50);

static IS_JAVA_THREAD: OnceLock<fn() -> bool> = OnceLock::new();
/// Backlogs that are not empty, and deliveries of the shared one that are under way.
static PENDING: AtomicUsize = AtomicUsize::new(0);
static NEXT_PLACE: AtomicU64 = AtomicU64::new(0);
static DROPPED: AtomicU64 = AtomicU64::new(0);
static SHARED: Mutex<Shared> = Mutex::new(Shared { backlog: Backlog::new(), deliveries: 0, grace_ends: None });
static SHARED_FILLED: Condvar = Condvar::new();
static SHARED_DELIVERED: Condvar = Condvar::new();

/// The calling thread's way to Java.
pub trait Courier {
    /// It runs users' code. A pending Java exception stays pending.
    fn send(&mut self, entries: impl Iterator<Item = Entry>);
}

struct Shared {
    backlog: Backlog,
    deliveries: usize,
    grace_ends: Option<Instant>,
}

struct Own(RefCell<Backlog>);

impl Own {
    fn take(&self) -> Backlog {
        let backlog = self.0.take();
        if !backlog.is_empty() {
            PENDING.fetch_sub(1, Relaxed);
        }
        backlog
    }
}

impl Drop for Own {
    fn drop(&mut self) {
        self.take();
    }
}

thread_local! {
    static OWN: Own = const { Own(RefCell::new(Backlog::new())) };
    static MUTED: Cell<bool> = const { Cell::new(false) };
    static POSTPONED: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the runtime's records from now on, for a [`Courier`] to take.
pub fn collect(is_java_thread: fn() -> bool) {
    IS_JAVA_THREAD.get_or_init(|| is_java_thread);
    log::set_sink(|level, text| keep(Entry::record(level, text)));
}

fn keep(entry: Entry) {
    if MUTED.get() {
        return;
    }
    let push = |backlog: &mut Backlog| {
        let first = backlog.is_empty();
        backlog.push(NEXT_PLACE.fetch_add(1, Relaxed), entry);
        PENDING.fetch_add(usize::from(first), Relaxed);
        first
    };
    if IS_JAVA_THREAD.get().is_some_and(|is_java_thread| is_java_thread()) && OWN.try_with(|_| ()).is_ok() {
        OWN.with(|own| push(&mut own.0.borrow_mut()));
    } else if push(&mut SHARED.lock().backlog) {
        SHARED_FILLED.notify_all();
    }
}

fn keep_activity(activity: Activity<'_>) {
    let (kind, kernel, amount, flag) = match activity.work {
        Work::Build { kernel, variant } => (EventKind::Build, kernel, 0, variant),
        Work::Transfer { bytes, to_device } => (EventKind::Transfer, "", bytes, to_device),
        Work::Launch { kernel, indices } => (EventKind::Launch, kernel, indices, false),
    };
    let (kernel, device) = (kernel.to_owned(), activity.device.to_owned());
    keep(Entry::Event { kind, kernel, device, amount, flag, duration: activity.duration });
}

/// Runs `call`, which must not panic, and discards the records that it makes on this thread.
pub(crate) fn muted<T>(call: impl FnOnce() -> T) -> T {
    let before = MUTED.replace(true);
    let result = call();
    MUTED.set(before);
    result
}

/// While this is on, the calling thread delivers nothing.
pub(crate) fn postpone(on: bool) {
    POSTPONED.set(on);
}

/// Hands this thread's records, and those of Rust's threads, to Java. It runs users' code, so the caller must hold no
/// lock.
#[inline]
pub fn deliver(courier: &mut impl Courier) {
    if PENDING.load(Relaxed) != 0 {
        deliver_pending(courier);
    }
}

#[cold]
fn deliver_pending(courier: &mut impl Courier) {
    if MUTED.get() || POSTPONED.get() {
        return;
    }
    let own = OWN.try_with(Own::take).unwrap_or_default();
    let foreign = take_shared();
    let took_shared = !foreign.is_empty();
    if own.is_empty() && !took_shared {
        return;
    }
    let (entries, dropped) = own.merge(foreign);
    let total = DROPPED.fetch_add(dropped, Relaxed) + dropped;
    let notice = (dropped > 0 && log::enabled(LogLevel::Warning)).then(|| {
        let text = format!("dropped {dropped} records that came faster than they were delivered ({total} in all)");
        Entry::Record(LogLevel::Warning, text)
    });
    // A sink that calls Gangway must not feed itself. And there is nowhere left to report a failure of the log.
    let _ = muted(|| catch_unwind(AssertUnwindSafe(|| courier.send(entries.chain(notice)))));
    if took_shared {
        SHARED.lock().deliveries -= 1;
        PENDING.fetch_sub(1, Relaxed);
        SHARED_DELIVERED.notify_all();
    }
}

/// Takes the shared backlog, after the deliveries under way: they may hold records about the caller's own commands.
fn take_shared() -> Backlog {
    let mut state = SHARED.lock();
    if state.deliveries > 0 {
        let grace = state.grace_ends.map_or(Duration::ZERO, |end| end.saturating_duration_since(Instant::now()));
        SHARED_DELIVERED.wait_while_for(&mut state, |state| state.deliveries > 0, grace);
    }
    if !state.backlog.is_empty() {
        state.deliveries += 1;
        state.grace_ends = Some(Instant::now() + DELIVERY_GRACE);
    }
    mem::take(&mut state.backlog)
}

/// Waits for records from Rust's threads. The end of the call delivers them.
#[operation]
pub fn pump_log(millis: i32) {
    let limit = Duration::from_millis(millis.unsigned_abs().into());
    let waited = SHARED_FILLED.wait_while_for(&mut SHARED.lock(), |state| state.backlog.is_empty(), limit);
    if !waited.timed_out() {
        std::thread::sleep(PUMP_DELAY);
    }
}

/// Starts or stops Flight Recorder's events. The caller holds locks, Flight Recorder's among them.
#[operation(under_lock)]
pub fn observe(on: bool) {
    activity::set_observer(on.then_some(keep_activity));
}
