//! Runs the real ledger through every schedule of every small program, against running the commands one by one.
//!
//! All that touches the ledger holds its lock, so a schedule is a sequence of three kinds of step: the next command is
//! enqueued, the device completes one that it is free to, or some thread polls one.

use std::any::Any;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use gangway_hal::{Pattern, error};

use super::*;
use crate::Device;

const COMMANDS: usize = 3;
const QUEUES: usize = 2;
/// What a command does to the storages 0 and 1.
const USES: [&[(usize, Use)]; 6] = [
    &[(0, Use::Read)],
    &[(0, Use::Modify)],
    &[(0, Use::Overwrite)],
    &[(1, Use::Read)],
    &[(0, Use::Read), (1, Use::Overwrite)],
    &[(1, Use::Read), (0, Use::Modify)],
];

/// Makes each sequence of choices once, depth first.
#[derive(Default)]
struct Explorer {
    /// Each choice, and how many there were.
    path: Vec<(usize, usize)>,
    depth: usize,
}

impl Explorer {
    fn choose(&mut self, among: usize) -> usize {
        if self.depth == self.path.len() {
            self.path.push((0, among));
        }
        self.depth += 1;
        self.path[self.depth - 1].0
    }

    fn advance(&mut self) -> bool {
        self.depth = 0;
        while self.path.pop_if(|(choice, among)| *choice + 1 == *among).is_some() {}
        self.path.last_mut().map(|(choice, _)| *choice += 1).is_some()
    }
}

/// A command that completes when the schedule says so.
struct Scripted {
    after: Vec<Arc<dyn Event>>,
    fails: AtomicBool,
    complete: AtomicBool,
}

impl Event for Scripted {
    fn is_complete(&self) -> bool {
        self.complete.load(Ordering::Relaxed)
    }

    fn wait(&self) {
        panic!("the ledger waits under its lock");
    }

    fn notify(&self, _: Box<dyn FnOnce() + Send>) -> Result<()> {
        panic!("the ledger calls back under its lock");
    }

    fn outcome(&self) -> Result<Duration> {
        assert!(self.is_complete(), "a command retires before it is complete");
        if self.fails.load(Ordering::Relaxed) { Err(error!(Kernel, "planned")) } else { Ok(Duration::ZERO) }
    }
}

/// It holds its last command.
#[derive(Default)]
struct InOrder(Mutex<Option<Arc<dyn Event>>>);

impl Stream for InOrder {
    fn enqueue(&self, _: Command, after: &[Arc<dyn Event>]) -> Result<Arc<dyn Event>> {
        let mut last = self.0.lock();
        let after = last.iter().chain(after).cloned().collect();
        Ok(last.insert(Arc::new(Scripted { after, fails: false.into(), complete: false.into() })).clone())
    }

    fn flush(&self) -> Result<()> {
        Ok(())
    }

    fn native_handle(&self) -> u64 {
        0
    }
}

struct Call {
    queue: usize,
    uses: &'static [(usize, Use)],
    ticket: Ticket,
    event: Arc<Scripted>,
    report: Arc<Report>,
    /// What a `completion` right after it gets.
    watch: Arc<Report>,
    signal: Arc<Signal>,
}

impl Call {
    fn enqueue(books: &mut Books, queue: usize, uses: &'static [(usize, Use)], spans: &[Span]) -> Self {
        let (report, signal) = (Arc::new(Report::new()), Arc::new(Signal::new()));
        let entry = Entry {
            uses: uses.iter().map(|&(storage, usage)| (spans[storage].clone(), usage)).collect(),
            report: Some(report.clone()),
            temporary_bytes: 1,
            ..Entry::default()
        };
        let command = Command::Fill { target: spans[0].view(), pattern: Pattern::ZERO };
        let ticket = books.enqueue(queue, command, entry).unwrap();
        books.pending_mut(ticket).unwrap().signal = Some(signal.clone());
        let event: Arc<dyn Any + Send + Sync> = books.event(ticket).unwrap();
        let watch = books.accounts[queue].as_mut().unwrap().watch();
        Self { queue, uses, ticket, event: event.downcast().unwrap(), report, watch, signal }
    }

