//! Device storage, and what is known of its use.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gangway_hal::{self as hal, Error, HostBytes, Memory, Result, View, bail};
use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use super::{Allocator, Section};
use crate::queue::Ticket;

/// The memory of one mapping, buffer or temporary copy. Commands hold it, so it outlives them.
pub(crate) struct Storage {
    /// `None` for memory of the caller's own, which does not count as allocated.
    allocator: Option<&'static Allocator>,
    /// `None` if it is empty.
    memory: Option<Arc<dyn Memory>>,
    bytes: u64,
    /// The address of the caller's memory. That of any other is aligned for every type, and counts as 0.
    pub address: u64,
    pub read_only: bool,
    /// Whether a command or a transfer has been given it to write.
    written: AtomicBool,
    /// Whether it still counts as allocated: it has not been unmapped or closed.
    live: AtomicBool,
    /// Whether a call is copying to or from it, which others wait for. It changes under the device's lock.
    claimed: AtomicBool,
    /// Whether its native handle is out, so that commands which the runtime cannot see may be using it.
    exposed: AtomicBool,
    /// Whether a command that could write it has ever failed. Until then, nobody need lock `history` to ask.
    ever_damaged: AtomicBool,
    history: Mutex<History>,
}

/// It changes only under the device's lock or a claim.
#[derive(Default)]
pub(crate) struct History {
    /// The last command that writes it.
    pub writer: Option<Ticket>,
    /// Commands that have read it since. Each queue's last one is among them, unless that has retired.
    pub readers: SmallVec<[Ticket; 2]>,
    /// The byte ranges that a failed command could have written. They do not overlap.
    damage: Vec<(Range<u64>, Error)>,
}

impl Storage {
    /// New storage, and whether it holds only zeros. `make_room` is the last resort before the driver's refusal is passed
    /// on, and says whether it freed anything.
    pub fn new(allocator: &'static Allocator, bytes: u64, make_room: impl Fn() -> bool) -> Result<(Self, bool)> {
        allocator.reserve(bytes)?;
        let mut storage = Self::without_memory(Some(allocator), bytes);
        if bytes == 0 {
            return Ok((storage, true));
        }
        let retry = |refusal| if make_room() { allocator.take(bytes) } else { Err(refusal) };
        let (memory, is_zero) = allocator.take(bytes).or_else(retry)?;
        storage.memory = Some(memory);
        Ok((storage, is_zero))
    }

    /// The caller's own memory, on a device that shares it.
    pub fn shared(device: &dyn hal::Device, bytes: HostBytes) -> Self {
        let mut storage = Self::without_memory(None, bytes.length() as u64);
        storage.address = bytes.start().addr().get() as u64;
        storage.memory = (storage.bytes > 0).then(|| device.share(bytes));
        storage
    }

    fn without_memory(allocator: Option<&'static Allocator>, bytes: u64) -> Self {
        let (written, claimed, exposed, ever_damaged, history) = Default::default();
        let (memory, live) = (None, true.into());
        Self {
            allocator,
            memory,
            bytes,
            address: 0,
            read_only: false,
            written,
            live,
            claimed,
            exposed,
            ever_damaged,
            history,
        }
    }

    pub fn note_write(&self) {
        self.written.store(true, Ordering::Relaxed);
    }

    pub fn may_have_changed(&self) -> bool {
        !self.read_only && (self.written.load(Ordering::Relaxed) || self.exposed.load(Ordering::Relaxed))
    }

    pub fn is_live(&self) -> bool {
        self.live.load(Ordering::Relaxed)
    }

    /// Ends its life as a mapping or buffer. It returns the bytes that no longer count as held.
    pub fn release(&self) -> u64 {
        let bytes = if self.live.swap(false, Ordering::Relaxed) { self.bytes } else { 0 };
        self.allocator.map_or(0, |allocator| {
            allocator.unreserve(bytes);
            bytes
        })
    }

    pub fn is_claimed(&self) -> bool {
        self.claimed.load(Ordering::Relaxed)
    }

    pub fn set_claimed(&self, claimed: bool) {
        self.claimed.store(claimed, Ordering::Relaxed);
    }

    pub fn expose(&self) -> u64 {
        self.exposed.store(true, Ordering::Relaxed);
        self.memory.as_ref().map_or(0, |memory| memory.native_handle())
    }

    pub fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock()
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.release();
        if let Some(memory) = self.memory.take()
            && let Some(allocator) = self.allocator.filter(|_| !*self.exposed.get_mut())
        {
            allocator.put(memory, self.bytes);
        }
    }
}

/// A byte range of some storage.
#[derive(Clone)]
pub(crate) struct Span {
    pub storage: Arc<Storage>,
    pub offset: u64,
    pub bytes: u64,
}

impl Span {
    pub fn whole(storage: Storage) -> Self {
        Self { offset: 0, bytes: storage.bytes, storage: Arc::new(storage) }
    }

    pub fn part(&self, offset: u64, bytes: u64) -> Self {
        debug_assert!(offset + bytes <= self.bytes);
        Self { storage: self.storage.clone(), offset: self.offset + offset, bytes }
    }

    /// The part that holds `section`, where this span holds `whole`.
    pub fn locate(&self, whole: &Section, section: &Section) -> Self {
        self.part(section.start - whole.start, section.bytes)
    }

    pub fn view(&self) -> View {
        View { memory: self.storage.memory.clone(), offset: self.offset, bytes: self.bytes }
    }

    pub fn check_writable(&self) -> Result<()> {
        if self.storage.read_only {
            bail!(ReadOnly, "the buffer is read-only, but the call would write it");
        }
        Ok(())
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.storage, &other.storage) && self.meets(&(other.offset..other.end()))
    }

    fn end(&self) -> u64 {
        self.offset + self.bytes
    }

    fn meets(&self, range: &Range<u64>) -> bool {
        self.offset.max(range.start) < self.end().min(range.end)
    }

    /// The failure of a retired command that could have written these bytes, if nothing has overwritten them since.
    pub fn damage(&self) -> Option<Error> {
        if !self.storage.ever_damaged.load(Ordering::Relaxed) {
            return None;
        }
        self.storage.history().damage.iter().find(|(range, _)| self.meets(range)).map(|(_, error)| error.clone())
    }

    /// Records that these bytes were overwritten: with good data, or perhaps by a command that ended in `failure`.
    pub fn set_damage(&self, failure: Option<&Error>) {
        self.storage.ever_damaged.fetch_or(failure.is_some(), Ordering::Relaxed);
        let damage = &mut self.storage.history().damage;
        for (range, error) in std::mem::take(damage) {
            let outside = [range.start..range.end.min(self.offset), range.start.max(self.end())..range.end];
            damage.extend(outside.into_iter().filter(|part| !part.is_empty()).map(|part| (part, error.clone())));
        }
        damage.extend(failure.map(|error| (self.offset..self.end(), error.clone())));
    }
}
