//! Enums on their way across, and `from` and `to`.

use gangway_bridge::enums::Ordinal;
use gangway_bridge::operation;
use gangway_enums::{Bindings, EnumSet, JavaClass, JavaEnum};
use gangway_runtime::{Attribute, DeviceType, FinishAction, LogLevel, Reduction, SpecializationKind, log};
use jni::JNIEnv;
use jni::objects::{JClass, JObject};

use crate::gate::Outcome;
use crate::values::{Answer, Argument};

/// Lets these enums cross, each as the class of its name in `dev.gangway`.
macro_rules! crossing {
    ($($enum:ident),+) => {
        fn bind_classes(env: &JNIEnv<'_>) -> Outcome<()> {
            Ok(gangway_enums::bind_all!(env, $($enum),+)?)
        }
        $(
            impl Argument<JObject<'_>> for $enum {
                #[inline]
                unsafe fn arrive(env: &mut JNIEnv<'_>, raw: JObject<'_>) -> Outcome<Self> {
                    // SAFETY: the caller vouches for the class.
                    Ok(arrived(unsafe { Self::binding()?.read_unchecked(env, &raw) }?))
                }
            }

            impl Argument<JObject<'_>> for Vec<$enum> {
                unsafe fn arrive(env: &mut JNIEnv<'_>, raw: JObject<'_>) -> Outcome<Self> {
                    Ok($enum::binding()?.read_array(env, &raw)?.into_iter().map(arrived).collect())
                }
            }

            impl<'local> Answer<'local, JObject<'local>> for $enum {
                fn leave(self, env: &mut JNIEnv<'local>) -> Outcome<JObject<'local>> {
                    constant(env, self)
                }
            }
        )+
    };
}

crossing!(DeviceType, FinishAction, Attribute, LogLevel, SpecializationKind, Reduction);

/// Matches the constants of the calling class loader's enums to their Rust twins.
pub(crate) fn bind(env: &JNIEnv<'_>) -> Outcome<()> {
    bind_classes(env)?;
    // Levels cross as bare ordinals, in `setLogLevel` and in each record.
    for &level in LogLevel::VARIANTS {
        let found = LogLevel::binding()?.read_ordinal(level.ordinal() as i32)?;
        assert!(found == level, "the Java enum LogLevel has {found} where the library has {level}");
    }
    Ok(())
}

/// Only for levels, whose order [`bind`] has checked.
impl Argument<i32> for Ordinal<LogLevel> {
    #[inline]
    unsafe fn arrive(_: &mut JNIEnv<'_>, raw: i32) -> Outcome<Self> {
        Ok(Self(arrived(LogLevel::from_ordinal(raw as usize).expect("Java passes the ordinal of a LogLevel"))))
    }
}

impl<E: JavaClass> Argument<JObject<'_>> for EnumSet<E> {
    unsafe fn arrive(env: &mut JNIEnv<'_>, raw: JObject<'_>) -> Outcome<Self> {
        let set = E::binding()?.read_set(env, &raw)?;
        log!(DebugTrace, "in: {set}");
        Ok(set)
    }
}

impl<'local, E: JavaClass> Answer<'local, JObject<'local>> for EnumSet<E> {
    fn leave(self, env: &mut JNIEnv<'local>) -> Outcome<JObject<'local>> {
        log!(DebugTrace, "out: {self}");
        Ok(E::binding()?.new_set(env, self)?)
    }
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

fn constant<'local, E: JavaClass>(env: &mut JNIEnv<'local>, variant: E) -> Outcome<JObject<'local>> {
    log!(DebugTrace, "out: {}.{}", E::INFO.name, variant.name());
    Ok(variant.to_java(env)?)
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

#[operation("from")]
pub(crate) fn enum_from<'local>(
    env: &mut JNIEnv<'local>,
    own_class: JClass<'_>,
    other: JObject<'_>,
) -> Outcome<JObject<'local>> {
    converter(env, &own_class)?.import(env, &other)
}

#[operation("to")]
pub(crate) fn enum_to<'local>(
    env: &mut JNIEnv<'local>,
    own: JObject<'_>,
    other_class: JClass<'_>,
) -> Outcome<JObject<'local>> {
    let own_class = env.get_object_class(&own)?;
    converter(env, &own_class)?.export(env, &own, &other_class)
}
