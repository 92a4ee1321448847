//! The waiting tasks, in the order in which they will start.

use std::collections::VecDeque;

/// Which task this is.
#[derive(Clone, Copy)]
pub(super) struct Lineage {
    /// Counts accepted tasks from 1.
    pub number: u64,
    /// The number of the task from outside the pool that this one descends from.
    pub origin: u64,
}

pub(super) struct Entry<T> {
    pub lineage: Lineage,
    /// `None`: any device.
    pub device: Option<u16>,
    pub task: T,
}

/// One lane for each device and one for any device, each in order of number.
pub(super) struct Lanes<T> {
    any: VecDeque<Entry<T>>,
    by_device: Box<[VecDeque<Entry<T>>]>,
    /// Tasks that a running task waits for. The last comes first, so that nested waits go depth first.
    awaited: Vec<Entry<T>>,
    len: usize,
}

impl<T> Lanes<T> {
    pub(super) fn new(devices: u16) -> Self {
        let by_device = (0..devices).map(|_| VecDeque::new()).collect();
        Self { any: VecDeque::new(), by_device, awaited: Vec::new(), len: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn push(&mut self, entry: Entry<T>) {
        self.len += 1;
        match entry.device {
            None => self.any.push_back(entry),
            Some(device) => self.by_device[usize::from(device)].push_back(entry),
        }
    }

    /// The next task that `device` may run.
    #[inline]
    pub(super) fn take(&mut self, device: u16) -> Option<Entry<T>> {
        let own = &mut self.by_device[usize::from(device)];
        let front = |lane: &VecDeque<Entry<T>>| lane.front().map_or(u64::MAX, |entry| entry.lineage.number);
        let entry = match self.awaited.iter().rposition(|entry| entry.device.is_none_or(|named| named == device)) {
            Some(index) => self.awaited.remove(index),
            None if front(own) < front(&self.any) => own.pop_front()?,
            None => self.any.pop_front()?,
        };
        self.len -= 1;
        Some(entry)
    }

    pub(super) fn remove(&mut self, number: u64) -> Option<Entry<T>> {
        let entry = match self.awaited.iter().position(|entry| entry.lineage.number == number) {
            Some(index) => self.awaited.remove(index),
            None => self.by_device.iter_mut().chain([&mut self.any]).find_map(|lane| {
                let index = lane.binary_search_by_key(&number, |entry| entry.lineage.number).ok()?;
                lane.remove(index)
            })?,
        };
        self.len -= 1;
        Some(entry)
    }

    /// Moves a task to the front. False if it is not waiting.
    pub(super) fn hurry(&mut self, number: u64) -> bool {
        let Some(entry) = self.remove(number) else { return false };
        self.awaited.push(entry);
        self.len += 1;
        true
    }

    pub(super) fn shrink(&mut self) {
        self.by_device.iter_mut().chain([&mut self.any]).for_each(VecDeque::shrink_to_fit);
    }

    /// For each lane with a task, and each awaited task, the device that it needs.
    pub(super) fn demands(&self) -> impl Iterator<Item = Option<u16>> {
        let fronts = self.by_device.iter().chain([&self.any]).filter_map(VecDeque::front);
        self.awaited.iter().chain(fronts).map(|entry| entry.device)
    }
}
