//! The helper threads, which all launches of the process share.
//!
//! The thread that has work does it itself, and offers it to helpers meanwhile. It never waits for a helper to arrive,
//! only for those that have joined to leave. So any number of threads may offer work at once, helpers included, and
//! work gets done even if no helper can be started. That, and the cost of a hand-over, is why this is not rayon.
//!
//! `State` is behind the one lock. A helper checks for offers and goes to sleep under it, and an offer is added under
//! it, so no wake-up is lost. `Offer::present` changes only under it too.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

const VARIABLE: &str = "GANGWAY_THREADS";
const MAX_THREADS: usize = 1024;
/// About the cost of a sleep and a wake-up.
const SPIN: Duration = Duration::from_micros(60);
/// A helper that has slept this long ends, and so leaves nothing behind in a JVM that it was attached to.
const LIFETIME: Duration = Duration::from_secs(2);
const STACK_BYTES: usize = 8 << 20;

static STATE: Mutex<State> = Mutex::new(State { offers: Vec::new(), helpers: 0, spinning: 0, asleep: 0, waiting: 0 });
/// Counts the offers ever made, for spinning helpers to watch.
static OFFERS_MADE: AtomicUsize = AtomicUsize::new(0);
static OFFERED: Condvar = Condvar::new();
static LEFT: Condvar = Condvar::new();

struct State {
    offers: Vec<Listing>,
    helpers: usize,
    spinning: usize,
    asleep: usize,
    /// Owners that sleep on `LEFT`.
    waiting: usize,
}

struct Listing {
    offer: *const Offer<'static>,
    places: usize,
}

// SAFETY: an `Offer` is `Sync`, and its owner removes the listing before the offer ends.
unsafe impl Send for Listing {}

struct Offer<'a> {
    work: &'a (dyn Fn() + Sync),
    /// The helpers that are inside `work`.
    present: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// How many threads one launch may use, the caller's included.
pub(crate) fn threads() -> usize {
    static THREADS: OnceLock<usize> = OnceLock::new();
    *THREADS.get_or_init(|| {
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let Some(text) = std::env::var_os(VARIABLE).filter(|text| !text.is_empty()) else { return cores() };
        let count = text.to_str().and_then(|text| text.trim().parse().ok());
        count.filter(|count| (1..=MAX_THREADS).contains(count)).unwrap_or_else(|| {
            gangway_hal::log!(
                Warning,
                "{VARIABLE} is {text:?}, and is ignored; set it to a number from 1 to {MAX_THREADS}"
            );
            cores()
        })
    })
}

/// Calls `work` once with each number below `parts`, on this thread and on helpers.
pub(crate) fn for_each_part(parts: usize, work: &(dyn Fn(usize) + Sync)) {
    let next = AtomicUsize::new(0);
    let claims = || std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&part| part < parts);
    share(parts, &|| claims().for_each(work));
}

/// Calls `work` on this thread, and perhaps at the same time on others: `most` calls in all, at most. Each call should
/// claim pieces of a common job until none is left. A panic in any of them continues here, once all have returned.
pub fn share(most: usize, work: &(dyn Fn() + Sync)) {
    let places = most.min(threads()).saturating_sub(1);
    if places == 0 {
        return work();
    }
    let offer = Offer { work, present: AtomicUsize::new(0), panic: Mutex::new(None) };
    let withdrawal = Withdrawal(&offer);
    publish(Listing { offer: (&raw const offer).cast(), places });
    work();
    drop(withdrawal);
    if let Some(payload) = offer.panic.lock().take() {
        panic::resume_unwind(payload);
    }
}

fn publish(listing: Listing) {
    let (mut state, places) = (STATE.lock(), listing.places);
    state.offers.push(listing);
    let wanted = state.offers.iter().map(|listing| listing.places).sum::<usize>().saturating_sub(state.spinning);
    let (asleep, wanted) = (state.asleep, wanted.min(places));
    let new = wanted.saturating_sub(asleep).min(threads() - 1 - state.helpers);
    state.helpers += new;
    drop(state);
    OFFERS_MADE.fetch_add(1, Ordering::Relaxed);
    if wanted >= asleep && asleep > 0 {
        OFFERED.notify_all();
    } else {
        (0..wanted.min(asleep)).for_each(|_| _ = OFFERED.notify_one());
    }
    for _ in 0..new {
        if let Err(error) = thread::Builder::new().name("gangway-kernel".into()).stack_size(STACK_BYTES).spawn(help) {
            gangway_hal::log!(Warning, "a thread for kernels could not be started, so they use fewer: {error}");
        }
    }
}

/// Ends an offer, also when its owner unwinds.
struct Withdrawal<'a>(&'a Offer<'a>);

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        STATE.lock().offers.retain(|listing| !std::ptr::addr_eq(listing.offer, self.0));
        let all_left = || self.0.present.load(Ordering::Acquire) == 0;
        if !spin_until(all_left) {
            let mut state = STATE.lock();
            state.waiting += 1;
            LEFT.wait_while(&mut state, |_| !all_left());
            state.waiting -= 1;
        }
    }
}

fn help() {
    let (mut state, mut expired) = (STATE.lock(), false);
    loop {
        (state, expired) = match state.offers.iter().position(|listing| listing.places > 0) {
            Some(position) => (join(state, position), false),
            None if expired => break,
            None => idle(state),
        };
    }
    state.helpers -= 1;
}

fn join(mut state: MutexGuard<'static, State>, position: usize) -> MutexGuard<'static, State> {
    state.offers[position].places -= 1;
    // SAFETY: a listed offer is alive, and its owner keeps it so until `present` is back at zero.
    let offer = unsafe { &*state.offers[position].offer };
    offer.present.fetch_add(1, Ordering::Relaxed);
    drop(state);
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(offer.work)) {
        offer.panic.lock().get_or_insert(payload);
    }
    let state = STATE.lock();
    offer.present.fetch_sub(1, Ordering::Release);
    if state.waiting > 0 {
        LEFT.notify_all();
    }
    state
}

/// Waits for an offer, and says whether it has given up.
fn idle(mut state: MutexGuard<'static, State>) -> (MutexGuard<'static, State>, bool) {
    let seen = OFFERS_MADE.load(Ordering::Relaxed);
    state.spinning += 1;
    drop(state);
    let offered = spin_until(|| OFFERS_MADE.load(Ordering::Relaxed) != seen);
    let mut state = STATE.lock();
    state.spinning -= 1;
    if offered || state.offers.iter().any(|listing| listing.places > 0) {
        return (state, false);
    }
    state.asleep += 1;
    let sleep = OFFERED.wait_for(&mut state, LIFETIME);
    state.asleep -= 1;
    (state, sleep.timed_out())
}

/// Whether `condition` came true within [`SPIN`]. It yields, since the thread that it waits for may need this core.
fn spin_until(condition: impl Fn() -> bool) -> bool {
    let mut start = None;
    loop {
        for _ in 0..64 {
            if condition() {
                return true;
            }
            std::hint::spin_loop();
        }
        if start.get_or_insert_with(Instant::now).elapsed() > SPIN {
            return false;
        }
        thread::yield_now();
    }
}
