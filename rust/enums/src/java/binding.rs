//! One Java class tied to one Rust enum, and the crossing of single constants.

use std::fmt;

use jni_sys::jobject;

use super::fields::{FieldNames, Ordinals, SetBits};
use super::jdk::Jdk;
use super::raw::{Env, Local, Ref, Weak};
use super::shuffle::Shuffle;
use super::table::Table;
use super::{Error, Jni, Result};
use crate::JavaEnum;

/// One Java enum class matched with `E` by name, so that each crossing needs only an ordinal.
///
/// Any thread may use or drop a binding. It holds the class weakly, so it keeps no class loader alive; once the class
/// is unloaded, whatever would return one of its constants gives [`Error::Unbound`].
///
/// As with JNI itself, call nothing here while a Java exception is pending.
pub struct Binding<E: JavaEnum> {
    pub(super) ordinals: Ordinals,
    /// By Java ordinal.
    variants: Box<[Option<E>]>,
    /// By Java ordinal.
    constants: Box<[Weak]>,
    /// The Java ordinal for each Rust ordinal, or one that is out of range.
    outbound: Box<[usize]>,
    /// Whether each constant has the ordinal of its variant, so that the bits of a set need no translation.
    pub(super) same_order: bool,
    pub(super) shuffle: Shuffle<E>,
    pub(super) set_bits: Option<SetBits>,
    pub(super) class: Weak,
    pub(super) array_class: Weak,
    pub(super) table: Table,
}

/// A constant as the return type of a native method, from [`Binding::returned`]. The default is null.
#[derive(Debug)]
#[repr(transparent)]
pub struct Returned(jobject);

impl Default for Returned {
    fn default() -> Self {
        Self(std::ptr::null_mut())
    }
}

/// What a binding does about constants and variants without a counterpart.
#[derive(Clone, Copy, PartialEq)]
pub enum Drift {
    Refuse,
    FailOnUse,
}

impl<E: JavaEnum> Binding<E> {
    /// Binds `class`, whose constants may be in any order.
    ///
    /// An ambiguous name, or one that only one side has, is an [`Error::Mismatch`] that lists every difference. If `E`
    /// has a catch-all, only ambiguity and obfuscated names are.
    pub fn new<'local, J: Jni<'local>>(env: &J, class: &J::Object<'_>) -> Result<Self> {
        Self::bind(env.raw(), J::borrow(class), Drift::Refuse, FieldNames::JDK)
    }

    /// Binds `class` however it differs from `E`. What has no counterpart is an [`Error::NoCounterpart`] when it crosses.
    pub fn lenient<'local, J: Jni<'local>>(env: &J, class: &J::Object<'_>) -> Result<Self> {
        Self::bind(env.raw(), J::borrow(class), Drift::FailOnUse, FieldNames::JDK)
    }

    pub(super) fn bind(env: Env, class: Option<Ref>, drift: Drift, fields: FieldNames) -> Result<Self> {
        env.check()?;
        env.delete_orphans();
        let class = class.ok_or_else(|| Error::null("an enum's Class"))?;
        let jdk = Jdk::get(env)?;
        let found = jdk.enum_class(env, class)?;
        let table = Table::new(E::INFO, found.name, found.names);
        if drift == Drift::Refuse
            && let Some(differences) = table.differences()
        {
            return Err(Error::Mismatch(differences));
        }
        // SAFETY: `enum_class` read these constants from `class`, which is borrowed throughout.
        let (ordinals, set_bits) = unsafe {
            let ordinals = Ordinals::probe(env, jdk, fields, &found.constants)?;
            (ordinals, SetBits::probe(env, jdk, fields, class, &found.constants)?)
        };
        let variants: Box<[_]> = table.variants().map(|ordinal| ordinal.and_then(E::from_ordinal)).collect();
        Ok(Self {
            ordinals,
            shuffle: Shuffle::new(&variants),
            variants,
            constants: found.constants.into(),
            outbound: table.constants().map(|ordinal| ordinal.unwrap_or(usize::MAX)).collect(),
            same_order: table.variants().eq((0..E::VARIANTS.len()).map(Some)),
            set_bits,
            class: env.weak(class)?,
            array_class: env.weak(found.array_class.get())?,
            table,
        })
    }

    /// Whether `class` is the very class that was bound, and not just one of the same name.
    pub fn is_for<'local, J: Jni<'local>>(&self, env: &J, class: &J::Object<'_>) -> bool {
        J::borrow(class).is_some_and(|class| self.class.is(env.raw(), class))
    }

    /// The variant for `object`. Null, or anything but a constant of the bound class, is an error.
    #[inline]
    pub fn read<'local, J: Jni<'local>>(&self, env: &J, object: &J::Object<'_>) -> Result<E> {
        self.read_ref(env.raw(), J::borrow(object))
    }

    /// As [`read`](Self::read), but null is `None`.
    #[inline]
    pub fn read_nullable<'local, J: Jni<'local>>(&self, env: &J, object: &J::Object<'_>) -> Result<Option<E>> {
        J::borrow(object).map(|object| self.read_ref(env.raw(), Some(object))).transpose()
    }

    /// As [`read`](Self::read), without checking the class: one field read. Null is still an error.
    ///
    /// # Safety
    /// `object` is null or an instance of the bound class, as it is when the native method declares that type.
    #[inline]
    pub unsafe fn read_unchecked<'local, J: Jni<'local>>(&self, env: &J, object: &J::Object<'_>) -> Result<E> {
        // SAFETY: the caller's promise.
        unsafe { self.read_instance(env.raw(), J::borrow(object)) }
    }

