//! Finds the devices of every driver that works.

use std::sync::Arc;

use gangway_hal::{Capabilities, Description, DeviceClass, Discovery, Error};
use opencl_sys::*;

use super::context::{Limits, Shared};
use super::device::Device;
use super::raw::{DeviceId, Driver, Failure, PlatformId, Status};
use super::{process, source, vendor};

pub(super) const NAME: &str = "OpenCL";
/// Below this size, a second copy costs less than the second command that a mapping needs.
const MAP_FROM_BYTES: u64 = 128 << 10;

#[derive(Default)]
struct Search(Discovery);

/// Opens the OpenCL library and its drivers. It makes no context.
pub(crate) fn discover() -> Discovery {
    let found = process::load_drivers(|| {
        let mut found = Search::default();
        found.add_drivers();
        found.0
    });
    found.unwrap_or_else(|error| Discovery { devices: Vec::new(), problems: vec![error.to_string()], retry: true })
}

impl Search {
    fn add_drivers(&mut self) {
        self.add_platforms();
        // The bindings take whatever library this names for the ICD loader, even none, and do not say so.
        if let Some(value) = std::env::var_os("OPENCL_DYLIB_PATH").filter(|_| self.0.devices.is_empty()) {
            self.0.problems.push(format!("OPENCL_DYLIB_PATH is {value:?}, which may hide the system's OpenCL library"));
        }
    }

    fn add_platforms(&mut self) {
        let driver = match Driver::open() {
            Ok(driver) => driver,
            Err(reason) => {
                return self.0.problems.push(format!(
                    "no OpenCL library could be loaded ({reason}); install an ICD loader, such as the package \
                     ocl-icd-libopencl1, and a driver for the device"
                ));
            }
        };
        let platforms = match driver.platforms() {
            Ok(platforms) => platforms,
            Err(failure) => return self.skip("every OpenCL driver", failure),
        };
        platforms.iter().for_each(|&platform| self.add_platform(platform));
        #[cfg(target_os = "linux")]
        {
            let found_gpu = self.0.devices.iter().any(|(_, device)| device.description().class.is_gpu());
            self.0.problems.extend(super::installation::problems(platforms.len(), found_gpu));
        }
        if platforms.is_empty() && self.0.problems.is_empty() {
            self.0.problems.push(
                "the OpenCL library is there, but no OpenCL driver is installed; install the one from the device's \
                 vendor, or PoCL for the CPU (the package pocl-opencl-icd)"
                    .into(),
            );
        }
    }

    fn add_platform(&mut self, mut platform: PlatformId) {
        let name = match platform.text(CL_PLATFORM_NAME) {
            Ok(name) => name,
            Err(failure) => return self.skip("an OpenCL platform", failure),
        };
        if name.contains("Oclgrind") {
            platform = platform.serialized();
        }
        let devices = match platform.devices() {
            Ok(devices) => devices,
            Err(failure) => return self.skip(&format!("the OpenCL platform \"{name}\""), failure),
        };
        if devices.is_empty() {
            let cure = if name.contains("Portable Computing Language") {
                "PoCL needs a cache folder that it can write, which POCL_CACHE_DIR names"
            } else {
                "check that its hardware is there and that this user may open it"
            };
            self.0.problems.push(format!("the OpenCL platform \"{name}\" has no device; {cure}"));
        }
        for id in devices {
            if let Err(failure) = self.add_device(id, &name) {
                self.skip(&format!("a device of the OpenCL platform \"{name}\""), failure);
            }
        }
    }

    fn add_device(&mut self, id: DeviceId, platform: &str) -> Status<()> {
        let name = id.text(CL_DEVICE_NAME)?;
        match shortcoming(id)? {
            Some(reason) => self.0.problems.push(format!("the OpenCL device \"{name}\" is skipped: {reason}")),
            None => self.0.devices.push((id.identity(), Arc::new(describe(id, name, platform)?))),
        }
        Ok(())
    }

    fn skip(&mut self, what: &str, failure: Failure) {
        self.0.problems.push(format!("{what} is skipped ({}); repair or remove its driver", Error::from(failure)));
        self.0.retry = true;
    }
}

