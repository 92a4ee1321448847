//! The static behind each `JavaClass`.

use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::raw::{Env, Local, Ref, modified_utf8};
use super::table::keep_rule;
use super::{Binding, Bindings, Error, Result};
use crate::JavaClass;

/// The bindings of one enum to the classes of its declared name.
pub struct Slot<E: JavaClass> {
    /// The one that `FindClass` last gave. It is replaced when the library outlives its class loader, and never freed,
    /// so that readers need no lock.
    bound: AtomicPtr<Binding<E>>,
    all: Bindings<E>,
}

impl<E: JavaClass> Slot<E> {
    #[doc(hidden)]
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { bound: AtomicPtr::new(std::ptr::null_mut()), all: Bindings::new() }
    }

    #[inline]
    pub(crate) fn bound(&self) -> Option<&'static Binding<E>> {
        // SAFETY: the pointer is null, or from an `Arc` that `bind` leaked.
        unsafe { self.bound.load(Ordering::Acquire).as_ref() }
    }

    #[cold]
    pub(crate) fn bind(&self, env: Env) -> Result<&'static Binding<E>> {
        env.check()?;
        let Ok(class) = env.find_class(&modified_utf8(&E::CLASS.replace('.', "/"))) else {
            env.catch(c"java/lang/NoClassDefFoundError")?;
            return Err(Error::Mismatch(format!(
                "the class {} of the Rust enum {} cannot be loaded. Check the name (a nested one is Outer$Inner), and \
                 bind in JNI_OnLoad or a native method. {}",
                E::CLASS,
                E::INFO.name,
                keep_rule(E::CLASS)
            )));
        };
        let binding = Arc::into_raw(self.all.of_ref(env, class.get())?);
        self.bound.store(binding.cast_mut(), Ordering::Release);
        // SAFETY: the count that `into_raw` took is never given back.
        Ok(unsafe { &*binding })
    }

    #[inline]
    pub(crate) fn read(&self, env: Env, object: Option<Ref>) -> Result<E> {
        if let (Some(binding), Some(object)) = (self.bound(), object)
            && let Some(ordinal) = binding.ordinal_of(env, object)?
        {
            return binding.variant(ordinal);
        }
        self.all.read_ref(env, object, Some(E::CLASS))
    }

    #[inline]
    pub(crate) fn constant<'a>(&self, env: Env<'a>, variant: E) -> Result<Local<'a>> {
        if let Some(binding) = self.bound() {
            let constant = binding.local_constant(env, variant);
            if constant.is_ok() || !binding.class.is_gone(env) {
                return constant;
            }
        }
        self.bind(env)?.local_constant(env, variant)
    }
}