    fn may_start(&self) -> bool {
        !self.event.is_complete() && self.event.after.iter().all(|earlier| earlier.is_complete())
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        let clash = |&(own, how): &(usize, Use)| {
            other.uses.iter().any(|&(its, usage)| own == its && (how != Use::Read || usage != Use::Read))
        };
        self.uses.iter().any(clash)
    }
}

enum Step {
    Enqueue,
    Complete(usize),
    Poll(usize),
}

fn run_one_schedule(explorer: &mut Explorer, spans: &[Span]) {
    let ledger = Ledger::new("model");
    let mut books = ledger.lock();
    for _ in 0..QUEUES {
        books.open_account(Arc::default(), Arc::new(InOrder::default()));
    }
    let failing = explorer.choose(COMMANDS);
    let mut calls: Vec<Call> = Vec::new();
    loop {
        let mut steps = Vec::from_iter((calls.len() < COMMANDS).then_some(Step::Enqueue));
        for (index, call) in calls.iter().enumerate() {
            let is_pending = books.is_pending(Some(call.ticket));
            assert_eq!(call.signal.has_fired(), !is_pending);
            if call.may_start() {
                let mut unfinished = calls[..index].iter().filter(|earlier| !earlier.event.is_complete());
                assert!(!unfinished.any(|earlier| earlier.conflicts_with(call)), "a race in {:?}", explorer.path);
                steps.push(Step::Complete(index));
            } else if is_pending && call.event.is_complete() {
                steps.push(Step::Poll(index));
            }
        }
        if steps.is_empty() {
            break;
        }
        match steps[explorer.choose(steps.len())] {
            Step::Enqueue => {
                // The queues are alike, so the first command may as well go to the first.
                let queue = explorer.choose(QUEUES.min(calls.len() + 1));
                let call = Call::enqueue(&mut books, queue, USES[explorer.choose(USES.len())], spans);
                call.event.fails.store(calls.len() == failing, Ordering::Relaxed);
                calls.push(call);
            }
            Step::Complete(index) => calls[index].event.complete.store(true, Ordering::Relaxed),
            Step::Poll(index) => assert!(books.poll(calls[index].ticket)),
        }
    }
    compare_with_one_by_one(&books, &calls, spans, &explorer.path);
}

fn compare_with_one_by_one(books: &Books, calls: &[Call], spans: &[Span], path: &[(usize, usize)]) {
    let (mut damaged, mut queue_failed) = ([false; 2], [false; QUEUES]);
    for call in calls {
        let reads_damage = call.uses.iter().any(|&(storage, usage)| usage != Use::Overwrite && damaged[storage]);
        let fails = reads_damage || call.event.fails.load(Ordering::Relaxed);
        for &(storage, _) in call.uses.iter().filter(|(_, usage)| *usage != Use::Read) {
            damaged[storage] = fails;
        }
        queue_failed[call.queue] |= fails;
        assert_eq!(call.report.get().map(Result::is_err), Some(fails), "{path:?}");
        assert_eq!(call.watch.get().is_some_and(Result::is_err), queue_failed[call.queue], "{path:?}");
    }
    assert!(spans.iter().map(|span| span.damage().is_some()).eq(damaged), "{path:?}");
    for (account, failed) in books.accounts.iter().flatten().zip(queue_failed) {
        assert!(account.pending.is_empty() && account.watchers.is_empty() && account.temporary_bytes == 0);
        assert_eq!(account.status.unsettled.load(Ordering::Relaxed), failed, "{path:?}");
    }
}

#[test]
fn every_schedule_is_free_of_races_and_ends_as_the_order_of_the_calls_says() {
    let spans = [(); 2].map(|()| Device::host().new_storage_at_once(4).unwrap());
    let (mut explorer, mut schedules) = (Explorer::default(), 0);
    while schedules == 0 || explorer.advance() {
        for span in &spans {
            span.set_damage(None);
            *span.storage.history() = Default::default();
        }
        run_one_schedule(&mut explorer, &spans);
        schedules += 1;
    }
    println!("{schedules} schedules");
    assert!(schedules > 100_000);
}
