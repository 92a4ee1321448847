//! The host's command stream.
//!
//! An enqueued command just lies there. A thread that waits for it runs it, which spares two context switches.
//! `flush` hands the commands to the runners instead.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use gangway_hal::{Command, Error, Event, Result, Stream};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::runners::{self, Work};
use super::{body, memory};

pub(super) struct HostStream(Arc<Line>);

struct Line {
    profiling: bool,
    state: Mutex<LineState>,
    /// Wakes callers, when a command has completed.
    progress: Condvar,
}

#[derive(Default)]
struct LineState {
    jobs: VecDeque<Job>,
    /// How many of the first `jobs` have been flushed.
    started: usize,
    /// Whether a thread is running a job. Only one may, which keeps the order.
    running: bool,
    waiting_callers: usize,
    /// Who is to be told of a job's end, by the job's number.
    watchers: BTreeMap<u64, Vec<Box<dyn FnOnce() + Send>>>,
    enqueued: u64,
    /// Whether the runners have it.
    scheduled: bool,
}

struct Job {
    command: Command,
    after: Vec<Arc<dyn Event>>,
    event: Arc<HostEvent>,
}

struct HostEvent {
    line: Arc<Line>,
    number: u64,
    outcome: OnceLock<Result<Duration>>,
}

impl HostStream {
    pub fn new(profiling: bool) -> Self {
        Self(Arc::new(Line { profiling, state: Mutex::default(), progress: Condvar::new() }))
    }
}

impl Stream for HostStream {
    fn enqueue(&self, command: Command, after: &[Arc<dyn Event>]) -> Result<Arc<dyn Event>> {
        let mut state = self.0.state.lock();
        state.enqueued += 1;
        let event = Arc::new(HostEvent { line: self.0.clone(), number: state.enqueued, outcome: OnceLock::new() });
        state.jobs.push_back(Job { command, after: after.to_vec(), event: event.clone() });
        Ok(event)
    }

    fn flush(&self) -> Result<()> {
        self.0.start(&mut self.0.state.lock())
    }

    fn native_handle(&self) -> u64 {
        0
    }
}

impl Work for Line {
    fn step(&self) -> bool {
        let mut state = self.state.lock();
        if state.is_due() {
            state = self.run_next(state);
        }
        state.scheduled = state.is_due();
        state.scheduled
    }
}

impl LineState {
    /// Whether a job should run that no thread is going to.
    fn is_due(&self) -> bool {
        self.started > 0 && !self.running
    }
}

impl Line {
    fn start(self: &Arc<Self>, state: &mut LineState) -> Result<()> {
        state.started = state.jobs.len();
        self.keep_going(state)
    }

    fn keep_going(self: &Arc<Self>, state: &mut LineState) -> Result<()> {
        if state.is_due() && !state.scheduled {
            runners::schedule(self.clone())?;
            state.scheduled = true;
        }
        Ok(())
    }

    fn run_next<'a>(&'a self, mut state: MutexGuard<'a, LineState>) -> MutexGuard<'a, LineState> {
        let Job { command, after, event } = state.jobs.pop_front().expect("an incomplete event has a job");
        state.started = state.started.saturating_sub(1);
        state.running = true;
        drop(state);

        // These are older than this job, so streams that wait for each other cannot form a cycle.
        after.into_iter().for_each(|earlier| earlier.wait());
        let outcome = catch_unwind(AssertUnwindSafe(|| self.run(command)));
        event.outcome.get_or_init(|| outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))));

        let mut state = self.state.lock();
        state.running = false;
        if state.waiting_callers > 0 {
            self.progress.notify_all();
        }
        if let Some(watchers) = state.watchers.remove(&event.number) {
            MutexGuard::unlocked(&mut state, || watchers.into_iter().for_each(|wake| wake()));
        }
        state
    }

    fn run(&self, command: Command) -> Result<Duration> {
        let start = (self.profiling || gangway_hal::activity::observed()).then(Instant::now);
        match command {
            Command::Launch { program, range, arguments } => {
                gangway_hal::log!(Trace, "the host runs a launch over {range}");
                body::run(&*program, &range, &arguments)?;
            }
            Command::Copy { source, target } => memory::copy_view(&source, &target),
            Command::Upload { source, target } => memory::upload(&source, &target),
            Command::Download { source, target } => memory::download(&source, &target),
            Command::Fill { target, pattern } => memory::fill(&target, pattern),
            Command::Marker => {}
        }
        Ok(start.map_or(Duration::ZERO, |start| start.elapsed()))
    }
}

impl Event for HostEvent {
    fn is_complete(&self) -> bool {
        self.outcome.get().is_some()
    }

    fn wait(&self) {
        let line = &self.line;
        let mut state = line.state.lock();
        while !self.is_complete() {
            if state.running {
                state.waiting_callers += 1;
                line.progress.wait(&mut state);
                state.waiting_callers -= 1;
            } else {
                state = line.run_next(state);
            }
        }
        if let Err(failure) = line.keep_going(&mut state) {
            gangway_hal::log!(Error, "flushed commands will run only when they are waited for: {failure}");
        }
    }

    fn notify(&self, wake: Box<dyn FnOnce() + Send>) -> Result<()> {
        let mut state = self.line.state.lock();
        if self.is_complete() {
            drop(state);
            wake();
        } else {
            self.line.start(&mut state)?;
            state.watchers.entry(self.number).or_default().push(wake);
        }
        Ok(())
    }

    fn outcome(&self) -> Result<Duration> {
        self.outcome.get().cloned().expect("only a complete event is asked for its outcome")
    }
}
