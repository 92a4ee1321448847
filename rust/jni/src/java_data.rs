//! Reading and writing Java's arrays and direct buffers.

use std::any::Any;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};

use gangway_runtime::bridge::{self, HostData};
use gangway_runtime::{ElementType, Error, ErrorKind, Result};
use jni::objects::{JByteBuffer, JObject, JObjectArray, JPrimitiveArray};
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
        let kind = data.with_object(|buffer| {
            let capacity = env.get_direct_buffer_capacity(<&JByteBuffer<'_>>::from(buffer))?;
            // An empty buffer need have no address.
            let start = if capacity == 0 { ptr::null_mut() } else { env.get_direct_buffer_address(buffer.into())? };
            Ok(Kind::Direct { start, bytes: capacity * element.bytes() as usize })
        })?;
        Ok(Self { kind, ..data })
    }

    /// The position of its first byte.
    pub fn origin(&self) -> u64 {
        match self.kind {
            Kind::Array(_) => 0,
            Kind::Direct { start, .. } => start.addr() as u64,
        }
    }

    fn with_object<T>(&self, body: impl FnOnce(&JObject<'_>) -> jni::errors::Result<T>) -> Result<T> {
        // SAFETY: the one local reference made through this copy is deleted before it returns.
        let mut env = unsafe { self.env.unsafe_clone() };
        let outcome = env.get_object_array_element(self.objects, self.index).and_then(|o| body(&env.auto_local(o)));
        outcome.map_err(|cause| {
            // The runtime goes on to make other JNI calls, which no pending exception may meet.
            let _ = env.exception_clear();
            Error::new(ErrorKind::Internal, format!("the JVM refused access to argument {}: {cause}", self.index))
        })
    }

    fn copy(&self, position: u64, mut way: Way<'_>) -> Result<()> {
        let offset = (position - self.origin()) as usize;
        let element = match self.kind {
            Kind::Array(element) => element,
            Kind::Direct { start, bytes } => {
                assert!(offset <= bytes && way.len() <= bytes - offset, "a section outside its buffer");
                // SAFETY: the range is inside the buffer, which `objects` keeps alive during the call.
                unsafe { way.copy(start.add(offset), 0..way.len()) };
                return Ok(());
            }
        };
        self.with_object(|array| {
            let (size, length) =
                (element.bytes() as usize, self.env.get_array_length(<&JPrimitiveArray<i8>>::from(array))?);
            let is_whole_elements = offset.is_multiple_of(size) && way.len().is_multiple_of(size);
            assert!(is_whole_elements && offset + way.len() <= length as usize * size, "a section outside its array");
            for from in (0..way.len()).step_by(CHUNK_BYTES) {
                let chunk = from..way.len().min(from + CHUNK_BYTES);
                // SAFETY: `Call.java` gives each array with its own element type, and the range has been checked.
                unsafe { self.copy_chunk(array.as_raw(), element, offset, &mut way, chunk) }?;
            }
            Ok(())
        })
    }

    /// # Safety
    ///
    /// `array` must be an array of `element`s that holds whole elements at `offset + chunk`.
    unsafe fn copy_chunk(
        &self,
        array: sys::jarray,
        element: ElementType,
        offset: usize,
        way: &mut Way<'_>,
        chunk: Range<usize>,
    ) -> jni::errors::Result<()> {
        let env = self.env;
        if chunk.len() >= PIN_FROM && PINS_IN_PLACE.load(Ordering::Relaxed) {
            // SAFETY: the caller vouches for the range, and the copy neither calls the JVM nor waits for a kernel.
            unsafe {
                let pin = raw_call!(env, GetPrimitiveArrayCritical, array, ptr::null_mut());
                if pin.is_null() {
                    return Err(jni::errors::Error::NullPtr("a pinned array"));
                }
                way.copy(pin.cast::<u8>().add(offset + chunk.start), chunk);
                raw_call!(env, ReleasePrimitiveArrayCritical, array, pin, 0);
            }
            return Ok(());
        }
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
        // SAFETY: the function matches the array's type, and the slice holds `count` of its elements.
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
        if env.exception_check()? { Err(jni::errors::Error::JavaException) } else { Ok(()) }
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

    /// A mapped direct buffer is kept, or its address could come back as another buffer that seems to be present.
    fn anchor(&self) -> Result<Option<Arc<dyn Any + Send + Sync>>> {
        match self.kind {
            Kind::Array(_) => Ok(None),
            Kind::Direct { .. } => self.with_object(|buffer| Ok(Some(Arc::new(self.env.new_global_ref(buffer)?) as _))),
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
