//! Reading and writing Java's arrays and direct buffers.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gangway_bridge::layout::Element;
use gangway_bridge::operation;
use gangway_runtime::bridge::{self, FixedAddress, HostBytes, HostData, Pinnable, SharedData};
use gangway_runtime::{ElementType, Error, ErrorKind, Result};
use jni::objects::{AutoLocal, GlobalRef, JByteBuffer, JObject, JObjectArray, JPrimitiveArray};
use jni::{JNIEnv, JavaVM};

use crate::gate::Outcome;
use crate::regions::{Array, REGION_BYTES, element_bytes, raw_call};
use crate::{attach, pinning};

/// The most that is copied under one pin: a millisecond's worth.
const PINNED_CHUNK_BYTES: usize = 8 << 20;
/// From this size on, a pin makes a copy quicker.
const PIN_FROM: usize = 1 << 20;
/// From this size on, several cores copy an array that is not pinned.
const SHARE_FROM: usize = 2 << 20;
/// These are enough to use up the memory's bandwidth, and each is a thread of the JVM's.
const MAX_COPYING_THREADS: usize = 8;

/// The array or direct buffer at `objects[index]`. An array is looked at only if it is copied.
pub(crate) struct JavaData<'a> {
    env: &'a JNIEnv<'a>,
    objects: &'a JObjectArray<'a>,
    index: i32,
    kind: Kind,
}

enum Kind {
    Array { element: Element, hash: u32 },
    Direct { start: *mut u8, bytes: usize },
}

/// A range of some data, which has been checked.
enum Part<'a> {
    Direct(*mut u8),
    Array(ArrayPart<'a>),
}

struct ArrayPart<'a> {
    env: &'a JNIEnv<'a>,
    array: AutoLocal<'a, JObject<'a>>,
    element: Element,
    offset: usize,
}

/// A checked range of an array, in bytes, that any attached thread can copy.
struct SharedArray {
    vm: JavaVM,
    array: GlobalRef,
    element: Element,
    range: Range<usize>,
}

/// The runtime's side of a copy.
struct Transfer<'a> {
    rust: *mut u8,
    bytes: usize,
    to_java: bool,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: its bytes are reached only through unsafe methods, whose callers give each thread a part of its own.
unsafe impl Sync for Transfer<'_> {}

impl<'a> JavaData<'a> {
    /// `element` is the array's own element type, and `hash` its identity hash code.
    pub fn array(env: &'a JNIEnv<'a>, objects: &'a JObjectArray<'a>, index: i32, element: Element, hash: u32) -> Self {
        Self { env, objects, index, kind: Kind::Array { element, hash } }
    }

    /// `element` is the buffer's own element type, in which it counts its capacity.
    pub fn direct(
        env: &'a JNIEnv<'a>,
        objects: &'a JObjectArray<'a>,
        index: i32,
        element: ElementType,
    ) -> Result<Self> {
        let data = Self::array(env, objects, index, Element::Byte, 0);
        let object = data.object()?;
        let (buffer, refusal) = (<&JByteBuffer<'_>>::from(&*object), |cause| data.refusal(cause));
        let capacity = env.get_direct_buffer_capacity(buffer).map_err(refusal)?;
        // An empty buffer need have no address.
        let start =
            if capacity == 0 { ptr::null_mut() } else { env.get_direct_buffer_address(buffer).map_err(refusal)? };
        let kind = Kind::Direct { start, bytes: capacity * element.bytes() as usize };
        Ok(Self { kind, ..data })
    }

    /// The position of its first byte.
    pub fn origin(&self) -> u64 {
        match self.kind {
            Kind::Array { .. } => 0,
            Kind::Direct { start, .. } => start.addr() as u64,
        }
    }

    fn object(&self) -> Result<AutoLocal<'a, JObject<'a>>> {
        // SAFETY: the one local reference made through this copy is deleted within the call that `env` belongs to.
        let mut env = unsafe { self.env.unsafe_clone() };
        let object = env.get_object_array_element(self.objects, self.index).map_err(|cause| self.refusal(cause))?;
        Ok(env.auto_local(object))
    }

    #[cold]
    fn refusal(&self, cause: jni::errors::Error) -> Error {
        // The runtime goes on to make other JNI calls, which no pending exception may meet.
        let _ = self.env.exception_clear();
        Error::new(ErrorKind::Internal, format!("the JVM refused access to argument {}: {cause}", self.index))
    }

    /// Finds `bytes` from `position` on, and makes sure that they are inside the data.
    fn part(&self, position: u64, bytes: usize) -> Result<Part<'a>> {
        let offset = (position - self.origin()) as usize;
        let check = |size: usize| assert!(offset <= size && bytes <= size - offset, "a section outside its data");
        match self.kind {
            Kind::Direct { start, bytes: size } => {
                check(size);
                Ok(Part::Direct(start.wrapping_add(offset)))
            }
            Kind::Array { element, .. } => {
                let (array, size) = (self.object()?, element_bytes(element));
                let length = self.env.get_array_length(<&JPrimitiveArray<i8>>::from(&*array));
                check(length.map_err(|cause| self.refusal(cause))? as usize * size);
                Ok(Part::Array(ArrayPart { env: self.env, array, element, offset }))
            }
        }
    }

