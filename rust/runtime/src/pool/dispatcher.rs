//! A pool without its threads: the scheduler, the queues and the finish actions.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use gangway_enums::JavaEnum;
use gangway_hal::{Error, Result, bail, error, log};
use parking_lot::Mutex;

use super::scheduler::{Counts, Refusal, Scheduler};
use super::{Options, PoolConfig, PoolStats};
use crate::{Device, FinishAction, Queue};

const MAX_QUEUES: usize = 4096;
const ACTION_BITS: u32 = 2;

/// Assigns tasks of type `T` to queues. Its owner starts a thread for each queue, which calls [`Self::enter`] and then
/// [`Self::next`], [`Self::conclude`] and [`Self::end_task`] in turn. A queue's index is called its seat.
pub struct Dispatcher<T> {
    scheduler: Scheduler<(T, FinishAction)>,
    devices: Vec<Device>,
    seats: Vec<Seat>,
    action: AtomicU8,
    /// Failures of tasks that were cancelled while they ran: the first, and how many.
    unclaimed: Mutex<Option<(Error, u64)>>,
}

#[repr(align(128))]
struct Seat {
    queue: Queue,
    /// The running task's number and action, or 0. Only the seat's holder touches this and the next.
    task: AtomicU64,
    failure: Mutex<Option<Error>>,
    outcomes: Mutex<Outcomes>,
}

/// How the tasks that reached one seat have ended.
#[derive(Clone, Copy, Default)]
struct Outcomes {
    completed: u64,
    failed: u64,
    cancelled: u64,
}

/// A lent seat, to be passed to [`Dispatcher::reclaim`].
pub struct LentSeat {
    /// Above 0 and below 2^62.
    pub token: u64,
    /// The lender must start another thread for the seat.
    pub needs_thread: bool,
}

impl<T> Dispatcher<T> {
    /// Opens the queues.
    pub fn new(config: &PoolConfig) -> Result<Self> {
        let PoolConfig { queues_per_device, capacity, .. } = *config;
        let devices = config.distinct_devices()?;
        if queues_per_device == 0 || devices.len().saturating_mul(queues_per_device) > MAX_QUEUES {
            let count = devices.len();
            bail!(Argument, "a pool has 1 to {MAX_QUEUES} queues, not {queues_per_device} on each of {count} devices");
        }
        if capacity == 0 {
            bail!(Argument, "a pool needs room for at least 1 waiting task, not 0");
        }
        let mut seats = Vec::new();
        for device in &devices {
            for _ in 0..queues_per_device {
                let queue = if config.profiling { device.new_profiling_queue() } else { device.new_queue() }?;
                queue.set_pooled();
                seats.push(Seat {
                    queue,
                    task: AtomicU64::new(0),
                    failure: Mutex::new(None),
                    outcomes: Mutex::default(),
                });
            }
            log!(Info, "a pool uses {} with {queues_per_device} queues", device.name());
        }
        let scheduler = Scheduler::new(devices.len() as u16, queues_per_device, capacity);
        Ok(Self { scheduler, devices, seats, action: AtomicU8::new(config.action as u8), unclaimed: Mutex::new(None) })
    }

    /// The queues, by seat.
    pub fn queues(&self) -> impl ExactSizeIterator<Item = &Queue> {
        self.seats.iter().map(|seat| &seat.queue)
    }

    /// The queue of one seat.
    pub fn queue(&self, seat: usize) -> &Queue {
        &self.seats[seat].queue
    }

    /// The action for tasks that name none.
    #[inline]
    pub fn action(&self) -> FinishAction {
        FinishAction::VARIANTS[usize::from(self.action.load(Relaxed))]
    }

    /// Sets the action for later tasks.
    pub fn set_action(&self, action: FinishAction) {
        self.action.store(action as u8, Relaxed);
    }

    /// Offers a task, without waiting, and takes it out of `task` if it is accepted. Gives its number, which is above
    /// 0, or `None` if there is no room. One of the pool's own threads gives its seat as `from`, and always finds room.
    #[inline]
    pub fn offer(&self, task: &mut Option<T>, options: Options<'_>, from: Option<usize>) -> Result<Option<u64>> {
        let device = options.device.map(|device| self.index_of(device)).transpose()?;
        let offered = (task.take().expect("a task is offered"), options.action.unwrap_or_else(|| self.action()));
        self.scheduler.submit(offered, device, from).map(Some).or_else(|(refusal, (refused, _))| {
            *task = Some(refused);
            match refusal {
                Refusal::Full => Ok(None),
                Refusal::Closed => Err(error!(Rejected, "the pool is closed and takes no more tasks")),
            }
        })
    }

    fn index_of(&self, device: &Device) -> Result<u16> {
        self.devices.iter().position(|own| own == device).map(|index| index as u16).ok_or_else(|| {
            let names: Vec<_> = self.devices.iter().map(Device::name).collect();
            error!(Argument, "{} is not a device of this pool; name one of {names:?}, or none", device.name())
        })
    }

    /// A thread's first call. False tells it to end.
    pub fn enter(&self, seat: usize) -> bool {
        self.scheduler.enter(seat)
    }

    /// Counts the seat's last task as done, and waits for another. `None` tells the thread to end.
    #[inline]
    pub fn next(&self, seat: usize) -> Option<T> {
        let (number, (task, action)) = self.scheduler.next(seat)?;
        self.seats[seat].resume(number << ACTION_BITS | action as u64);
        Some(task)
    }

