//! A device's table of mapped sections.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use gangway_hal::{Result, bail};

use super::{Section, Span};

/// Orders mappings by space and position. Empty ones, which overlap nothing, are kept apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    space: u64,
    is_empty: bool,
    start: u64,
}

impl Key {
    pub fn of(section: &Section) -> Self {
        Self { space: section.space, is_empty: section.bytes == 0, start: section.start }
    }
}

pub(crate) struct Mapping {
    pub section: Section,
    pub span: Span,
    /// The open data regions that name it.
    pub structured: u64,
    /// The `enter` calls that no `exit` has undone.
    pub dynamic: u64,
    /// See [`super::HostData::anchor`].
    pub _anchor: Option<Arc<dyn Any + Send + Sync>>,
}

impl Mapping {
    /// The storage of `section`, which lies inside it.
    pub fn span_of(&self, section: &Section) -> Span {
        self.span.locate(&self.section, section)
    }
}

/// The mappings never overlap, so a look-up is one search of a B-tree.
#[derive(Default)]
pub(crate) struct Table(BTreeMap<Key, Mapping>);

impl Table {
    /// The mapping that `section` lies in, if any. It is an error if it partly overlaps one, or has another type.
    pub fn find(&self, section: &Section) -> Result<Option<&Mapping>> {
        if section.bytes == 0 {
            let around = || self.last_from(section.space, section.start).filter(|m| m.section.contains(section));
            return Ok(self.0.get(&Key::of(section)).or_else(around));
        }
        // Most sections start where their mapping does, and a plain look-up is quicker than one for a neighbour.
        let candidate = self.0.get(&Key::of(section)).or_else(|| self.last_from(section.space, section.end() - 1));
        let Some(mapping) = candidate.filter(|mapping| mapping.section.overlaps(section)) else { return Ok(None) };
        mapping.section.check_same_view(section)?;
        if !mapping.section.contains(section) {
            bail!(Data, "{section} partly overlaps the mapped {}; map all of it first, or unmap that", mapping.section);
        }
        Ok(Some(mapping))
    }

    /// As [`Table::find`], for data that must be there.
    pub fn require(&self, section: &Section) -> Result<&Mapping> {
        self.find(section)?.ok_or_else(|| Self::absent(section))
    }

    pub fn absent(section: &Section) -> crate::Error {
        gangway_hal::error!(Data, "{section} is not present on the device; map it first with data(..) or enter(..)")
    }

    pub fn already_present(section: &Section) -> crate::Error {
        gangway_hal::error!(Data, "{section} is already present on the device; add isPresentOr to use it as it is")
    }

    /// The last mapping of `space` that is not empty and starts at or before `position`.
    fn last_from(&self, space: u64, position: u64) -> Option<&Mapping> {
        let (key, mapping) = self.0.range(..=Key { space, is_empty: false, start: position }).next_back()?;
        (key.space == space && !key.is_empty).then_some(mapping)
    }

    pub fn get(&mut self, key: Key) -> Option<&mut Mapping> {
        self.0.get_mut(&key)
    }

    pub fn insert(&mut self, mapping: Mapping) {
        gangway_hal::log!(Debug, "mapped {} ({} bytes)", mapping.section, mapping.section.bytes);
        self.0.insert(Key::of(&mapping.section), mapping);
    }

    pub fn remove(&mut self, key: Key) -> Option<Mapping> {
        let mapping = self.0.remove(&key)?;
        gangway_hal::log!(Debug, "unmapped {} ({} bytes)", mapping.section, mapping.section.bytes);
        Some(mapping)
    }

    pub fn keys_in(&self, space: u64) -> Vec<Key> {
        let all = Key { space, is_empty: false, start: 0 }..=Key { space, is_empty: true, start: u64::MAX };
        self.0.range(all).map(|(key, _)| *key).collect()
    }
}

/// Absent sections of one call that overlap, and so share one piece of storage.
pub(crate) struct Cluster {
    /// From the first byte of any member to the last.
    pub extent: Section,
    /// The callers' indices; first that of the longest among those that start first.
    pub members: Vec<usize>,
}

/// Groups indexed sections that overlap or contain each other. It is an error if two such differ in type.
pub(crate) fn clusters(sections: impl Iterator<Item = (usize, Section)>) -> Result<Vec<Cluster>> {
    let mut sections: Vec<_> = sections.collect();
    sections.sort_by_key(|(_, section)| (Key::of(section), std::cmp::Reverse(section.bytes)));
    let mut clusters: Vec<Cluster> = Vec::new();
    for (index, section) in sections {
        match clusters.last_mut() {
            Some(Cluster { extent, members }) if extent.overlaps(&section) => {
                extent.check_same_view(&section)?;
                extent.bytes = extent.end().max(section.end()) - extent.start;
                members.push(index);
            }
            Some(Cluster { extent, members }) if Key::of(extent) == Key::of(&section) => members.push(index),
            _ => clusters.push(Cluster { extent: section, members: vec![index] }),
        }
    }
    Ok(clusters)
}
