//! In-order command queues, and the rules that hold between them on every device.

mod claim;
mod completion;
mod copy_back;
mod errand;
mod failures;
mod fill;
mod in_place;
mod launch;
mod ledger;
mod mapping;
mod region;
mod resident;
mod signal;
mod slices;
mod staging;
mod stats;
mod steps;
mod transfer;
mod waiting;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use gangway_hal::{Command, Result, bail, error};
use parking_lot::Mutex;

pub use completion::{Completion, Readback};
pub use copy_back::Launched;
pub use errand::Errand;
use ledger::{Account, Books, Entry};
pub(crate) use ledger::{Ledger, Locked, Ticket, damaged};
pub use region::{DataRegion, OpenRegion};
pub use signal::Signal;
use stats::Counters;
pub use stats::QueueStats;
use steps::Step;

use crate::Device;
use crate::data::{Section, Span};

/// A call that would add to a longer backlog first waits for the older half of it.
const MAX_BACKLOG_COMMANDS: usize = 1024;
/// Likewise for the temporary storage that a backlog holds, or an eighth of the device's memory if that is less.
const MAX_BACKLOG_BYTES: u64 = 64 << 20;

/// Runs commands on one device, in order. Clones are the same queue; it closes when the last one is dropped.
#[derive(Clone)]
pub struct Queue(Arc<Inner>);

struct Inner {
    device: Device,
    account: usize,
    status: Arc<Status>,
    /// Held for the whole of a close, so that a second one waits for the first. It comes before the device's lock.
    closing: Mutex<()>,
}

/// The part of a queue that can be read without the device's lock.
#[derive(Default)]
struct Status {
    counters: Counters,
    /// Set under the lock, so that nothing is enqueued afterwards.
    closed: AtomicBool,
    pooled: AtomicBool,
    /// Whether its native handle is out, so that it may hold commands which the ledger lacks.
    exposed: AtomicBool,
    /// Whether it has commands that have not retired, or failures that nobody has taken.
    unsettled: AtomicBool,
    scope: AtomicU64,
    has_open_scopes: AtomicBool,
}

impl Queue {
    pub(crate) fn new(device: Device, profiling: bool) -> Result<Self> {
        let stream = device.0.backend.new_stream(profiling)?.into();
        let status = Arc::new(Status { counters: Counters { profiling, ..Counters::default() }, ..Status::default() });
        let account = device.0.ledger.lock().open_account(status.clone(), stream);
        Ok(Self(Arc::new(Inner { device, account, status, closing: Mutex::new(()) })))
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Starts every enqueued command: they will complete with no further call.
    pub fn flush(&self) -> Result<()> {
        self.0.check_open()?;
        self.0.status.counters.flushes.add(1);
        if self.0.is_settled() {
            return Ok(());
        }
        let stream = self.0.open_account(&mut self.0.lock())?.stream.clone();
        stream.flush()
    }

    /// Waits for every enqueued command, and returns the failure of any that failed since the last call.
    pub fn finish(&self) -> Result<()> {
        self.0.check_open()?;
        if !Errand::has_settled() {
            self.0.status.counters.finishes.add(1);
        }
        self.0.settle_and(|account| account.failures.take(self.0.status.scope.load(Ordering::Relaxed)))
    }

    /// Whether every enqueued command is complete. It neither waits nor flushes.
    pub fn is_idle(&self) -> Result<bool> {
        let mut books = self.0.lock();
        Ok(self.0.open_account(&mut books)?.last().is_none_or(|last| books.poll(last)))
    }

    /// Its totals so far.
    pub fn stats(&self) -> QueueStats {
        let counters = &self.0.status.counters;
        if counters.profiling {
            self.0.lock().poll_account(self.0.account);
        }
        counters.snapshot()
    }

    /// The `cl_command_queue`, or 0 on the host. From now on, `finish` and transfers also wait for the commands that
    /// others put on it.
    pub fn native_handle(&self) -> Result<u64> {
        let handle = self.0.open_account(&mut self.0.lock())?.stream.native_handle();
        self.0.status.exposed.store(handle != 0, Ordering::Relaxed);
        Ok(handle)
    }

    /// Finishes the queue and frees it. A second call only waits for the first.
    pub fn close(&self) -> Result<()> {
        if self.0.status.pooled.load(Ordering::Relaxed) && self.0.check_open().is_ok() {
            bail!(State, "this queue belongs to a pool; close the pool instead");
        }
        self.release()
    }

    /// Whether it has been closed.
    pub fn is_closed(&self) -> bool {
        self.0.check_open().is_err()
    }

    /// The storage of `section`, if it is mapped.
    pub(crate) fn mapping_of(&self, section: &Section) -> Result<Option<Span>> {
        Ok(self.0.lock().table.find(section)?.map(|mapping| mapping.span_of(section)))
    }

    pub(crate) fn check_open(&self) -> Result<()> {
        self.0.check_open()
    }

    /// Counts the scratch of the commands so far toward the backlog, which bounds it.
    pub(crate) fn count_scratch(&self, temporary_bytes: u64) -> Result<()> {
        let step = Step { command: Command::Marker, entry: Entry { temporary_bytes, ..Entry::default() } };
        self.0.enqueue(&mut self.0.lock(), step).map(drop)
    }

    /// Leaves closing it to [`Queue::release`].
    pub(crate) fn set_pooled(&self) {
        self.0.status.pooled.store(true, Ordering::Relaxed);
    }

    /// Makes `scope` the owner of the commands that follow, and of what [`Queue::finish`] reports. 0 is no task.
    pub(crate) fn set_scope(&self, scope: u64) {
        self.0.status.scope.store(scope, Ordering::Relaxed);
    }

    /// From now on a failure of `scope` is logged, and kept for [`Queue::drain`].
    pub(crate) fn end_scope(&self, scope: u64) {
        if self.0.status.has_open_scopes.load(Ordering::Acquire)
            && let Some(account) = self.0.account(&mut self.0.lock())
        {
            account.failures.end(scope);
            account.publish();
        }
    }

    /// Waits for every command, and takes the failures that no running task owns. It does not count as a finish.
    pub(crate) fn drain(&self) -> Result<()> {
        self.0.settle_and(|account| account.failures.take_unowned())
    }

    /// Drains and closes it.
    pub(crate) fn release(&self) -> Result<()> {
        self.0.release()
    }
}

impl Inner {
    fn ledger(&self) -> &'static Ledger {
        &self.device.0.ledger
    }

