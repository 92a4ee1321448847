//! The caller's side of a transfer.

use std::any::Any;
use std::fmt;
use std::ptr::NonNull;
use std::sync::Arc;

use gangway_hal::{ElementType, ErrorKind, HostBytes, Result, SharedData, bail};

use super::slice::Slice;

/// Memory that the runtime cannot address itself, such as a Java array. Positions are those of [`Section::start`].
pub trait HostData {
    /// Fills `target` with the bytes from `position` on.
    fn read(&self, position: u64, target: &mut [u8]) -> Result<()>;

    /// Stores `source` from `position` on.
    fn write(&self, position: u64, source: &[u8]) -> Result<()>;

    /// A way to use `bytes` from `position` on where they are, if there is one and they are aligned like this.
    fn lend(&self, position: u64, bytes: u64, alignment: u64) -> Option<Box<dyn Pinnable + '_>>;

    /// A way for other threads too to copy `bytes` from `position` on. It matters for data that cannot be lent.
    fn share(&self, _position: u64, _bytes: u64) -> Option<Box<dyn SharedData + '_>> {
        None
    }

    /// These bytes, if they stay where they are for as long as the result is kept, however the caller goes on.
    fn lasting(&self, _position: u64, _bytes: u64) -> Result<Option<HostBytes>> {
        Ok(None)
    }

    /// A number that is the same, in every call, for all data that may share bytes at the same positions.
    fn alias_class(&self) -> u64 {
        Section::ADDRESS_SPACE
    }

    /// What a mapping must hold so that no other data takes this data's identity.
    fn anchor(&self) -> Result<Option<Arc<dyn Any + Send + Sync>>>;
}

/// Some of the caller's memory, which can be held in place for a short while.
///
/// # Safety
///
/// Between `pin` and `unpin`, the address must lead to all the bytes that were asked for.
pub unsafe trait Pinnable {
    /// Holds the bytes in place. Until `unpin`, this thread may not wait, or use a [`HostData`].
    fn pin(&self) -> Result<NonNull<u8>>;

    /// Lets go of what `pin` returned.
    fn unpin(&self, _start: NonNull<u8>) {}

    /// Whether a garbage collector moves it between pins. If not, the limits on a thread that has pinned it fall away.
    fn may_move(&self) -> bool {
        true
    }
}

/// Memory that never moves.
pub struct FixedAddress(NonNull<u8>);

impl FixedAddress {
    /// The memory at `start`, unless that is not aligned.
    ///
    /// # Safety
    ///
    /// The bytes that were asked for must be at `start` for `'a`.
    pub unsafe fn at<'a>(start: *mut u8, alignment: u64) -> Option<Box<dyn Pinnable + 'a>> {
        let start = NonNull::new(start).filter(|start| (start.addr().get() as u64).is_multiple_of(alignment))?;
        Some(Box::new(Self(start)))
    }
}

// SAFETY: the caller of `at` vouches for the address.
unsafe impl Pinnable for FixedAddress {
    fn pin(&self) -> Result<NonNull<u8>> {
        Ok(self.0)
    }

    fn may_move(&self) -> bool {
        false
    }
}

/// The identity and the shape of some of the caller's data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    /// The array that it lies in, or [`Section::ADDRESS_SPACE`].
    pub space: u64,
    /// Its first byte's position in that space.
    pub start: u64,
    pub bytes: u64,
    pub element: ElementType,
    /// Whether it is in the opposite of the native byte order.
    pub swapped: bool,
    pub read_only: bool,
    /// Whether its caller has asked to see the bytes as this type, whatever type they are mapped as.
    pub is_view: bool,
}

impl Section {
    /// The space in which a position is an address.
    pub const ADDRESS_SPACE: u64 = 0;

    pub(crate) fn end(&self) -> u64 {
        self.start + self.bytes
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.space == other.space && self.start.max(other.start) < self.end().min(other.end())
    }

    /// Whether the two could not be mapped side by side.
    pub(crate) fn touches(&self, other: &Self) -> bool {
        self.overlaps(other) || (self.space, self.start) == (other.space, other.start)
    }

    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.space == other.space && self.start <= other.start && other.end() <= self.end()
    }

    /// Whether its elements change on the way to a device. Single bytes have no order.
    pub(crate) fn needs_swap(&self) -> bool {
        self.swapped && self.element != ElementType::Byte
    }

    /// Refuses `other`, which touches this section, if it sees other elements in the same bytes.
    pub(crate) fn check_same_view(&self, other: &Self) -> Result<()> {
        let in_step = self.start.abs_diff(other.start).is_multiple_of(self.element.bytes());
        let is_plain_view = (self.is_view || other.is_view) && !self.needs_swap() && !other.needs_swap();
        if !is_plain_view && (self.element != other.element || self.needs_swap() != other.needs_swap() || !in_step) {
            bail!(Data, "{other} views the bytes of {self} as another type; use one type while the data is mapped");
        }
        Ok(())
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        if self.read_only {
            let message = format!("{self} is read-only, but the call would copy back to it; use copyIn()");
            return Err(crate::Error::new(ErrorKind::ReadOnly, message));
        }
        Ok(())
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.element.bytes();
        if self.space == Self::ADDRESS_SPACE {
            write!(f, "{}[{}] at {:#x}", self.element, self.bytes / size, self.start)
        } else {
            write!(f, "{}[{}..{}]", self.element, self.start / size, self.end() / size)
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Slice(Slice<'a>),
    Foreign(&'a dyn HostData),
}

/// A section together with the way to its bytes.
#[derive(Clone, Copy)]
pub(crate) struct HostSection<'a> {
    pub section: Section,
    pub(super) owner: Owner<'a>,
}

impl HostSection<'_> {
    /// The size of the buffer that swapped elements pass through; a multiple of every element size.
    const SWAP_BYTES: usize = 64 << 10;

    pub fn data(&self) -> &dyn HostData {
        match &self.owner {
            Owner::Slice(slice) => slice,
            Owner::Foreign(data) => *data,
        }
    }

    pub fn writable(&self) -> Result<&Self> {
        self.section.check_writable().map(|()| self)
    }

    /// `bytes` from `offset` on, both in whole elements.
    pub fn part(&self, offset: u64, bytes: u64) -> Self {
        Self { section: Section { start: self.section.start + offset, bytes, ..self.section }, ..*self }
    }

    /// Copies the section to `target`, in native byte order.
    pub fn read(&self, target: &mut [u8]) -> Result<()> {
        self.data().read(self.section.start, target)?;
        if self.section.needs_swap() {
            self.swap(target);
        }
        Ok(())
    }

    /// Overwrites the section with `source`, which is in native byte order.
    pub fn write(&self, source: &[u8]) -> Result<()> {
        if !self.section.needs_swap() {
            return self.data().write(self.section.start, source);
        }
        let positions = (self.section.start..).step_by(Self::SWAP_BYTES);
        source.chunks(Self::SWAP_BYTES).zip(positions).try_for_each(|(chunk, position)| {
            let mut swapped = chunk.to_vec();
            self.swap(&mut swapped);
            self.data().write(position, &swapped)
        })
    }

    fn swap(&self, bytes: &mut [u8]) {
        // A constant size lets the compiler vectorise the reversal.
        fn reverse_each<const SIZE: usize>(bytes: &mut [u8]) {
            bytes.as_chunks_mut::<SIZE>().0.iter_mut().for_each(|element| element.reverse());
        }
        match self.section.element.bytes() {
            2 => reverse_each::<2>(bytes),
            4 => reverse_each::<4>(bytes),
            _ => reverse_each::<8>(bytes),
        }
    }
}
