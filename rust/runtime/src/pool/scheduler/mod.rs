//! Holds waiting tasks and hands them to the threads that call for them. It knows nothing of queues, and starts no
//! thread. `../README.md` gives the protocol; change the two together.

mod backlog;
mod lending;

use std::mem;
use std::ops::Deref;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use self::backlog::{Backlog, Entry, Lineage};
use self::lending::Tenancy;
use super::primitives::{Condvar, Mutex, MutexGuard, spin_until};

/// Why a task was not accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Full,
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counts {
    pub submitted: u64,
    pub withdrawn: u64,
    pub waiting: u64,
}

pub(crate) struct Scheduler<T> {
    /// Submitters take only this lock, and busy workers only the next.
    intake: Padded<Mutex<Intake<T>>>,
    board: Padded<Mutex<Board<T>>>,
    seats: Box<[Padded<Seat>]>,
    barrier_passed: Condvar,
    capacity: usize,
}

/// Keeps a value off its neighbours' cache lines.
#[repr(align(128))]
struct Padded<T>(T);

impl<T> Deref for Padded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// The right to use one queue.
struct Seat {
    device: u16,
    /// Set, under the intake's lock, when the seat is taken off the idle list.
    called: AtomicBool,
    wake_holder: Condvar,
    wake_lender: Condvar,
    wake_spare: Condvar,
}

struct Intake<T> {
    /// Tasks newer than all those on the board.
    fresh: Vec<Entry<T>>,
    submitted: u64,
    /// Workers do not lower this for each task, so it is counted afresh before a task is refused.
    waiting_at_most: usize,
    closed: bool,
    /// The most recently idle seat is last, and is called first because it may still be spinning.
    idle: Vec<Idle>,
}

struct Idle {
    seat: usize,
    asleep: bool,
}

struct Board<T> {
    backlog: Backlog<T>,
    tenancies: Box<[Tenancy]>,
    /// Empty between uses; swapped with `Intake::fresh`.
    arrivals: Vec<Entry<T>>,
    /// Tasks in the backlog, running, or waiting for another.
    unfinished: usize,
    withdrawn: u64,
    barriers: Vec<Barrier>,
    stopped: bool,
}

/// What callers of `settle` wait for: the tasks whose origin is `last` or earlier.
struct Barrier {
    last: u64,
    remaining: usize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn wait<'a, T>(condvar: &Condvar, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
    condvar.wait(guard).unwrap_or_else(PoisonError::into_inner)
}

impl<T> Scheduler<T> {
    /// Seat `s` belongs to device `s / seats_per_device`.
    pub(crate) fn new(devices: u16, seats_per_device: usize, capacity: usize) -> Self {
        let seat = |device| Seat {
            device,
            called: AtomicBool::new(false),
            wake_holder: Condvar::new(),
            wake_lender: Condvar::new(),
            wake_spare: Condvar::new(),
        };
        let seats: Box<[_]> =
            (0..devices).flat_map(|device| (0..seats_per_device).map(move |_| Padded(seat(device)))).collect();
        let intake = Intake { fresh: Vec::new(), submitted: 0, waiting_at_most: 0, closed: false, idle: Vec::new() };
        let board = Board {
            backlog: Backlog::new(devices),
            tenancies: seats.iter().map(|_| Tenancy::default()).collect(),
            arrivals: Vec::new(),
            unfinished: 0,
            withdrawn: 0,
            barriers: Vec::new(),
            stopped: false,
        };
        let (intake, board) = (Padded(Mutex::new(intake)), Padded(Mutex::new(board)));
        Self { intake, board, seats, barrier_passed: Condvar::new(), capacity }
    }

    /// Accepts a task and returns its number, or hands it back. It never waits for room. A worker gives its seat as
    /// `from`, and is never refused for want of room.
    #[inline]
    pub(crate) fn submit(&self, task: T, device: Option<u16>, from: Option<usize>) -> Result<u64, (Refusal, T)> {
        if from.is_none() {
            let intake = lock(&self.intake);
            if intake.waiting_at_most < self.capacity {
                return self.accept(intake, task, device, None);
            }
        }
        let mut board = lock(&self.board);
        let mut intake = lock(&self.intake);
        intake.waiting_at_most = board.backlog.len() + intake.fresh.len();
        if from.is_none() && !intake.closed && intake.waiting_at_most >= self.capacity {
            return Err((Refusal::Full, task));
        }
        let origin = from.and_then(|seat| board.tenancies[seat].callers_task()).map(|parent| parent.origin);
        let number = self.accept(intake, task, device, origin)?;
        for barrier in board.barriers.iter_mut().filter(|barrier| origin.is_some_and(|first| first <= barrier.last)) {
            barrier.remaining += 1;
        }
        Ok(number)
    }

    #[inline]
    fn accept(
        &self,
        mut intake: MutexGuard<'_, Intake<T>>,
        task: T,
        device: Option<u16>,
        origin: Option<u64>,
    ) -> Result<u64, (Refusal, T)> {
        if intake.closed {
            return Err((Refusal::Closed, task));
        }
        intake.submitted += 1;
        intake.waiting_at_most += 1;
        let number = intake.submitted;
        intake.fresh.push(Entry { lineage: Lineage { number, origin: origin.unwrap_or(number) }, device, task });
        let sleeper = self.call(&mut intake, |seat| self.serves(seat, device));
        drop(intake);
        if let Some(sleeper) = sleeper {
            sleeper.notify_one();
        }
        Ok(number)
    }

    fn serves(&self, seat: usize, device: Option<u16>) -> bool {
        device.is_none_or(|device| device == self.seats[seat].device)
    }

