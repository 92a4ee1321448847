//! Keeps this library in memory until the process ends. The JVM unloads a library with its class loader, but parked
//! threads, signal handlers and a driver's callbacks outlive that.

use std::ffi::c_void;

use gangway_runtime::log;

pub(crate) fn stay_loaded() {
    if !pin(stay_loaded as *const c_void) {
        log!(Error, "the native library could not be pinned in memory, so its class loader must stay reachable");
    }
}

#[cfg(unix)]
fn pin(address: *const c_void) -> bool {
    // SAFETY: all zeros are null pointers, and `dladdr` fills in the name of a library that is loaded, as this one is.
    // With `RTLD_NOLOAD` no file is read, so it may be gone. The handle is never closed.
    unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address, &mut library) != 0
            && !libc::dlopen(library.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE).is_null()
    }
}

#[cfg(windows)]
fn pin(address: *const c_void) -> bool {
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, name: *const c_void, module: &mut *mut c_void) -> i32;
    }
    // SAFETY: with that flag the name is an address, which is compared and not read.
    unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, address, &mut std::ptr::null_mut()) != 0 }
}
