//! The JNI function table, and references that release themselves.

use std::ffi::{CStr, CString};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::sync::{Mutex, PoisonError};

use jni_sys::{_jobject, JNI_OK, JNI_VERSION_1_2, JNIEnv, JavaVM, jint, jobject};

use super::{Error, Result};

/// Calls an entry of the function table. All that this crate uses are in JNI 1.2.
macro_rules! call {
    ($env:expr, $function:ident $(, $argument:expr)*) => {
        ((**$env.as_ptr()).v1_2.$function)($env.as_ptr() $(, $argument)*)
    };
}
pub(super) use call;

/// The current thread's `JNIEnv`, within one local frame.
#[derive(Clone, Copy)]
pub struct Env<'a>(*mut JNIEnv, PhantomData<&'a ()>);

/// A borrowed reference that is not null, to an object that stays reachable.
#[derive(Clone, Copy)]
pub struct Ref<'a>(NonNull<_jobject>, PhantomData<&'a ()>);

/// A local reference that is not null, and is deleted on drop.
pub struct Local<'a>(Env<'a>, NonNull<_jobject>);

/// A weak global reference, which keeps neither its object nor a class loader alive.
pub struct Weak {
    vm: *mut JavaVM,
    raw: NonNull<_jobject>,
}

// SAFETY: a `JavaVM` and its weak global references are valid on every thread.
unsafe impl Send for Weak {}
// SAFETY: as above, and neither changes.
unsafe impl Sync for Weak {}

/// References dropped on a thread that is not attached. We never attach one, so the next binding deletes them.
static ORPHANS: Mutex<Vec<Weak>> = Mutex::new(Vec::new());

impl<'a> Env<'a> {
    /// # Safety
    /// `raw` is this thread's `JNIEnv`, and the current local frame lasts for `'a`.
    #[inline]
    pub unsafe fn new(raw: *mut JNIEnv) -> Self {
        Self(raw, PhantomData)
    }

    #[inline]
    pub fn as_ptr(self) -> *mut JNIEnv {
        self.0
    }

    /// Fails if a Java exception is pending, and leaves it so.
    pub fn check(self) -> Result<()> {
        // SAFETY: takes only the environment.
        if unsafe { call!(self, ExceptionCheck) } { Err(Error::Pending) } else { Ok(()) }
    }

    /// Clears the pending exception if it is a `class`; any other stays pending, and is the error.
    pub fn catch(self, class: &CStr) -> Result<()> {
        // SAFETY: `ExceptionOccurred` returns null or a new local reference to a `Throwable`, and `expected` is a class.
        unsafe {
            let Some(thrown) = self.own(call!(self, ExceptionOccurred)) else { return Ok(()) };
            call!(self, ExceptionClear);
            let expected = self.find_class(class)?;
            if !self.is_instance(thrown.get(), expected.get()) {
                call!(self, Throw, thrown.as_ptr());
            }
        }
        self.check()
    }

    /// Throws a new `class`, unless an exception is already pending.
    ///
    /// # Safety
    /// `class` names a `Throwable`.
    pub unsafe fn throw(self, class: &CStr, message: &str) {
        if let Ok(class) = self.check().and_then(|()| self.find_class(class)) {
            let message = modified_utf8(message);
            // SAFETY: the caller vouches for the class, and the message has the encoding that JNI requires.
            unsafe { call!(self, ThrowNew, class.as_ptr(), message.as_ptr()) };
        }
    }

    /// # Safety
    /// `raw` is null or a local reference of this frame that nothing else deletes.
    #[inline]
    pub unsafe fn own(self, raw: jobject) -> Option<Local<'a>> {
        NonNull::new(raw).map(|raw| Local(self, raw))
    }

    /// Takes the result of a function that may throw.
    ///
    /// # Safety
    /// As for [`own`](Self::own).
    pub unsafe fn returned(self, raw: jobject) -> Result<Option<Local<'a>>> {
        // SAFETY: the caller's promise.
        let local = unsafe { self.own(raw) };
        self.check().map(|()| local)
    }

    /// Takes the result of a function that returns null only when it throws.
    ///
    /// # Safety
    /// As for [`own`](Self::own).
    pub unsafe fn created(self, raw: jobject) -> Result<Local<'a>> {
        // SAFETY: the caller's promise.
        unsafe { self.returned(raw) }?.ok_or_else(|| Error::Null("the JVM returned null unexpectedly".into()))
    }

    pub fn find_class(self, name: &CStr) -> Result<Local<'a>> {
        // SAFETY: `name` ends in a NUL, and `FindClass` returns a new local reference.
        unsafe { self.created(call!(self, FindClass, name.as_ptr())) }
    }

    pub fn class_of(self, object: Ref) -> Result<Local<'a>> {
        // SAFETY: `object` is not null, and `GetObjectClass` returns a new local reference.
        unsafe { self.created(call!(self, GetObjectClass, object.as_ptr())) }
    }

    /// # Safety
    /// `class` is a `Class`.
    #[inline]
    pub unsafe fn is_instance(self, object: Ref, class: Ref) -> bool {
        // SAFETY: both references are live, and the caller vouches for the class.
        unsafe { call!(self, IsInstanceOf, object.as_ptr(), class.as_ptr()) }
    }

    pub fn weak(self, object: Ref) -> Result<Weak> {
        let mut vm = ptr::null_mut();
        // SAFETY: `vm` is writable and `object` is live.
        let raw = unsafe {
            match call!(self, GetJavaVM, &mut vm) {
                JNI_OK => call!(self, NewWeakGlobalRef, object.as_ptr()),
                _ => ptr::null_mut(),
            }
        };
        let weak = NonNull::new(raw).map(|raw| Weak { vm, raw });
        self.check()?;
        weak.ok_or_else(|| Error::Unbound("the JVM has no room for another weak reference".into()))
    }

    pub fn delete_orphans(self) {
        let orphans = std::mem::take(&mut *ORPHANS.lock().unwrap_or_else(PoisonError::into_inner));
        drop(orphans);
    }

    /// # Safety
    /// `string` is a `String`.
    pub unsafe fn string(self, string: Ref) -> Result<String> {
        // SAFETY: the buffer has the string's own length.
        let units = unsafe {
            let length = call!(self, GetStringLength, string.as_ptr());
            let mut units = vec![0; length as usize];
            call!(self, GetStringRegion, string.as_ptr(), 0, length, units.as_mut_ptr());
            units
        };
        self.check().map(|()| String::from_utf16_lossy(&units))
    }

    /// Yields each element as a local reference, so that only those in use exist at a time.
    ///
    /// # Safety
    /// `array` is an `Object[]`.
    pub unsafe fn elements(self, array: Ref) -> impl ExactSizeIterator<Item = Option<Local<'a>>> {
        // SAFETY: the caller vouches for the array.
        let length: jint = unsafe { call!(self, GetArrayLength, array.as_ptr()) };
        // SAFETY: the index is within the length, so nothing is thrown, and the result is a new local reference.
        (0..length).map(move |index| unsafe { self.own(call!(self, GetObjectArrayElement, array.as_ptr(), index)) })
    }
}

