//! Stacks for a driver's code, whose overflow would end the process. They are address space until they are used.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

const LARGE_BYTES: usize = 256 << 20;
/// What a thread gets if it does not ask.
const USUAL_BYTES: usize = if cfg!(target_env = "musl") {
    128 << 10
} else if cfg!(target_os = "macos") {
    512 << 10
} else if cfg!(windows) {
    1 << 20
} else {
    8 << 20
};

/// Whether address space costs nothing.
static IS_ROOMY: LazyLock<bool> = LazyLock::new(|| {
    let read = |path| std::fs::read_to_string(path).unwrap_or_default();
    let is_bounded = |line: &str| line.starts_with("Max address space") && line.matches("unlimited").count() < 2;
    size_of::<usize>() == 8
        && read("/proc/sys/vm/overcommit_memory").trim() != "2"
        && !read("/proc/self/limits").lines().any(is_bounded)
});

/// Compilers recurse deeply, and a Java thread may have a stack of a few hundred KiB.
pub(super) fn compiler_bytes() -> usize {
    if *IS_ROOMY { LARGE_BYTES } else { LARGE_BYTES / 4 }
}

/// Whether drivers were started with large stacks. A glibc before 2.18 has no call for that.
static WERE_WIDENED: AtomicBool = AtomicBool::new(false);

/// What the private arrays of one group may take on a CPU driver's thread.
pub(crate) fn private_bytes() -> u64 {
    (if WERE_WIDENED.load(Ordering::Relaxed) { LARGE_BYTES / 2 } else { USUAL_BYTES }) as u64
}

/// Those of a group that Gangway chooses leave room on any driver's stack.
pub(crate) const CHOSEN_PRIVATE_BYTES: u64 = USUAL_BYTES as u64 / 2;

/// Runs `work`, and gives a large stack to each thread that is started meanwhile and asks for no size. A CPU driver
/// runs a whole group on one such thread.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn widened<R>(work: impl FnOnce() -> R) -> R {
    use libc::{c_int, pthread_attr_t};
    use parking_lot::Mutex;

    /// How many calls are running, and the size before the first.
    static STATE: Mutex<(usize, usize)> = Mutex::new((0, 0));

    /// Changes the default size, and gives the one before.
    fn exchange(new: impl FnOnce(usize) -> usize) -> Option<usize> {
        type Access = unsafe extern "C" fn(*mut pthread_attr_t) -> c_int;
        // SAFETY: both have that signature, and are looked up since glibc 2.17 lacks them. The attributes are used
        // only once the first has filled them in.
        unsafe {
            let find = |name: &std::ffi::CStr| {
                std::mem::transmute::<*mut libc::c_void, Option<Access>>(libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()))
            };
            let (get, set) = find(c"pthread_getattr_default_np").zip(find(c"pthread_setattr_default_np"))?;
            let (mut attributes, mut old) = (std::mem::zeroed(), 0);
            (get(&mut attributes) == 0).then(|| {
                libc::pthread_attr_getstacksize(&attributes, &mut old);
                libc::pthread_attr_setstacksize(&mut attributes, new(old));
                set(&mut attributes);
                libc::pthread_attr_destroy(&mut attributes);
                old
            })
        }
    }

    if !super::is_enabled() || !*IS_ROOMY {
        return work();
    }
    let mut state = STATE.lock();
    if state.0 == 0 {
        let before = exchange(|old| old.max(LARGE_BYTES));
        WERE_WIDENED.store(before.is_some(), Ordering::Relaxed);
        state.1 = before.unwrap_or(USUAL_BYTES);
    }
    state.0 += 1;
    drop(state);
    let result = work();
    let mut state = STATE.lock();
    state.0 -= 1;
    if state.0 == 0 {
        exchange(|_| state.1);
    }
    result
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn widened<R>(work: impl FnOnce() -> R) -> R {
    work()
}
