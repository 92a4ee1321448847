//! Bindings made on first use, one for each class.

use std::fmt;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use super::binding::Drift;
use super::fields::FieldNames;
use super::jdk::Jdk;
use super::raw::{Env, Ref};
use super::{Binding, Error, Jni, Result};
use crate::JavaEnum;

/// The bindings of `E` to whichever enum classes it meets, each made on first use. It suits a `static`.
///
/// Classes are told apart by identity, not by name. They are held weakly, and those that have been unloaded are
/// forgotten whenever another is bound.
pub struct Bindings<E: JavaEnum> {
    drift: Drift,
    // Never locked while Java code runs, which could come back here.
    known: RwLock<Vec<Arc<Binding<E>>>>,
}

impl<E: JavaEnum> Bindings<E> {
    /// Binds each class as [`Binding::new`] does.
    pub const fn new() -> Self {
        Self { drift: Drift::Refuse, known: RwLock::new(Vec::new()) }
    }

    /// Binds each class as [`Binding::lenient`] does.
    pub const fn lenient() -> Self {
        Self { drift: Drift::FailOnUse, known: RwLock::new(Vec::new()) }
    }

    /// The variant for a constant of any enum class.
    pub fn read<'local, J: Jni<'local>>(&self, env: &J, object: &J::Object<'_>) -> Result<E> {
        self.read_ref(env.raw(), J::borrow(object), None)
    }

    /// The binding for `class`.
    pub fn of_class<'local, J: Jni<'local>>(&self, env: &J, class: &J::Object<'_>) -> Result<Arc<Binding<E>>> {
        self.of_ref(env.raw(), J::borrow(class).ok_or_else(|| Error::null("an enum's Class"))?)
    }

    /// With a `class_name`, refuses to bind a class of any other name.
    pub(super) fn read_ref(&self, env: Env, object: Option<Ref>, class_name: Option<&str>) -> Result<E> {
        let object = object.ok_or_else(Error::null_constant::<E>)?;
        if let Some(variant) = self.read_known(env, object)? {
            return Ok(variant);
        }
        env.check()?;
        let jdk = Jdk::get(env)?;
        match jdk.declaring_class(env, object)? {
            Some((class, name)) if class_name.is_none_or(|expected| expected == name) => {
                self.of_ref(env, class.get())?.read_ref(env, Some(object))
            }
            _ => Err(jdk.wrong_class(env, &format!("a {}", class_name.unwrap_or("constant of an enum")), object)),
        }
    }

    fn read_known(&self, env: Env, object: Ref) -> Result<Option<E>> {
        let known = self.known();
        // The fallback runs `ordinal()` here, which is final and calls nothing.
        let Some(ordinal) = known.first().map(|any| any.any_ordinal(env, object)).transpose()?.flatten() else {
            return Ok(None);
        };
        let binding = known.iter().find(|binding| binding.has_constant(env, ordinal, object));
        binding.map(|binding| binding.variant(ordinal)).transpose()
    }

    pub(super) fn of_ref(&self, env: Env, class: Ref) -> Result<Arc<Binding<E>>> {
        let find = |known: &[Arc<Binding<E>>]| known.iter().find(|binding| binding.class.is(env, class)).cloned();
        if let Some(binding) = find(&self.known()) {
            return Ok(binding);
        }
        let binding = Arc::new(Binding::bind(env, Some(class), self.drift, FieldNames::JDK)?);
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(winner) = find(&known) {
            return Ok(winner);
        }
        known.retain(|binding| !binding.class.is_gone(env));
        known.push(binding.clone());
        Ok(binding)
    }

    fn known(&self) -> RwLockReadGuard<'_, Vec<Arc<Binding<E>>>> {
        self.known.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<E: JavaEnum> Default for Bindings<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E: JavaEnum> fmt::Debug for Bindings<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.known().iter()).finish()
    }
}
