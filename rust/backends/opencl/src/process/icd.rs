//! The drivers that an ICD loader is going to open.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Their libraries, as the `.icd` files and the loaders' variables name them.
pub(crate) fn libraries() -> Vec<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let mut libraries: Vec<_> = variable("OCL_ICD_FILENAMES").iter().flat_map(env::split_paths).collect();
    let folder = PathBuf::from(variable("OPENCL_VENDOR_PATH").unwrap_or_else(|| "/etc/OpenCL/vendors".into()));
    let vendors = variable("OCL_ICD_VENDORS").map_or_else(|| folder.clone(), PathBuf::from);
    let is_icd = |path: &Path| path.extension().is_some_and(|extension| extension == "icd");
    let named_by = |file: PathBuf| Some(PathBuf::from(fs::read_to_string(file).ok()?.trim()));
    match fs::read_dir(&vendors) {
        Ok(files) => {
            libraries.extend(files.flatten().map(|file| file.path()).filter(|file| is_icd(file)).filter_map(named_by))
        }
        Err(_) if is_icd(&vendors) => libraries.extend(named_by(folder.join(vendors))),
        Err(_) if vendors != folder => libraries.push(vendors),
        Err(_) => {}
    }
    libraries
}
