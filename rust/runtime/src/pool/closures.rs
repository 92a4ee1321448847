//! The pool for Rust programs: a dispatcher with threads of its own.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{fmt, ptr, thread};

use gangway_hal::{Error, Result, bail, error, log};
use parking_lot::{Condvar, Mutex};

use super::task::{Promise, Task};
use super::{Dispatcher, Options, PoolConfig, PoolStats};
use crate::{FinishAction, Queue};

/// Runs closures on its own threads, each with a queue to itself. Dropping it closes it.
pub struct Pool(Arc<Shared>);

type Job = Box<dyn FnOnce(&Shared, usize) + Send>;

pub(super) struct Shared {
    pub dispatcher: Dispatcher<Job>,
    /// Submitters that wait for room. While they hold `room`, none can be made unnoticed.
    blocked: AtomicUsize,
    room: Mutex<()>,
    room_made: Condvar,
}

thread_local! {
    /// The pool that this thread works for, by address, and its seat.
    static WORKS_FOR: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

impl Pool {
    /// Opens the queues and starts a thread for each.
    pub fn new(config: &PoolConfig) -> Result<Self> {
        let pool = Self(Arc::new(Shared {
            dispatcher: Dispatcher::new(config)?,
            blocked: AtomicUsize::new(0),
            room: Mutex::new(()),
            room_made: Condvar::new(),
        }));
        (0..pool.size()).try_for_each(|seat| pool.0.start_thread(seat))?;
        Ok(pool)
    }

    /// Submits a task for any device, waiting for room if the pool is full. The pool's own tasks never wait for room.
    pub fn submit<R: Send + 'static>(
        &self,
        task: impl FnOnce(&Queue) -> Result<R> + Send + 'static,
    ) -> Result<Task<R>> {
        self.submit_with(Options::default(), task)
    }

    /// As [`Self::submit`], with a device or an action for this task.
    pub fn submit_with<R: Send + 'static>(
        &self,
        options: Options<'_>,
        task: impl FnOnce(&Queue) -> Result<R> + Send + 'static,
    ) -> Result<Task<R>> {
        self.try_submit(options, Duration::MAX, task)?.ok_or_else(|| error!(Internal, "an endless wait ended"))
    }

    /// As [`Self::submit_with`], but gives `None` if there is no room within `wait`.
    pub fn try_submit<R: Send + 'static>(
        &self,
        options: Options<'_>,
        wait: Duration,
        task: impl FnOnce(&Queue) -> Result<R> + Send + 'static,
    ) -> Result<Option<Task<R>>> {
        let promise = Arc::new(Promise::new());
        let kept = Arc::clone(&promise);
        let job = Box::new(move |shared: &Shared, seat| kept.fulfil(shared.run(seat, task)));
        Ok(self.0.admit(job, options, wait)?.map(|number| Task::new(Arc::clone(&self.0), number, promise)))
    }

    /// The action for tasks that name none.
    pub fn action(&self) -> FinishAction {
        self.0.dispatcher.action()
    }

    /// Sets the action for tasks submitted from now on.
    pub fn set_action(&self, action: FinishAction) {
        self.0.dispatcher.set_action(action);
    }

    /// The number of queues.
    pub fn size(&self) -> usize {
        self.0.dispatcher.queues().len()
    }

    /// Starts the commands of every queue.
    pub fn flush(&self) -> Result<()> {
        self.0.dispatcher.flush()
    }

    /// Waits for the tasks accepted so far, those that they submit, and their commands. A command that failed after
    /// its task had its result is reported here, once.
    pub fn finish(&self) -> Result<()> {
        self.0.refuse_own_thread("finish")?;
        self.0.dispatcher.finish()
    }

    /// Refuses new tasks, finishes, and releases the queues even if that fails. It may be called again.
    pub fn close(&self) -> Result<()> {
        self.0.refuse_own_thread("close")?;
        self.0.close()
    }

    /// Whether new tasks are refused.
    pub fn is_closed(&self) -> bool {
        self.0.dispatcher.is_closed()
    }

    /// The counts so far.
    pub fn stats(&self) -> PoolStats {
        self.0.dispatcher.stats()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let shared = Arc::clone(&self.0);
        // The failures that `close` returns have been logged already.
        let close = move || drop(shared.close());
        if self.0.own_seat().is_none() {
            close();
        } else if let Err(error) = thread::Builder::new().name("gangway-pool-closer".into()).spawn(close) {
            log!(Error, "a pool that its own task dropped stays open, because no thread could close it: {error}");
        }
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("size", &self.size()).field("action", &self.action()).finish_non_exhaustive()
    }
}

impl Shared {
    pub(super) fn start_thread(self: &Arc<Self>, seat: usize) -> Result<()> {
        let shared = Arc::clone(self);
        let started = thread::Builder::new().name(format!("gangway-pool-{seat}")).spawn(move || shared.work(seat));
        started.map(drop).map_err(|error| error!(Device, "cannot start a thread for the pool: {error}"))
    }

    fn work(&self, seat: usize) {
        if !self.dispatcher.enter(seat) {
            return;
        }
        WORKS_FOR.set((ptr::from_ref(self).addr(), seat));
        while let Some(job) = self.dispatcher.next(seat) {
            self.announce_room();
            // A result that nobody waits for is dropped in here, and its destructor may panic.
            let _ = catch_unwind(AssertUnwindSafe(|| job(self, seat)));
        }
    }

    fn run<R>(&self, seat: usize, task: impl FnOnce(&Queue) -> Result<R>) -> Result<R> {
        let returned = catch_unwind(AssertUnwindSafe(|| task(self.dispatcher.queue(seat))));
        let returned = returned.unwrap_or_else(|panic| Err(Error::from_panic(&*panic)));
        let applied = self.dispatcher.conclude(seat, returned.is_err());
        self.dispatcher.end_task(seat);
        match (returned, applied) {
            (Err(own), Err(also)) => Err(Error::new(own.kind(), format!("{own}; and a command failed: {also}"))),
            (returned, applied) => applied.and(returned),
        }
    }

    fn admit(&self, job: Job, options: Options<'_>, wait: Duration) -> Result<Option<u64>> {
        let mut job = Some(job);
        if let Some(number) = self.dispatcher.offer(&mut job, options, self.own_seat())? {
            return Ok(Some(number));
        }
        let start = Instant::now();
        self.blocked.fetch_add(1, SeqCst);
        let mut room = self.room.lock();
        let admitted = loop {
            match self.dispatcher.offer(&mut job, options, None) {
                Ok(None) => {}
                settled => break settled,
            }
            let Some(left) = wait.checked_sub(start.elapsed()) else { break Ok(None) };
            self.room_made.wait_for(&mut room, left);
        };
        drop(room);
        self.blocked.fetch_sub(1, SeqCst);
        admitted
    }

    pub(super) fn announce_room(&self) {
        if self.blocked.load(SeqCst) > 0 {
            drop(self.room.lock());
            self.room_made.notify_all();
        }
    }

    pub(super) fn own_seat(&self) -> Option<usize> {
        let (pool, seat) = WORKS_FOR.get();
        (pool == ptr::from_ref(self).addr()).then_some(seat)
    }

    fn refuse_own_thread(&self, call: &str) -> Result<()> {
        if self.own_seat().is_some() {
            bail!(State, "a task cannot {call} its own pool, which would wait for the task; call it from outside");
        }
        Ok(())
    }

    fn close(&self) -> Result<()> {
        self.dispatcher.refuse();
        self.announce_room();
        self.dispatcher.close()
    }
}
