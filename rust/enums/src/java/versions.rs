//! Adapts each version of the `jni` crate to the raw layer.

use super::raw::{Env, Local, Ref};

mod sealed {
    pub trait Sealed {}
}

/// An environment of the `jni` crate, in the local frame `'local`.
///
/// The feature `jni-0_21` implements it for `JNIEnv`, and `jni-0_22` for `Env` and `EnvUnowned`.
pub trait Jni<'local>: sealed::Sealed {
    /// That version's `JObject`. A reference to a `JClass` or a `JObjectArray` coerces to it.
    type Object<'a>;
    /// That version's `JObjectArray`.
    type Array;

    #[doc(hidden)]
    fn raw(&self) -> Env<'local>;

    #[doc(hidden)]
    fn borrow<'a>(object: &'a Self::Object<'_>) -> Option<Ref<'a>>;

    #[doc(hidden)]
    fn object(&self, local: Option<Local<'local>>) -> Self::Object<'local>;

    /// # Safety
    /// `local` is an `Object[]`.
    #[doc(hidden)]
    unsafe fn array(&self, local: Local<'local>) -> Self::Array;
}

/// Implements [`Jni`] for `$Env`, given its method for the raw pointer and its constructors from a raw reference.
macro_rules! adapt {
    ($jni:ident::$Env:ident, $as_raw:ident, |$env:pat_param, $raw:ident| ($object:expr, $array:expr)) => {
        impl sealed::Sealed for $jni::$Env<'_> {}

        impl<'local> Jni<'local> for $jni::$Env<'local> {
            type Object<'a> = $jni::objects::JObject<'a>;
            type Array = $jni::objects::JObjectArray<'local>;

            #[inline]
            fn raw(&self) -> Env<'local> {
                // SAFETY: the type cannot leave its thread, and `'local` is its frame.
                unsafe { Env::new(self.$as_raw().cast()) }
            }

            #[inline]
            fn borrow<'a>(object: &'a Self::Object<'_>) -> Option<Ref<'a>> {
                // SAFETY: a `JObject` is null or a strong reference.
                unsafe { Ref::new(object.as_raw().cast()) }
            }

            #[inline]
            fn object(&self, local: Option<Local<'local>>) -> Self::Object<'local> {
                let ($env, $raw) = (self, local.map_or(std::ptr::null_mut(), Local::into_raw).cast());
                // SAFETY: null, or a local reference of this frame that has no other owner.
                unsafe { $object }
            }

            unsafe fn array(&self, local: Local<'local>) -> Self::Array {
                let ($env, $raw) = (self, local.into_raw().cast());
                // SAFETY: as in `object`, and the caller vouches for the type.
                unsafe { $array }
            }
        }
    };
}

#[cfg(feature = "jni-0_21")]
mod v0_21 {
    use jni_0_21::objects::{JObject, JObjectArray};

    use super::{Env, Jni, Local, Ref, sealed};

    adapt!(jni_0_21::JNIEnv, get_raw, |_, raw| (JObject::from_raw(raw), JObjectArray::from_raw(raw)));
}

#[cfg(feature = "jni-0_22")]
mod v0_22 {
    use jni::objects::{JObject, JObjectArray};
    use jni::refs::Reference;

    use super::{Env, Jni, Local, Ref, sealed};

    /// `jni` requires this check before a new local reference takes the lifetime of an `Env`.
    #[inline]
    fn top<'a, 'local>(env: &'a jni::Env<'local>) -> &'a jni::Env<'local> {
        env.assert_top();
        env
    }

    adapt!(jni::Env, get_raw, |env, raw| (JObject::from_raw(top(env), raw), <JObjectArray>::from_raw(top(env), raw)));
    adapt!(jni::EnvUnowned, as_raw, |_, raw| (JObject::kind_from_raw(raw), <JObjectArray>::kind_from_raw(raw)));
}
