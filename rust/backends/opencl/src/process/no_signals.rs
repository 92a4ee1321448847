//! Stands in for `signals` on systems where Gangway does not look at the handlers.

pub(super) struct LoadGuard;
pub(super) type CompileGuard = LoadGuard;

impl LoadGuard {
    pub fn new() -> Self {
        Self
    }

    pub fn restore(&mut self) {}
}

/// Nothing tells here whether a driver on the CPU leaves them alone, so it is taken not to.
pub(super) fn thefts() -> usize {
    1
}

pub(super) fn links_llvm(_address: usize) -> bool {
    false
}