/// Why Gangway cannot use this device at all.
fn shortcoming(id: DeviceId) -> Status<Option<String>> {
    let holds = |name| id.value::<cl_bool>(name).map(|value| value != CL_FALSE);
    let version = id.text(CL_DEVICE_VERSION)?;
    Ok(if version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1") {
        Some(format!("it has {version}, and Gangway needs 1.2; update its driver"))
    } else if !holds(CL_DEVICE_AVAILABLE)? {
        Some("its driver says that it is not available".into())
    } else if !holds(CL_DEVICE_COMPILER_AVAILABLE)? {
        Some("its driver has no OpenCL C compiler".into())
    } else if id.text(CL_DEVICE_PROFILE)? != "FULL_PROFILE"
        && !id.text(CL_DEVICE_EXTENSIONS)?.contains("cles_khr_int64")
    {
        Some("it has no 64-bit integers (cles_khr_int64)".into())
    } else if holds(CL_DEVICE_ENDIAN_LITTLE)? != cfg!(target_endian = "little") {
        Some("its byte order differs from the host's".into())
    } else {
        None
    })
}

fn describe(id: DeviceId, name: String, platform: &str) -> Status<Device> {
    let kinds: cl_device_type = id.value(CL_DEVICE_TYPE)?;
    let class = if kinds & CL_DEVICE_TYPE_GPU != 0 {
        // OpenCL 2.0 deprecated this query, so a driver may not know it.
        match id.value::<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) {
            Ok(CL_FALSE) | Err(Failure { code: CL_INVALID_VALUE, .. }) => DeviceClass::DiscreteGpu,
            unified => unified.map(|_| DeviceClass::IntegratedGpu)?,
        }
    } else if kinds & (CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CPU) == CL_DEVICE_TYPE_CPU {
        DeviceClass::DriverCpu
    } else {
        DeviceClass::Accelerator
    };
    let extensions: Vec<String> = id.text(CL_DEVICE_EXTENSIONS)?.split_whitespace().map(str::to_owned).collect();
    let extents: Vec<usize> = id.values(CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
    let mut description = Description {
        backend: NAME,
        language: source::LANGUAGE,
        capabilities: Capabilities {
            overlapping_writes: true,
            accumulators_in_group_memory: true,
            ..Default::default()
        },
        name,
        vendor: id.text(CL_DEVICE_VENDOR)?,
        board: None,
        platform: Some(platform.to_owned()),
        driver: format!("{platform} {}", id.text(CL_DRIVER_VERSION)?),
        class,
        compute_units: id.value::<u32>(CL_DEVICE_MAX_COMPUTE_UNITS)?.max(1),
        lanes_per_unit: 1,
        clock_mhz: id.value(CL_DEVICE_MAX_CLOCK_FREQUENCY)?,
        memory_bytes: id.value(CL_DEVICE_GLOBAL_MEM_SIZE)?,
        max_allocation_bytes: id.value::<u64>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?.min(isize::MAX as u64),
        local_memory_bytes: id.value(CL_DEVICE_LOCAL_MEM_SIZE)?,
        max_group_extent: std::array::from_fn(|axis| extents.get(axis).map_or(1, |&extent| extent.max(1) as u64)),
        // A device of version 1.2 or later that has doubles must list the extension.
        doubles: extensions.iter().any(|extension| extension == "cl_khr_fp64"),
        extensions,
    };
    let address_bits = id.value::<u32>(CL_DEVICE_ADDRESS_BITS)?.clamp(32, usize::BITS);
    let mut limits = Limits {
        group_size: id.value::<usize>(CL_DEVICE_MAX_WORK_GROUP_SIZE)?.max(1),
        constant_bytes: id.value(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
        index: u64::MAX >> (64 - address_bits),
        waits_spin: false,
        fill_is_broken: false,
    };
    vendor::correct(id, &mut description, &mut limits);
    // To map a discrete device's buffer, a driver copies it, and some keep host memory for all of it from then on.
    let is_unified = matches!(description.class, DeviceClass::IntegratedGpu | DeviceClass::DriverCpu);
    description.capabilities.direct_from_bytes = is_unified.then_some(MAP_FROM_BYTES);
    Ok(Device(Arc::new(Shared::new(id, description, limits, id.text(CL_DEVICE_VERSION)?))))
}
