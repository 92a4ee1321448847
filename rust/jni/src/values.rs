//! Converts the operations' arguments and answers. `types.rs` of the generator gives each type's Java form.

use gangway_bridge::handles::Handle;
use gangway_runtime::log;
use jni::JNIEnv;
use jni::objects::{JClass, JLongArray, JObject, JObjectArray, JString};

use crate::gate::Outcome;

/// What an operation can take, where its export gets a `Raw`.
pub(crate) trait Argument<Raw>: Sized {
    /// # Safety
    ///
    /// An object must be null, or have the class that is this type's Java form.
    unsafe fn arrive(env: &mut JNIEnv<'_>, raw: Raw) -> Outcome<Self>;
}

/// What an operation can return, where its export returns a `Raw`.
pub(crate) trait Answer<'local, Raw> {
    fn leave(self, env: &mut JNIEnv<'local>) -> Outcome<Raw>;
}

macro_rules! as_they_are {
    ($($type:ty),+) => {$(
        impl<'local> Argument<$type> for $type {
            #[inline]
            unsafe fn arrive(_: &mut JNIEnv<'_>, raw: Self) -> Outcome<Self> {
                Ok(raw)
            }
        }

        impl<'local> Answer<'local, $type> for $type {
            #[inline]
            fn leave(self, _: &mut JNIEnv<'local>) -> Outcome<Self> {
                Ok(self)
            }
        }
    )+};
}

as_they_are!((), bool, i32, i64, JObject<'local>);

impl<'local> Argument<JObject<'local>> for JClass<'local> {
    unsafe fn arrive(_: &mut JNIEnv<'_>, raw: JObject<'local>) -> Outcome<Self> {
        Ok(raw.into())
    }
}

impl<'local, T: Argument<JObject<'local>>> Argument<JObject<'local>> for Option<T> {
    #[inline]
    unsafe fn arrive(env: &mut JNIEnv<'_>, raw: JObject<'local>) -> Outcome<Self> {
        // SAFETY: an option has its value's Java form.
        (!raw.is_null()).then(|| unsafe { T::arrive(env, raw) }).transpose()
    }
}

impl<'local, T: Answer<'local, JObject<'local>>> Answer<'local, JObject<'local>> for Option<T> {
    fn leave(self, env: &mut JNIEnv<'local>) -> Outcome<JObject<'local>> {
        self.map_or(Ok(JObject::null()), |value| value.leave(env))
    }
}

impl<T> Argument<i64> for Handle<T> {
    #[inline]
    unsafe fn arrive(_: &mut JNIEnv<'_>, raw: i64) -> Outcome<Self> {
        Ok(Self::from_bits(raw))
    }
}

impl<T> Argument<i64> for Option<Handle<T>> {
    #[inline]
    unsafe fn arrive(_: &mut JNIEnv<'_>, raw: i64) -> Outcome<Self> {
        Ok(Handle::optional(raw))
    }
}

impl<'local, T> Answer<'local, i64> for Handle<T> {
    #[inline]
    fn leave(self, _: &mut JNIEnv<'local>) -> Outcome<i64> {
        Ok(self.bits())
    }
}

impl Argument<JObject<'_>> for String {
    unsafe fn arrive(env: &mut JNIEnv<'_>, raw: JObject<'_>) -> Outcome<Self> {
        text(env, &raw.into())
    }
}

fn text(env: &mut JNIEnv<'_>, string: &JString<'_>) -> Outcome<String> {
    // The frame frees the local references that `get_string` leaves behind.
    let text = env.with_local_frame(4, |env| env.get_string(string).map(String::from))?;
    log!(DebugTrace, "in: {text:?}");
    Ok(text)
}

impl<'local> Answer<'local, JObject<'local>> for String {
    fn leave(self, env: &mut JNIEnv<'local>) -> Outcome<JObject<'local>> {
        log!(DebugTrace, "out: {self:?}");
        Ok(env.new_string(self)?.into())
    }
}

impl Argument<JObject<'_>> for Vec<String> {
    unsafe fn arrive(env: &mut JNIEnv<'_>, raw: JObject<'_>) -> Outcome<Self> {
        let array = JObjectArray::from(raw);
        let length = env.get_array_length(&array)?;
        let element = |index| {
            env.with_local_frame(2, |env| {
                let string = env.get_object_array_element(&array, index)?.into();
                text(env, &string)
            })
        };
        (0..length).map(element).collect()
    }
}

impl<const N: usize> Argument<JObject<'_>> for [i64; N] {
    #[inline]
    unsafe fn arrive(env: &mut JNIEnv<'_>, raw: JObject<'_>) -> Outcome<Self> {
        let mut values = [0; N];
        env.get_long_array_region(JLongArray::from(raw), 0, &mut values)?;
        Ok(values)
    }
}

impl Argument<JObject<'_>> for Vec<i64> {
    unsafe fn arrive(env: &mut JNIEnv<'_>, raw: JObject<'_>) -> Outcome<Self> {
        let array = JLongArray::from(raw);
        let mut values = vec![0; env.get_array_length(&array)? as usize];
        env.get_long_array_region(array, 0, &mut values)?;
        log!(DebugTrace, "in: {values:?}");
        Ok(values)
    }
}

impl<T> Argument<JObject<'_>> for Vec<Handle<T>> {
    unsafe fn arrive(env: &mut JNIEnv<'_>, raw: JObject<'_>) -> Outcome<Self> {
        // SAFETY: both are a `long[]` in Java.
        Ok(unsafe { Vec::<i64>::arrive(env, raw) }?.into_iter().map(Handle::from_bits).collect())
    }
}

fn new_longs<'local>(env: &JNIEnv<'local>, values: &[i64]) -> Outcome<JObject<'local>> {
    log!(DebugTrace, "out: {values:?}");
    let array = env.new_long_array(values.len() as i32)?;
    env.set_long_array_region(&array, 0, values)?;
    Ok(array.into())
}

impl<'local, const N: usize> Answer<'local, JObject<'local>> for [i64; N] {
    fn leave(self, env: &mut JNIEnv<'local>) -> Outcome<JObject<'local>> {
        new_longs(env, &self)
    }
}

impl<'local> Answer<'local, JObject<'local>> for Vec<i64> {
    fn leave(self, env: &mut JNIEnv<'local>) -> Outcome<JObject<'local>> {
        new_longs(env, &self)
    }
}

impl<'local, T> Answer<'local, JObject<'local>> for Vec<Handle<T>> {
    fn leave(self, env: &mut JNIEnv<'local>) -> Outcome<JObject<'local>> {
        new_longs(env, &self.into_iter().map(Handle::bits).collect::<Vec<_>>())
    }
}
