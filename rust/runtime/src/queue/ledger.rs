//! A device's record of its mappings and unfinished commands, under one lock.
//!
//! The lock puts the calls of all queues in one order. A command is enqueued after the commands of other queues that
//! it conflicts with, and is *retired* once it is known to be complete: its failure goes to its queue and to the
//! storage that it could have written, and it lets go of that storage. Nothing waits or copies under the lock.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use gangway_hal::activity::{self, Work};
use gangway_hal::{Command, Error, Event, Result, Stream};
use parking_lot::{Condvar, Mutex, MutexGuard};
use smallvec::{Array, SmallVec, smallvec};

use super::failures::Failures;
use super::{Signal, Status};
use crate::Kernel;
use crate::data::{Key, Mapping, Section, Span, Storage, Table, Transit};

pub(crate) struct Ledger {
    books: Mutex<Books>,
    pub(super) claim_ended: Condvar,
}

pub(crate) type Locked<'a> = MutexGuard<'a, Books>;

pub(crate) struct Books {
    pub table: Table,
    /// The sections that calls are mapping right now. They enter the table once they are filled.
    pub(super) arriving: Vec<Section>,
    device_name: String,
    accounts: Vec<Option<Account>>,
    /// The places in `accounts` that hold `None`.
    vacant_accounts: Vec<usize>,
    last_number: u64,
    /// For the errands that wait for a claim to end.
    pub(super) claim_signal: Option<Arc<Signal>>,
}

/// Names a command. It is harmless once that has retired, because numbers are never used again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ticket {
    account: usize,
    number: u64,
}

/// The part of an open queue that is under the lock.
pub(super) struct Account {
    status: Arc<Status>,
    pub stream: Arc<dyn Stream>,
    pub pending: VecDeque<Pending>,
    /// The temporary storage that `pending` holds.
    pub temporary_bytes: u64,
    pub failures: Failures,
    /// Oldest first.
    watchers: VecDeque<Watcher>,
}

/// Gets the first failure of a scope up to some command, whoever else takes it.
struct Watcher {
    last: u64,
    scope: u64,
    report: Arc<Report>,
}

pub(super) struct Pending {
    ticket: Ticket,
    pub event: Arc<dyn Event>,
    /// There if somebody is to be told of its end.
    pub signal: Option<Arc<Signal>>,
    after: SmallVec<[Ticket; 1]>,
    scope: u64,
    entry: Entry,
}

/// What the ledger needs to know of a command.
#[derive(Default)]
pub(super) struct Entry {
    pub uses: SmallVec<[(Span, Use); 3]>,
    pub temporary_bytes: u64,
    /// The kernel and the number of indices, if it is a launch.
    pub launch: Option<(Kernel, u64)>,
    pub audience: Audience,
    /// The buffer that it copies from or to.
    pub transit: Option<Arc<Transit>>,
    /// Gets its outcome when it retires.
    pub report: Option<Arc<Report>>,
}

/// Who learns of a command's failure, besides the storage that it could have written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Audience {
    #[default]
    Queue,
    /// The queue, unless it has only met the data of another command's failure.
    QueueIfOwn,
    /// A caller who waits for it.
    Caller,
}

pub(super) type Report = OnceLock<Result<()>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Read,
    /// It may read, and may write any part.
    Modify,
    /// It writes every byte, and reads none.
    Overwrite,
}

impl Ledger {
    pub fn new(device_name: &str) -> Self {
        let books = Books {
            table: Table::default(),
            arriving: Vec::new(),
            device_name: device_name.to_owned(),
            accounts: Vec::new(),
            vacant_accounts: Vec::new(),
            last_number: 0,
            claim_signal: None,
        };
        Self { books: Mutex::new(books), claim_ended: Condvar::new() }
    }

    pub fn lock(&self) -> Locked<'_> {
        self.books.lock()
    }
}

impl Books {
    pub(super) fn open_account(&mut self, status: Arc<Status>, stream: Arc<dyn Stream>) -> usize {
        let index = self.vacant_accounts.pop().unwrap_or_else(|| {
            self.accounts.push(None);
            self.accounts.len() - 1
        });
        let (pending, failures) = (VecDeque::new(), Failures::default());
        self.accounts[index] =
            Some(Account { status, stream, pending, temporary_bytes: 0, failures, watchers: VecDeque::new() });
        index
    }

    /// The account of the queue with this `status`, unless that has been removed.
    pub(super) fn account(&mut self, index: usize, status: &Arc<Status>) -> Option<&mut Account> {
        self.accounts[index].as_mut().filter(|account| Arc::ptr_eq(&account.status, status))
    }

    pub(super) fn remove_account(&mut self, index: usize) -> Option<Account> {
        self.accounts[index].take().inspect(|_| self.vacant_accounts.push(index))
    }

    pub fn has_queues(&self) -> bool {
        self.accounts.len() > self.vacant_accounts.len()
    }

    fn pending(&self, ticket: Ticket) -> Option<&Pending> {
        let account = self.accounts[ticket.account].as_ref()?;
        account.position(ticket).map(|index| &account.pending[index])
    }

