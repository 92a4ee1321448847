//! The crossing of arrays and sets.

use jni_sys::jint;

use super::raw::{Env, Local, Ref, call};
use super::{Binding, Error, Jni, Result};
use crate::{EnumSet, JavaEnum};

impl<E: JavaEnum> Binding<E> {
    /// The variants for an array of constants. It may be an `Object[]`; an error gives the index of a bad element.
    pub fn read_array<'local, J: Jni<'local>>(&self, env: &J, array: &J::Object<'_>) -> Result<Vec<E>> {
        let (env, jdk) = (env.raw(), self.ordinals.jdk);
        let array = J::borrow(array).ok_or_else(|| Error::null("an array"))?;
        // SAFETY: `array_class` is a `Class`.
        let typed = self.array_class.upgrade(env).is_some_and(|class| unsafe { env.is_instance(array, class.get()) });
        if !typed && !jdk.object_array.has_instance(env, array) {
            return Err(jdk.wrong_class(env, &format!("an array of {}", self.table.class), array));
        }
        // SAFETY: either check above shows an `Object[]`.
        let elements = unsafe { env.elements(array) };
        let mut variants = Vec::with_capacity(elements.len());
        for element in elements {
            let element = element.as_ref().map(Local::get);
            // SAFETY: the JVM lets only instances of the class into an array of it.
            let variant = if typed { unsafe { self.read_instance(env, element) } } else { self.read_ref(env, element) };
            variants.push(variant.map_err(|error| error.within(format_args!("element {}", variants.len())))?);
        }
        Ok(variants)
    }

    /// A new array of the bound class.
    pub fn new_array<'local, J: Jni<'local>>(&self, jni: &mut J, variants: &[E]) -> Result<J::Array> {
        let env = jni.raw();
        let length = jint::try_from(variants.len()).map_err(|_| Error::TooLong(variants.len()))?;
        let class = self.class.upgrade(env).ok_or_else(|| self.unloaded())?;
        // SAFETY: `class` is a `Class`, and keeps its constants reachable. Each index is in range and each element is of
        // the class, so storing throws nothing.
        unsafe {
            let array = env.created(call!(env, NewObjectArray, length, class.as_ptr(), std::ptr::null_mut()))?;
            for (index, &variant) in (0..length).zip(variants) {
                call!(env, SetObjectArrayElement, array.as_ptr(), index, self.weak_constant(variant)?.as_ptr());
            }
            Ok(jni.array(array))
        }
    }

    /// The variants for any `java.util.Set` of constants. An `EnumSet` is read from its bits, without running Java code.
    pub fn read_set<'local, J: Jni<'local>>(&self, env: &J, set: &J::Object<'_>) -> Result<EnumSet<E>> {
        let (env, set) = (env.raw(), J::borrow(set).ok_or_else(|| Error::null("a set"))?);
        if self.set_bits.as_ref().is_some_and(|bits| bits.accepts(env, set, &self.class)) {
            // SAFETY: just checked.
            unsafe { self.read_bits(env, set) }
        } else {
            self.read_members(env, set)
        }
    }

    /// As [`read_set`](Self::read_set), without checking the class: one field read, for up to 64 constants.
    ///
    /// # Safety
    /// `set` is null or a `java.util.EnumSet` of the bound class. A native method that declares `EnumSet<ThatClass>`
    /// guarantees this unless its caller defeats generics with an unchecked cast; one that declares `Set` does not.
    #[inline]
    pub unsafe fn read_set_unchecked<'local, J: Jni<'local>>(
        &self,
        env: &J,
        set: &J::Object<'_>,
    ) -> Result<EnumSet<E>> {
        let set = J::borrow(set).ok_or_else(|| Error::null("a set"))?;
        // SAFETY: the caller's promise.
        unsafe { self.read_bits(env.raw(), set) }
    }

    /// A new `java.util.EnumSet` of the bound class.
    pub fn new_set<'local, J: Jni<'local>>(&self, jni: &mut J, set: EnumSet<E>) -> Result<J::Object<'local>> {
        let env = jni.raw();
        let class = self.class.upgrade(env).ok_or_else(|| self.unloaded())?;
        let members = set.iter().map(|variant| self.weak_constant(variant));
        // SAFETY: `class` is a `Class`.
        let set = unsafe { self.ordinals.jdk.new_set(env, class.get(), members) }?;
        Ok(jni.object(Some(set)))
    }

    /// # Safety
    /// `set` is an `EnumSet` of the bound class.
    #[inline]
    unsafe fn read_bits(&self, env: Env, set: Ref) -> Result<EnumSet<E>> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.set_bits.as_ref().and_then(|bits| self.shuffle.apply(bits.read_word(env, set)?)) {
                Some(variants) => Ok(variants),
                None => self.read_words(env, set),
            }
        }
    }

    /// For more than 64 constants, for the fallback, and to find the member that has no variant.
    ///
    /// # Safety
    /// As for [`read_bits`](Self::read_bits).
    #[cold]
    unsafe fn read_words(&self, env: Env, set: Ref) -> Result<EnumSet<E>> {
        // SAFETY: the caller's promise.
        match self.set_bits.as_ref().and_then(|bits| unsafe { bits.read(env, set) }) {
            Some(words) => self.translate(&words),
            None => self.read_members(env, set),
        }
    }

    fn translate(&self, words: &[u64]) -> Result<EnumSet<E>> {
        if self.same_order
            && let Some(set) = EnumSet::from_words(words)
        {
            return Ok(set);
        }
        let mut set = EnumSet::new();
        for (index, mut word) in words.iter().copied().enumerate() {
            while word != 0 {
                set.insert(self.variant(index * 64 + word.trailing_zeros() as usize)?);
                word &= word - 1;
            }
        }
        Ok(set)
    }

    fn read_members(&self, env: Env, set: Ref) -> Result<EnumSet<E>> {
        let mut variants = EnumSet::new();
        self.ordinals.jdk.for_each_member(env, set, |member| {
            variants.insert(self.read_ref(env, member).map_err(|error| error.within("in the set"))?);
            Ok(())
        })?;
        Ok(variants)
    }
}
