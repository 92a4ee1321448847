//! The operations of `Kernel`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gangway_runtime::{Device, Kernel, Result, SpecializationKind};
use parking_lot::Mutex;

use crate::device::handle_of;
use crate::enums::UserEnum;
use crate::handles::{Handle, get_all};
use crate::operation;
use crate::values::{long, size};

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

/// A built-in, by the name that its constant in `Kernels` gives.
#[operation("Kernels")]
pub fn builtin_kernel(name: String) -> Result<Handle<Kernel>> {
    Kernel::built_in(&name).map(Handle::new)
}

#[operation("Kernel.openCl")]
pub fn open_cl_kernel(source: String, name: String) -> Result<Handle<Kernel>> {
    Kernel::open_cl(&source, &name).map(Handle::new)
}

/// A handle that stays, as the plug-in does, so that the kernel can be made again after its file has gone.
#[operation("Kernel.rust")]
pub fn rust_kernel(path: String, name: String) -> Result<Handle<Kernel>> {
    static LOADED: Mutex<BTreeMap<(PathBuf, String), Handle<Kernel>>> = Mutex::new(BTreeMap::new());
    let path = PathBuf::from(path);
    let kernel = Kernel::rust(&path, &name)?;
    let key = (path.canonicalize().unwrap_or(path), name);
    Ok(*LOADED.lock().entry(key).or_insert_with(|| Handle::new(kernel)))
}

/// `java -jar gangway.jar bind`. It returns what to tell the user.
#[operation]
pub fn write_bindings(arguments: Vec<String>) -> Result<String> {
    gangway_bindings::run(&arguments)
}

/// What `resumeKernel` needs, in words that Java only keeps.
#[operation]
pub fn kernel_history(kernel: Handle<Kernel>) -> Result<Vec<i64>> {
    let mut words = Vec::new();
    for (device, history) in kernel.get()?.history() {
        words.extend([handle_of(&device).bits(), history.len() as i64]);
        words.extend(history.into_iter().map(u64::cast_signed));
    }
    Ok(words)
}

/// A copy of `kernel` that goes on from what `kernelHistory` gave.
#[operation]
pub fn resume_kernel(kernel: Handle<Kernel>, history: Vec<i64>) -> Result<Handle<Kernel>> {
    let (mut words, mut history) = (history.into_iter(), Vec::new());
    while let (Some(device), Some(count)) = (words.next(), words.next()) {
        let own = words.by_ref().take(count as usize).map(i64::cast_unsigned).collect();
        history.push((Device::clone(&*Handle::from_bits(device).get()?), own));
    }
    Ok(Handle::new(kernel.get()?.resumed(history)))
}

#[operation("Kernel.or")]
pub fn join_kernels(kernel: Handle<Kernel>, other: Handle<Kernel>) -> Result<Handle<Kernel>> {
    kernel.get()?.or(&*other.get()?).map(Handle::new)
}

#[operation("Kernel.buildOptions")]
pub fn with_build_options(kernel: Handle<Kernel>, more: String) -> Result<Handle<Kernel>> {
    kernel.get()?.build_options(&more).map(Handle::new)
}

#[operation("Kernel.enums")]
pub fn with_enums(kernel: Handle<Kernel>, types: Vec<Handle<UserEnum>>) -> Result<Handle<Kernel>> {
    let types = get_all(&types)?;
    let constants: Vec<_> = types.iter().map(|shape| borrowed(&shape.constants)).collect();
    let types: Vec<_> = types.iter().zip(&constants).map(|(shape, names)| (&*shape.name, &**names)).collect();
    kernel.get()?.enums(&types).map(Handle::new)
}

#[operation("Kernel.specializeOn")]
pub fn specialized_on(kernel: Handle<Kernel>, names: Vec<String>) -> Result<Handle<Kernel>> {
    kernel.get()?.specialize_on(&borrowed(&names)).map(Handle::new)
}

#[operation("Kernel.variantLimit")]
pub fn with_variant_limit(kernel: Handle<Kernel>, limit: i32) -> Result<Handle<Kernel>> {
    Ok(Handle::new(kernel.get()?.variant_limit(size("the variant limit", limit.into())? as usize)))
}

/// It builds the kernel, so it also serves `prepare`.
#[operation("Kernel.prepare", waits)]
pub fn max_group_size(kernel: Handle<Kernel>, device: Handle<Device>) -> Result<i64> {
    kernel.get()?.max_group_size(&*device.get()?).map(long)
}

#[operation("Kernel.specialization")]
pub fn specialization(kernel: Handle<Kernel>, device: Handle<Device>) -> Result<SpecializationKind> {
    Ok(kernel.get()?.specialization(&*device.get()?))
}

#[operation("Kernel.toString")]
pub fn kernel_name(kernel: Handle<Kernel>) -> Result<String> {
    Ok(kernel.get()?.name().to_owned())
}

#[operation]
pub fn release_kernel(kernel: Handle<Kernel>) {
    kernel.remove();
}
