//! A `Call` of Java's, as the bridge reads it.

use gangway_bridge::call::{JavaMemory, Packed};
use gangway_bridge::layout::Element;
use gangway_runtime::{ElementType, Error, ErrorKind, Result};
use jni::JNIEnv;
use jni::objects::{JLongArray, JObject, JObjectArray};

use crate::java_data::JavaData;

pub(crate) struct PackedCall<'a> {
    env: &'a JNIEnv<'a>,
    count: i32,
    words: &'a JLongArray<'a>,
    objects: &'a JObjectArray<'a>,
}

impl<'a> PackedCall<'a> {
    /// # Safety
    ///
    /// These must be the fields of a `Call`, whose words say truly what each object is.
    #[inline]
    pub unsafe fn new(env: &'a JNIEnv<'a>, count: i32, words: &'a JObject<'a>, objects: &'a JObject<'a>) -> Self {
        Self { env, count, words: words.into(), objects: objects.into() }
    }
}

impl Packed for PackedCall<'_> {
    type Data<'a>
        = JavaData<'a>
    where
        Self: 'a;

    #[inline]
    fn count(&self) -> usize {
        self.count as usize
    }

    #[inline]
    fn copy_words(&self, target: &mut [i64]) -> Result<()> {
        let copied = self.env.get_long_array_region(self.words, 0, target);
        copied.map_err(|cause| Error::new(ErrorKind::Internal, format!("the JVM refused access to a call: {cause}")))
    }

    #[inline]
    fn array(&self, index: i32, element: Element, hash: u32) -> JavaData<'_> {
        JavaData::array(self.env, self.objects, index, element, hash)
    }

    fn direct(&self, index: i32, element: ElementType) -> Result<JavaData<'_>> {
        JavaData::direct(self.env, self.objects, index, element)
    }
}

impl JavaMemory for JavaData<'_> {
    #[inline]
    fn origin(&self) -> u64 {
        JavaData::origin(self)
    }
}
