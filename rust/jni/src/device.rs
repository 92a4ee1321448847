//! The entry points of `Device` and `DeviceSelector`.

use std::sync::{Arc, Mutex};

use gangway_enums::JavaClass;
use gangway_runtime::{Device, DeviceType, Selector, log, settings};
use jni::JNIEnv;
use jni::objects::{JLongArray, JObject, JObjectArray, JString};
use jni_toolbox::jni;

use crate::enums;
use crate::gate::{Outcome, gate, quiet_gate};
use crate::handles::{DEVICES, KERNELS, lock};
use crate::values::{long, longs, new_longs, new_string, optional_text, size, text, texts};

/// A device has one handle, which never goes stale.
pub(crate) fn handle_of(device: &Device) -> i64 {
    static KNOWN: Mutex<Vec<(Device, i64)>> = Mutex::new(Vec::new());
    let mut known = lock(&KNOWN);
    known.iter().find(|(other, _)| other == device).map(|&(_, handle)| handle).unwrap_or_else(|| {
        let handle = DEVICES.insert(Arc::new(device.clone()));
        known.push((device.clone(), handle));
        handle
    })
}

/// `numbers` holds the least memory, whether doubles are needed, and the handles of the kernels.
fn selector<'local>(
    env: &mut JNIEnv<'local>,
    types: &JObjectArray<'local>,
    names: &JObjectArray<'local>,
    numbers: JLongArray<'local>,
) -> Outcome<Selector> {
    let (types, numbers) = (DeviceType::binding()?.read_array(env, types)?, longs(env, numbers)?);
    log!(DebugTrace, "in: {types:?} {numbers:?}");
    let mut selector = Selector::new().prefer(&types).min_memory(size("minMemory", numbers[0])?);
    if numbers[1] != 0 {
        selector = selector.require_doubles();
    }
    for &kernel in &numbers[2..] {
        selector = selector.supporting(&*KERNELS.get(kernel)?);
    }
    Ok(texts(env, names)?.iter().fold(selector, |selector, part| selector.named(part)))
}

#[jni(package = "dev.gangway", class = "Native")]
fn setDefaultDevice<'local>(env: &mut JNIEnv<'local>, choice: JString<'local>) {
    quiet_gate(env, |env| {
        settings::set_default_device(optional_text(env, &choice)?.as_deref());
        Ok(())
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn selectDevice<'local>(
    env: &mut JNIEnv<'local>,
    types: JObjectArray<'local>,
    names: JObjectArray<'local>,
    numbers: JLongArray<'local>,
) -> i64 {
    gate(env, "DeviceSelector.select", |env| Ok(handle_of(&selector(env, &types, &names, numbers)?.select()?)))
}

#[jni(package = "dev.gangway", class = "Native")]
fn listDevices<'local>(
    env: &mut JNIEnv<'local>,
    types: JObjectArray<'local>,
    names: JObjectArray<'local>,
    numbers: JLongArray<'local>,
) -> JObject<'local> {
    gate(env, "DeviceSelector.list", |env| {
        let devices = selector(env, &types, &names, numbers)?.list()?;
        new_longs(env, &devices.iter().map(handle_of).collect::<Vec<_>>())
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn explainDevices<'local>(
    env: &mut JNIEnv<'local>,
    types: JObjectArray<'local>,
    names: JObjectArray<'local>,
    numbers: JLongArray<'local>,
) -> JObject<'local> {
    gate(env, "DeviceSelector.explain", |env| {
        let explanation = selector(env, &types, &names, numbers)?.explain();
        new_string(env, &explanation)
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn hostDevice<'local>(env: &mut JNIEnv<'local>) -> i64 {
    gate(env, "Device.host", |_| Ok(handle_of(&Device::host())))
}

#[jni(package = "dev.gangway", class = "Native")]
fn deviceType<'local>(env: &mut JNIEnv<'local>, device: i64) -> JObject<'local> {
    gate(env, "Device.type", |env| enums::constant(env, DEVICES.get(device)?.device_type()))
}

#[jni(package = "dev.gangway", class = "Native")]
fn deviceName<'local>(env: &mut JNIEnv<'local>, device: i64) -> JObject<'local> {
    gate(env, "Device.name", |env| new_string(env, DEVICES.get(device)?.name()))
}

#[jni(package = "dev.gangway", class = "Native")]
fn deviceVendor<'local>(env: &mut JNIEnv<'local>, device: i64) -> JObject<'local> {
    gate(env, "Device.vendor", |env| new_string(env, DEVICES.get(device)?.vendor()))
}

/// In the order in which the constructor of `Device` reads them.
#[jni(package = "dev.gangway", class = "Native")]
fn deviceLimits<'local>(env: &mut JNIEnv<'local>, device: i64) -> JObject<'local> {
    gate(env, "Device.limits", |env| {
        let device = DEVICES.get(device)?;
        let limits = [
            device.is_host().into(),
            device.supports_doubles().into(),
            device.compute_units().into(),
            device.memory_bytes(),
            device.max_allocation_bytes(),
            device.local_memory_bytes(),
        ];
        new_longs(env, &limits.map(long))
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn hasExtension<'local>(env: &mut JNIEnv<'local>, device: i64, name: JString<'local>) -> bool {
    gate(env, "Device.hasExtension", |env| Ok(DEVICES.get(device)?.has_extension(&text(env, &name)?)))
}

#[jni(package = "dev.gangway", class = "Native")]
fn allocatedBytes<'local>(env: &mut JNIEnv<'local>, device: i64) -> i64 {
    gate(env, "Device.allocatedBytes", |_| Ok(long(DEVICES.get(device)?.allocated_bytes())))
}
