//! Explains a driver that is installed and does not show. An ICD loader passes over it in silence.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, mem};

use super::process::icd;

const NVIDIA_LIBRARY: &str = "libnvidia-opencl.so.1";
const NVIDIA_FOLDERS: [&str; 5] =
    ["/usr/local/nvidia/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"];

/// What is wrong, and the cure, given that the loader has found so many platforms, and a GPU or none.
pub(super) fn problems(platforms: usize, found_gpu: bool) -> Vec<String> {
    let libraries = icd::libraries();
    let mut problems = Vec::new();
    if platforms < libraries.len() {
        problems.extend(libraries.iter().filter_map(|library| load_failure(library)));
    }
    if !found_gpu && !libraries.iter().any(|library| library.to_string_lossy().contains("nvidia")) {
        problems.extend(nvidia_library().map(|library| {
            let library = library.display();
            format!(
                "NVIDIA's OpenCL driver is there, but no .icd file names it, as is usual in a container; write the \
                 line {library} to /etc/OpenCL/vendors/nvidia.icd, or to such a file in a folder that \
                 OCL_ICD_VENDORS names"
            )
        }));
    }
    problems
}

fn load_failure(library: &Path) -> Option<String> {
    // SAFETY: the ICD loader has just tried the same. It is never unloaded, which few drivers would survive.
    let failure = unsafe { libloading::Library::new(library) }.map(mem::forget).err()?;
    let cause = failure.source().unwrap_or(&failure);
    Some(format!(
        "the OpenCL driver {} cannot be loaded ({cause}); repair it, or remove the .icd file that names it",
        library.display()
    ))
}

fn nvidia_library() -> Option<PathBuf> {
    let search_path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let folders = env::split_paths(&search_path).chain(NVIDIA_FOLDERS.map(PathBuf::from));
    folders.map(|folder| folder.join(NVIDIA_LIBRARY)).find(|library| library.exists())
}
