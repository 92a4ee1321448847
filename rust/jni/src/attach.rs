//! Lets a helper thread call the JVM, so that it can copy a part of an array that is not pinned.

use std::cell::OnceCell;
use std::ptr;

use jni::{JNIEnv, JavaVM, sys};

thread_local! {
    static ATTACHMENT: OnceCell<Attachment> = const { OnceCell::new() };
}

/// Detaches its thread when that ends, which a helper does after a few idle seconds.
struct Attachment(*mut sys::JavaVM);

impl Drop for Attachment {
    fn drop(&mut self) {
        // SAFETY: this thread was attached to that JVM, and has no Java frames.
        unsafe { (**self.0).DetachCurrentThread.expect("the table is complete")(self.0) };
    }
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
            ATTACHMENT.with(|attachment| _ = attachment.get_or_init(|| Attachment(raw)));
        }
        vm.get_env().ok()
    })
}
