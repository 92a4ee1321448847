//! A queue's failures that no caller has been told of yet.
//!
//! Each belongs to a scope: the pool task that enqueued the command, or [`NO_TASK`].

use gangway_hal::{Error, Result};
use smallvec::SmallVec;

/// The scope of commands that no pool task enqueued. It never ends.
pub(super) const NO_TASK: u64 = 0;
/// Takes over the failures of scopes that have ended.
const ORPHANS: u64 = u64::MAX;

#[derive(Default)]
pub(super) struct Failures {
    /// At most one for each scope, so that a stream of failures takes no more memory than one.
    by_scope: Vec<Failure>,
    /// The tasks that have enqueued something and are still running.
    open_scopes: SmallVec<[u64; 2]>,
}

struct Failure {
    scope: u64,
    first: Error,
    count: u64,
}

impl Failures {
    pub fn is_empty(&self) -> bool {
        self.by_scope.is_empty()
    }

    pub fn has_open_scopes(&self) -> bool {
        !self.open_scopes.is_empty()
    }

    pub fn open(&mut self, scope: u64) {
        if scope != NO_TASK && !self.open_scopes.contains(&scope) {
            self.open_scopes.push(scope);
        }
    }

    pub fn end(&mut self, scope: u64) {
        self.open_scopes.retain(|open| *open != scope);
        if let Some(failure) = self.remove(scope) {
            self.add(failure);
        }
    }

    pub fn record(&mut self, scope: u64, error: Error) {
        self.add(Failure { scope, first: error, count: 1 });
    }

    fn add(&mut self, mut failure: Failure) {
        if failure.scope != NO_TASK && !self.open_scopes.contains(&failure.scope) {
            gangway_hal::log!(Error, "a command failed after its task had completed: {}", failure.first);
            failure.scope = ORPHANS;
        }
        match self.by_scope.iter_mut().find(|known| known.scope == failure.scope) {
            Some(known) => known.count += failure.count,
            None => self.by_scope.push(failure),
        }
    }

    fn remove(&mut self, scope: u64) -> Option<Failure> {
        let index = self.by_scope.iter().position(|failure| failure.scope == scope)?;
        Some(self.by_scope.remove(index))
    }

    pub fn first(&self, scope: u64) -> Option<Error> {
        self.by_scope.iter().find(|failure| failure.scope == scope).map(|failure| failure.first.clone())
    }

    pub fn take(&mut self, scope: u64) -> Result<()> {
        report(self.remove(scope))
    }

    /// Takes those that no running task will ask for.
    pub fn take_unowned(&mut self) -> Result<()> {
        report([NO_TASK, ORPHANS].map(|scope| self.remove(scope)).into_iter().flatten())
    }
}

fn report(failures: impl IntoIterator<Item = Failure>) -> Result<()> {
    match failures.into_iter().reduce(|first, next| Failure { count: first.count + next.count, ..first }) {
        None => Ok(()),
        Some(Failure { first, count: 1, .. }) => Err(first),
        Some(Failure { first, count, .. }) => Err(first.within(format_args!("{count} commands failed; the first"))),
    }
}
