use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, Once};
use std::{env, fs};

use gangway_runtime::{Device, DeviceType, Kernel, LogLevel, Queue, Range, log, settings};
use gangway_test_support::SKIPPED;
pub use gangway_test_support::skip_missing;

static RECORDS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Names the disk cache of a child process. Without it the cache is off, so that every build shows.
pub const CACHE_VARIABLE: &str = "GANGWAY_TEST_CACHE";

pub fn open_queue() -> Option<Queue> {
    static SET_UP: Once = Once::new();
    SET_UP.call_once(|| {
        settings::set_program_cache(env::var_os(CACHE_VARIABLE).map(PathBuf::from));
        log::set_sink(|_, text| RECORDS.lock().unwrap().push(text));
        log::set_level(LogLevel::Info);
    });
    let device = Device::list(DeviceType::All).unwrap().into_iter().find(|device| !device.is_host());
    if device.is_none() {
        skip_missing("an OpenCL device");
    }
    Some(device?.new_queue().unwrap())
}

/// A queue on the best OpenCL device; without one, the test ends.
macro_rules! queue {
    () => {
        match $crate::support::open_queue() {
            Some(queue) => queue,
            None => return,
        }
    };
}
pub(crate) use queue;

/// How many log records start like this. Tests run side by side, so each counts a kernel name of its own.
pub fn records(start: &str) -> usize {
    records_from(start).len()
}

pub fn records_from(start: &str) -> Vec<String> {
    RECORDS.lock().unwrap().iter().filter(|record| record.starts_with(start)).cloned().collect()
}

pub fn is_pocl(device: &Device) -> bool {
    ["pthread", "cpu"].iter().any(|name| device.name().starts_with(name))
}

pub fn kernel(source: &str, name: &str) -> Kernel {
    Kernel::open_cl(source, name).unwrap()
}

pub fn range(sizes: &[u64]) -> Range {
    Range::of(sizes).unwrap()
}

pub fn empty_folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// This test program, to be run again with other arguments and another environment.
pub fn child() -> Command {
    Command::new(env::current_exe().unwrap())
}

/// The output of a child in which some tests ran, and all passed and none was skipped.
pub fn passed(child: &mut Command) -> String {
    let output = child.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let ran = !text.contains(" 0 passed") && !text.contains(SKIPPED);
    assert!(output.status.success() && ran, "{}: {text}", output.status);
    text
}

#[track_caller]
pub fn assert_mentions(error: &gangway_runtime::Error, parts: &[&str]) {
    for part in parts {
        assert!(error.message().contains(part), "{part:?} is not in: {error}");
    }
}
