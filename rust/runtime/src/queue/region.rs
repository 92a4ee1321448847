//! Data regions: mappings that last for a block of code.

use gangway_hal::Result;
use parking_lot::Mutex;

use super::mapping::{Count, Named};
use super::{Errand, Queue};
use crate::Var;
use crate::data::{Clause, Place};

/// Keeps data mapped until it is closed or dropped, and then copies back what asks for it.
#[must_use = "a region ends when it is dropped"]
pub struct DataRegion<'a> {
    open: OpenRegion,
    vars: Vec<Var<'a>>,
}

/// A region without its variables, which a bridge cannot keep between calls. Dropping it copies nothing back.
pub struct OpenRegion {
    queue: Queue,
    named: Mutex<Vec<Named>>,
}

impl Queue {
    /// Maps `vars` for the life of the region.
    pub fn data<'a>(&self, vars: &[Var<'a>]) -> Result<DataRegion<'a>> {
        Ok(DataRegion { open: OpenRegion::new(self, vars)?, vars: vars.to_vec() })
    }
}

impl DataRegion<'_> {
    /// Ends the region, and returns the failure that kept any data from being copied back.
    pub fn close(self) -> Result<()> {
        self.open.close(&self.vars)
    }
}

impl Drop for DataRegion<'_> {
    fn drop(&mut self) {
        if let Err(failure) = self.open.close(&self.vars) {
            gangway_hal::log!(Error, "a data region was dropped, and could not copy back: {failure}");
        }
    }
}

impl OpenRegion {
    /// Maps `vars`.
    pub fn new(queue: &Queue, vars: &[Var<'_>]) -> Result<Self> {
        let named = queue.0.map(&queue.0.requests(vars, Place::Data)?, Count::Structured)?;
        Ok(Self { queue: queue.clone(), named: Mutex::new(named) })
    }

    /// Ends the region, given the variables that it was opened with. It works after the queue has closed, and a
    /// second call only waits for the first.
    pub fn close(&self, vars: &[Var<'_>]) -> Result<()> {
        // A device buffer may have been closed by now, and has nothing to copy back.
        let mapped = vars.iter().filter(|var| matches!(Clause::of(var, Place::Data), Ok(Clause::Map(_))));
        let vars: Vec<_> = mapped.copied().collect();
        let requests = self.queue.0.requests(&vars, Place::Data)?;
        // The lock is held until the data is back.
        let mut open = self.named.lock();
        if open.is_empty() {
            return Ok(());
        }
        let outcome = self.queue.0.unmap(&requests, Count::Structured, 1, |_| Ok(open.clone()));
        if !Errand::is_deferred() {
            open.clear();
        }
        outcome
    }
}

impl Drop for OpenRegion {
    fn drop(&mut self) {
        // With nothing to copy back, nothing can fail.
        let _ = Errand::aside(|| self.close(&[]));
    }
}
