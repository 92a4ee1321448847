//! Look-ups in the shared libraries that the process has loaded.

use std::ffi::{CStr, CString, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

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

/// The paths of all the loaded libraries.
pub(super) fn all() -> Vec<CString> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, paths: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record, and `paths` is the vector below.
        unsafe {
            if !(*info).dlpi_name.is_null() {
                (*paths.cast::<Vec<CString>>()).push(CStr::from_ptr((*info).dlpi_name).to_owned());
            }
        }
        0
    }
    let mut paths = Vec::new();
    // SAFETY: `add` runs only during this call.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut paths).cast()) };
    paths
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
