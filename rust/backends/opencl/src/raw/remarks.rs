//! What a driver tells a context's callback, which is often more than its status says.
//!
//! Oclgrind mixes up the callback's pointers, so none but the text is followed, and all contexts share one record.

use std::ffi::{CStr, c_char, c_void};
use std::panic;
use std::time::{Duration, Instant};

use gangway_hal::log;
use parking_lot::Mutex;

/// An older remark is unlikely to be about the failure at hand.
const FRESH: Duration = Duration::from_secs(5);

static LAST: Mutex<Option<(Instant, String)>> = Mutex::new(None);

/// The last remark, unless it is old or has been taken.
pub(crate) fn take_remark() -> Option<String> {
    LAST.lock().take().filter(|(time, _)| time.elapsed() < FRESH).map(|(_, text)| text)
}

/// # Safety
/// `text` is null or a C string.
pub(super) unsafe extern "C" fn hear(text: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {
    if text.is_null() {
        return;
    }
    // SAFETY: the caller's promise.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy().split_whitespace().collect::<Vec<_>>().join(" ");
    *LAST.lock() = Some((Instant::now(), text.clone()));
    // A sink's panic must not unwind into the driver.
    let _ = panic::catch_unwind(|| log!(Warning, "the OpenCL driver says: {text}"));
}
