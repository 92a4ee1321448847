//! The builds of one device, which all who ask for the same text share.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use gangway_hal::{Error, Result};
use parking_lot::Mutex;

use super::raw::Program;
use super::source::signature::Declaration;

/// How many builds are kept though no kernel uses them, for callers who make a new `Kernel` for each launch.
const KEPT_BUILDS: usize = 32;
/// The most text that those builds may have had, since the driver's memory for a build grows with it.
const KEPT_TEXT_BYTES: usize = 16 << 20;

/// The parameters of each kernel.
pub(super) type Signatures = BTreeMap<String, Vec<Declaration>>;

pub(super) struct Built {
    pub program: Program,
    /// Filled only for the user's source as it is.
    pub signatures: Signatures,
    /// Where in the disk cache it came from.
    pub file: Option<PathBuf>,
}

/// A build that is in progress or done. It is shared for as long as somebody holds it.
#[derive(Default)]
pub(super) struct Build(OnceLock<Result<Built>>);

impl Build {
    pub fn built(&self) -> &Built {
        self.0.get().and_then(|result| result.as_ref().ok()).expect("only a build that succeeded is handed out")
    }
}

/// The builds of one device, by options and text.
#[derive(Default)]
pub(super) struct Builds {
    live: Mutex<HashMap<String, Weak<Build>>>,
    /// Oldest first, each with the length of its text.
    recent: Mutex<VecDeque<(Arc<Build>, usize)>>,
    evictions: AtomicUsize,
}

impl Builds {
    /// The build for `key`, from `make` if there is none. A failure is shared only with the threads that waited for it.
    pub fn share(&self, key: &str, make: impl FnOnce() -> Result<Built>) -> Result<Arc<Build>> {
        let build = {
            let mut live = self.live.lock();
            live.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
                let build = Arc::default();
                live.retain(|_, build| build.strong_count() > 0);
                live.insert(key.to_owned(), Arc::downgrade(&build));
                build
            })
        };
        let mut ran_here = false;
        let result = build.0.get_or_init(|| {
            ran_here = true;
            make()
        });
        if ran_here && result.is_err() {
            self.live.lock().remove(key);
        } else if ran_here {
            self.keep(build.clone(), key.len());
        }
        result.as_ref().map_err(Error::clone)?;
        Ok(build)
    }

    /// After a failure of the driver: drops the binaries that came from the disk cache, of which any may be the cause.
    /// Apple's driver keeps its version when its compiler changes, so an outdated one is not told by its key.
    pub fn evict_loaded(&self) {
        let mut loaded = Vec::new();
        let all: Vec<_> = self.live.lock().values().filter_map(Weak::upgrade).collect();
        for build in &all {
            if let Some(Ok(Built { file: Some(file), .. })) = build.0.get() {
                let _ = fs::remove_file(file);
                loaded.push(Arc::as_ptr(build));
            }
        }
        self.live.lock().retain(|_, build| !loaded.contains(&build.as_ptr()));
        self.recent.lock().retain(|(build, _)| !loaded.contains(&Arc::as_ptr(build)));
        self.evictions.fetch_add(loaded.len(), Ordering::Relaxed);
    }

    pub fn evictions(&self) -> usize {
        self.evictions.load(Ordering::Relaxed)
    }

    fn keep(&self, build: Arc<Build>, text_bytes: usize) {
        let mut recent = self.recent.lock();
        recent.push_back((build, text_bytes));
        let mut dropped = Vec::new();
        while recent.len() > KEPT_BUILDS || recent.iter().map(|(_, bytes)| bytes).sum::<usize>() > KEPT_TEXT_BYTES {
            dropped.extend(recent.pop_front());
        }
        // Releasing a program calls the driver.
        drop(recent);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unused_builds_are_bounded_in_number_and_in_text() {
        for (text_bytes, kept) in [(100, KEPT_BUILDS), (KEPT_TEXT_BYTES / 3, 3)] {
            let (builds, build) = (Builds::default(), Arc::<Build>::default());
            (0..100).for_each(|_| builds.keep(build.clone(), text_bytes));
            assert_eq!(Arc::strong_count(&build) - 1, kept);
        }
    }
}
