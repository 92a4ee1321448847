//! Opens plug-ins. None is ever unloaded: its code may be running, and its thread-locals may have destructors.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gangway_hal::{Result, bail, error};
use gangway_kernel::abi;
use libloading::Library;
use parking_lot::Mutex;

use super::RustBody;
use super::declared::{self, Checked};

const ENTRY: &str = "gangway_plugin_entry";

pub(super) struct Plugin {
    /// How messages refer to it.
    title: String,
    kernels: Vec<(String, Checked<Arc<RustBody>>)>,
}

impl Plugin {
    /// # Safety
    /// As for `read`.
    pub(super) unsafe fn linked(description: &'static abi::Plugin) -> Result<Arc<Self>> {
        static READ: Mutex<BTreeMap<usize, Result<Arc<Plugin>>>> = Mutex::new(BTreeMap::new());
        // SAFETY: the caller's promise.
        let read = || unsafe { Self::read("Gangway".to_owned(), description) };
        READ.lock().entry(std::ptr::from_ref(description).addr()).or_insert_with(read).clone()
    }

    pub(super) fn open(path: &Path) -> Result<Arc<Self>> {
        static OPEN: Mutex<BTreeMap<PathBuf, Arc<Plugin>>> = Mutex::new(BTreeMap::new());
        let title = format!("the plug-in {}", std::path::absolute(path).as_deref().unwrap_or(path).display());
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => error!(Kernel, "{title} does not exist; build it, or correct the path"),
            _ => error!(Kernel, "{title} cannot be read: {error}"),
        };
        let path = path.canonicalize().map_err(unreadable)?;
        if let Some(plugin) = OPEN.lock().get(&path) {
            return Ok(plugin.clone());
        }
        if !path.is_file() {
            bail!(Kernel, "{title} is not a file; give the path of the shared library itself");
        }
        if is_truncated(&File::open(&path).map_err(unreadable)?).map_err(unreadable)? {
            bail!(Kernel, "{title} is truncated; build or copy it again");
        }
        // SAFETY: whoever names a plug-in trusts its code.
        let plugin = unsafe {
            let library = load(&path).map_err(|error| {
                let cause = std::error::Error::source(&error).unwrap_or(&error);
                error!(Kernel, "{title} is not a library that this machine can load: {cause}")
            })?;
            let Ok(entry) = Box::leak(Box::new(library)).get::<abi::Entry>(ENTRY.as_bytes()) else {
                bail!(Kernel, "{title} is not a Gangway plug-in: it lacks {ENTRY}, which `export!(..)` defines");
            };
            Self::read(title, entry(abi::ABI_VERSION))?
        };
        gangway_hal::log!(Info, "loaded {}, with the kernels {}", plugin.title, plugin.names());
        Ok(OPEN.lock().entry(path).or_insert(plugin).clone())
    }

    /// # Safety
    /// `description` must be null, or start with an ABI version and keep that version's rules for pointers.
    pub(super) unsafe fn read(title: String, description: *const abi::Plugin) -> Result<Arc<Self>> {
        let known = abi::ABI_VERSION;
        if description.is_null() {
            bail!(Kernel, "{title} has no kernels for ABI version {known}: its {ENTRY} returned null");
        }
        // SAFETY: the caller's promise.
        let version = unsafe { description.cast::<u32>().read_unaligned() };
        if version != known {
            bail!(
                Kernel,
                "{title} has ABI version {version}, and this Gangway has ABI version {known}; \
                 rebuild it with this Gangway's gangway-kernel or header"
            );
        }
        // SAFETY: the caller's promise.
        let kernels = unsafe { declared::kernels(description) };
        let kernels = kernels.map_err(|fault| error!(Kernel, "{title} is malformed: {fault}"))?;
        let body = |declared| Arc::new(RustBody { declared, pace: Default::default() });
        Ok(Arc::new(Self {
            title,
            kernels: kernels.into_iter().map(|(name, kernel)| (name, kernel.map(body))).collect(),
        }))
    }

    pub(super) fn kernel(&self, name: &str) -> Result<Arc<RustBody>> {
        match self.kernels.iter().find(|(known, _)| known == name) {
            Some(kernel) => self.usable(kernel),
            None => bail!(Kernel, "{} has no kernel {name:?}; its kernels are: {}", self.title, self.names()),
        }
    }

    pub(super) fn all(&self) -> Vec<Result<Arc<RustBody>>> {
        self.kernels.iter().map(|kernel| self.usable(kernel)).collect()
    }

    fn usable(&self, (name, body): &(String, Checked<Arc<RustBody>>)) -> Result<Arc<RustBody>> {
        body.clone().map_err(|fault| error!(Kernel, "the kernel {name} of {} cannot be used: {fault}", self.title))
    }

    fn names(&self) -> String {
        let names: Vec<_> = self.kernels.iter().map(|(name, _)| name.as_str()).collect();
        if names.is_empty() { "(none)".to_owned() } else { names.join(", ") }
    }
}

/// Binds every symbol now, so that a missing one is an error here and not the end of the process in a launch.
///
/// # Safety
/// It runs the library's initialisers.
unsafe fn load(path: &Path) -> std::result::Result<Library, libloading::Error> {
    #[cfg(unix)]
    {
        use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};
        // SAFETY: the caller's promise.
        unsafe { unix::Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Library::from)
    }
    #[cfg(not(unix))]
    // SAFETY: the caller's promise.
    unsafe {
        Library::new(path)
    }
}

/// Whether this is a 64-bit ELF file with a segment beyond its end. The system's loader would map that segment
/// unchecked, and the first access would be a bus error. Every other fault of format is left for it to report.
fn is_truncated(file: &File) -> io::Result<bool> {
    let length = file.metadata()?.len();
    let field = |offset: u64, bytes: usize| {
        let (mut file, mut value) = (file, [0; 8]);
        file.seek(SeekFrom::Start(offset.min(length)))?;
        file.read_exact(&mut value[..bytes]).map(|()| u64::from_le_bytes(value))
    };
    if field(0, 6).ok() != Some(u64::from_le_bytes(*b"\x7fELF\x02\x01\0\0")) {
        return Ok(false);
    }
    let overruns = || {
        let (table, entry_size, entries) = (field(32, 8)?, field(54, 2)?, field(56, 2)?);
        for entry in (0..entries).map(|index| table.min(length) + index * entry_size) {
            let (offset, size) = (field(entry + 8, 8)?, field(entry + 32, 8)?);
            if size > 0 && offset.saturating_add(size) > length {
                return Ok(true);
            }
        }
        Ok(false)
    };
    overruns()
        .or_else(|error: io::Error| if error.kind() == io::ErrorKind::UnexpectedEof { Ok(true) } else { Err(error) })
}
