//! Answers two calls of PoCL and LLVM in the C library's place, where mending afterwards would leave a moment of harm.

use std::ffi::{CStr, CString, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null_mut;

use libc::sigaction;

use super::{exit, icd, modules, signals};

type Destructor = unsafe extern "C" fn(*mut c_void);

unsafe extern "C" {
    fn __cxa_atexit(destructor: Destructor, object: *mut c_void, library: *mut c_void) -> c_int;
}

/// Their signal handlers are never in place.
unsafe extern "C" fn instead_of_sigaction(signal: c_int, new: *const sigaction, old: *mut sigaction) -> c_int {
    // SAFETY: the caller takes this for `sigaction`, whose pointers are null or valid.
    let (new, old) = unsafe { (new.as_ref().copied(), old.as_mut()) };
    let before = signals::answer(signal, new.as_ref());
    if let Some(old) = old {
        *old = before;
    }
    0
}

/// A compiler makes static objects as it first needs them, and the exit must destroy none before it has waited.
unsafe extern "C" fn instead_of_atexit(destructor: Destructor, object: *mut c_void, _library: *mut c_void) -> c_int {
    /// A handler that is added during the exit runs next, so this puts ours before the destructor.
    unsafe extern "C" fn give_way(deferred: *mut c_void) {
        // SAFETY: it is the box below, and a handler runs once. The destructor's library stays loaded for good.
        unsafe {
            let (destructor, object) = *Box::from_raw(deferred.cast::<(Destructor, *mut c_void)>());
            __cxa_atexit(destructor, object, null_mut());
        }
        exit::register();
    }
    // SAFETY: this library was pinned before any driver was loaded.
    unsafe { __cxa_atexit(give_way, Box::into_raw(Box::new((destructor, object))).cast(), null_mut()) }
}

fn is_known(library: &[u8]) -> bool {
    let name = library.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    ["libpocl", "libLLVM", "libclang-cpp"].iter().any(|known| name.starts_with(known.as_bytes()))
}

/// Opens the drivers that are known to take signals, ahead of the ICD loader, which would start them at once.
pub(super) fn before_drivers_start() {
    let name = |library: &Path| CString::new(library.as_os_str().as_bytes()).ok();
    let known = icd::libraries().into_iter().filter_map(|library| name(&library));
    for library in known.filter(|library| is_known(library.to_bytes())) {
        let before = modules::all();
        modules::open_bound(&library);
        // What was there before may serve others than the driver.
        let is_new = |path: &CStr| is_known(path.to_bytes()) && !before.iter().any(|old| **old == *path);
        modules::redirect(is_new, libc::sigaction as *const () as usize, instead_of_sigaction as *const () as usize);
        modules::redirect(is_new, __cxa_atexit as *const () as usize, instead_of_atexit as *const () as usize);
    }
}
