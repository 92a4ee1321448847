//! The host device's memory, and copies that use every core.

use std::alloc::{self, Layout};
use std::any::Any;
use std::ptr::{self, NonNull};
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering};

use gangway_hal::{HostBytes, Memory, Pattern, Result, View, error};
use memmap2::MmapMut;

use super::body;

const CACHE_LINE: usize = 64;
/// From this size on, memory comes straight from the system: it is zeroed lazily and goes back when it is freed.
const MAP_FROM: usize = 256 << 10;
/// One thread's share of a copy at a time. Anything under two shares is not worth a wake-up.
const SHARE_BYTES: usize = 512 << 10;

pub(super) struct HostMemory {
    start: NonNull<u8>,
    bytes: usize,
    origin: Origin,
}

enum Origin {
    Heap(Layout),
    Pages { _mapping: MmapMut },
    Shared { _bytes: HostBytes },
}

// SAFETY: it owns its bytes, and the callers of a back end keep a writer apart from every other user of them.
unsafe impl Send for HostMemory {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub fn new(bytes: u64) -> Result<Self> {
        let allocate = |bytes| if bytes < MAP_FROM { Self::from_heap(bytes) } else { Self::from_pages(bytes) };
        usize::try_from(bytes)
            .ok()
            .and_then(allocate)
            .ok_or_else(|| error!(Device, "the system refused {bytes} bytes of memory; free some, or map less"))
    }

    /// Some of the caller's memory, as the host's.
    pub fn shared(bytes: HostBytes) -> Self {
        Self { start: bytes.start(), bytes: bytes.length(), origin: Origin::Shared { _bytes: bytes } }
    }

    fn from_heap(bytes: usize) -> Option<Self> {
        let layout = Layout::from_size_align(bytes.max(1), CACHE_LINE).ok()?;
        // SAFETY: the layout's size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        Some(Self { start, bytes, origin: Origin::Heap(layout) })
    }

    fn from_pages(bytes: usize) -> Option<Self> {
        // Arrays that all start on a page boundary compete for the same cache sets.
        static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
        let stagger = ALLOCATIONS.fetch_add(1, Ordering::Relaxed) % 8 * 7 * CACHE_LINE;
        let mut mapping = MmapMut::map_anon(bytes.checked_add(stagger)?).ok()?;
        #[cfg(target_os = "linux")]
        // Only a hint: without huge pages the memory works all the same.
        let _ = mapping.advise(memmap2::Advice::HugePage);
        let start = NonNull::from(&mut mapping[stagger..]).cast();
        Some(Self { start, bytes, origin: Origin::Pages { _mapping: mapping } })
    }

    fn range(&self, offset: u64, bytes: u64) -> *mut [u8] {
        assert!(offset.checked_add(bytes).is_some_and(|end| end <= self.bytes as u64), "a view outside its memory");
        ptr::slice_from_raw_parts_mut(self.start.as_ptr().wrapping_add(offset as usize), bytes as usize)
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if let Origin::Heap(layout) = self.origin {
            // SAFETY: `start` came from the global allocator with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), layout) }
        }
    }
}

impl Memory for HostMemory {
    fn write(&self, offset: u64, bytes: u64, fill: &mut dyn FnMut(&mut [u8]) -> Result<()>) -> Result<()> {
        // SAFETY: the range is inside the initialised allocation, and nothing else uses memory that is being written.
        fill(unsafe { &mut *self.range(offset, bytes) })
    }

    fn read(&self, offset: u64, bytes: u64, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        // SAFETY: the range is inside the initialised allocation, and nothing writes memory that is being read.
        take(unsafe { &*self.range(offset, bytes) })
    }

    fn starts_zeroed(&self) -> bool {
        !matches!(self.origin, Origin::Shared { .. })
    }

    fn native_handle(&self) -> u64 {
        self.start.as_ptr().expose_provenance() as u64
    }
}

/// The bytes of a view that is not empty.
fn bytes_of(view: &View) -> *mut [u8] {
    let memory: &dyn Any = view.memory.as_deref().expect("it is not empty");
    memory.downcast_ref::<HostMemory>().expect("the memory is the host's").range(view.offset, view.bytes)
}

pub(super) fn upload(source: &HostBytes, target: &View) {
    assert_eq!(source.length() as u64, target.bytes);
    // SAFETY: both have that length, and a command's two sides are apart and its own while it runs.
    unsafe { copy(source.start().as_ptr(), bytes_of(target).cast(), source.length()) }
}

pub(super) fn download(source: &View, target: &HostBytes) {
    assert_eq!(source.bytes, target.length() as u64);
    // SAFETY: as in `upload`.
    unsafe { copy(bytes_of(source).cast(), target.start().as_ptr(), target.length()) }
}

pub(super) fn copy_view(source: &View, target: &View) {
    assert_eq!(source.bytes, target.bytes);
    // SAFETY: as in `upload`.
    unsafe { copy(bytes_of(source).cast(), bytes_of(target).cast(), source.bytes as usize) }
}

pub(super) fn fill(target: &View, pattern: Pattern) {
    let start = bytes_of(target).expose_provenance();
    in_shares(target.bytes as usize, |offset, count| {
        // SAFETY: the shares are disjoint parts of the range, which nothing else uses while it is written.
        pattern.fill(unsafe { slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(start + offset), count) });
    });
}

/// Copies `bytes` from `source` to `target`, on every core if they are many.
///
/// # Safety
///
/// As for [`ptr::copy_nonoverlapping`].
pub unsafe fn copy(source: *const u8, target: *mut u8, bytes: usize) {
    let (source, target) = (source.expose_provenance(), target.expose_provenance());
    in_shares(bytes, |offset, count| {
        let (from, to) = (source + offset, target + offset);
        // SAFETY: the shares are disjoint parts of the ranges that the caller vouches for.
        unsafe { ptr::with_exposed_provenance_mut::<u8>(to).copy_from_nonoverlapping(from as *const u8, count) }
    });
}

/// Calls `work(offset, count)` for consecutive parts of `bytes`.
fn in_shares(bytes: usize, work: impl Fn(usize, usize) + Sync) {
    if bytes < 2 * SHARE_BYTES {
        return work(0, bytes);
    }
    body::for_each_part(bytes.div_ceil(SHARE_BYTES), &|part| {
        let offset = part * SHARE_BYTES;
        work(offset, SHARE_BYTES.min(bytes - offset));
    });
}
