//! Look-ups and changes in the shared libraries that the process has loaded.

use std::ffi::{CStr, CString, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::slice;
use std::sync::atomic::{AtomicUsize, Ordering};

const WORD: usize = size_of::<usize>();
#[cfg(target_pointer_width = "64")]
type Segment = libc::Elf64_Phdr;
#[cfg(target_pointer_width = "32")]
type Segment = libc::Elf32_Phdr;

/// The path of the library that holds this address.
pub(super) fn holding(address: usize) -> Option<CString> {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` only compares the address. On success it fills `info`, whose name, if any, is a C string.
    unsafe {
        let found = libc::dladdr(address as *const c_void, info.as_mut_ptr()) != 0;
        let name = info.assume_init().dli_fname;
        (found && !name.is_null()).then(|| CStr::from_ptr(name).to_owned())
    }
}

/// Calls `visit` with the path, the load address and the segments of each loaded library.
fn for_each(mut visit: impl FnMut(&CStr, usize, &[Segment])) {
    type Visit<'a> = &'a mut dyn FnMut(&CStr, usize, &[Segment]);
    unsafe extern "C" fn step(info: *mut libc::dl_phdr_info, _: usize, visit: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record, and `visit` is the closure below.
        unsafe {
            let (info, visit) = (&*info, &mut *visit.cast::<Visit<'_>>());
            if !info.dlpi_name.is_null() {
                let segments = slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
                visit(CStr::from_ptr(info.dlpi_name), info.dlpi_addr as usize, segments);
            }
        }
        0
    }
    let mut visit: Visit<'_> = &mut visit;
    // SAFETY: `step` runs only during this call.
    unsafe { libc::dl_iterate_phdr(Some(step), (&raw mut visit).cast()) };
}

/// The paths of all the loaded libraries.
pub(super) fn all() -> Vec<CString> {
    let mut paths = Vec::new();
    for_each(|path, _, _| paths.push(path.to_owned()));
    paths
}

/// Loads a driver for good, with every function that it imports looked up now. Its failure is the ICD loader's to tell.
pub(super) fn open_bound(library: &CStr) {
    // SAFETY: the ICD loader is about to load it anyway.
    unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL) };
}

/// Has the `chosen` libraries call the function `to` wherever they have imported `from`. The two must have one type.
pub(super) fn redirect(chosen: impl Fn(&CStr) -> bool, from: usize, to: usize) {
    // SAFETY: it has no precondition.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    for_each(|path, base, segments| {
        let span = |segment: &Segment| {
            let start = base + segment.p_vaddr as usize;
            start..start + segment.p_filesz as usize
        };
        // The loader has made the whole pages of this segment read-only.
        let sealed = segments.iter().find(|segment| segment.p_type == libc::PT_GNU_RELRO).map_or(0..0, |segment| {
            let start = span(segment).start;
            start / page * page..(start + segment.p_memsz as usize) / page * page
        });
        let is_data = |segment: &&Segment| segment.p_type == libc::PT_LOAD && segment.p_flags & libc::PF_W != 0;
        for data in segments.iter().filter(|_| chosen(path)).filter(is_data).map(span) {
            for address in (data.start.next_multiple_of(WORD)..data.end / WORD * WORD).step_by(WORD) {
                // SAFETY: it is an aligned word of a library that cannot be unloaded while it is visited. The store
                // comes only once its page is writable, and puts one function in the place of its like.
                unsafe {
                    let word = AtomicUsize::from_ptr(address as *mut usize);
                    let protect = |how| {
                        !sealed.contains(&address) || libc::mprotect((address / page * page) as _, page, how) == 0
                    };
                    if word.load(Ordering::Relaxed) == from && protect(libc::PROT_READ | libc::PROT_WRITE) {
                        word.store(to, Ordering::Relaxed);
                        protect(libc::PROT_READ);
                    }
                }
            }
        }
    });
}

/// A symbol of a library that is loaded already. The library then stays loaded for good.
pub(super) fn symbol(library: &CStr, name: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: the handle is open, and `name` is a C string.
    NonNull::new(unsafe { libc::dlsym(pin(library)?.as_ptr(), name.as_ptr()) })
}

/// Keeps our handlers for SIGFPE and for exit in memory, even if a class loader unloads this library.
pub(super) fn pin_this_library() {
    if let Some(library) = holding(pin_this_library as fn() as usize) {
        pin(&library);
    }
}

fn pin(library: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: with `RTLD_NOLOAD` nothing is loaded, so no initializer runs.
    NonNull::new(unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE) })
}
