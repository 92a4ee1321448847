//! Answers the `sigaction` calls of PoCL and LLVM, so that their handlers are never in place, even for a moment.

use std::ffi::{CString, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use libc::sigaction;

use super::{icd, modules, signals};

unsafe extern "C" fn instead_of_sigaction(signal: c_int, new: *const sigaction, old: *mut sigaction) -> c_int {
    // SAFETY: the caller takes this for `sigaction`, whose pointers are null or valid.
    let (new, old) = unsafe { (new.as_ref().copied(), old.as_mut()) };
    let before = signals::answer(signal, new.as_ref());
    if let Some(old) = old {
        *old = before;
    }
    0
}

fn takes_signals(library: &[u8]) -> bool {
    let name = library.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    name.starts_with(b"libpocl") || name.starts_with(b"libLLVM")
}

/// Opens the drivers that are known to take signals, ahead of the ICD loader, which would start them at once.
pub(super) fn before_drivers_start() {
    let name = |library: &Path| CString::new(library.as_os_str().as_bytes()).ok();
    let known = icd::libraries().into_iter().filter_map(|library| name(&library));
    for library in known.filter(|library| takes_signals(library.to_bytes())) {
        let before = modules::all();
        modules::open_bound(&library);
        let (real, ours) = (libc::sigaction as *const () as usize, instead_of_sigaction as *const () as usize);
        // What was there before may serve others than the driver.
        modules::redirect(
            |path| takes_signals(path.to_bytes()) && !before.iter().any(|old| **old == *path),
            real,
            ours,
        );
    }
}