    pub(super) fn pending_mut(&mut self, ticket: Ticket) -> Option<&mut Pending> {
        let account = self.accounts[ticket.account].as_mut()?;
        account.position(ticket).map(|index| &mut account.pending[index])
    }

    pub(super) fn event(&self, ticket: Ticket) -> Option<Arc<dyn Event>> {
        self.pending(ticket).map(|pending| pending.event.clone())
    }

    /// The last command of each queue that holds temporary storage.
    pub(super) fn last_with_temporaries(&self) -> Vec<Option<Ticket>> {
        self.accounts.iter().flatten().filter(|account| account.temporary_bytes > 0).map(Account::last).collect()
    }

    pub(super) fn is_pending(&self, ticket: Option<Ticket>) -> bool {
        ticket.is_some_and(|ticket| self.pending(ticket).is_some())
    }

    /// Retires the command if it is complete, and says whether it has retired.
    pub(super) fn poll(&mut self, ticket: Ticket) -> bool {
        let complete = self.pending(ticket).is_none_or(|pending| pending.event.is_complete());
        if complete {
            self.retire(ticket);
        }
        complete
    }

    /// Whether every command that uses `storage` is complete.
    pub(super) fn is_at_rest(&mut self, storage: &Storage) -> bool {
        // Retiring takes the history's lock. Each reader is looked at until it has retired, and then forgotten.
        let newest_reader = || storage.history().readers.last().copied();
        while let Some(reader) = newest_reader() {
            if !self.poll(reader) {
                return false;
            }
            storage.history().readers.pop();
        }
        let writer = storage.history().writer;
        writer.is_none_or(|writer| self.poll(writer))
    }

    /// Ends the life of a mapping's or a buffer's storage. The commands that still hold it count it as temporary from
    /// now on, so that it is bounded with the rest of their backlog.
    pub fn release(&mut self, storage: &Storage) {
        let bytes = storage.release();
        let mut users = users(storage);
        self.keep_last_pending(&mut users);
        for user in users {
            if let Some(account) = &mut self.accounts[user.account]
                && let Some(index) = account.position(user)
            {
                account.pending[index].entry.temporary_bytes += bytes;
                account.temporary_bytes += bytes;
            }
        }
    }

    /// Unmaps. The caller drops the mapping once it has let go of the lock, since that may free its memory.
    pub fn unmap(&mut self, key: Key) -> Option<Mapping> {
        self.table.remove(key).inspect(|mapping| self.release(&mapping.span.storage))
    }

    /// Retires what is complete in one account.
    pub(super) fn poll_account(&mut self, index: usize) {
        while let Some(oldest) = self.accounts[index].as_ref().and_then(|account| account.ticket(0)) {
            if !self.poll(oldest) {
                break;
            }
        }
    }

    pub fn poll_all(&mut self) {
        (0..self.accounts.len()).for_each(|index| self.poll_account(index));
    }

    /// Enqueues on the account `index`, which is open.
    pub(super) fn enqueue(&mut self, index: usize, command: Command, entry: Entry) -> Result<Ticket> {
        self.enqueue_behind(index, command, entry, None)
    }

    /// The commands of other accounts than `index` that these uses must follow.
    pub(super) fn conflicts(&self, index: usize, uses: &[(Span, Use)]) -> SmallVec<[Ticket; 1]> {
        let mut after = SmallVec::new();
        for (span, usage) in uses {
            let history = span.storage.history();
            let readers = if *usage == Use::Read { &[] } else { &history.readers[..] };
            after.extend(history.writer.iter().chain(readers).filter(|earlier| earlier.account != index).copied());
        }
        self.keep_last_pending(&mut after);
        after
    }

    /// As [`Books::enqueue`], for a command that also follows something which is in no stream.
    pub(super) fn enqueue_behind(
        &mut self,
        index: usize,
        command: Command,
        entry: Entry,
        outside: Option<Arc<dyn Event>>,
    ) -> Result<Ticket> {
        let after = self.conflicts(index, &entry.uses);
        let events: SmallVec<[_; 1]> = after.iter().filter_map(|&earlier| self.event(earlier)).chain(outside).collect();

        let account = self.accounts[index].as_mut().expect("the account is open");
        let event = account.stream.enqueue(command, &events)?;
        self.last_number += 1;
        let ticket = Ticket { account: index, number: self.last_number };
        for (span, usage) in &entry.uses {
            let mut history = span.storage.history();
            if *usage == Use::Read {
                self.add_reader(&mut history.readers, ticket);
            } else {
                span.storage.note_write();
                history.writer = Some(ticket);
                history.readers.clear();
            }
        }
        let account = self.accounts[index].as_mut().expect("the account is open");
        let scope = account.status.scope.load(Ordering::Relaxed);
        account.failures.open(scope);
        account.temporary_bytes += entry.temporary_bytes;
        account.pending.push_back(Pending { ticket, event, signal: None, after, scope, entry });
        account.publish();
        Ok(ticket)
    }

