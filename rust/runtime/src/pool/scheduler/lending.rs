//! How a seat passes between threads, so that a task can wait for another without holding up its queue.

use std::sync::PoisonError;
use std::time::Duration;

use super::super::primitives::{MutexGuard, ThreadId, current_thread};
use super::backlog::Lineage;
use super::{Board, Scheduler, lock, wait};

/// How long a thread without a seat waits to be needed again.
const SPARE_LIFE: Duration = Duration::from_secs(1);

/// Who has a seat, and who wants it.
#[derive(Default)]
pub(super) struct Tenancy {
    holder: Option<ThreadId>,
    task: Option<Lineage>,
    lenders: Vec<Lender>,
    /// Lenders that want the seat back. They come before any new task.
    returning: usize,
    spares: usize,
}

struct Lender {
    task: Lineage,
    /// A task whose end ends the wait.
    awaited: Option<u64>,
    /// That task has ended, and the lender counts as returning already.
    due: bool,
}

impl Tenancy {
    /// The seat's task, if the calling thread is the one that runs it.
    pub(super) fn callers_task(&self) -> Option<Lineage> {
        self.task.filter(|_| self.holder == Some(current_thread().id()))
    }

    #[inline]
    pub(super) fn start_task(&mut self, task: Lineage) {
        self.task = Some(task);
    }

    #[inline]
    pub(super) fn end_task(&mut self) -> Option<Lineage> {
        let task = self.task.take()?;
        // The lender takes a while to wake. Without this, an unrelated task would start ahead of it.
        if let Some(lender) = self.lenders.last_mut().filter(|lender| lender.awaited == Some(task.number)) {
            lender.due = true;
            self.returning += 1;
        }
        Some(task)
    }

    #[inline]
    pub(super) fn is_recalled(&self) -> bool {
        self.returning > 0
    }

    pub(super) fn vacate(&mut self) {
        self.holder = None;
    }
}

impl<T> Scheduler<T> {
    /// Makes a new thread the seat's holder. False tells it to end, because it was not needed after all.
    pub(crate) fn enter(&self, seat: usize) -> bool {
        self.stand_by(lock(&self.board), seat).is_some()
    }

    /// Gives up the seat until `reclaim`. `None` if the caller does not hold it; otherwise whether the caller must
    /// start a thread that calls `enter`. `leave` gets the task's number while the seat is still the caller's.
    pub(crate) fn lend(&self, seat: usize, awaited: Option<u64>, leave: impl FnOnce(u64)) -> Option<bool> {
        let mut board = lock(&self.board);
        let tenancy = &mut board.tenancies[seat];
        let task = tenancy.callers_task()?;
        leave(task.number);
        tenancy.task = None;
        tenancy.lenders.push(Lender { task, awaited, due: false });
        tenancy.vacate();
        if tenancy.returning > 0 {
            self.seats[seat].wake_lender.notify_one();
        } else if tenancy.spares > 0 {
            self.seats[seat].wake_spare.notify_one();
        }
        Some(tenancy.returning == 0 && tenancy.spares == 0)
    }

    /// Waits until the seat that task `number` lent is free, and takes it.
    pub(crate) fn reclaim(&self, seat: usize, number: u64) {
        let mut board = lock(&self.board);
        let tenancy = &mut board.tenancies[seat];
        let index = tenancy.lenders.iter().rposition(|lender| lender.task.number == number);
        let lender = tenancy.lenders.remove(index.expect("only a task that lent its seat reclaims it"));
        tenancy.returning += usize::from(!lender.due);
        let sleeper = self.call(&mut lock(&self.intake), |idle| idle == seat);
        if let Some(sleeper) = sleeper {
            sleeper.notify_one();
        }
        while board.tenancies[seat].holder.is_some() {
            board = wait(&self.seats[seat].wake_lender, board);
        }
        let tenancy = &mut board.tenancies[seat];
        tenancy.returning -= 1;
        tenancy.holder = Some(current_thread().id());
        tenancy.task = Some(lender.task);
    }

    /// Leaves the seat to a lender, and waits as a spare.
    #[cold]
    pub(super) fn step_aside<'a>(
        &self,
        mut board: MutexGuard<'a, Board<T>>,
        seat: usize,
    ) -> Option<MutexGuard<'a, Board<T>>> {
        board.tenancies[seat].vacate();
        self.seats[seat].wake_lender.notify_one();
        self.stand_by(board, seat)
    }

    fn stand_by<'a>(&self, mut board: MutexGuard<'a, Board<T>>, seat: usize) -> Option<MutexGuard<'a, Board<T>>> {
        let mut expired = false;
        while !board.stopped {
            let tenancy = &mut board.tenancies[seat];
            if tenancy.holder.is_none() && tenancy.returning == 0 {
                tenancy.holder = Some(current_thread().id());
                return Some(board);
            }
            if expired {
                break;
            }
            tenancy.spares += 1;
            let waited = self.seats[seat].wake_spare.wait_timeout(board, SPARE_LIFE);
            let (guard, timeout) = waited.unwrap_or_else(PoisonError::into_inner);
            (board, expired) = (guard, timeout.timed_out());
            board.tenancies[seat].spares -= 1;
        }
        None
    }
}
