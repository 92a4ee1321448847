//! Each run is a process of its own, since a process keeps its builds in memory.

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use gangway_runtime::Var;

use crate::support::*;

/// The next test also runs this one, as its child.
#[test]
fn one_launch() {
    let queue = queue!();
    let options = env::var("GANGWAY_TEST_OPTIONS").unwrap_or_default();
    let source = "__kernel void kept(__global const int* a, uchar b, __global int* c) { *c = *a + b; }";
    let (kept, mut sum) = (kernel(source, "kept").build_options(&options).unwrap(), [0]);
    queue.launch(&kept, range(&[1]), &[Var::of(&[1]).into(), 255.into(), Var::of_mut(&mut sum).into()]).unwrap();
    assert_eq!(sum, [256]);
    println!("[built {}, loaded {}]", records("built kernel kept "), records("loaded kernel kept "));
}

/// Whether a new process had to build.
fn builds(cache: &Path, options: &str) -> bool {
    let mut child = child();
    child.args(["--exact", "--nocapture", "disk_cache::one_launch"]);
    let output = passed(child.env(CACHE_VARIABLE, cache).env("GANGWAY_TEST_OPTIONS", options));
    assert!(output.contains("[built 1, loaded 0]") || output.contains("[built 0, loaded 1]"), "{output}");
    output.contains("[built 1")
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_second_process_loads_and_damage_costs_only_a_rebuild() {
    let device = queue!().device().clone();
    let folder = empty_folder(&format!("cache-{}", device.name())).join("new");
    if is_pocl(&device) {
        // It has a cache of its own, and takes long to give a binary. Oclgrind runs the rest.
        return assert!(builds(&folder, "") && !folder.exists());
    }
    let racers =
        thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| builds(&folder, ""))).map(|t| t.join().unwrap()));
    assert!(racers.contains(&true));
    assert!(!builds(&folder, ""));
    let [file] = &files(&folder)[..] else { panic!("one file, and no draft: {:?}", files(&folder)) };

    let mut bytes = fs::read(file).unwrap();
    let middle = bytes.len() - 100;
    bytes[middle] ^= 1;
    fs::write(file, bytes).unwrap();
    assert!(builds(&folder, ""));
    assert!(!builds(&folder, ""));
    assert!(builds(&folder, "-DOTHER"));
    // No folder can be made under a file.
    assert!(builds(&file.join("below"), ""));
}