    /// Keeps only commands that have not retired, and of those the last of each account, which implies the others.
    fn keep_last_pending<A: Array<Item = Ticket>>(&self, tickets: &mut SmallVec<A>) {
        tickets.retain(|ticket| self.pending(*ticket).is_some());
        tickets.sort_unstable_by_key(|ticket| (ticket.account, Reverse(ticket.number)));
        tickets.dedup_by_key(|ticket| ticket.account);
    }

    /// Weeds the list only when it is full, so that a read costs the same however many queues share the storage.
    fn add_reader(&self, readers: &mut SmallVec<[Ticket; 2]>, ticket: Ticket) {
        if readers.last().is_some_and(|last| last.account == ticket.account) {
            readers.pop();
        } else if readers.len() == readers.capacity() {
            self.keep_last_pending(readers);
            readers.reserve(readers.len());
        }
        readers.push(ticket);
    }

    /// Retires a complete command, after all that it came after, so that damage spreads in the order of the calls.
    pub(super) fn retire(&mut self, ticket: Ticket) {
        let mut goals: SmallVec<[Ticket; 4]> = smallvec![ticket];
        while let Some(&goal) = goals.last() {
            let account = self.accounts[goal.account].as_mut();
            let Some(account) =
                account.filter(|account| account.ticket(0).is_some_and(|oldest| oldest.number <= goal.number))
            else {
                goals.pop();
                continue;
            };
            match account.pending[0].after.pop() {
                Some(earlier) => goals.push(earlier),
                None => account.retire_oldest(&self.device_name),
            }
        }
    }
}

/// The commands that may still be using `storage`.
pub(super) fn users(storage: &Storage) -> SmallVec<[Ticket; 3]> {
    let history = storage.history();
    history.writer.iter().chain(&history.readers).copied().collect()
}

/// The error for whatever reads storage that the command with the failure `cause` could have written.
pub(crate) fn damaged(cause: &Error) -> Error {
    cause.within("the data was left undefined by a failed command; overwrite or unmap it. The failure")
}

impl Account {
    fn position(&self, ticket: Ticket) -> Option<usize> {
        self.pending.binary_search_by_key(&ticket.number, |command| command.ticket.number).ok()
    }

    pub fn ticket(&self, index: usize) -> Option<Ticket> {
        self.pending.get(index).map(|pending| pending.ticket)
    }

    pub fn last(&self) -> Option<Ticket> {
        self.pending.back().map(|pending| pending.ticket)
    }

    /// A report that gets the first failure which `finish` would return now.
    pub fn watch(&mut self) -> Arc<Report> {
        let scope = self.status.scope.load(Ordering::Relaxed);
        let report = Arc::new(self.failures.first(scope).map_or_else(Report::new, |failure| Err(failure).into()));
        self.watchers.extend(self.last().map(|last| Watcher { last: last.number, scope, report: report.clone() }));
        report
    }

    /// Updates the flags that let a queue with nothing to do skip the lock.
    pub fn publish(&self) {
        self.status.unsettled.store(!self.pending.is_empty() || !self.failures.is_empty(), Ordering::Release);
        self.status.has_open_scopes.store(self.failures.has_open_scopes(), Ordering::Release);
    }

    fn retire_oldest(&mut self, device_name: &str) {
        let Pending { ticket, event, signal, scope, entry, .. } =
            self.pending.pop_front().expect("the account has a command");
        self.temporary_bytes -= entry.temporary_bytes;
        let outcome = event.outcome();
        if let Ok(duration) = outcome {
            let counters = &self.status.counters;
            match &entry.launch {
                Some((kernel, indices)) => {
                    counters.add_time(&counters.kernel_nanos, duration);
                    activity::report(Work::Launch { kernel: kernel.name(), indices: *indices }, device_name, duration);
                }
                None => counters.add_time(&counters.transfer_nanos, duration),
            }
        }

        let mut inputs = entry.uses.iter().filter(|(_, usage)| *usage != Use::Overwrite);
        let inherited = inputs.find_map(|(span, _)| span.damage());
        let cause = inherited.as_ref().or(outcome.as_ref().err());
        for (span, usage) in &entry.uses {
            if *usage == Use::Overwrite || (*usage == Use::Modify && cause.is_some()) {
                span.set_damage(cause);
            }
        }
        let failure = cause.map(|cause| if inherited.is_some() { damaged(cause) } else { cause.clone() });
        if let Some(report) = &entry.report {
            report.get_or_init(|| failure.clone().map_or(Ok(()), Err));
        }
        let reaches_queue =
            entry.audience == Audience::Queue || (entry.audience == Audience::QueueIfOwn && inherited.is_none());
        if let Some(failure) = failure.filter(|_| reaches_queue) {
            for watcher in self.watchers.iter().filter(|watcher| watcher.scope == scope) {
                watcher.report.get_or_init(|| Err(failure.clone()));
            }
            self.failures.record(scope, failure);
        }
        while self.watchers.front().is_some_and(|watcher| watcher.last <= ticket.number) {
            self.watchers.pop_front();
        }
        // In case a driver never calls back.
        signal.into_iter().for_each(|signal| signal.fire());
        self.publish();
    }
}

#[cfg(test)]
mod model_check;
