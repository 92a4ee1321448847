//! The memory that is wrapped, on any device. Until its buffer is closed, that is the only way to it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use gangway_hal::{Result, bail};
use parking_lot::RwLock;

use super::Section;

/// The logarithm of a wrap's length, its start, and a number of its own. Among wraps of about one length, those that
/// reach into some bytes start near them.
type Key = (u32, u64, u64);

static OPEN: RwLock<BTreeMap<Key, Section>> = RwLock::new(BTreeMap::new());
/// A bit for each logarithm in `OPEN`. It changes under that lock.
static LENGTHS: AtomicU64 = AtomicU64::new(0);

/// One entry, until it is dropped.
pub(super) struct Registration(Option<Key>);

impl Registration {
    pub fn new(section: &Section) -> Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let Some(length) = section.bytes.checked_ilog2() else { return Ok(Self(None)) };
        let (mut open, key) = (OPEN.write(), (length, section.start, SERIAL.fetch_add(1, Ordering::Relaxed)));
        check(&open, section)?;
        open.insert(key, *section);
        LENGTHS.fetch_or(1 << length, Ordering::Relaxed);
        Ok(Self(Some(key)))
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let Some(key @ (length, ..)) = self.0 else { return };
        let mut open = OPEN.write();
        open.remove(&key);
        if open.range((length, 0, 0)..(length + 1, 0, 0)).next().is_none() {
            LENGTHS.fetch_and(!(1 << length), Ordering::Relaxed);
        }
    }
}

/// Refuses data that overlaps an open wrap, unless both are read-only.
#[inline]
pub(crate) fn check_unwrapped(section: &Section) -> Result<()> {
    let is_clear = section.space != Section::ADDRESS_SPACE || LENGTHS.load(Ordering::Relaxed) == 0;
    if is_clear { Ok(()) } else { check(&OPEN.read(), section) }
}

fn check(open: &BTreeMap<Key, Section>, section: &Section) -> Result<()> {
    let lengths = LENGTHS.load(Ordering::Relaxed);
    for length in (0..63).filter(|length| lengths >> length & 1 != 0) {
        let mut near = open.range((length, section.start.saturating_sub(2 << length), 0)..(length, section.end(), 0));
        if let Some((_, wrap)) = near.find(|(_, wrap)| wrap.overlaps(section) && !(wrap.read_only && section.read_only))
        {
            bail!(Data, "{section} overlaps the wrapped {wrap}; pass that DeviceBuffer, or close it first");
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use gangway_hal::ElementType;

    use super::*;

    #[test]
    fn exactly_the_overlaps_with_a_writer_are_refused() {
        let (mut random, mut open) = (fastrand::Rng::with_seed(1), Vec::<(Section, Registration)>::new());
        for _ in 0..20_000 {
            // No other test's data lies at such low addresses.
            let (start, bytes) = (random.u64(0..3000), random.u64(0..512) >> random.u32(0..9));
            let (element, read_only) = (ElementType::Byte, random.bool());
            let section = Section { space: 0, start, bytes, element, swapped: false, read_only, is_view: false };
            let clashes = open.iter().any(|(other, _)| other.overlaps(&section) && !(other.read_only && read_only));
            assert_eq!(check_unwrapped(&section).is_err(), clashes);
            open.extend(Registration::new(&section).map(|entry| (section, entry)));
            if open.len() > 20 {
                open.swap_remove(random.usize(..open.len()));
            }
        }
    }
}
