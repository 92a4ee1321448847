//! Learning that a command is complete.
//!
//! A failed command may have been struck off while earlier ones still run, whose memory must not be reused yet. So it
//! counts as complete only once its queue has been *drained*. Who may not wait has another thread do that.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gangway_hal::{Event, Result};
use opencl_sys::{CL_COMPLETE, CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START};
use parking_lot::Mutex;

use super::commands::Enqueued;
use super::context::Shared;
use super::raw::{self, Failure, Queue, Status};

/// How often a sleeping thread asks, in case a driver that has lost its device never calls back.
const PATIENCE: Duration = Duration::from_millis(200);

/// A queue, and how far it is known to have got. Commands are numbered from 1.
pub(super) struct Timeline {
    pub queue: Arc<Queue>,
    pub device: Arc<Shared>,
    profiling: bool,
    enqueued: AtomicU64,
    /// Up to this one, the commands' results are visible to other queues.
    visible: AtomicU64,
    /// Up to this one, no command is running, whatever has failed.
    drained: AtomicU64,
    drainer: Mutex<Option<JoinHandle<()>>>,
}

impl Timeline {
    pub fn new(queue: Arc<Queue>, device: Arc<Shared>, profiling: bool) -> Self {
        let (enqueued, visible, drained, drainer) = Default::default();
        Self { queue, device, profiling, enqueued, visible, drained, drainer }
    }

    pub fn flush(&self) -> Result<()> {
        self.queue.flush().map_err(|failure| self.device.blame(failure))
    }

    /// For a queue that is idle.
    pub fn end(&self) {
        if let Some(drainer) = self.drainer.lock().take() {
            let _ = drainer.join();
        }
    }

    fn drain(&self) -> Status<()> {
        let enqueued = self.enqueued.load(Ordering::Relaxed);
        let status = self.queue.finish();
        self.drained.fetch_max(enqueued, Ordering::Release);
        status
    }

    fn drain_in_background(self: &Arc<Self>) {
        let mut drainer = self.drainer.lock();
        if drainer.as_ref().is_none_or(JoinHandle::is_finished) {
            let timeline = self.clone();
            // Without a thread, the next question tries again, and a wait needs none.
            *drainer = thread::Builder::new().name("gangway-drain".into()).spawn(move || _ = timeline.drain()).ok();
        }
    }
}

pub(super) struct Completion {
    commands: Enqueued,
    number: u64,
    /// Of the last command, once that has ended.
    status: OnceLock<Status<()>>,
    timeline: Arc<Timeline>,
}

/// The result of a command at this stage, if it has one yet.
fn result_at(stage: i32) -> Option<Status<()>> {
    match stage {
        CL_COMPLETE => Some(Ok(())),
        code @ ..0 => Some(Err(Failure { call: "a command", code })),
        _ => None,
    }
}

impl Completion {
    pub fn new(timeline: &Arc<Timeline>, commands: Enqueued) -> Self {
        let number = timeline.enqueued.fetch_add(1, Ordering::Relaxed) + 1;
        Self { commands, number, status: OnceLock::new(), timeline: timeline.clone() }
    }

    /// Its event, for another queue's wait list. Nothing else promises to start this one.
    pub fn started(&self) -> Result<&raw::Event> {
        self.timeline.flush().map(|()| &self.commands.last)
    }

    /// If the driver will not say, the command counts as pending, and `wait` gets to the bottom of it.
    fn ask(&self) -> Option<Status<()>> {
        self.commands.last.stage().ok().and_then(result_at)
    }

    fn is_drained(&self) -> bool {
        self.timeline.drained.load(Ordering::Acquire) >= self.number
    }

    /// A query is no synchronization point: only a wait shows the results to other queues.
    fn synchronize(&self) -> Status<()> {
        self.commands.last.wait().inspect(|()| _ = self.timeline.visible.fetch_max(self.number, Ordering::Release))
    }

    /// Where waits spin, one thread of a device may spin, which notices the end soonest, and the others sleep.
    fn await_end(&self) -> Status<()> {
        let device = &self.timeline.device;
        if !device.limits.waits_spin {
            return self.synchronize();
        }
        if device.has_spinner.swap(true, Ordering::Relaxed) {
            self.sleep_until_end();
            return self.synchronize();
        }
        let status = self.synchronize();
        device.has_spinner.store(false, Ordering::Relaxed);
        status
    }

    fn sleep_until_end(&self) {
        let (wake, woken) = mpsc::channel::<()>();
        if self.notify(Box::new(move || drop(wake))).is_ok() {
            while woken.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) && self.is_running() {}
        }
    }

    fn is_running(&self) -> bool {
        self.commands.last.stage().is_ok_and(|stage| stage > CL_COMPLETE)
    }

    /// The first failure among the commands, which are complete.
    fn check(&self) -> Status<()> {
        let Enqueued { earlier, last, cut_short, .. } = &self.commands;
        let ask = |event: &raw::Event| result_at(event.stage()?).unwrap_or(Ok(()));
        earlier.iter().try_for_each(ask)?;
        // The caller may know that it is complete from a later command alone.
        self.status.get().copied().unwrap_or_else(|| ask(last))?;
        cut_short.map_or(Ok(()), Err)
    }

    fn duration(&self) -> Status<Duration> {
        let Enqueued { earlier, last, .. } = &self.commands;
        let start = earlier.first().unwrap_or(last).time(CL_PROFILING_COMMAND_START)?;
        Ok(Duration::from_nanos(last.time(CL_PROFILING_COMMAND_END)?.saturating_sub(start)))
    }
}

impl Event for Completion {
    fn is_complete(&self) -> bool {
        let is_visible = || self.timeline.visible.load(Ordering::Acquire) >= self.number;
        // The command has ended, so the driver's wait returns at once.
        let ask = || Some(self.ask()?.and_then(|()| if is_visible() { Ok(()) } else { self.synchronize() }));
        let Some(status) = self.status.get().copied().or_else(ask) else { return false };
        let is_complete = self.status.get_or_init(|| status).is_ok() || self.is_drained();
        if !is_complete {
            self.timeline.drain_in_background();
        }
        is_complete
    }

    fn wait(&self) {
        let status = self.status.get().copied().unwrap_or_else(|| self.await_end());
        // The wait itself may be what failed.
        if status.is_err() && !self.is_drained() && self.timeline.drain().is_err() {
            while self.timeline.queue.flush().is_ok() && self.is_running() {
                thread::sleep(Duration::from_millis(1));
            }
        }
        let _ = self.status.set(status);
    }

    fn notify(&self, wake: Box<dyn FnOnce() + Send>) -> Result<()> {
        let wake = Arc::new(Mutex::new(Some(wake)));
        let wake_once = move || wake.lock().take().into_iter().for_each(|wake| wake());
        self.timeline.flush()?;
        self.commands
            .last
            .on_end(Box::new(wake_once.clone()))
            .map_err(|failure| self.timeline.device.blame(failure))?;
        // Some drivers do not call back for a command that has ended already.
        if self.ask().is_some() {
            wake_once();
        }
        Ok(())
    }

    fn outcome(&self) -> Result<Duration> {
        self.check().map_err(|failure| self.timeline.device.blame(failure))?;
        self.commands.verdict.as_ref().map_or(Ok(()), |verdict| verdict())?;
        // A command that could not be timed has still done its work.
        Ok(if self.timeline.profiling { self.duration().unwrap_or_default() } else { Duration::ZERO })
    }
}