    /// The variant for `constant.ordinal()`, where Java passes that in place of the constant. Makes no JNI call.
    #[inline]
    pub fn read_ordinal(&self, ordinal: i32) -> Result<E> {
        self.variant(ordinal as usize)
    }

    /// The constant for `variant`, for a native method to return at once. Makes no JNI call.
    ///
    /// This is the binding's own weak reference, so Java receives null if the class has been unloaded. A class that the
    /// method declares as its return type cannot have been.
    #[inline]
    pub fn returned(&'static self, variant: E) -> Result<Returned> {
        Ok(Returned(self.weak_constant(variant)?.as_ptr()))
    }

    /// A new local reference to the constant for `variant`.
    #[inline]
    pub fn constant<'local, J: Jni<'local>>(&self, env: &mut J, variant: E) -> Result<J::Object<'local>> {
        Ok(env.object(Some(self.local_constant(env.raw(), variant)?)))
    }

    /// As [`constant`](Self::constant), but `None` is null.
    #[inline]
    pub fn nullable_constant<'local, J: Jni<'local>>(
        &self,
        env: &mut J,
        variant: Option<E>,
    ) -> Result<J::Object<'local>> {
        Ok(env.object(variant.map(|variant| self.local_constant(env.raw(), variant)).transpose()?))
    }

    #[inline]
    pub(super) fn read_ref(&self, env: Env, object: Option<Ref>) -> Result<E> {
        let object = object.ok_or_else(Error::null_constant::<E>)?;
        match self.ordinal_of(env, object)? {
            Some(ordinal) => self.variant(ordinal),
            None => Err(self.wrong_class(env, object)),
        }
    }

    /// # Safety
    /// `object` is an instance of the bound class.
    #[inline]
    pub(super) unsafe fn read_instance(&self, env: Env, object: Option<Ref>) -> Result<E> {
        let object = object.ok_or_else(Error::null_constant::<E>)?;
        // SAFETY: an instance of an enum class is an `Enum`.
        self.variant(unsafe { self.ordinals.read(env, object) }?)
    }

    /// The Java ordinal of `object`, if it is a constant of the bound class.
    // `IsInstanceOf` with the class itself would be one call fewer, but crashes once a weakly held class is unloaded.
    #[inline]
    pub(super) fn ordinal_of(&self, env: Env, object: Ref) -> Result<Option<usize>> {
        Ok(self.any_ordinal(env, object)?.filter(|&ordinal| self.has_constant(env, ordinal, object)))
    }

    /// The ordinal of `object`, if it is a constant of any enum.
    #[inline]
    pub(super) fn any_ordinal(&self, env: Env, object: Ref) -> Result<Option<usize>> {
        if !self.ordinals.jdk.enum_.has_instance(env, object) {
            return Ok(None);
        }
        // SAFETY: just checked.
        unsafe { self.ordinals.read(env, object) }.map(Some)
    }

    #[inline]
    pub(super) fn has_constant(&self, env: Env, ordinal: usize, object: Ref) -> bool {
        self.constants.get(ordinal).is_some_and(|constant| constant.is(env, object))
    }

    #[inline]
    pub(super) fn variant(&self, ordinal: usize) -> Result<E> {
        self.variants.get(ordinal).copied().flatten().ok_or_else(|| self.no_variant(ordinal))
    }

    #[inline]
    pub(super) fn weak_constant(&self, variant: E) -> Result<&Weak> {
        self.constants.get(self.outbound[variant.ordinal()]).ok_or_else(|| self.no_constant(variant))
    }

    #[inline]
    pub(super) fn local_constant<'a>(&self, env: Env<'a>, variant: E) -> Result<Local<'a>> {
        self.weak_constant(variant)?.upgrade(env).ok_or_else(|| self.unloaded())
    }

    #[cold]
    fn no_variant(&self, ordinal: usize) -> Error {
        Error::NoCounterpart(self.table.no_variant(ordinal))
    }

    #[cold]
    fn no_constant(&self, variant: E) -> Error {
        Error::NoCounterpart(self.table.no_constant(variant.ordinal()))
    }

    #[cold]
    pub(super) fn unloaded(&self) -> Error {
        Error::Unbound(format!("{} has been unloaded since it was bound; bind the new class", self.table.class))
    }

    #[cold]
    fn wrong_class(&self, env: Env, object: Ref) -> Error {
        let class = &self.table.class;
        match self.ordinals.jdk.type_name(env, object) {
            Ok(found) if found == *class => {
                Error::WrongClass(format!("expected a {class}, but got one from another class loader"))
            }
            Ok(found) => Error::WrongClass(format!("expected a {class}, but got a {found}")),
            Err(error) => error,
        }
    }
}

impl<E: JavaEnum> fmt::Debug for Binding<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Binding").field("rust", &E::INFO.name).field("java", &self.table.class).finish_non_exhaustive()
    }
}

/// [`Binding::lenient`] as if the JDK's private fields had other names: the way to test the fallback.
pub fn bind_with_fields<'local, E: JavaEnum, J: Jni<'local>>(
    env: &J,
    class: &J::Object<'_>,
    fields: FieldNames,
) -> Result<Binding<E>> {
    Binding::bind(env.raw(), J::borrow(class), Drift::FailOnUse, fields)
}

/// Whether the binding reads ordinals, and whether it reads sets, from the JDK's private fields.
pub fn uses_fields<E: JavaEnum>(binding: &Binding<E>) -> (bool, bool) {
    (binding.ordinals.uses_field(), binding.set_bits.is_some())
}
