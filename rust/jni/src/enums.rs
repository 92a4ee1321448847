//! Enums on their way across, and `from` and `to`.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::{Arc, Mutex};

use gangway_enums::{Bindings, EnumSet, JavaClass, JavaEnum};
use gangway_runtime::{Attribute, DeviceType, FinishAction, LogLevel, Reduction, SpecializationKind, log};
use jni::JNIEnv;
use jni::objects::{JObject, JObjectArray, JString};
use jni_toolbox::jni;

use crate::gate::{Outcome, gate, quiet_gate};
use crate::handles::{Handles, Kind, lock};
use crate::values::{text, texts};

/// The users' enums that have been kernel arguments.
pub(crate) static USER_ENUMS: Handles<UserEnum> = Handles::new(Kind::Enum);
/// The handle of each of those, and how many classes have that shape.
static SHAPES: Mutex<BTreeMap<Arc<UserEnum>, (i64, usize)>> = Mutex::new(BTreeMap::new());

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct UserEnum {
    pub name: String,
    pub constants: Vec<String>,
}

/// Matches the constants of the calling class loader's enums to their Rust twins.
pub(crate) fn bind(env: &JNIEnv<'_>) -> Outcome<()> {
    gangway_enums::bind_all!(env, DeviceType, FinishAction, Attribute, LogLevel, SpecializationKind, Reduction)?;
    // Levels cross as bare ordinals, in `setLogLevel` and in each record.
    for &level in LogLevel::VARIANTS {
        let found = LogLevel::binding()?.read_ordinal(level.ordinal() as i32)?;
        assert!(found == level, "the Java enum LogLevel has {found} where the library has {level}");
    }
    Ok(())
}

/// Reads a parameter that a native method declares with the class of `E`.
///
/// # Safety
///
/// `object` must be null or an instance of that class.
#[inline]
pub(crate) unsafe fn read<E: JavaClass>(env: &JNIEnv<'_>, object: &JObject<'_>) -> Outcome<E> {
    // SAFETY: the caller vouches for the class.
    Ok(arrived(unsafe { E::binding()?.read_unchecked(env, object) }?))
}

/// The level whose Java constant has this ordinal, which [`bind`] has found to be the variant's own.
#[inline]
pub(crate) fn log_level(ordinal: i32) -> LogLevel {
    arrived(LogLevel::from_ordinal(ordinal as usize).expect("Java passes the ordinal of a LogLevel"))
}

#[inline]
fn arrived<E: JavaEnum>(variant: E) -> E {
    #[cold]
    #[inline(never)]
    fn record<E: JavaEnum>(variant: E) {
        log!(DebugTrace, "in: {}.{}", E::INFO.name, variant.name());
    }
    if log::enabled(LogLevel::DebugTrace) {
        record(variant);
    }
    variant
}

pub(crate) fn constant<'local, E: JavaClass>(env: &mut JNIEnv<'local>, variant: E) -> Outcome<JObject<'local>> {
    log!(DebugTrace, "out: {}.{}", E::INFO.name, variant.name());
    Ok(variant.to_java(env)?)
}

/// The set whose bit `n` stands for the variant with the ordinal `n`.
pub(crate) fn attributes(bits: u32) -> EnumSet<Attribute> {
    let set_bits = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1))).take_while(|&b| b != 0);
    set_bits.map(|bits| Attribute::VARIANTS[bits.trailing_zeros() as usize]).collect()
}

