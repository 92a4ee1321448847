//! The operations of `Device` and `DeviceSelector`.

use gangway_runtime::{Device, DeviceType, Kernel, Result, Selector, settings};
use parking_lot::Mutex;

use crate::call::{Packed, with_vars};
use crate::handles::Handle;
use crate::values::{long, size};
use crate::{operation, shared};

/// What a `Device` reads once. A truth is 0 or 1.
#[shared]
pub struct DeviceFacts {
    is_host: i64,
    shares_memory: i64,
    supports_doubles: i64,
    compute_units: i64,
    memory_bytes: i64,
    max_allocation_bytes: i64,
    local_memory_bytes: i64,
}

/// A device has one handle, which never goes stale.
pub(crate) fn handle_of(device: &Device) -> Handle<Device> {
    static KNOWN: Mutex<Vec<(Device, Handle<Device>)>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock();
    known.iter().find(|(other, _)| other == device).map(|&(_, handle)| handle).unwrap_or_else(|| {
        let handle = Handle::new(device.clone());
        known.push((device.clone(), handle));
        handle
    })
}

fn selector(
    types: &[DeviceType],
    names: &[String],
    kernels: &[Handle<Kernel>],
    min_memory: i64,
    doubles: bool,
) -> Result<Selector> {
    let mut selector = Selector::new().prefer(types).min_memory(size("minMemory", min_memory)?);
    if doubles {
        selector = selector.require_doubles();
    }
    for kernel in kernels {
        selector = selector.supporting(&*kernel.get()?);
    }
    Ok(names.iter().fold(selector, |selector, part| selector.named(part)))
}

#[operation]
pub fn set_default_device(choice: Option<String>) {
    settings::set_default_device(choice.as_deref());
}

#[operation("DeviceSelector.select")]
pub fn select_device(
    types: Vec<DeviceType>,
    names: Vec<String>,
    kernels: Vec<Handle<Kernel>>,
    min_memory: i64,
    doubles: bool,
) -> Result<Handle<Device>> {
    Ok(handle_of(&selector(&types, &names, &kernels, min_memory, doubles)?.select()?))
}

#[operation("DeviceSelector.list")]
pub fn list_devices(
    types: Vec<DeviceType>,
    names: Vec<String>,
    kernels: Vec<Handle<Kernel>>,
    min_memory: i64,
    doubles: bool,
) -> Result<Vec<Handle<Device>>> {
    Ok(selector(&types, &names, &kernels, min_memory, doubles)?.list()?.iter().map(handle_of).collect())
}

#[operation("DeviceSelector.explain")]
pub fn explain_devices(
    types: Vec<DeviceType>,
    names: Vec<String>,
    kernels: Vec<Handle<Kernel>>,
    min_memory: i64,
    doubles: bool,
) -> Result<String> {
    Ok(selector(&types, &names, &kernels, min_memory, doubles)?.explain())
}

#[operation("Device.host")]
pub fn host_device() -> Handle<Device> {
    handle_of(&Device::host())
}

#[operation("Device.type")]
pub fn device_type(device: Handle<Device>) -> Result<DeviceType> {
    Ok(device.get()?.device_type())
}

#[operation("Device.name")]
pub fn device_name(device: Handle<Device>) -> Result<String> {
    Ok(device.get()?.name().to_owned())
}

#[operation("Device.vendor")]
pub fn device_vendor(device: Handle<Device>) -> Result<String> {
    Ok(device.get()?.vendor().to_owned())
}

#[operation("Device.limits")]
pub fn device_facts(device: Handle<Device>) -> Result<[i64; DeviceFacts::WORDS]> {
    let device = device.get()?;
    let facts = DeviceFacts {
        is_host: device.is_host().into(),
        shares_memory: device.shares_memory().into(),
        supports_doubles: device.supports_doubles().into(),
        compute_units: device.compute_units().into(),
        memory_bytes: long(device.memory_bytes()),
        max_allocation_bytes: long(device.max_allocation_bytes()),
        local_memory_bytes: long(device.local_memory_bytes()),
    };
    Ok(facts.into_words())
}

#[operation("Device.hasExtension")]
pub fn has_extension(device: Handle<Device>, name: String) -> Result<bool> {
    Ok(device.get()?.has_extension(&name))
}

#[operation("Device.allocatedBytes")]
pub fn allocated_bytes(device: Handle<Device>) -> Result<i64> {
    Ok(long(device.get()?.allocated_bytes()))
}

#[operation("Device.isPresent")]
pub fn is_present(device: Handle<Device>, call: &impl Packed) -> Result<bool> {
    with_vars(call, |vars| device.get()?.is_present(&vars[0]))
}
