//! The native half of `cafe.Cafe`.

use std::ffi::c_void;

use gangway_enums::{EnumSet, Error, JavaClass, JavaEnum, bind_all};
use jni::objects::{JClass, JObject, JObjectArray};
use jni::sys::{JNI_ERR, JNI_VERSION_1_8, jint};
use jni::{EnvUnowned, JavaVM};

// Java lists these in the opposite order, which does not matter.
#[derive(JavaEnum, Clone, Copy)]
#[java(class = "cafe.Cafe$Size")]
enum Size {
    Small,
    #[java(name = "REGULAR")]
    Medium,
    Large,
}

#[derive(JavaEnum, Clone, Copy)]
#[java(class = "cafe.Cafe$Extra")]
enum Extra {
    OatMilk,
    DoubleShot,
    // Whatever Java adds later.
    #[java(catch_all)]
    Other,
}

/// Checks every enum against its class, so that drift fails `System.loadLibrary` and not some later call.
#[unsafe(no_mangle)]
unsafe extern "system" fn JNI_OnLoad(vm: *mut jni::sys::JavaVM, _: *mut c_void) -> jint {
    // SAFETY: the JVM passes itself.
    let vm = unsafe { JavaVM::from_raw(vm) };
    let version = vm.with_top_local_frame(|env| -> jni::errors::Result<jint> {
        let bound = bind_all!(&*env, Size, Extra).inspect_err(|error| error.throw(env));
        Ok(if bound.is_ok() { JNI_VERSION_1_8 } else { JNI_ERR })
    });
    version.unwrap_or(JNI_ERR)
}

#[unsafe(no_mangle)]
extern "system" fn Java_cafe_Cafe_cents(mut env: EnvUnowned, _: JClass, size: JObject, extras: JObject) -> jint {
    or_throw(&mut env, |env| {
        // SAFETY: the Java method declares this parameter as a `Size`.
        let size = unsafe { Size::binding()?.read_unchecked(env, &size) }?;
        Ok(cents(size, Extra::binding()?.read_set(env, &extras)?))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_cafe_Cafe_larger<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    size: JObject,
) -> JObject<'local> {
    or_throw(&mut env, |env| {
        let larger = Size::from_ordinal(Size::from_java(env, &size)?.ordinal() + 1);
        Size::binding()?.nullable_constant(env, larger)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_cafe_Cafe_within<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    budget: jint,
) -> JObjectArray<'local> {
    let sizes: Vec<_> = Size::VARIANTS.iter().copied().filter(|&size| cents(size, EnumSet::new()) <= budget).collect();
    or_throw(&mut env, |env| Size::binding()?.new_array(env, &sizes))
}

fn cents(size: Size, extras: EnumSet<Extra>) -> jint {
    let cup = match size {
        Size::Small => 250,
        Size::Medium => 300,
        Size::Large => 350,
    };
    let extras = extras.iter().map(|extra| match extra {
        Extra::OatMilk => 40,
        Extra::DoubleShot => 80,
        Extra::Other => 0,
    });
    cup + extras.sum::<jint>()
}

fn or_throw<'local, T: Default>(
    env: &mut EnvUnowned<'local>,
    body: impl FnOnce(&mut EnvUnowned<'local>) -> Result<T, Error>,
) -> T {
    body(env).unwrap_or_else(|error| {
        error.throw(env);
        T::default()
    })
}
