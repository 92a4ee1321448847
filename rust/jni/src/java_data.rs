//! Reading and writing Java's arrays and direct buffers.

use std::any::Any;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};

use gangway_runtime::bridge::{self, FixedLoan, HostData, Loan};
use gangway_runtime::{ElementType, Error, ErrorKind, Result};
use jni::objects::{AutoLocal, JByteBuffer, JObject, JObjectArray, JPrimitiveArray};
use jni::{JNIEnv, sys};
use jni_toolbox::jni;

use crate::gate::{Outcome, quiet_gate};

/// The most that is copied in one go, during which the collector cannot run: a few milliseconds' worth.
const CHUNK_BYTES: usize = 16 << 20;
/// From this size on, an array is pinned so that every core can copy a part of it.
const PIN_FROM: usize = 1 << 20;

/// Whether pinning gives the array itself. `-Xcheck:jni` gives a copy of all of it, and writing that back would undo
/// what other threads have stored meanwhile.
static PINS_IN_PLACE: AtomicBool = AtomicBool::new(false);

/// Calls a function of the JNI table that `jni` does not wrap in the form needed here.
macro_rules! raw_call {
    ($env:expr, $function:ident $(, $argument:expr)*) => {
        (**$env.get_raw()).$function.expect("the JNI table is complete")($env.get_raw() $(, $argument)*)
    };
}

/// The array or direct buffer at `objects[index]`. An array is looked at only if it is copied.
pub(crate) struct JavaData<'a> {
    env: &'a JNIEnv<'a>,
    objects: &'a JObjectArray<'a>,
    index: i32,
    kind: Kind,
}

enum Kind {
    Array(ElementType),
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
    element: ElementType,
    offset: usize,
}

enum Way<'a> {
    ToRust(&'a mut [u8]),
    ToJava(&'a [u8]),
}

/// An identity that no other array in this process has had, whatever its class loader.
pub(crate) fn new_identity() -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

pub(crate) fn probe_pinning(env: &JNIEnv<'_>) -> Outcome<()> {
    let array = env.new_byte_array(1)?;
    // SAFETY: the array is a live one of this thread; pins may nest, and nothing else is called until they end.
    let in_place = unsafe {
        let pins = [(); 2].map(|()| raw_call!(env, GetPrimitiveArrayCritical, array.as_raw(), ptr::null_mut()));
        for &pin in pins.iter().rev().filter(|pin| !pin.is_null()) {
            raw_call!(env, ReleasePrimitiveArrayCritical, array.as_raw(), pin, sys::JNI_ABORT);
        }
        pins[0] == pins[1] && !pins[0].is_null()
    };
    PINS_IN_PLACE.store(in_place, Ordering::Relaxed);
    Ok(())
}

impl<'a> JavaData<'a> {
    /// `element` is the array's own element type.
    pub fn array(env: &'a JNIEnv<'a>, objects: &'a JObjectArray<'a>, index: i32, element: ElementType) -> Self {
        Self { env, objects, index, kind: Kind::Array(element) }
    }

    /// `element` is the buffer's own element type, in which it counts its capacity.
    pub fn direct(
        env: &'a JNIEnv<'a>,
        objects: &'a JObjectArray<'a>,
        index: i32,
        element: ElementType,
    ) -> Result<Self> {
        let data = Self::array(env, objects, index, element);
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
            Kind::Array(_) => 0,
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
            Kind::Array(element) => {
                let (array, size) = (self.object()?, element.bytes() as usize);
                let length = self.env.get_array_length(<&JPrimitiveArray<i8>>::from(&*array));
                check(length.map_err(|cause| self.refusal(cause))? as usize * size);
                assert!(offset.is_multiple_of(size) && bytes.is_multiple_of(size), "a section that splits an element");
                Ok(Part::Array(ArrayPart { env: self.env, array, element, offset }))
            }
        }
    }

    fn copy(&self, position: u64, mut way: Way<'_>) -> Result<()> {
        let bytes = way.len();
        match self.part(position, bytes)? {
            Part::Direct(start) => {
                // SAFETY: the range is inside the buffer, which `objects` keeps alive during the call.
                unsafe { way.copy(start, 0..bytes) };
                Ok(())
            }
            Part::Array(part) => (0..bytes)
                .step_by(CHUNK_BYTES)
                .try_for_each(|from| part.copy(&mut way, from..bytes.min(from + CHUNK_BYTES))),
        }
    }
}

