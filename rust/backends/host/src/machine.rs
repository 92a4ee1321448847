//! What the operating system says about this machine.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

/// The processor's model, or failing that its architecture.
pub(super) fn processor_name() -> String {
    let from_linux = || {
        let lines = BufReader::new(File::open("/proc/cpuinfo").ok()?).lines().map_while(Result::ok);
        lines.take(16).find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim().to_owned()))
    };
    from_linux().unwrap_or_else(|| std::env::consts::ARCH.to_owned())
}

/// The machine's memory, or the container's if that is less.
pub(super) fn memory_bytes() -> u64 {
    let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    physical_bytes().min(control_group_limit(Path::new("/sys/fs/cgroup"), &membership))
}

/// The lowest memory limit of the control groups in `membership` and their ancestors, in either version's layout.
fn control_group_limit(mount: &Path, membership: &str) -> u64 {
    let limits = membership.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            list if list.split(',').any(|name| name == "memory") => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit_of = |group: &Path| fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse::<u64>().ok();
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit_of).min()
    });
    limits.min().unwrap_or(u64::MAX)
}

#[cfg(unix)]
fn physical_bytes() -> u64 {
    // SAFETY: `sysconf` takes no pointer and has no precondition.
    let (pages, page_bytes) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
    if pages > 0 && page_bytes > 0 { pages as u64 * page_bytes as u64 } else { i64::MAX as u64 }
}

#[cfg(windows)]
fn physical_bytes() -> u64 {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetPhysicallyInstalledSystemMemory(kibibytes: &mut u64) -> i32;
    }
    let mut kibibytes = 0;
    if GetPhysicallyInstalledSystemMemory(&mut kibibytes) == 0 { i64::MAX as u64 } else { kibibytes * 1024 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_on_the_way_to_the_root_counts() {
        let mount = std::env::temp_dir().join(format!("gangway-cgroup-{}", std::process::id()));
        for (file, limit) in
            [("pod/memory.max", "4096\n"), ("pod/app/memory.max", "max\n"), ("memory/memory.limit_in_bytes", "512")]
        {
            fs::create_dir_all(mount.join(file).parent().unwrap()).unwrap();
            fs::write(mount.join(file), limit).unwrap();
        }
        assert_eq!(control_group_limit(&mount, "0::/pod/app\n"), 4096);
        assert_eq!(control_group_limit(&mount, "3:cpu:/pod\n4:blkio,memory:/not/mounted\n"), 512);
        assert_eq!(control_group_limit(&mount, "0::/\n"), u64::MAX);
        fs::remove_dir_all(mount).unwrap();
    }
}
