//! What a vendor's driver says in its own way, or does not say.

use gangway_hal::{Description, DeviceClass};
use opencl_sys::{
    CL_DEVICE_BOARD_NAME_AMD, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV,
};

use super::context::Limits;
use super::raw::DeviceId;

/// Corrects what the standard queries gave.
pub(super) fn correct(id: DeviceId, description: &mut Description, limits: &mut Limits) {
    if has(description, "cl_amd_device_attribute_query") {
        // ROCm names a GPU by its instruction set, such as gfx1100.
        description.board = id.text(CL_DEVICE_BOARD_NAME_AMD).ok().filter(|board| !board.is_empty());
        // It also refuses a larger global size, whatever the width of its addresses.
        limits.index = limits.index.min(u32::MAX.into());
    }
    if description.name.contains("FPGA Emulation") {
        // Intel's calls itself an accelerator, and is a slow way to use the CPU.
        (description.class, description.lanes_per_unit) = (DeviceClass::DriverCpu, 0);
    }
    limits.waits_spin = ["NVIDIA", "Intel"].iter().any(|vendor| description.vendor.contains(vendor));
    limits.fill_is_broken = description.platform.as_deref() == Some("Apple");
    if description.class.is_gpu() {
        description.lanes_per_unit = gpu_lanes(id, description);
    }
}

/// PoCL keeps what it compiles. Asked for a binary, it first generates code for every kernel of the program, which takes
/// many times as long as a first launch.
pub(super) fn caches_by_itself(description: &Description) -> bool {
    description.platform.as_deref() == Some("Portable Computing Language")
}

/// Mesa's llvmpipe runs work-items side by side on the CPU, and silently ends the loops of one after 65,535 rounds in
/// all. Code for a CPU, which gives each work-item a long loop, would give wrong results.
pub(super) fn imitates_gpu(description: &Description) -> bool {
    description.name.starts_with("llvmpipe")
}

fn has(description: &Description, extension: &str) -> bool {
    description.extensions.iter().any(|listed| listed == extension)
}

/// A compute unit is a multiprocessor to NVIDIA, and one of a core's many vector engines to Intel.
fn gpu_lanes(id: DeviceId, description: &Description) -> u32 {
    let is = |vendor| description.vendor.contains(vendor);
    if is("NVIDIA") {
        let ask = |query| has(description, "cl_nv_device_attribute_query").then(|| id.value::<u32>(query).ok())?;
        match ask(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV).zip(ask(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)) {
            Some((6 | 8, 0) | (7, _)) => 64,
            _ => 128,
        }
    } else if is("Advanced Micro Devices") || is("AMD") {
        // From gfx1010 on, ROCm counts pairs of units.
        if description.name.starts_with("gfx1") { 128 } else { 64 }
    } else if is("Intel") {
        8
    } else if is("Apple") {
        128
    } else {
        32
    }
}
