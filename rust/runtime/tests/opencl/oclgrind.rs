use std::fs;
use std::path::Path;

use crate::support::{child, empty_folder, passed, skip_missing};

/// Oclgrind calls itself a GPU, so this also covers the code that PoCL never runs.
#[test]
fn oclgrind_passes_the_same_tests_and_sees_no_race_or_bad_access() {
    let folders = ["/usr/lib/oclgrind", "/usr/lib64/oclgrind", "/usr/lib", "/usr/lib64", "/usr/local/lib"];
    let mut drivers = folders.iter().map(|folder| Path::new(folder).join("liboclgrind-rt-icd.so"));
    let Some(driver) = drivers.find(|driver| driver.is_file()) else { return skip_missing("Oclgrind") };
    let folder = empty_folder("oclgrind");
    fs::write(folder.join("oclgrind.icd"), format!("{}\n", driver.display())).unwrap();
    let run = |tests: &[&str], limits: &[(&str, &str)]| {
        let log = folder.join("reports.log");
        let mut child = child();
        child.args(tests).env("OCL_ICD_VENDORS", &folder).env("OCLGRIND_LOG", &log).env("OCLGRIND_DATA_RACES", "1");
        passed(child.envs(limits.iter().copied()));
        assert_eq!(fs::read_to_string(log).unwrap(), "");
    };
    run(&["--skip", "oclgrind::", "--skip", "a_hundred_sizes", "--skip", "limits::"], &[]);
    run(&["builtins::"], &[("OCLGRIND_MAX_WGSIZE", "6"), ("OCLGRIND_LOCAL_MEM_SIZE", "1024")]);
}
