//! The devices of this process.

use std::sync::OnceLock;

use gangway_hal::log;
use parking_lot::Mutex;

use super::Device;
use crate::backends;

static HOST: OnceLock<Device> = OnceLock::new();
/// The other devices found so far, each with its back end's identity for it.
static OTHERS: Mutex<Vec<(usize, Device)>> = Mutex::new(Vec::new());
/// One for each back end but the host. It is held while drivers are asked, which is slow.
static SEARCHES: Mutex<[Search; backends::ALL.len() - 1]> =
    Mutex::new([const { Search { settled: false, problems: Vec::new() } }; _]);

struct Search {
    settled: bool,
    problems: Vec<String>,
}

pub(super) fn host() -> Device {
    HOST.get_or_init(|| Device::new(backends::ALL[0].discover().devices.remove(0).1)).clone()
}

/// Every device, and why there are not more. The first call opens the drivers; so do later ones if a driver failed.
pub(super) fn all() -> (Vec<Device>, Vec<String>) {
    let mut searches = SEARCHES.lock();
    for (backend, search) in backends::ALL[1..].iter().zip(&mut *searches).filter(|(_, search)| !search.settled) {
        let discovery = backend.discover();
        for problem in discovery.problems.iter().filter(|problem| !search.problems.contains(problem)) {
            log!(Warning, "{problem}");
        }
        *search = Search { settled: !discovery.retry, problems: discovery.problems };
        let mut devices = OTHERS.lock();
        for (identity, device) in discovery.devices {
            if !devices.iter().any(|(id, known)| (*id, known.description().backend) == (identity, backend.name())) {
                devices.push((identity, Device::new(device)));
            }
        }
    }
    host();
    (known(), searches.iter().flat_map(|search| search.problems.clone()).collect())
}

/// The devices that have been opened.
pub(crate) fn known() -> Vec<Device> {
    HOST.get().into_iter().chain(OTHERS.lock().iter().map(|(_, device)| device)).cloned().collect()
}
