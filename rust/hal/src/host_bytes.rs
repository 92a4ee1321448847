//! Memory of the process that commands use while their caller goes on.

use std::any::Any;
use std::ptr::NonNull;
use std::sync::Arc;

use crate::{Result, error};

/// Initialised bytes at a fixed address. Clones are the same bytes, and keep their owner.
#[derive(Clone)]
pub struct HostBytes {
    start: NonNull<u8>,
    length: usize,
    _owner: Option<Arc<dyn Any + Send + Sync>>,
}

// SAFETY: it is only an address, and whoever follows that must keep a writer apart from every other user.
unsafe impl Send for HostBytes {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostBytes {}

impl HostBytes {
    /// # Safety
    /// The bytes must be there while `owner` lives or, without one, for as long as the result is used.
    pub unsafe fn new(start: NonNull<u8>, length: usize, owner: Option<Arc<dyn Any + Send + Sync>>) -> Self {
        Self { start, length, _owner: owner }
    }

    /// New bytes from the heap.
    pub fn zeroed(length: usize) -> Result<Self> {
        const CACHE_LINE_BYTES: usize = 64;
        let mut bytes = Vec::<u8>::new();
        let padded = length.saturating_add(CACHE_LINE_BYTES);
        bytes.try_reserve_exact(padded).map_err(|_| error!(Device, "the host has no memory for {length} bytes"))?;
        bytes.resize(padded, 0);
        let first = bytes.as_ptr().align_offset(CACHE_LINE_BYTES);
        let start = NonNull::new(bytes.as_mut_ptr().wrapping_add(first)).expect("a vector's pointer is not null");
        Ok(Self { start, length, _owner: Some(Arc::new(bytes)) })
    }

    pub fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn part(&self, offset: usize, length: usize) -> Self {
        assert!(offset <= self.length && length <= self.length - offset, "a part outside its bytes");
        // SAFETY: the offset is inside the bytes, or at their end.
        Self { start: unsafe { self.start.add(offset) }, length, _owner: self._owner.clone() }
    }
}
