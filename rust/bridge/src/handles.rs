//! The numbers by which Java refers to Rust objects.
//!
//! A handle packs a kind, a slot and that slot's generation, so a stale or foreign one is an error, never a wild
//! pointer. Each slot has its own lock on its own cache line, so that threads which use different objects do not meet.

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use gangway_runtime::bridge::{self, OpenRegion};
use gangway_runtime::{Completion, Device, DeviceBuffer, Error, ErrorKind, Kernel, Queue, Result, log};
use parking_lot::{Mutex, MutexGuard};

use crate::enums::UserEnum;
use crate::pool::Pool;
use crate::shared;
use crate::waiting::Errand;

const SLOT_BITS: u32 = 26;
const GENERATION_BITS: u32 = 32;

/// A handle is positive.
#[shared]
pub(crate) mod handle_bits {
    /// Stands for no object, where an operation allows that.
    pub const NONE: i64 = 0;
}

/// What Java says is a handle of a `T`. It is checked when it is used.
pub struct Handle<T>(i64, PhantomData<fn() -> T>);

/// What Java can have a handle of.
pub trait Resource: Sized + 'static {
    fn table() -> &'static Table<Self>;
}

macro_rules! resources {
    ($($kind:ident($type:ty)),+) => {
        #[derive(Clone, Copy, Debug)]
        enum Kind {
            $($kind),+
        }

        $(impl Resource for $type {
            #[inline]
            fn table() -> &'static Table<Self> {
                static TABLE: Table<$type> = Table::new(Kind::$kind);
                &TABLE
            }
        })+
    };
}

resources! {
    Device(Device), Queue(Queue), Kernel(Kernel), Buffer(DeviceBuffer), Region(OpenRegion), Enum(UserEnum), Pool(Pool),
    Completion(Completion), Errand(Errand)
}

impl<T> Handle<T> {
    pub fn from_bits(bits: i64) -> Self {
        Self(bits, PhantomData)
    }

    pub fn optional(bits: i64) -> Option<Self> {
        (bits != handle_bits::NONE).then(|| Self::from_bits(bits))
    }

    pub fn bits(self) -> i64 {
        self.0
    }
}

impl<T: Resource> Handle<T> {
    pub(crate) fn new(value: T) -> Self {
        Self::sharing(Arc::new(value))
    }

    pub(crate) fn sharing(value: Arc<T>) -> Self {
        Self::from_bits(T::table().insert(value))
    }

    pub(crate) fn get(self) -> Result<Arc<T>> {
        T::table().get(self.0)
    }

    /// Makes the handle stale. Calls that have looked it up already keep the object until they end.
    pub(crate) fn remove(self) -> Option<Arc<T>> {
        T::table().remove(self.0)
    }