    fn copy(&self, position: u64, transfer: &Transfer<'_>) -> Result<()> {
        match self.part(position, transfer.bytes)? {
            Part::Direct(start) => {
                // SAFETY: the range is inside the buffer, which `objects` keeps alive during the call.
                unsafe { transfer.copy(start, 0..transfer.bytes) };
                Ok(())
            }
            Part::Array(part) => part.copy(transfer),
        }
    }
}

// SAFETY: the range was checked when the part was made, and a pinned array does not move.
unsafe impl Pinnable for ArrayPart<'_> {
    fn pin(&self) -> Result<NonNull<u8>> {
        // SAFETY: the reference is to a live array of this thread.
        let pin = unsafe { raw_call!(self.env, GetPrimitiveArrayCritical, self.array.as_raw(), ptr::null_mut()) };
        let start = NonNull::new(pin.cast::<u8>()).and_then(|pin| NonNull::new(pin.as_ptr().wrapping_add(self.offset)));
        start.ok_or_else(|| Error::new(ErrorKind::Internal, "the JVM could not pin an array"))
    }

    fn unpin(&self, start: NonNull<u8>) {
        let pin = start.as_ptr().wrapping_sub(self.offset).cast();
        // SAFETY: that is the address which pinning this array gave.
        unsafe { raw_call!(self.env, ReleasePrimitiveArrayCritical, self.array.as_raw(), pin, 0) };
    }
}

impl ArrayPart<'_> {
    /// A kernel's bytes must not reach booleans as they are.
    fn may_pin(&self, bytes: usize) -> bool {
        self.element != Element::Boolean && pinning::is_allowed(self.env, bytes)
    }

    fn copy(&self, transfer: &Transfer<'_>) -> Result<()> {
        let bytes = transfer.bytes;
        let chunks = |size: usize| (0..bytes).step_by(size).map(move |from| from..bytes.min(from + size));
        if bytes >= PIN_FROM && self.may_pin(bytes) {
            return chunks(PINNED_CHUNK_BYTES).try_for_each(|chunk| {
                let start = self.pin()?;
                // SAFETY: the chunk is inside the pinned array, and the copy neither calls the JVM nor waits.
                unsafe { transfer.copy(start.as_ptr().add(chunk.start), chunk) };
                self.unpin(start);
                Ok(())
            });
        }
        let Some(shared) = (bytes >= SHARE_FROM).then(|| self.share(bytes)).flatten() else {
            // SAFETY: the part was checked, and `Call.java` gives each array with its own element type.
            unsafe {
                transfer.copy_regions(
                    &Array { env: self.env, object: &self.array, element: self.element },
                    self.offset,
                    0..bytes,
                )
            };
            return Ok(());
        };
        let next = AtomicUsize::new(0);
        bridge::share(bytes.div_ceil(REGION_BYTES).min(MAX_COPYING_THREADS), &|| {
            // The calling thread is admitted, and copies whatever the others leave.
            if shared.admits_this_thread() {
                while let Some(chunk) = chunks(REGION_BYTES).nth(next.fetch_add(1, Ordering::Relaxed)) {
                    // SAFETY: each chunk goes to one thread.
                    unsafe { shared.copy(0, transfer, chunk) };
                }
            }
        });
        Ok(())
    }

    /// `bytes` is the length that the part was made for.
    fn share(&self, bytes: usize) -> Option<SharedArray> {
        let (vm, array) = (self.env.get_java_vm().ok()?, self.env.new_global_ref(&self.array).ok()?);
        Some(SharedArray { vm, array, element: self.element, range: self.offset..self.offset + bytes })
    }
}

impl SharedArray {
    /// Copies `part` of a transfer that starts `offset` bytes into the range.
    ///
    /// # Safety
    ///
    /// `part` must be inside the transfer, and no other thread's.
    unsafe fn copy(&self, offset: usize, transfer: &Transfer<'_>, part: Range<usize>) {
        let env = self.vm.get_env().expect("the thread was admitted");
        let array = Array { env: &env, object: &self.array, element: self.element };
        assert!(offset + transfer.bytes <= self.range.len(), "a copy outside its section");
        // SAFETY: the range was checked against the array, which has that element type.
        unsafe { transfer.copy_regions(&array, self.range.start + offset, part) };
    }
}

impl SharedData for SharedArray {
    fn admits_this_thread(&self) -> bool {
        attach::env_of_this_thread(&self.vm).is_some()
    }

    fn read(&self, offset: u64, target: &mut [u8]) {
        let transfer = Transfer::to_rust(target);
        // SAFETY: it is all of a transfer of this thread's own.
        unsafe { self.copy(offset as usize, &transfer, 0..transfer.bytes) };
    }

