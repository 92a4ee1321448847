//! The waiting tasks, in the order in which they will start.

use std::collections::BTreeMap;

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

/// The tasks that need the same device, by rank. The lowest starts first.
type Line<T> = BTreeMap<i64, Entry<T>>;

/// A task's rank is its number, or a negative one once it has been hurried. Each step takes logarithmic time.
pub(super) struct Backlog<T> {
    /// The line for any device, and then one for each.
    lines: Box<[Line<T>]>,
    /// The ranks of the tasks that a running task waits for. The last comes first, so nested waits go depth first.
    hurried: BTreeMap<u64, i64>,
    lowest_rank: i64,
}

fn line_of(device: Option<u16>) -> usize {
    device.map_or(0, |device| usize::from(device) + 1)
}

impl<T> Backlog<T> {
    pub(super) fn new(devices: u16) -> Self {
        Self { lines: (0..=devices).map(|_| Line::new()).collect(), hurried: BTreeMap::new(), lowest_rank: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.lines.iter().map(Line::len).sum()
    }

    pub(super) fn push(&mut self, entry: Entry<T>) {
        self.lines[line_of(entry.device)].insert(entry.lineage.number as i64, entry);
    }

    /// The next task that `device` may run.
    pub(super) fn take(&mut self, device: u16) -> Option<Entry<T>> {
        let front = |line: usize| Some((*self.lines[line].first_key_value()?.0, line));
        let (_, line) = [None, Some(device)].map(line_of).into_iter().filter_map(front).min()?;
        let (_, entry) = self.lines[line].pop_first()?;
        self.hurried.remove(&entry.lineage.number);
        Some(entry)
    }

    pub(super) fn remove(&mut self, number: u64) -> Option<Entry<T>> {
        let rank = self.hurried.remove(&number).unwrap_or(number as i64);
        self.lines.iter_mut().find_map(|line| line.remove(&rank))
    }

    /// Moves a task to the front. False if it is not waiting.
    pub(super) fn hurry(&mut self, number: u64) -> bool {
        let Some(entry) = self.remove(number) else { return false };
        self.lowest_rank -= 1;
        self.hurried.insert(number, self.lowest_rank);
        self.lines[line_of(entry.device)].insert(self.lowest_rank, entry);
        true
    }

    /// For each line with a task, the device that it needs. Any device comes last, because any seat will do for it.
    pub(super) fn demands(&self) -> impl Iterator<Item = Option<u16>> {
        self.lines.iter().rev().filter_map(|line| Some(line.first_key_value()?.1.device))
    }
}