impl Ref<'_> {
    /// # Safety
    /// `raw` is null, or a reference whose object stays reachable for the lifetime.
    #[inline]
    pub unsafe fn new(raw: jobject) -> Option<Self> {
        NonNull::new(raw).map(|raw| Self(raw, PhantomData))
    }

    #[inline]
    pub fn as_ptr(self) -> jobject {
        self.0.as_ptr()
    }
}

impl Local<'_> {
    #[inline]
    pub fn get(&self) -> Ref<'_> {
        Ref(self.1, PhantomData)
    }

    #[inline]
    pub fn as_ptr(&self) -> jobject {
        self.1.as_ptr()
    }

    /// Leaves the reference to the frame.
    #[inline]
    pub fn into_raw(self) -> jobject {
        std::mem::ManuallyDrop::new(self).as_ptr()
    }
}

impl Drop for Local<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and this function is allowed while an exception is pending.
        unsafe { call!(self.0, DeleteLocalRef, self.as_ptr()) }
    }
}

impl Weak {
    #[inline]
    pub fn as_ptr(&self) -> jobject {
        self.raw.as_ptr()
    }

    /// # Safety
    /// Something else keeps the object reachable.
    #[inline]
    pub unsafe fn assume_live(&self) -> Ref<'_> {
        Ref(self.raw, PhantomData)
    }

    #[inline]
    pub fn upgrade<'a>(&self, env: Env<'a>) -> Option<Local<'a>> {
        // SAFETY: `NewLocalRef` takes a weak reference, and returns null if its object is gone.
        unsafe { env.own(call!(env, NewLocalRef, self.as_ptr())) }
    }

    #[inline]
    pub fn is(&self, env: Env, object: Ref) -> bool {
        // SAFETY: `IsSameObject` takes a weak reference even when its object is gone.
        unsafe { call!(env, IsSameObject, self.as_ptr(), object.as_ptr()) }
    }

    pub fn is_gone(&self, env: Env) -> bool {
        // SAFETY: as in `is`.
        unsafe { call!(env, IsSameObject, self.as_ptr(), ptr::null_mut()) }
    }
}

impl Drop for Weak {
    fn drop(&mut self) {
        let mut env = ptr::null_mut();
        // SAFETY: any thread may call `GetEnv`, which gives this thread's environment only if it is attached.
        // `DeleteWeakGlobalRef` is allowed while an exception is pending.
        unsafe {
            if ((**self.vm).v1_2.GetEnv)(self.vm, &mut env, JNI_VERSION_1_2) == JNI_OK {
                call!(Env::new(env.cast()), DeleteWeakGlobalRef, self.as_ptr());
            } else {
                ORPHANS.lock().unwrap_or_else(PoisonError::into_inner).push(Self { vm: self.vm, raw: self.raw });
            }
        }
    }
}

/// Encodes text as JNI wants it: UTF-16 units one by one, and NUL in two bytes.
pub fn modified_utf8(text: &str) -> CString {
    let mut bytes = Vec::with_capacity(text.len() + 1);
    for unit in text.encode_utf16() {
        let tail = |shift: u16| 0x80 | (unit >> shift & 0x3f) as u8;
        match unit {
            1..0x80 => bytes.push(unit as u8),
            0 | 0x80..0x800 => bytes.extend([0xc0 | (unit >> 6) as u8, tail(0)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, tail(6), tail(0)]),
        }
    }
    CString::new(bytes).expect("modified UTF-8 has no zero byte")
}

#[cfg(test)]
mod tests {
    #[test]
    fn modified_utf8_splits_surrogates_and_hides_nul() {
        assert_eq!(super::modified_utf8("aé€").as_bytes(), "aé€".as_bytes());
        assert_eq!(super::modified_utf8("\0\u{10400}").as_bytes(), b"\xc0\x80\xed\xa0\x81\xed\xb0\x80");
    }
}
