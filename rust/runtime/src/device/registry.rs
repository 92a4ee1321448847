//! The devices of this process.

use std::sync::{Arc, Mutex, OnceLock};

use super::Device;
use crate::backend::{host, opencl};
use crate::settings;
use crate::sync::lock;

static HOST: OnceLock<Device> = OnceLock::new();
/// The OpenCL devices found so far, each with its driver's identity for it.
static OPENCL: Mutex<Vec<(usize, Device)>> = Mutex::new(Vec::new());
/// Held while drivers are asked, which is slow.
static SEARCH: Mutex<Search> = Mutex::new(Search { settled: false, problems: Vec::new() });

struct Search {
    settled: bool,
    problems: Vec<String>,
}

pub(super) fn host() -> Device {
    HOST.get_or_init(|| Device::new(Arc::new(host::Host::new(settings::host_memory())))).clone()
}

/// Every device, and why there are not more. The first call opens OpenCL; so do later ones if a driver failed.
pub(super) fn all() -> (Vec<Device>, Vec<String>) {
    let mut search = lock(&SEARCH);
    if !search.settled {
        let discovery = opencl::discover();
        for problem in discovery.problems.iter().filter(|problem| !search.problems.contains(problem)) {
            crate::log!(Warning, "{problem}");
        }
        *search = Search { settled: !discovery.retry, problems: discovery.problems };
        let mut devices = lock(&OPENCL);
        for (identity, backend) in discovery.devices {
            if devices.iter().all(|(known, _)| *known != identity) {
                devices.push((identity, Device::new(backend)));
            }
        }
    }
    host();
    (known(), search.problems.clone())
}

/// The devices that have been opened.
pub(crate) fn known() -> Vec<Device> {
    HOST.get().into_iter().chain(lock(&OPENCL).iter().map(|(_, device)| device)).cloned().collect()
}
