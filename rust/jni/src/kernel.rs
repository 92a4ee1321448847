//! The entry points of `Kernel`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use gangway_runtime::{Kernel, Result};
use jni::JNIEnv;
use jni::objects::{JLongArray, JObject, JObjectArray, JString};
use jni_toolbox::jni;

use crate::device::handle_of;
use crate::enums::{self, USER_ENUMS};
use crate::gate::{Outcome, gate, quiet_gate};
use crate::handles::{DEVICES, KERNELS, lock};
use crate::values::{long, longs, new_longs, new_string, size, text, texts};

fn new_handle(kernel: Kernel) -> Outcome<i64> {
    Ok(KERNELS.insert(Arc::new(kernel)))
}

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

/// In the order of the constants of `Kernels`.
#[jni(package = "dev.gangway", class = "Native")]
fn builtinKernel<'local>(env: &mut JNIEnv<'local>, index: i32) -> i64 {
    gate(env, "Kernels", |_| {
        new_handle([Kernel::saxpy, Kernel::sdot, Kernel::sgemm, Kernel::convolve][index as usize]())
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn openClKernel<'local>(env: &mut JNIEnv<'local>, source: JString<'local>, name: JString<'local>) -> i64 {
    gate(env, "Kernel.openCl", |env| new_handle(Kernel::open_cl(&text(env, &source)?, &text(env, &name)?)?))
}

/// A handle that stays, as the plug-in does, so that the kernel can be made again after its file has gone.
#[jni(package = "dev.gangway", class = "Native")]
fn rustKernel<'local>(env: &mut JNIEnv<'local>, path: JString<'local>, name: JString<'local>) -> i64 {
    gate(env, "Kernel.rust", |env| {
        static LOADED: Mutex<BTreeMap<(PathBuf, String), i64>> = Mutex::new(BTreeMap::new());
        let (path, name) = (PathBuf::from(text(env, &path)?), text(env, &name)?);
        let kernel = Kernel::rust(&path, &name)?;
        let key = (path.canonicalize().unwrap_or(path), name);
        Ok(*lock(&LOADED).entry(key).or_insert_with(|| KERNELS.insert(Arc::new(kernel))))
    })
}

/// For each device: its handle, a count, and that many words of the kernel's specialization there.
#[jni(package = "dev.gangway", class = "Native")]
fn kernelHistory<'local>(env: &mut JNIEnv<'local>, kernel: i64) -> JObject<'local> {
    quiet_gate(env, |env| {
        let mut words = Vec::new();
        for (device, history) in KERNELS.get(kernel)?.history() {
            words.extend([handle_of(&device), history.len() as i64]);
            words.extend(history.into_iter().map(u64::cast_signed));
        }
        new_longs(env, &words)
    })
}

/// A copy of `kernel` that goes on from what `kernelHistory` gave.
#[jni(package = "dev.gangway", class = "Native")]
fn resumeKernel<'local>(env: &mut JNIEnv<'local>, kernel: i64, history: JLongArray<'local>) -> i64 {
    quiet_gate(env, |env| {
        let (mut words, mut history) = (longs(env, history)?.into_iter(), Vec::new());
        while let (Some(device), Some(count)) = (words.next(), words.next()) {
            let own = words.by_ref().take(count as usize).map(i64::cast_unsigned).collect();
            history.push(((*DEVICES.get(device)?).clone(), own));
        }
        new_handle(KERNELS.get(kernel)?.resumed(history))
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn joinKernels<'local>(env: &mut JNIEnv<'local>, kernel: i64, other: i64) -> i64 {
    gate(env, "Kernel.or", |_| new_handle(KERNELS.get(kernel)?.or(&*KERNELS.get(other)?)?))
}

#[jni(package = "dev.gangway", class = "Native")]
fn withBuildOptions<'local>(env: &mut JNIEnv<'local>, kernel: i64, more: JString<'local>) -> i64 {
    gate(env, "Kernel.buildOptions", |env| new_handle(KERNELS.get(kernel)?.build_options(&text(env, &more)?)?))
}

#[jni(package = "dev.gangway", class = "Native")]
fn withEnums<'local>(env: &mut JNIEnv<'local>, kernel: i64, types: JLongArray<'local>) -> i64 {
    gate(env, "Kernel.enums", |env| {
        let types = longs(env, types)?.into_iter().map(|handle| USER_ENUMS.get(handle)).collect::<Result<Vec<_>>>()?;
        let constants: Vec<_> = types.iter().map(|shape| borrowed(&shape.constants)).collect();
        let types: Vec<_> = types.iter().zip(&constants).map(|(shape, names)| (&*shape.name, &**names)).collect();
        new_handle(KERNELS.get(kernel)?.enums(&types)?)
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn specializedOn<'local>(env: &mut JNIEnv<'local>, kernel: i64, names: JObjectArray<'local>) -> i64 {
    gate(env, "Kernel.specializeOn", |env| {
        new_handle(KERNELS.get(kernel)?.specialize_on(&borrowed(&texts(env, &names)?))?)
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn withVariantLimit<'local>(env: &mut JNIEnv<'local>, kernel: i64, limit: i32) -> i64 {
    gate(env, "Kernel.variantLimit", |_| {
        new_handle(KERNELS.get(kernel)?.variant_limit(size("the variant limit", limit.into())? as usize))
    })
}

/// It builds the kernel, so it also serves `prepare`.
#[jni(package = "dev.gangway", class = "Native")]
fn maxGroupSize<'local>(env: &mut JNIEnv<'local>, kernel: i64, device: i64) -> i64 {
    gate(env, "Kernel.prepare", |_| Ok(long(KERNELS.get(kernel)?.max_group_size(&*DEVICES.get(device)?)?)))
}

#[jni(package = "dev.gangway", class = "Native")]
fn specialization<'local>(env: &mut JNIEnv<'local>, kernel: i64, device: i64) -> JObject<'local> {
    gate(env, "Kernel.specialization", |env| {
        enums::constant(env, KERNELS.get(kernel)?.specialization(&*DEVICES.get(device)?))
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn kernelName<'local>(env: &mut JNIEnv<'local>, kernel: i64) -> JObject<'local> {
    gate(env, "Kernel.toString", |env| new_string(env, KERNELS.get(kernel)?.name()))
}

#[jni(package = "dev.gangway", class = "Native")]
fn releaseKernel<'local>(env: &mut JNIEnv<'local>, kernel: i64) {
    quiet_gate(env, |_| {
        KERNELS.remove(kernel);
        Ok(())
    })
}
