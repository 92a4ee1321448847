//! Has the JVM copy bytes of an array, which needs no pin.

use std::ops::Range;

use gangway_bridge::layout::{Element, element_type};
use jni::JNIEnv;
use jni::objects::JObject;
use parking_lot::Mutex;

/// The most that the JVM copies in one call, during which it cannot stop for a collection.
pub(crate) const REGION_BYTES: usize = 512 << 10;

/// Calls a function of the JNI table that `jni` does not wrap in the form needed here.
macro_rules! raw_call {
    ($env:expr, $function:ident $(, $argument:expr)*) => {
        (**$env.get_raw()).$function.expect("the JNI table is complete")($env.get_raw() $(, $argument)*)
    };
}

pub(crate) use raw_call;

pub(crate) struct Array<'a> {
    pub env: &'a JNIEnv<'a>,
    pub object: &'a JObject<'a>,
    pub element: Element,
}

pub(crate) fn element_bytes(element: Element) -> usize {
    element_type(element as i64).bytes() as usize
}

impl Array<'_> {
    /// Copies between these `bytes` of the array and as many at `rust`. A narrower view's bytes may split elements.
    ///
    /// # Safety
    ///
    /// The array must be of its `element`s and have these bytes, and those at `rust` must be this thread's to copy.
    pub unsafe fn copy(&self, bytes: Range<usize>, rust: *mut u8, to_java: bool) {
        let size = element_bytes(self.element);
        let head_end = bytes.start.next_multiple_of(size).min(bytes.end);
        let tail_start = (bytes.end / size * size).max(head_end);
        let beside = |at: usize| rust.wrapping_add(at - bytes.start);
        // SAFETY: the three parts make up the caller's bytes.
        unsafe {
            for part in [bytes.start..head_end, tail_start..bytes.end].into_iter().filter(|part| !part.is_empty()) {
                self.copy_within_element(part.clone(), beside(part.start), to_java);
            }
            for from in (head_end..tail_start).step_by(REGION_BYTES) {
                self.copy_elements(from / size, REGION_BYTES.min(tail_start - from) / size, beside(from), to_java);
            }
        }
    }

    unsafe fn copy_within_element(&self, bytes: Range<usize>, rust: *mut u8, to_java: bool) {
        // Another thread may be writing the element's other bytes, which belong to a neighbouring section.
        static SPLIT_ELEMENTS: Mutex<()> = Mutex::new(());
        let (size, mut element, _alone) = (element_bytes(self.element), 0u64, SPLIT_ELEMENTS.lock());
        let (index, element) = (bytes.start / size, (&raw mut element).cast::<u8>());
        // SAFETY: the array has the whole element of any byte that it has, and `element` has room for one.
        unsafe {
            self.copy_elements(index, 1, element, false);
            if to_java {
                element.add(bytes.start % size).copy_from(rust, bytes.len());
                self.copy_elements(index, 1, element, true);
            } else {
                element.add(bytes.start % size).copy_to(rust, bytes.len());
            }
        }
    }

    unsafe fn copy_elements(&self, first: usize, count: usize, rust: *mut u8, to_java: bool) {
        let (env, array, first, length) = (self.env, self.object.as_raw(), first as i32, count as i32);
        macro_rules! region {
            ($get:ident, $set:ident) => {
                match to_java {
                    false => raw_call!(env, $get, array, first, length, rust.cast()),
                    true => raw_call!(env, $set, array, first, length, rust.cast()),
                }
            };
        }
        // SAFETY: the caller's promise.
        unsafe {
            match self.element {
                Element::Byte => region!(GetByteArrayRegion, SetByteArrayRegion),
                Element::Short => region!(GetShortArrayRegion, SetShortArrayRegion),
                Element::Int => region!(GetIntArrayRegion, SetIntArrayRegion),
                Element::Long => region!(GetLongArrayRegion, SetLongArrayRegion),
                Element::Float => region!(GetFloatArrayRegion, SetFloatArrayRegion),
                Element::Double => region!(GetDoubleArrayRegion, SetDoubleArrayRegion),
                Element::Char => region!(GetCharArrayRegion, SetCharArrayRegion),
                // The JVM's compilers count on a boolean being 0 or 1.
                Element::Boolean if to_java => {
                    let truths: Vec<_> =
                        std::slice::from_raw_parts(rust, count).iter().map(|&byte| u8::from(byte != 0)).collect();
                    raw_call!(env, SetBooleanArrayRegion, array, first, length, truths.as_ptr());
                }
                Element::Boolean => raw_call!(env, GetBooleanArrayRegion, array, first, length, rust),
            }
        }
    }
}