    /// Takes a suitable seat off the idle list. If its thread sleeps, the caller must notify what is returned.
    #[inline]
    #[must_use]
    fn call(&self, intake: &mut Intake<T>, suits: impl Fn(usize) -> bool) -> Option<&Condvar> {
        let idle = intake.idle.remove(intake.idle.iter().rposition(|idle| suits(idle.seat))?);
        let seat = &self.seats[idle.seat];
        seat.called.store(true, Relaxed);
        idle.asleep.then_some(&seat.wake_holder)
    }

    /// Ends the seat's task, if it has one, and waits for the next and its number. Only the seat's holder may call it.
    /// `None` tells the thread to end.
    #[inline]
    pub(crate) fn next(&self, seat: usize) -> Option<(u64, T)> {
        let device = self.seats[seat].device;
        let mut board = lock(&self.board);
        if let Some(task) = board.tenancies[seat].end_task() {
            self.retire(&mut board, task);
        }
        let mut called = false;
        loop {
            if board.tenancies[seat].is_recalled() {
                if mem::take(&mut called) {
                    self.pass_call_on(&board);
                }
                board = self.step_aside(board, seat)?;
            }
            let entry = board.backlog.take(device);
            if mem::take(&mut called) {
                self.pass_call_on(&board);
            }
            if let Some(entry) = entry {
                board.tenancies[seat].start_task(entry.lineage);
                return Some((entry.lineage.number, entry.task));
            }
            if board.stopped {
                board.tenancies[seat].vacate();
                return None;
            }
            let mut intake = lock(&self.intake);
            if !intake.fresh.is_empty() {
                Self::absorb(&mut board, intake);
                continue;
            }
            self.seats[seat].called.store(false, Relaxed);
            intake.idle.push(Idle { seat, asleep: false });
            drop((intake, board));
            self.await_call(seat);
            called = true;
            board = lock(&self.board);
            Self::absorb(&mut board, lock(&self.intake));
        }
    }

    fn await_call(&self, seat: usize) {
        if spin_until(|| self.seats[seat].called.load(Relaxed)) {
            return;
        }
        let mut intake = lock(&self.intake);
        while let Some(idle) = intake.idle.iter_mut().find(|idle| idle.seat == seat) {
            idle.asleep = true;
            intake = wait(&self.seats[seat].wake_holder, intake);
        }
    }

    /// A called seat need not take the task that called it, so it calls others for what it leaves behind.
    fn pass_call_on(&self, board: &Board<T>) {
        for device in board.backlog.demands() {
            let sleeper = self.call(&mut lock(&self.intake), |seat| self.serves(seat, device));
            if let Some(sleeper) = sleeper {
                sleeper.notify_one();
            }
        }
    }

    /// Moves the fresh tasks to the backlog, and returns the last number given out.
    fn absorb(board: &mut Board<T>, mut intake: MutexGuard<'_, Intake<T>>) -> u64 {
        mem::swap(&mut board.arrivals, &mut intake.fresh);
        intake.waiting_at_most = board.backlog.len() + board.arrivals.len();
        let last = intake.submitted;
        drop(intake);
        board.unfinished += board.arrivals.len();
        for entry in board.arrivals.drain(..) {
            board.backlog.push(entry);
        }
        last
    }

    /// The board, with every accepted task on it.
    fn full_board(&self) -> (MutexGuard<'_, Board<T>>, u64) {
        let mut board = lock(&self.board);
        let last = Self::absorb(&mut board, lock(&self.intake));
        (board, last)
    }

    #[inline]
    fn retire(&self, board: &mut Board<T>, task: Lineage) {
        board.unfinished -= 1;
        board.barriers.retain_mut(|barrier| {
            barrier.remaining -= usize::from(task.origin <= barrier.last);
            if barrier.remaining == 0 {
                self.barrier_passed.notify_all();
            }
            barrier.remaining > 0
        });
    }

    /// Takes back a task that has not started.
    pub(crate) fn withdraw(&self, number: u64) -> Option<T> {
        let (mut board, _) = self.full_board();
        let entry = board.backlog.remove(number)?;
        board.withdrawn += 1;
        self.retire(&mut board, entry.lineage);
        Some(entry.task)
    }

    /// Moves a task ahead of the others. False if it is not waiting.
    pub(crate) fn hurry(&self, number: u64) -> bool {
        self.full_board().0.backlog.hurry(number)
    }

    /// Waits for the tasks accepted so far, and for those that they submit.
    pub(crate) fn settle(&self) {
        let (mut board, last) = self.full_board();
        let remaining = board.unfinished;
        if remaining > 0 {
            board.barriers.push(Barrier { last, remaining });
        }
        while board.barriers.iter().any(|barrier| barrier.last == last) {
            board = wait(&self.barrier_passed, board);
        }
    }

    /// Refuses all further tasks.
    pub(crate) fn close(&self) {
        lock(&self.intake).closed = true;
    }

    pub(crate) fn is_closed(&self) -> bool {
        lock(&self.intake).closed
    }

    /// Closes, waits for the accepted tasks, and tells every thread to end.
    pub(crate) fn stop(&self) {
        self.close();
        self.settle();
        let mut board = lock(&self.board);
        board.stopped = true;
        let mut intake = lock(&self.intake);
        // Futures and caches may keep a stopped scheduler, but need not keep the room that a flood took.
        (board.arrivals, intake.fresh) = (Vec::new(), Vec::new());
        intake.idle.clear();
        for seat in &self.seats {
            seat.called.store(true, Relaxed);
            seat.wake_holder.notify_all();
            seat.wake_spare.notify_all();
        }
    }

    pub(crate) fn counts(&self) -> Counts {
        let (board, submitted) = self.full_board();
        Counts { submitted, withdrawn: board.withdrawn, waiting: board.backlog.len() as u64 }
    }
}