#[jni(package = "dev.gangway", class = "Native")]
fn attributeBits<'local>(env: &mut JNIEnv<'local>, set: JObject<'local>) -> i32 {
    gate(env, "Var.with", |env| {
        let set = Attribute::binding()?.read_set(env, &set)?;
        log!(DebugTrace, "in: {set}");
        Ok(set.iter().fold(0, |bits, attribute| bits | 1 << attribute.ordinal()))
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn attributeSet<'local>(env: &mut JNIEnv<'local>, bits: i32) -> JObject<'local> {
    gate(env, "Var.attributes", |env| {
        let set = attributes(bits as u32);
        log!(DebugTrace, "out: {set}");
        Ok(Attribute::binding()?.new_set(env, set)?)
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn reductionCode<'local>(env: &mut JNIEnv<'local>, operator: JObject<'local>) -> i32 {
    gate(env, "Var.reduce", |env| {
        // SAFETY: the native method declares the parameter as a `Reduction`.
        Ok(unsafe { read::<Reduction>(env, &operator) }?.ordinal() as i32)
    })
}

/// Classes of the same shape share a handle, so that redeploying an application adds none.
#[jni(package = "dev.gangway", class = "Native")]
fn userEnum<'local>(env: &mut JNIEnv<'local>, name: JString<'local>, constants: JObjectArray<'local>) -> i64 {
    gate(env, "Kernel.enums", |env| {
        let shape = Arc::new(UserEnum { name: text(env, &name)?, constants: texts(env, &constants)? });
        let mut shapes = lock(&SHAPES);
        let (handle, classes) = shapes.entry(shape).or_insert_with_key(|shape| (USER_ENUMS.insert(shape.clone()), 0));
        *classes += 1;
        Ok(*handle)
    })
}

/// Undoes one `userEnum`, once its class has been unloaded.
#[jni(package = "dev.gangway", class = "Native")]
fn releaseEnum<'local>(env: &mut JNIEnv<'local>, handle: i64) {
    quiet_gate(env, |_| {
        if let Entry::Occupied(mut shape) = lock(&SHAPES).entry(USER_ENUMS.get(handle)?) {
            shape.get_mut().1 -= 1;
            if shape.get().1 == 0 {
                USER_ENUMS.remove(shape.remove().0);
            }
        }
        Ok(())
    })
}

/// Converts between one of our enums and any other class.
trait Converter: Sync {
    fn owns(&self, env: &JNIEnv<'_>, class: &JObject<'_>) -> Outcome<bool>;

    fn import<'local>(&self, env: &mut JNIEnv<'local>, other: &JObject<'_>) -> Outcome<JObject<'local>>;

    fn export<'local>(&self, env: &mut JNIEnv<'local>, own: &JObject<'_>, to: &JObject<'_>)
    -> Outcome<JObject<'local>>;
}

impl<E: JavaClass> Converter for Bindings<E> {
    fn owns(&self, env: &JNIEnv<'_>, class: &JObject<'_>) -> Outcome<bool> {
        Ok(E::binding()?.is_for(env, class))
    }

    fn import<'local>(&self, env: &mut JNIEnv<'local>, other: &JObject<'_>) -> Outcome<JObject<'local>> {
        let variant = self.read(env, other)?;
        constant(env, variant)
    }

    fn export<'local>(
        &self,
        env: &mut JNIEnv<'local>,
        own: &JObject<'_>,
        to: &JObject<'_>,
    ) -> Outcome<JObject<'local>> {
        let variant = arrived(E::from_java(env, own)?);
        Ok(self.of_class(env, to)?.constant(env, variant)?)
    }
}

fn converter(env: &JNIEnv<'_>, class: &JObject<'_>) -> Outcome<&'static dyn Converter> {
    static DEVICE_TYPES: Bindings<DeviceType> = Bindings::lenient();
    static FINISH_ACTIONS: Bindings<FinishAction> = Bindings::lenient();
    static ATTRIBUTES: Bindings<Attribute> = Bindings::lenient();
    static LOG_LEVELS: Bindings<LogLevel> = Bindings::lenient();
    static SPECIALIZATIONS: Bindings<SpecializationKind> = Bindings::lenient();
    for converter in [&DEVICE_TYPES as &dyn Converter, &FINISH_ACTIONS, &ATTRIBUTES, &LOG_LEVELS, &SPECIALIZATIONS] {
        if converter.owns(env, class)? {
            return Ok(converter);
        }
    }
    unreachable!("only the five enums have from and to")
}

#[jni(package = "dev.gangway", class = "Native")]
fn enumFrom<'local>(env: &mut JNIEnv<'local>, own_class: JObject<'local>, other: JObject<'local>) -> JObject<'local> {
    gate(env, "from", |env| converter(env, &own_class)?.import(env, &other))
}

#[jni(package = "dev.gangway", class = "Native")]
fn enumTo<'local>(env: &mut JNIEnv<'local>, own: JObject<'local>, class: JObject<'local>) -> JObject<'local> {
    gate(env, "to", |env| {
        let own_class = env.get_object_class(&own)?;
        converter(env, &own_class)?.export(env, &own, &class)
    })
}
