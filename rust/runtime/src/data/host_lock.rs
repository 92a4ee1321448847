//! Keeps the calls of the whole process apart where a kernel holds references into the caller's own memory.
//!
//! A use of some bytes waits for each earlier use of them, if one of the two writes and one of the two is a kernel's.
//! The oldest use never waits, and no holder asks for a second lock, so nothing starves or deadlocks.

use std::ops::Range;

use parking_lot::{Condvar, Mutex};

use super::HostSection;

static STATE: Mutex<State> = Mutex::new(State { uses: Vec::new(), last_number: 0, waiting: 0 });
static ENDED: Condvar = Condvar::new();

struct State {
    uses: Vec<Use>,
    last_number: u64,
    waiting: usize,
}

struct Use {
    number: u64,
    alias_class: u64,
    bytes: Range<u64>,
    writes: bool,
    by_kernel: bool,
}

impl Use {
    fn must_wait_for(&self, other: &Self) -> bool {
        other.number < self.number
            && (self.by_kernel || other.by_kernel)
            && (self.writes || other.writes)
            && self.alias_class == other.alias_class
            && self.bytes.start.max(other.bytes.start) < self.bytes.end.min(other.bytes.end)
    }
}

/// The right to use some of the caller's data, until it is dropped.
#[must_use]
pub(crate) struct HostLock(u64);

impl HostLock {
    pub fn for_copy(host: &HostSection<'_>, writes: bool) -> Self {
        Self::new([(host, writes)].into_iter(), false)
    }

    /// Each section comes with whether the kernel writes it.
    pub fn for_kernel<'a>(sections: impl Iterator<Item = (&'a HostSection<'a>, bool)>) -> Self {
        Self::new(sections, true)
    }

    fn new<'a>(sections: impl Iterator<Item = (&'a HostSection<'a>, bool)>, by_kernel: bool) -> Self {
        let mut state = STATE.lock();
        state.last_number += 1;
        let number = state.last_number;
        state.uses.extend(sections.map(|(host, writes)| {
            let (alias_class, bytes) = (host.data().alias_class(), host.section.start..host.section.end());
            Use { number, alias_class, bytes, writes, by_kernel }
        }));
        let is_blocked = |uses: &[Use]| {
            let mut own = uses.iter().filter(|own| own.number == number);
            own.any(|own| uses.iter().any(|other| own.must_wait_for(other)))
        };
        while is_blocked(&state.uses) {
            state.waiting += 1;
            ENDED.wait(&mut state);
            state.waiting -= 1;
        }
        Self(number)
    }
}

impl Drop for HostLock {
    fn drop(&mut self) {
        let mut state = STATE.lock();
        state.uses.retain(|other| other.number != self.0);
        if state.waiting > 0 {
            ENDED.notify_all();
        }
    }
}
