//! The native methods of `EnumCrossing`. Each returns the Rust ordinal of the (first) day that it got,
//! or the constant asked for.

use std::sync::OnceLock;

use gangway_enums::{Error, JavaClass, JavaEnum, Returned, bind_all};
use jni::JNIEnv;
use jni::objects::{JClass, JFieldID, JObject, JString};
use jni::sys::jint;

/// Java has these in another order, so every crossing has to translate.
#[derive(JavaEnum, Clone, Copy)]
#[java(class = "dev.gangway.bench.Day")]
enum Day {
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

static ORDINAL: OnceLock<JFieldID> = OnceLock::new();

#[inline]
fn or_throw<T: Default>(env: &JNIEnv, result: Result<T, Error>) -> T {
    result.unwrap_or_else(|error| {
        error.throw(env);
        T::default()
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_gangway_bench_EnumCrossing_bind(mut env: JNIEnv, _: JClass) {
    ORDINAL.get_or_init(|| env.get_field_id("java/lang/Enum", "ordinal", "I").unwrap());
    or_throw(&env, bind_all!(&env, Day));
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_gangway_bench_EnumCrossing_intIn(_: JNIEnv, _: JClass, ordinal: jint) -> jint {
    Day::from_ordinal(ordinal as usize).map_or(-1, |day| day.ordinal() as jint)
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_gangway_bench_EnumCrossing_constantIn(env: JNIEnv, _: JClass, day: JObject) -> jint {
    // SAFETY: the Java method declares a `Day`.
    let day = Day::binding().and_then(|binding| unsafe { binding.read_unchecked(&env, &day) });
    or_throw(&env, day.map(|day| day.ordinal() as jint))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_gangway_bench_EnumCrossing_constantInChecked(env: JNIEnv, _: JClass, day: JObject) -> jint {
    or_throw(&env, Day::from_java(&env, &day).map(|day| day.ordinal() as jint))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_gangway_bench_EnumCrossing_setIn(env: JNIEnv, _: JClass, days: JObject) -> jint {
    // SAFETY: the Java method declares an `EnumSet<Day>`.
    let days = Day::binding().and_then(|binding| unsafe { binding.read_set_unchecked(&env, &days) });
    or_throw(&env, days.map(|days| days.iter().next().map_or(-1, |day| day.ordinal() as jint)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_gangway_bench_EnumCrossing_constantOut(env: JNIEnv, _: JClass, ordinal: jint) -> Returned {
    or_throw(&env, Day::binding().and_then(|binding| binding.returned(Day::VARIANTS[ordinal as usize])))
}

/// The least that JNI allows for an object argument: one field read, trusting the order and not checking for null.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_gangway_bench_EnumCrossing_bareFieldIn(env: JNIEnv, _: JClass, day: JObject) -> jint {
    let env = env.get_raw();
    // SAFETY: the benchmark binds first and passes a `Day`, and the function table is complete.
    let ordinal = unsafe {
        (**env).GetIntField.unwrap_unchecked()(env, day.as_raw(), ORDINAL.get().unwrap_unchecked().into_raw())
    };
    Day::from_ordinal(ordinal as usize).map_or(-1, |day| day.ordinal() as jint)
}

/// What one writes with `jni` alone.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_gangway_bench_EnumCrossing_nameIn(mut env: JNIEnv, _: JClass, day: JObject) -> jint {
    let name = env.call_method(&day, "name", "()Ljava/lang/String;", &[]).and_then(|name| name.l()).unwrap();
    let day = match String::from(env.get_string(&JString::from(name)).unwrap()).as_str() {
        "Monday" => Day::Monday,
        "Tuesday" => Day::Tuesday,
        "Wednesday" => Day::Wednesday,
        "Thursday" => Day::Thursday,
        "Friday" => Day::Friday,
        "Saturday" => Day::Saturday,
        "Sunday" => Day::Sunday,
        _ => return -1,
    };
    day.ordinal() as jint
}

mod with_jnix {
    use jnix::jni::JNIEnv;
    use jnix::jni::objects::{JClass, JObject};
    use jnix::jni::sys::jint;
    use jnix::{FromJava, IntoJava, JnixEnv};

    #[derive(FromJava, IntoJava, Clone, Copy)]
    #[jnix(package = "dev.gangway.bench")]
    enum Day {
        Monday,
        Tuesday,
        Wednesday,
        Thursday,
        Friday,
        Saturday,
        Sunday,
    }

    const DAYS: [Day; 7] =
        [Day::Monday, Day::Tuesday, Day::Wednesday, Day::Thursday, Day::Friday, Day::Saturday, Day::Sunday];

    #[unsafe(no_mangle)]
    extern "system" fn Java_dev_gangway_bench_EnumCrossing_jnixIn(env: JNIEnv, _: JClass, day: JObject) -> jint {
        Day::from_java(&JnixEnv::from(env), day) as jint
    }

    #[unsafe(no_mangle)]
    extern "system" fn Java_dev_gangway_bench_EnumCrossing_jnixOut<'local>(
        env: JNIEnv<'local>,
        _: JClass,
        ordinal: jint,
    ) -> JObject<'local> {
        DAYS[ordinal as usize].into_java(&JnixEnv::from(env)).forget()
    }
}