    /// Closes the object, unless the handle is stale, and only then makes it so. A close that races this one thus
    /// finds the object, and waits there.
    pub(crate) fn close<R>(self, close: impl FnOnce(&T) -> R) -> Option<R> {
        let value = T::table().slot(self.0)?.1.value.clone()?;
        let outcome = close(&value);
        if !bridge::Errand::is_deferred() {
            self.remove();
        }
        Some(outcome)
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

pub(crate) fn get_all<T: Resource>(handles: &[Handle<T>]) -> Result<Vec<Arc<T>>> {
    handles.iter().map(|handle| handle.get()).collect()
}

pub struct Table<T> {
    kind: Kind,
    /// Bucket `n` holds the slots from 2^n on. Buckets never move, so a look-up takes no lock on the table.
    buckets: [OnceLock<Box<[Line<T>]>>; SLOT_BITS as usize],
    vacancies: Mutex<Vacancies>,
}

#[repr(align(64))]
struct Line<T>(Mutex<Slot<T>>);

struct Slot<T> {
    generation: u32,
    value: Option<Arc<T>>,
}

struct Vacancies {
    freed: Vec<usize>,
    /// The highest slot that has been used. There is no slot 0.
    highest: usize,
}

impl<T> Table<T> {
    const fn new(kind: Kind) -> Self {
        let vacancies = Mutex::new(Vacancies { freed: Vec::new(), highest: 0 });
        Self { kind, buckets: [const { OnceLock::new() }; SLOT_BITS as usize], vacancies }
    }

    fn insert(&self, value: Arc<T>) -> i64 {
        let index = {
            let mut vacancies = self.vacancies.lock();
            vacancies.freed.pop().unwrap_or_else(|| {
                vacancies.highest += 1;
                vacancies.highest
            })
        };
        assert!(index < 1 << SLOT_BITS, "more than 2^{SLOT_BITS} objects of the kind {:?} are open", self.kind);
        let empty = |_| Line(Mutex::new(Slot { generation: 0, value: None }));
        let size = 1 << index.ilog2();
        let bucket = self.buckets[index.ilog2() as usize].get_or_init(|| (0..size).map(empty).collect());
        let mut slot = bucket[index - size].0.lock();
        slot.value = Some(value);
        let handle = self.handle(index, slot.generation);
        log!(DebugTrace, "out: the {:?} handle {handle:#x}", self.kind);
        handle
    }

    fn get(&self, handle: i64) -> Result<Arc<T>> {
        log!(DebugTrace, "in: the {:?} handle {handle:#x}", self.kind);
        self.slot(handle).and_then(|(_, slot)| slot.value.clone()).ok_or_else(|| self.closed())
    }

    fn remove(&self, handle: i64) -> Option<Arc<T>> {
        let (index, mut slot) = self.slot(handle)?;
        let value = slot.value.take()?;
        // A slot that has run out of generations is never used again.
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next;
            drop(slot);
            self.vacancies.lock().freed.push(index);
        }
        Some(value)
    }

    fn handle(&self, index: usize, generation: u32) -> i64 {
        ((self.kind as i64 + 1) << GENERATION_BITS | i64::from(generation)) << SLOT_BITS | index as i64
    }

    fn slot(&self, handle: i64) -> Option<(usize, MutexGuard<'_, Slot<T>>)> {
        let index = (handle & ((1 << SLOT_BITS) - 1)) as usize;
        let bucket = index.checked_ilog2()?;
        let slot = self.buckets[bucket as usize].get()?[index - (1 << bucket)].0.lock();
        (self.handle(index, slot.generation) == handle).then_some((index, slot))
    }

    #[cold]
    fn closed(&self) -> Error {
        Error::new(ErrorKind::State, format!("the {} is closed", format!("{:?}", self.kind).to_lowercase()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reused_slot_refuses_the_old_handle() {
        let table = Table::new(Kind::Queue);
        let old = table.insert(Arc::new("old"));
        assert_eq!(*table.remove(old).unwrap(), "old");
        let new = table.insert(Arc::new("new"));
        assert_eq!(old % (1 << SLOT_BITS), new % (1 << SLOT_BITS));
        assert_eq!(table.get(old).unwrap_err().message(), "the queue is closed");
        assert!(table.remove(old).is_none());
        assert_eq!(*table.get(new).unwrap(), "new");
    }

    #[test]
    fn handles_of_another_kind_and_made_up_ones_are_refused() {
        let (queues, kernels) = (Table::new(Kind::Queue), Table::new(Kind::Kernel));
        let handles: Vec<_> = (0..1000).map(|value| queues.insert(Arc::new(value))).collect();
        assert!(handles.iter().zip(0..).all(|(&handle, value)| *queues.get(handle).unwrap() == value));
        for wrong in [kernels.insert(Arc::new(0)), 0, 1, -1, i64::MIN, i64::MAX, handles[999] + 1, -handles[0]] {
            assert_eq!(queues.get(wrong).unwrap_err().kind(), ErrorKind::State);
        }
    }
}