    fn lock(&self) -> Locked<'static> {
        self.ledger().lock()
    }

    fn check_open(&self) -> Result<()> {
        if self.status.closed.load(Ordering::Relaxed) { Err(error!(State, "the queue is closed")) } else { Ok(()) }
    }

    fn is_exposed(&self) -> bool {
        self.status.exposed.load(Ordering::Relaxed)
    }

    fn is_settled(&self) -> bool {
        !self.status.unsettled.load(Ordering::Acquire) && !self.is_exposed()
    }

    fn account<'a>(&self, books: &'a mut Books) -> Option<&'a mut Account> {
        books.account(self.account, &self.status)
    }

    fn open_account<'a>(&self, books: &'a mut Books) -> Result<&'a mut Account> {
        self.check_open()?;
        Ok(self.account(books).expect("an account is removed only after its queue is closed"))
    }

    fn enqueue(&self, books: &mut Books, Step { command, entry }: Step) -> Result<Ticket> {
        self.check_open()?;
        books.enqueue(self.account, command, entry)
    }

    /// Takes the lock, once the backlog has room.
    fn admit(&self) -> Result<Locked<'static>> {
        let max_bytes = MAX_BACKLOG_BYTES.min(self.device.memory_bytes() / 8);
        let mut books = self.lock();
        loop {
            let account = self.open_account(&mut books)?;
            if account.pending.len() < MAX_BACKLOG_COMMANDS && account.temporary_bytes <= max_bytes {
                return Ok(books);
            }
            // The newer half keeps the device busy while this thread wakes up.
            let (middle, stream) = (account.ticket(account.pending.len() / 2), account.stream.clone());
            drop(books);
            stream.flush()?;
            books = self.ledger().complete_or_defer(self.lock(), middle)?;
        }
    }

    /// The command that follows all that has been enqueued so far, by any way.
    fn last(&self, books: &mut Books) -> Result<Option<Ticket>> {
        if self.is_exposed() && self.check_open().is_ok() {
            books.enqueue(self.account, Command::Marker, Entry::default())?;
        }
        Ok(self.account(books).and_then(|account| account.last()))
    }

    /// Waits for what had been enqueued when the call began.
    fn settle(&self, mut books: Locked<'static>) -> Result<Locked<'static>> {
        let last = Errand::goal(|| self.last(&mut books))?;
        Ok(self.ledger().complete(books, last))
    }

    /// The same, for a call that has changed nothing yet.
    fn settle_or_defer(&self, mut books: Locked<'static>) -> Result<Locked<'static>> {
        let last = Errand::goal(|| self.last(&mut books))?;
        self.ledger().complete_or_defer(books, last)
    }

    fn settle_and(&self, take_failures: impl FnOnce(&mut Account) -> Result<()>) -> Result<()> {
        if self.is_settled() {
            return Ok(());
        }
        let mut books = self.settle_or_defer(self.lock())?;
        let Some(account) = self.account(&mut books) else { return Ok(()) };
        let outcome = take_failures(account);
        account.publish();
        outcome
    }

    fn release(&self) -> Result<()> {
        let _closing = self.closing.lock();
        let mut books = self.lock();
        if Errand::is_running() {
            books = self.settle_or_defer(books)?;
        }
        if self.status.closed.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        let marked = match self.is_exposed() {
            true => books.enqueue(self.account, Command::Marker, Entry::default()).map(drop),
            false => Ok(()),
        };
        let last = self.account(&mut books).and_then(|account| account.last());
        let mut books = self.ledger().complete(books, last);
        let mut account = books.remove_account(self.account).expect("only the first close removes the account");
        drop(books);
        account.failures.take_unowned().and(marked)
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        if let Err(failure) = Errand::aside(|| self.release()) {
            gangway_hal::log!(Error, "a queue was dropped without close, and had a failure: {failure}");
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a queue on {}", self.device())
    }
}
