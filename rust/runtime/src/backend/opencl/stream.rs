//! A stream is an in-order `cl_command_queue`.

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use opencl_sys::{CL_COMPLETE, CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START};

use super::device::Shared;
use super::memory::buffer_of;
use super::process::exit;
use super::program::KernelProgram;
use super::raw::{self, Failure, Queue, Status};
use crate::Result;
use crate::backend::{Command, Event, Stream};

pub(super) struct QueueStream(Arc<Lane>);

/// What a stream shares with its events.
pub(super) struct Lane {
    pub queue: Arc<Queue>,
    pub device: Arc<Shared>,
    profiling: bool,
    /// How many commands it has had.
    enqueued: AtomicU64,
    /// How many of the first of them are known to be visible to other queues.
    visible: AtomicU64,
}

/// The driver's commands that stand for one of ours.
pub(super) struct Enqueued {
    earlier: Vec<raw::Event>,
    last: raw::Event,
    /// Why the remaining commands are missing. That is a late failure, since these may have written memory.
    cut_short: Option<Failure>,
}

impl Enqueued {
    pub fn new(first: raw::Event) -> Self {
        Self { earlier: Vec::new(), last: first, cut_short: None }
    }

    /// Counts in commands that were enqueued before these.
    pub fn preceded_by(mut self, events: Vec<raw::Event>) -> Self {
        self.earlier.splice(..0, events);
        self
    }

    /// Enqueues one more command, unless one is missing already.
    pub fn then(&mut self, enqueue: impl FnOnce() -> Status<raw::Event>) {
        if self.cut_short.is_none() {
            match enqueue() {
                Ok(event) => self.earlier.push(std::mem::replace(&mut self.last, event)),
                Err(failure) => self.cut_short = Some(failure),
            }
        }
    }
}

impl QueueStream {
    pub fn new(device: &Arc<Shared>, profiling: bool) -> Result<Self> {
        let queue = Arc::new(device.context()?.queue(profiling).map_err(|failure| device.blame(failure))?);
        exit::watch(&queue);
        let (enqueued, visible) = Default::default();
        Ok(Self(Arc::new(Lane { queue, device: device.clone(), profiling, enqueued, visible })))
    }
}

impl Stream for QueueStream {
    fn enqueue(&self, command: Command, after: &[Arc<dyn Event>]) -> Result<Arc<dyn Event>> {
        let Lane { queue, device, .. } = &*self.0;
        let mut wait_list = Vec::new();
        // A failed event in a wait list would fail this command too, so only pending ones go there.
        for event in after.iter().filter(|event| !event.is_complete()) {
            let event: &dyn Any = &**event;
            let event: &Completion = event.downcast_ref().expect("the event is of this device");
            // Nothing else promises to start the other queue.
            event.lane.queue.flush().map_err(|failure| device.blame(failure))?;
            wait_list.push(&event.commands.last);
        }
        let single = |event: Status<raw::Event>| event.map(Enqueued::new).map_err(|failure| device.blame(failure));
        let commands = match &command {
            Command::Launch { program, range, arguments } => {
                let program: &dyn Any = &**program;
                let program: &KernelProgram = program.downcast_ref().expect("the program is of this device");
                program.launch(&self.0, range, arguments, &wait_list)?
            }
            Command::Copy { source, target } => {
                let [from, to] =
                    [source, target].map(|view| (buffer_of(view).expect("a copy is not empty"), view.offset as usize));
                single(queue.copy(from, to, source.bytes as usize, &wait_list))?
            }
            Command::Marker => single(queue.marker(&wait_list))?,
        };
        let number = self.0.enqueued.fetch_add(1, Ordering::Relaxed) + 1;
        Ok(Arc::new(Completion { commands, number, status: OnceLock::new(), lane: self.0.clone() }))
    }

    fn flush(&self) -> Result<()> {
        self.0.queue.flush().map_err(|failure| self.0.device.blame(failure))
    }

    fn native_handle(&self) -> u64 {
        self.0.queue.native_handle()
    }
}

struct Completion {
    commands: Enqueued,
    /// Its place in the lane, counting from 1.
    number: u64,
    /// Of the last command, once it is complete.
    status: OnceLock<Status<()>>,
    lane: Arc<Lane>,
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
    /// The first failure among the commands, which are complete.
    fn check(&self) -> Status<()> {
        let Enqueued { earlier, last, cut_short } = &self.commands;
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
        if self.status.get().is_some() {
            return true;
        }
        // If the driver will not say, the command counts as pending, and `wait` gets to the bottom of it.
        let Some(status) = self.commands.last.stage().ok().and_then(result_at) else { return false };
        if status.is_ok() && self.lane.visible.load(Ordering::Acquire) >= self.number {
            let _ = self.status.set(status);
        } else {
            // A query is no synchronization point: only a wait, which now returns at once, shows the results to
            // other queues.
            self.wait();
        }
        true
    }

    fn wait(&self) {
        if self.status.get().is_some() {
            return;
        }
        let event = &self.commands.last;
        let status = event.wait();
        // The wait itself may be what failed, or the command may have been struck off while earlier ones still run.
        // Their memory must not be reused until they end.
        if status.is_err() && self.lane.queue.finish().is_err() {
            while self.lane.queue.flush().is_ok() && event.stage().is_ok_and(|stage| stage > CL_COMPLETE) {
                thread::sleep(Duration::from_millis(1));
            }
        }
        if status.is_ok() {
            self.lane.visible.fetch_max(self.number, Ordering::Release);
        }
        let _ = self.status.set(status);
    }

    fn outcome(&self) -> Result<Duration> {
        self.check().map_err(|failure| self.lane.device.blame(failure))?;
        // A command that could not be timed has still done its work.
        Ok(if self.lane.profiling { self.duration().unwrap_or_default() } else { Duration::ZERO })
    }
}
