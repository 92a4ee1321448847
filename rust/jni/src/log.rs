//! Carries log records and Flight Recorder events to Java.
//!
//! The runtime makes them under its locks and on threads that the JVM does not know, so they wait in a backlog. A Java
//! thread has its own, and delivers it at the end of its call. Rust's threads share one, which the next call to end
//! delivers, or else the pump thread of `Log.java`.

mod backlog;
mod receiver;

use std::cell::{Cell, RefCell};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use gangway_runtime::activity::{self, Activity, Work};
use gangway_runtime::{LogLevel, log};
use jni::{JNIEnv, JavaVM};
use jni_toolbox::jni;

use self::backlog::{Backlog, Entry, EventKind};
use crate::gate::{Outcome, quiet_gate};

/// How long the pump leaves records for a call that may be about to end.
const PUMP_DELAY: Duration = Duration::from_millis(10);
/// How long a call waits for shared records that another thread is delivering. A sink may block, so there is a limit.
const DELIVERY_GRACE: Duration = Duration::from_millis(50);

static VM: OnceLock<JavaVM> = OnceLock::new();
/// Backlogs that are not empty, and deliveries of the shared one that are under way.
static PENDING: AtomicUsize = AtomicUsize::new(0);
static NEXT_PLACE: AtomicU64 = AtomicU64::new(0);
static DROPPED: AtomicU64 = AtomicU64::new(0);
static SHARED: Mutex<Shared> = Mutex::new(Shared { backlog: Backlog::new(), deliveries: 0, grace_ends: None });
static SHARED_FILLED: Condvar = Condvar::new();
static SHARED_DELIVERED: Condvar = Condvar::new();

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

fn shared() -> MutexGuard<'static, Shared> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sends the runtime's records to the `Log` class of the caller's class loader.
pub(crate) fn bind(env: &mut JNIEnv<'_>) -> Outcome<()> {
    let vm = env.get_java_vm()?;
    VM.get_or_init(|| vm);
    receiver::bind(env)?;
    log::set_sink(|level, text| keep(Entry::record(level, text)));
    Ok(())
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
    if VM.get().is_some_and(|vm| vm.get_env().is_ok()) && OWN.try_with(|_| ()).is_ok() {
        OWN.with(|own| push(&mut own.0.borrow_mut()));
    } else if push(&mut shared().backlog) {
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

/// Whether [`deliver`] may have work.
#[inline]
pub(crate) fn pending() -> bool {
    PENDING.load(Relaxed) != 0
}

/// Hands this thread's records, and those of Rust's threads, to Java. It runs users' code, so the caller must hold no
/// lock. A pending Java exception stays pending.
#[cold]
pub(crate) fn deliver(env: &mut JNIEnv<'_>) {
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
    let _ = muted(|| catch_unwind(AssertUnwindSafe(|| receiver::send(env, entries.chain(notice)))));
    if took_shared {
        shared().deliveries -= 1;
        PENDING.fetch_sub(1, Relaxed);
        SHARED_DELIVERED.notify_all();
    }
}

/// Takes the shared backlog, after the deliveries under way: they may hold records about the caller's own commands.
fn take_shared() -> Backlog {
    let mut state = shared();
    if state.deliveries > 0 {
        let grace = state.grace_ends.map_or(Duration::ZERO, |end| end.saturating_duration_since(Instant::now()));
        let waited = SHARED_DELIVERED.wait_timeout_while(state, grace, |state| state.deliveries > 0);
        state = waited.unwrap_or_else(PoisonError::into_inner).0;
    }
    if !state.backlog.is_empty() {
        state.deliveries += 1;
        state.grace_ends = Some(Instant::now() + DELIVERY_GRACE);
    }
    mem::take(&mut state.backlog)
}

/// Waits for records from Rust's threads, and delivers them.
#[jni(package = "dev.gangway", class = "Log")]
fn pump<'local>(env: &mut JNIEnv<'local>, millis: i32) {
    quiet_gate(env, |_| {
        let limit = Duration::from_millis(millis.unsigned_abs().into());
        let waited = SHARED_FILLED.wait_timeout_while(shared(), limit, |state| state.backlog.is_empty());
        let timed_out = waited.unwrap_or_else(PoisonError::into_inner).1.timed_out();
        if !timed_out {
            std::thread::sleep(PUMP_DELAY);
        }
        Ok(())
    })
}

#[jni(package = "dev.gangway", class = "Log")]
fn observe<'local>(env: &mut JNIEnv<'local>, on: bool) {
    quiet_gate(env, |_| {
        // The caller holds locks, Flight Recorder's among them, under which no sink may run.
        postpone(true);
        activity::set_observer(on.then_some(keep_activity));
        Ok(())
    });
    postpone(false);
}
