//! The fast paths: fields that are private to the JDK, used only once they have agreed with its public methods.

use std::ffi::CStr;
use std::ptr::NonNull;

use jni_sys::{_jfieldID, jint, jlong};

use super::Result;
use super::jdk::Jdk;
use super::raw::{Env, Local, Ref, Weak, call};

/// The fields to look for. Tests give other names, to stand in for a JDK that has changed.
#[derive(Clone, Copy)]
pub struct FieldNames {
    /// The `int` in `Enum`.
    pub ordinal: &'static CStr,
    /// The `Class` in `EnumSet`.
    pub element_type: &'static CStr,
    /// The `long` or `long[]` in a subclass of `EnumSet`.
    pub elements: &'static CStr,
}

impl FieldNames {
    /// The names in OpenJDK and on Android.
    pub const JDK: Self = Self { ordinal: c"ordinal", element_type: c"elementType", elements: c"elements" };
}

#[derive(Clone, Copy)]
struct Field(NonNull<_jfieldID>);

// SAFETY: the id of a field of a boot class is valid on every thread, for as long as the JVM runs.
unsafe impl Send for Field {}
// SAFETY: as above.
unsafe impl Sync for Field {}

impl Field {
    /// # Safety
    /// `class` is a `Class`.
    unsafe fn find(env: Env, class: Ref, name: &CStr, signature: &CStr) -> Result<Option<Self>> {
        // SAFETY: a live class and two C strings.
        let id = unsafe { call!(env, GetFieldID, class.as_ptr(), name.as_ptr(), signature.as_ptr()) };
        env.catch(c"java/lang/NoSuchFieldError")?;
        Ok(NonNull::new(id).map(Self))
    }
}

/// Reads ordinals: from the field if it is there and right, else through `ordinal()`.
#[derive(Clone, Copy)]
pub struct Ordinals {
    field: Option<Field>,
    pub jdk: &'static Jdk,
}

impl Ordinals {
    /// # Safety
    /// `constants` are those of one enum class, in order, and the class is kept reachable.
    pub unsafe fn probe(env: Env, jdk: &'static Jdk, names: FieldNames, constants: &[Weak]) -> Result<Self> {
        // SAFETY: the field is looked up in `Enum`, and the caller vouches for the constants.
        unsafe {
            let found = Self { field: Field::find(env, jdk.enum_.get(), names.ordinal, c"I")?, jdk };
            for (ordinal, constant) in constants.iter().enumerate() {
                if found.read(env, constant.assume_live())? != ordinal {
                    return Ok(Self { field: None, jdk });
                }
            }
            Ok(found)
        }
    }

    pub fn uses_field(self) -> bool {
        self.field.is_some()
    }

    /// # Safety
    /// `constant` is an `Enum`.
    #[inline]
    pub unsafe fn read(self, env: Env, constant: Ref) -> Result<usize> {
        // SAFETY: the field is an `int` of `Enum`.
        unsafe {
            match self.field {
                Some(field) => Ok(call!(env, GetIntField, constant.as_ptr(), field.0.as_ptr()) as usize),
                None => self.jdk.ordinal(env, constant),
            }
        }
    }
}

/// Reads the bits of the `EnumSet`s of one enum class.
pub struct SetBits {
    /// The subclass of `EnumSet` that the JDK picks for this enum.
    class: Weak,
    element_type: Field,
    elements: Field,
    /// The length of the `long[]`, or `None` for a single `long`.
    array_length: Option<usize>,
}

impl SetBits {
    /// Makes sets through the public methods, and returns `None` unless the fields show exactly those members.
    ///
    /// # Safety
    /// `constants` are those of the enum class `class`, in order.
    pub unsafe fn probe(
        env: Env,
        jdk: &Jdk,
        names: FieldNames,
        class: Ref,
        constants: &[Weak],
    ) -> Result<Option<Self>> {
        let count = constants.len();
        let array_length = (count > 64).then(|| count.div_ceil(64));
        let signature = if array_length.is_some() { c"[J" } else { c"J" };
        // SAFETY: `class` is a `Class`; the fields are read from a set only after `accepts` has checked it.
        unsafe {
            let set_class = env.class_of(jdk.new_set(env, class, [])?.get())?;
            let element_type = Field::find(env, set_class.get(), names.element_type, c"Ljava/lang/Class;")?;
            let elements = Field::find(env, set_class.get(), names.elements, signature)?;
            let (Some(element_type), Some(elements)) = (element_type, elements) else { return Ok(None) };
            let bits = Self { class: env.weak(set_class.get())?, element_type, elements, array_length };

            let class = env.weak(class)?;
            let samples: [Vec<usize>; 3] = [vec![], (0..count).collect(), (0..count).step_by(3).collect()];
            for members in samples {
                let set = jdk.new_set(env, class.assume_live(), members.iter().map(|&i| Ok(&constants[i])))?;
                let seen = match bits.accepts(env, set.get(), &class) {
                    true => bits.read(env, set.get()).map(|words| ones(&words).collect()),
                    false => None,
                };
                if seen != Some(members) {
                    return Ok(None);
                }
            }
            Ok(Some(bits))
        }
    }

    /// Whether `object` is an `EnumSet` of the enum `class`.
    pub fn accepts(&self, env: Env, object: Ref, class: &Weak) -> bool {
        // SAFETY: only the boot loader can subclass `EnumSet`, so the class stays; the field is one of its objects.
        unsafe {
            env.is_instance(object, self.class.assume_live())
                && object_field(env, object, self.element_type).is_some_and(|found| class.is(env, found.get()))
        }
    }

    /// The set's bits, one for each ordinal, if they are a single word.
    ///
    /// # Safety
    /// `set` is an `EnumSet` of the probed enum.
    #[inline]
    pub unsafe fn read_word(&self, env: Env, set: Ref) -> Option<u64> {
        // SAFETY: the JDK picks the subclass by the enum alone, so `set` has the field.
        self.array_length
            .is_none()
            .then(|| unsafe { call!(env, GetLongField, set.as_ptr(), self.elements.0.as_ptr()) } as u64)
    }

    /// The set's bits, however many. `None` if the array is not as expected.
    ///
    /// # Safety
    /// As for [`read_word`](Self::read_word).
    pub unsafe fn read(&self, env: Env, set: Ref) -> Option<Vec<u64>> {
        let Some(length) = self.array_length else {
            // SAFETY: the caller's promise.
            return unsafe { self.read_word(env, set) }.map(|word| vec![word]);
        };
        let mut words = vec![0u64; length];
        // SAFETY: the region is the whole array, and `words` is as long, so nothing is thrown.
        unsafe {
            let array = object_field(env, set, self.elements)?;
            if call!(env, GetArrayLength, array.as_ptr()) as usize != length {
                return None;
            }
            call!(env, GetLongArrayRegion, array.as_ptr(), 0, length as jint, words.as_mut_ptr().cast::<jlong>());
        }
        Some(words)
    }
}

/// # Safety
/// `object` has `field`, which holds an object.
unsafe fn object_field<'a>(env: Env<'a>, object: Ref, field: Field) -> Option<Local<'a>> {
    // SAFETY: the caller's promise; the result is a new local reference.
    unsafe { env.own(call!(env, GetObjectField, object.as_ptr(), field.0.as_ptr())) }
}

/// The positions of the bits that are set.
fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    (0..64 * words.len()).filter(|bit| words[bit / 64] >> (bit % 64) & 1 == 1)
}
