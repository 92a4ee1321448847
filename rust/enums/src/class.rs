//! Enums that name their Java class, and so need no binding to be carried around.

use crate::JavaEnum;
#[cfg(feature = "_jni")]
pub use crate::java::Slot;
#[cfg(feature = "_jni")]
use crate::java::{Binding, Error, Jni};

/// A [`JavaEnum`] with a `#[java(class = "..")]`. The derive implements it, and keeps its binding in a static.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name its Java class",
    note = "derive JavaEnum and add #[java(class = \"com.example.Name\")], or bind a class with `Binding::new`"
)]
pub trait JavaClass: JavaEnum {
    /// The name of the class, as `Class.getName()` spells it.
    const CLASS: &'static str;

    #[doc(hidden)]
    fn slot() -> &'static Slot<Self>;

    /// Finds the class as `FindClass` does, compares it with the enum, and keeps the result for
    /// [`binding`](Self::binding). Call it, or [`bind_all!`](crate::bind_all), each time the library is loaded.
    #[cfg(feature = "_jni")]
    fn bind<'local>(env: &impl Jni<'local>) -> Result<&'static Binding<Self>, Error> {
        Self::slot().bind(env.raw())
    }

    /// The result of the latest [`bind`](Self::bind): the way to arrays, sets and the unchecked reads.
    #[cfg(feature = "_jni")]
    #[inline]
    fn binding() -> Result<&'static Binding<Self>, Error> {
        Self::slot().bound().ok_or_else(Error::not_bound::<Self>)
    }

    /// The variant for a constant of the named class, from whichever class loader. Binds on first use.
    #[cfg(feature = "_jni")]
    #[inline]
    fn from_java<'local, J: Jni<'local>>(env: &J, object: &J::Object<'_>) -> Result<Self, Error> {
        Self::slot().read(env.raw(), J::borrow(object))
    }

    /// A new local reference to this variant's constant in the bound class. Binds on first use.
    #[cfg(feature = "_jni")]
    #[inline]
    fn to_java<'local, J: Jni<'local>>(self, env: &mut J) -> Result<J::Object<'local>, Error> {
        Ok(env.object(Some(Self::slot().constant(env.raw(), self)?)))
    }
}

/// Holds nothing without JNI. It exists so that the derive's output is the same under every feature.
#[cfg(not(feature = "_jni"))]
pub struct Slot<E>(std::marker::PhantomData<E>);

#[cfg(not(feature = "_jni"))]
impl<E> Slot<E> {
    #[doc(hidden)]
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(std::marker::PhantomData)
    }
}

/// Calls [`JavaClass::bind`] for each of the enums, and returns one [`Error`] that covers all that failed.
///
/// `bind_all!(&env, Color, Shape)` belongs in `JNI_OnLoad`, where `FindClass` sees the library's own class loader.
#[cfg(feature = "_jni")]
#[macro_export]
macro_rules! bind_all {
    ($env:expr, $($enum:ty),+ $(,)?) => {
        match $env {
            env => $crate::__private::join_errors([$(<$enum as $crate::JavaClass>::bind(env).err()),+]),
        }
    };
}
