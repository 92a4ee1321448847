//! Lets a helper thread call the JVM, so that it can copy a part of an array that is not pinned.

use std::ptr;

use jni::{JNIEnv, JavaVM, sys};

/// # Safety
///
/// This thread must be attached to that JVM, and have no Java frames.
unsafe extern "system" fn detach(vm: *mut sys::JavaVM) {
    // SAFETY: the caller's promise.
    unsafe { (**vm).DetachCurrentThread.expect("the table is complete")(vm) };
}

/// A helper ends after a few idle seconds.
#[cfg(not(windows))]
fn detach_when_this_thread_ends(vm: *mut sys::JavaVM) {
    struct Attachment(*mut sys::JavaVM);

    impl Drop for Attachment {
        fn drop(&mut self) {
            // SAFETY: this thread was attached, and is ending.
            unsafe { detach(self.0) };
        }
    }

    thread_local! {
        static ATTACHMENT: std::cell::OnceCell<Attachment> = const { std::cell::OnceCell::new() };
    }
    ATTACHMENT.with(|attachment| _ = attachment.get_or_init(|| Attachment(vm)));
}

/// Windows drops thread-locals under the loader lock. Detaching waits for a collection, and that may wait for a new
/// thread, which needs the lock to start. The callbacks of fiber-local storage run before it is taken.
#[cfg(windows)]
fn detach_when_this_thread_ends(vm: *mut sys::JavaVM) {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn FlsAlloc(callback: unsafe extern "system" fn(*mut sys::JavaVM)) -> u32;
        fn FlsSetValue(slot: u32, value: *mut sys::JavaVM) -> i32;
    }
    static SLOT: std::sync::OnceLock<u32> = std::sync::OnceLock::new();
    // SAFETY: the slot is never freed, so the callback runs only on a thread that has set a value and is ending.
    unsafe { FlsSetValue(*SLOT.get_or_init(|| FlsAlloc(detach)), vm) };
}

/// This thread's environment, unless the JVM will not take another thread now.
pub(crate) fn env_of_this_thread(vm: &JavaVM) -> Option<JNIEnv<'_>> {
    vm.get_env().ok().or_else(|| {
        // `jni`'s own call cannot name the thread.
        let name = c"gangway-kernel".as_ptr().cast_mut();
        let mut arguments = sys::JavaVMAttachArgs { version: sys::JNI_VERSION_1_8, name, group: ptr::null_mut() };
        let (raw, mut env) = (vm.get_java_vm_pointer(), ptr::null_mut());
        // SAFETY: the JVM is the one that called this library, and it only reads the arguments.
        let status = unsafe { (**raw).AttachCurrentThreadAsDaemon?(raw, &raw mut env, (&raw mut arguments).cast()) };
        if status == sys::JNI_OK {
            detach_when_this_thread_ends(raw);
        }
        vm.get_env().ok()
    })
}
