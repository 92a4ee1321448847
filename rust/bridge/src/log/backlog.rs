//! Records that wait for a Java thread to deliver them.

use std::time::Duration;

use gangway_runtime::LogLevel;

use crate::shared;

const MAX_ENTRIES: usize = 8192;
const MAX_BYTES: usize = 4 << 20;
/// Errors and warnings may go this far beyond the limits, so that a flood of tracing does not push them out.
const SEVERE_FACTOR: usize = 2;
const MAX_TEXT_BYTES: usize = 256 << 10;

/// Which of `FlightEvents` an event is.
#[shared]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EventKind {
    Build,
    Transfer,
    Launch,
}

#[derive(Debug, PartialEq)]
pub enum Entry {
    Record(LogLevel, String),
    /// `amount` is bytes or indices; `flag` is "a variant" or "to the device".
    Event {
        kind: EventKind,
        kernel: String,
        device: String,
        amount: u64,
        flag: bool,
        duration: Duration,
    },
}

impl Entry {
    pub(super) fn record(level: LogLevel, mut text: String) -> Self {
        if text.len() > MAX_TEXT_BYTES {
            let end = (0..=MAX_TEXT_BYTES).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
            text = format!("{} [{} more bytes]", &text[..end], text.len() - end);
        }
        Self::Record(level, text)
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Record(_, text) => text.len(),
            Self::Event { kernel, device, .. } => kernel.len() + device.len(),
        }
    }
}

/// A bounded list of entries, each with its place in the order of all entries.
#[derive(Default)]
pub(super) struct Backlog {
    entries: Vec<(u64, Entry)>,
    bytes: usize,
    dropped: u64,
}

impl Backlog {
    pub(super) const fn new() -> Self {
        Self { entries: Vec::new(), bytes: 0, dropped: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn push(&mut self, place: u64, entry: Entry) {
        let factor =
            if matches!(entry, Entry::Record(level, _) if level <= LogLevel::Warning) { SEVERE_FACTOR } else { 1 };
        if self.entries.len() >= MAX_ENTRIES * factor || self.bytes >= MAX_BYTES * factor {
            self.dropped += 1;
        } else {
            self.bytes += entry.bytes();
            self.entries.push((place, entry));
        }
    }

    /// The entries of both in order, and how many were dropped.
    pub(super) fn merge(mut self, other: Self) -> (impl Iterator<Item = Entry>, u64) {
        self.entries.extend(other.entries);
        self.entries.sort_by_key(|&(place, _)| place);
        (self.entries.into_iter().map(|(_, entry)| entry), self.dropped + other.dropped)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(level: LogLevel, text: &str) -> Entry {
        Entry::record(level, text.to_owned())
    }

    #[test]
    fn a_flood_is_bounded_and_counted_and_leaves_room_for_errors() {
        let mut backlog = Backlog::new();
        for place in 0..10_000 {
            backlog.push(place, record(LogLevel::Trace, "call"));
        }
        backlog.push(10_000, record(LogLevel::Error, "failure"));
        let (entries, dropped) = backlog.merge(Backlog::new());
        let entries: Vec<_> = entries.collect();
        assert_eq!((entries.len(), dropped), (8193, 10_000 - 8192));
        assert_eq!(entries[8192], record(LogLevel::Error, "failure"));
    }

    #[test]
    fn long_records_are_cut_between_characters_and_bounded_in_bytes() {
        let mut backlog = Backlog::new();
        for place in 0..20 {
            backlog.push(place, record(LogLevel::Info, &"€".repeat(100_000)));
        }
        let (mut entries, dropped) = backlog.merge(Backlog::new());
        assert_eq!(dropped, 4);
        assert!(matches!(entries.next(), Some(Entry::Record(_, text)) if text.ends_with("€ [37857 more bytes]")));
    }

    #[test]
    fn merging_restores_the_order() {
        let (mut own, mut foreign) = (Backlog::new(), Backlog::new());
        own.push(0, record(LogLevel::Info, "a"));
        foreign.push(1, record(LogLevel::Info, "b"));
        own.push(2, record(LogLevel::Info, "c"));
        assert!(own.merge(foreign).0.eq(["a", "b", "c"].map(|text| record(LogLevel::Info, text))));
    }
}
