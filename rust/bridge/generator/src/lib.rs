//! Reads the bridge's declarations, and writes both sides of it.
//!
//! A declaration is an item with `#[operation]` or `#[shared]` in `rust/bridge/src` or `rust/jni/src`. The build of
//! `gangway-jni` writes the exports. The Java files are committed, so that Java compiles without Cargo:
//! `./dev generate` writes them, and `./dev lint` checks them. If they are stale all the same, the fingerprints differ
//! and the library is refused, for JNI itself would call a function that has other parameters.

#![forbid(unsafe_code)]

mod declarations;
mod exports;
mod java;
#[cfg(test)]
mod tests;
mod types;

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::declarations::{Operation, Shared};

/// Each folder of declarations, and how the exports name its crate.
const SOURCES: [(&str, &str); 2] = [("rust/bridge/src", "gangway_bridge"), ("rust/jni/src", "crate")];
const JAVA_FOLDER: &str = "java/bridge/dev/gangway";

/// All that is declared.
#[derive(Default)]
pub struct Bridge {
    operations: Vec<Operation>,
    shared: Vec<Shared>,
}

impl Bridge {
    /// The folders that [`read`](Self::read) looks in.
    pub fn folders(root: &Path) -> impl Iterator<Item = PathBuf> {
        SOURCES.iter().map(|(folder, _)| root.join(folder))
    }

    /// Reads the checkout at `root`. An error names the file and the item.
    pub fn read(root: &Path) -> Result<Self, String> {
        let mut bridge = Self::default();
        for (folder, (_, name)) in Self::folders(root).zip(SOURCES) {
            for entry in WalkDir::new(&folder).sort_by_file_name() {
                let file = entry.map_err(|error| error.to_string())?.into_path();
                if file.extension().is_some_and(|extension| extension == "rs") {
                    let module = module_path(name, file.strip_prefix(&folder).expect("it was found there"));
                    let source = fs::read_to_string(&file).map_err(|error| error.to_string());
                    let added = source.and_then(|source| bridge.add(&module, &source));
                    added.map_err(|fault| format!("{}: {fault}", file.display()))?;
                }
            }
        }
        Ok(bridge)
    }

    /// The Rust source of the exports.
    pub fn exports(&self) -> String {
        exports::write(&self.operations, &self.fingerprint())
    }

    /// The path from the root, and the text, of each Java file.
    pub fn java_files(&self) -> [(PathBuf, String); 2] {
        let native = java::native(&self.operations, &self.fingerprint());
        [("Native.java", native), ("Shared.java", java::shared(&self.shared))]
            .map(|(name, text)| (Path::new(JAVA_FOLDER).join(name), text))
    }

    /// A hash of the signatures and the numbers, and not of the comments.
    fn fingerprint(&self) -> String {
        let constants = self.shared.iter().flat_map(|class| class.constants.iter().map(move |c| (class, c)));
        let constants =
            constants.map(|(class, constant)| format!("{}.{}={};", class.name, constant.name, constant.value));
        let text: String = self.operations.iter().map(java::native_method).chain(constants).collect();
        // FNV-1a. The standard library's hash may differ from one compiler to the next.
        format!(
            "{:08x}",
            text.bytes().fold(0x811c_9dc5u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
        )
    }
}

fn module_path(krate: &str, file: &Path) -> String {
    let file = file.with_extension("");
    let parts = file.iter().map(|part| part.to_string_lossy()).filter(|part| part != "lib" && part != "mod");
    parts.fold(krate.to_owned(), |path, part| format!("{path}::{part}"))
}