// SAFETY: the range was checked when the part was made, and a pinned array does not move.
unsafe impl Loan for ArrayPart<'_> {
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
    /// `chunk` is of whole elements, and inside the range that this part was made for.
    fn copy(&self, way: &mut Way<'_>, chunk: Range<usize>) -> Result<()> {
        if chunk.len() >= PIN_FROM && PINS_IN_PLACE.load(Ordering::Relaxed) {
            let start = self.pin()?;
            // SAFETY: the chunk is inside the pinned array, and the copy neither calls the JVM nor waits for a kernel.
            unsafe { way.copy(start.as_ptr().add(chunk.start), chunk) };
            self.unpin(start);
            return Ok(());
        }
        let (env, array, element, offset) = (self.env, self.array.as_raw(), self.element, self.offset);
        let size = element.bytes() as usize;
        let (first, count) = (((offset + chunk.start) / size) as i32, (chunk.len() / size) as i32);
        macro_rules! region {
            ($get:ident, $set:ident) => {
                match way {
                    Way::ToRust(bytes) => raw_call!(env, $get, array, first, count, bytes[chunk].as_mut_ptr().cast()),
                    Way::ToJava(bytes) => raw_call!(env, $set, array, first, count, bytes[chunk].as_ptr().cast()),
                }
            };
        }
        // SAFETY: `Call.java` gives each array with its own element type, and the slice holds `count` of those.
        unsafe {
            match element {
                ElementType::Byte => region!(GetByteArrayRegion, SetByteArrayRegion),
                ElementType::Short => region!(GetShortArrayRegion, SetShortArrayRegion),
                ElementType::Int => region!(GetIntArrayRegion, SetIntArrayRegion),
                ElementType::Long => region!(GetLongArrayRegion, SetLongArrayRegion),
                ElementType::Float => region!(GetFloatArrayRegion, SetFloatArrayRegion),
                ElementType::Double => region!(GetDoubleArrayRegion, SetDoubleArrayRegion),
                other => unreachable!("Java has no array of {other}"),
            }
        }
        Ok(())
    }
}

impl Way<'_> {
    fn len(&self) -> usize {
        match self {
            Self::ToRust(bytes) => bytes.len(),
            Self::ToJava(bytes) => bytes.len(),
        }
    }

    /// # Safety
    ///
    /// `java` must point at `part.len()` bytes of Java's, which stay in place meanwhile.
    unsafe fn copy(&mut self, java: *mut u8, part: Range<usize>) {
        // SAFETY: the slice is a device's memory or a buffer of the runtime's, so the two do not overlap.
        unsafe {
            match self {
                Self::ToRust(bytes) => bridge::copy(java, bytes[part.clone()].as_mut_ptr(), part.len()),
                Self::ToJava(bytes) => bridge::copy(bytes[part.clone()].as_ptr(), java, part.len()),
            }
        }
    }
}

impl HostData for JavaData<'_> {
    fn read(&self, position: u64, target: &mut [u8]) -> Result<()> {
        self.copy(position, Way::ToRust(target))
    }

    fn write(&self, position: u64, source: &[u8]) -> Result<()> {
        self.copy(position, Way::ToJava(source))
    }

    fn lend(&self, position: u64, bytes: u64, alignment: u64) -> Option<Box<dyn Loan + '_>> {
        match self.part(position, bytes as usize).ok()? {
            // SAFETY: the range is inside the buffer, which `objects` keeps alive during the call.
            Part::Direct(start) => unsafe { FixedLoan::at(start, alignment) },
            Part::Array(part) => {
                let is_aligned = alignment <= part.element.bytes();
                (is_aligned && PINS_IN_PLACE.load(Ordering::Relaxed)).then(|| Box::new(part) as _)
            }
        }
    }

    /// A mapped direct buffer is kept, or its address could come back as another buffer that seems to be present.
    fn anchor(&self) -> Result<Option<Arc<dyn Any + Send + Sync>>> {
        match self.kind {
            Kind::Array(_) => Ok(None),
            Kind::Direct { .. } => {
                Ok(Some(Arc::new(self.env.new_global_ref(&*self.object()?).map_err(|cause| self.refusal(cause))?)))
            }
        }
    }
}

/// The array behind a heap buffer that does not show it: a read-only one, or a view of bytes.
#[jni(package = "dev.gangway", class = "Native")]
fn backingArray<'local>(env: &mut JNIEnv<'local>, buffer: JObject<'local>) -> JObject<'local> {
    quiet_gate(env, |env| Ok(env.call_method(&buffer, "base", "()Ljava/lang/Object;", &[])?.l()?))
}

/// Where a heap buffer's first element lies, in bytes from some fixed point of its array.
#[jni(package = "dev.gangway", class = "Native")]
fn backingOffset<'local>(env: &mut JNIEnv<'local>, buffer: JObject<'local>) -> i64 {
    quiet_gate(env, |env| Ok(env.get_field(&buffer, "address", "J")?.j()?))
}