    /// Applies the action of the seat's task, which has returned or failed, and counts the task.
    pub fn conclude(&self, seat: usize, task_failed: bool) -> Result<()> {
        let seat = &self.seats[seat];
        let applied = match FinishAction::VARIANTS[seat.task.load(Relaxed) as usize % (1 << ACTION_BITS)] {
            FinishAction::DoNothing => Ok(()),
            FinishAction::Flush => seat.queue.flush(),
            FinishAction::Finish => seat.queue.finish(),
        };
        *seat.outcomes.lock().of(task_failed || applied.is_err()) += 1;
        applied.inspect_err(|error| *seat.failure.lock() = Some(error.clone()))
    }

    /// The failure that [`Self::conclude`] last returned for this seat.
    pub fn last_failure(&self, seat: usize) -> Result<()> {
        self.seats[seat].failure.lock().clone().map_or(Ok(()), Err)
    }

    /// Counts the seat's task as cancelled, in place of running and concluding it.
    pub fn skip(&self, seat: usize) {
        self.seats[seat].outcomes.lock().cancelled += 1;
    }

    /// Says that what the seat's task concluded with reached nobody, which makes it a cancelled one.
    pub fn disown(&self, seat: usize, task_failed: bool, action_failed: bool) {
        let mut outcomes = self.seats[seat].outcomes.lock();
        *outcomes.of(task_failed || action_failed) -= 1;
        outcomes.cancelled += 1;
        drop(outcomes);
        if action_failed && let Err(error) = self.last_failure(seat) {
            log!(Error, "a command of a cancelled task failed: {error}");
            self.unclaimed.lock().get_or_insert((error, 0)).1 += 1;
        }
    }

    /// Says that the seat's task has its result. Later failures of its commands go to [`Self::finish`].
    #[inline]
    pub fn end_task(&self, seat: usize) {
        let seat = &self.seats[seat];
        let number = seat.task.load(Relaxed) >> ACTION_BITS;
        if number != 0 {
            seat.resume(0);
            seat.queue.end_scope(number);
        }
    }

    /// Takes back a task that has not started.
    pub fn withdraw(&self, number: u64) -> Option<T> {
        self.scheduler.withdraw(number).map(|(task, _)| task)
    }

    /// Moves a task that another waits for to the front. False if it has started.
    pub fn hurry(&self, number: u64) -> bool {
        self.scheduler.hurry(number)
    }

    /// Frees the seat while its task waits; `awaited` is a task whose end is sure to end that wait. `None` if the
    /// calling thread does not hold the seat.
    pub fn lend(&self, seat: usize, awaited: Option<u64>) -> Option<LentSeat> {
        let mut token = 0;
        let needs_thread = self.scheduler.lend(seat, awaited, |number| {
            let seat = &self.seats[seat];
            token = (number << ACTION_BITS) | (seat.task.load(Relaxed) % (1 << ACTION_BITS));
            seat.resume(0);
        })?;
        Some(LentSeat { token, needs_thread })
    }

    /// Waits for a lent seat, and takes it back.
    pub fn reclaim(&self, seat: usize, token: u64) {
        self.scheduler.reclaim(seat, token >> ACTION_BITS);
        self.seats[seat].resume(token);
    }

    /// Starts the commands of every queue.
    pub fn flush(&self) -> Result<()> {
        self.on_every_queue(Queue::flush)
    }

    /// Waits for the accepted tasks and their commands, and returns the failures that reached no task.
    pub fn finish(&self) -> Result<()> {
        self.scheduler.settle();
        self.on_every_queue(Queue::drain).and(self.take_unclaimed())
    }

    /// Refuses all further tasks.
    pub fn refuse(&self) {
        self.scheduler.close();
    }

    /// Whether tasks are refused.
    pub fn is_closed(&self) -> bool {
        self.scheduler.is_closed()
    }

    /// Refuses tasks, finishes, ends the threads and releases the queues, even if it returns a failure.
    pub fn close(&self) -> Result<()> {
        self.scheduler.stop();
        self.on_every_queue(Queue::release).and(self.take_unclaimed())
    }

    /// The counts so far.
    pub fn stats(&self) -> PoolStats {
        // Outcomes first, so that they never add up to more than was submitted.
        let outcomes: Vec<_> = self.seats.iter().map(|seat| *seat.outcomes.lock()).collect();
        let sum = |count: fn(&Outcomes) -> u64| outcomes.iter().map(count).sum::<u64>();
        let Counts { submitted, withdrawn, waiting } = self.scheduler.counts();
        PoolStats {
            submitted,
            completed: sum(|seat| seat.completed),
            failed: sum(|seat| seat.failed),
            cancelled: sum(|seat| seat.cancelled) + withdrawn,
            waiting,
            queues: self.queues().map(Queue::stats).collect(),
        }
    }

    fn on_every_queue(&self, call: fn(&Queue) -> Result<()>) -> Result<()> {
        let errors: Vec<_> = self.queues().filter_map(|queue| call(queue).err()).collect();
        match &errors[..] {
            [] => Ok(()),
            [only] => Err(only.clone()),
            [first, ..] => Err(first.within(format_args!("commands failed on {} queues; the first", errors.len()))),
        }
    }

    fn take_unclaimed(&self) -> Result<()> {
        match self.unclaimed.lock().take() {
            None => Ok(()),
            Some((first, count)) => Err(first.within(format_args!("commands of {count} cancelled task(s) failed"))),
        }
    }
}

impl Outcomes {
    fn of(&mut self, failed: bool) -> &mut u64 {
        if failed { &mut self.failed } else { &mut self.completed }
    }
}

impl Seat {
    #[inline]
    fn resume(&self, task: u64) {
        self.task.store(task, Relaxed);
        self.queue.set_scope(task >> ACTION_BITS);
    }
}