    fn write(&self, offset: u64, source: &[u8]) {
        // SAFETY: as above.
        unsafe { self.copy(offset as usize, &Transfer::to_java(source), 0..source.len()) };
    }
}

impl<'a> Transfer<'a> {
    fn to_rust(target: &'a mut [u8]) -> Self {
        Self { bytes: target.len(), rust: target.as_mut_ptr(), to_java: false, borrow: PhantomData }
    }

    fn to_java(source: &'a [u8]) -> Self {
        Self { bytes: source.len(), rust: source.as_ptr().cast_mut(), to_java: true, borrow: PhantomData }
    }

    /// # Safety
    ///
    /// `part` must be inside the transfer, and `java` must point at as many bytes, which stay in place meanwhile.
    unsafe fn copy(&self, java: *mut u8, part: Range<usize>) {
        // SAFETY: the slice is a device's memory or a buffer of the runtime's, so the two do not overlap.
        unsafe {
            let rust = self.rust.add(part.start);
            let (source, target) = if self.to_java { (rust, java) } else { (java, rust) };
            bridge::copy(source, target, part.len());
        }
    }

    /// Has the JVM copy `part`, where the transfer starts `offset` bytes into `array`.
    ///
    /// # Safety
    ///
    /// The array must be of its `element`s. `part` must be inside both sides, and no other thread's.
    unsafe fn copy_regions(&self, array: &Array<'_>, offset: usize, part: Range<usize>) {
        // SAFETY: the caller's promise.
        unsafe { array.copy(offset + part.start..offset + part.end, self.rust.add(part.start), self.to_java) }
    }
}

impl HostData for JavaData<'_> {
    fn read(&self, position: u64, target: &mut [u8]) -> Result<()> {
        self.copy(position, &Transfer::to_rust(target))
    }

    fn write(&self, position: u64, source: &[u8]) -> Result<()> {
        self.copy(position, &Transfer::to_java(source))
    }

    fn lend(&self, position: u64, bytes: u64, alignment: u64) -> Option<Box<dyn Pinnable + '_>> {
        match self.part(position, bytes as usize).ok()? {
            // SAFETY: the range is inside the buffer, which `objects` keeps alive during the call.
            Part::Direct(start) => unsafe { FixedAddress::at(start, alignment) },
            Part::Array(part) => {
                let is_aligned =
                    alignment as usize <= element_bytes(part.element) && position.is_multiple_of(alignment);
                (is_aligned && part.may_pin(bytes as usize)).then(|| Box::new(part) as _)
            }
        }
    }

    fn share(&self, position: u64, bytes: u64) -> Option<Box<dyn SharedData + '_>> {
        let Part::Array(part) = self.part(position, bytes as usize).ok()? else { return None };
        Some(Box::new(part.share(bytes as usize)?))
    }

    fn lasting(&self, position: u64, bytes: u64) -> Result<Option<HostBytes>> {
        let Part::Direct(start) = self.part(position, bytes as usize)? else { return Ok(None) };
        let start = NonNull::new(start).unwrap_or(NonNull::dangling());
        // SAFETY: the range is inside the buffer, which the anchor keeps. Java has refused one whose arena can close.
        Ok(Some(unsafe { HostBytes::new(start, bytes as usize, self.anchor()?) }))
    }

    /// An array that has never been mapped has no lasting identity. Two with the same hash code only wait in vain.
    fn alias_class(&self) -> u64 {
        match self.kind {
            Kind::Array { hash, .. } => u64::from(hash) + 1,
            Kind::Direct { .. } => bridge::Section::ADDRESS_SPACE,
        }
    }

    /// A mapped direct buffer is kept, or its address could come back as another buffer that seems to be present.
    fn anchor(&self) -> Result<Option<Arc<dyn Any + Send + Sync>>> {
        match self.kind {
            Kind::Array { .. } => Ok(None),
            Kind::Direct { .. } => {
                Ok(Some(Arc::new(self.env.new_global_ref(&*self.object()?).map_err(|cause| self.refusal(cause))?)))
            }
        }
    }
}

/// The array behind a heap buffer that does not show it: a read-only one, or a view of bytes.
#[operation]
pub(crate) fn backing_array<'local>(env: &mut JNIEnv<'local>, buffer: JObject<'_>) -> Outcome<JObject<'local>> {
    Ok(env.call_method(&buffer, "base", "()Ljava/lang/Object;", &[])?.l()?)
}

/// Whether the scope of a `MemorySegment` can be closed, which no public method tells.
#[operation]
pub(crate) fn is_closeable(env: &mut JNIEnv<'_>, scope: JObject<'_>) -> Outcome<bool> {
    Ok(env.call_method(&scope, "isCloseable", "()Z", &[])?.z()?)
}

/// Where a heap buffer's first element lies, in bytes from some fixed point of its array.
#[operation]
pub(crate) fn backing_offset(env: &mut JNIEnv<'_>, buffer: JObject<'_>) -> Outcome<i64> {
    Ok(env.get_field(&buffer, "address", "J")?.j()?)
}
