//! Built programs on disk. Whatever goes wrong here costs a rebuild and no more.
//!
//! A file is named after the hash of its key, and holds a checksum, the whole key and the value. It is written under
//! another name and then renamed, so that other processes see all of it or nothing.

use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;
use std::{env, process};

use parking_lot::Mutex;

const MAX_FOLDER_BYTES: u64 = 256 << 20;
const MAX_FILE_BYTES: u64 = MAX_FOLDER_BYTES / 4;
/// Only files with this extension are ever deleted, since the folder may be the user's own.
const EXTENSION: &str = "gangway-cl";

/// Where built OpenCL programs are kept between runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cache {
    /// In `gangway/opencl` in the user's cache folder.
    Default,
    /// Nowhere.
    Off,
    /// In this folder, which is made if need be.
    At(PathBuf),
}

static SETTING: Mutex<Cache> = Mutex::new(Cache::Default);

/// Chooses the disk cache for later builds.
pub fn set_cache_folder(cache: Cache) {
    *SETTING.lock() = cache;
}

fn user_cache_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    if cfg!(windows) {
        variable("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        Some(variable("HOME")?.join("Library/Caches"))
    } else {
        variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")))
    }
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

pub(super) struct Folder {
    path: PathBuf,
    max_bytes: u64,
}

impl Folder {
    /// The chosen folder, unless the cache is off.
    pub fn current() -> Option<Self> {
        let path = match &*SETTING.lock() {
            Cache::Default => user_cache_folder()?.join("gangway").join("opencl"),
            Cache::Off => return None,
            Cache::At(path) => path.clone(),
        };
        Some(Self { path, max_bytes: MAX_FOLDER_BYTES })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file_of(&self, key: &str) -> PathBuf {
        self.path.join(format!("{:016x}.{EXTENSION}", hash(key.as_bytes())))
    }

    pub fn load(&self, key: &str) -> Option<Vec<u8>> {
        let path = self.file_of(key);
        // Opening a pipe would wait for ever.
        fs::metadata(&path).ok().filter(|found| found.is_file() && found.len() <= MAX_FILE_BYTES)?;
        let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
        if !is_trusted(&file.metadata().ok()?) {
            return None;
        }
        file.read_to_end(&mut bytes).ok()?;
        let (checksum, rest) = bytes.split_first_chunk()?;
        let value = rest.strip_prefix(key.as_bytes())?.strip_prefix(b"\0")?;
        // The time of the last use decides what `trim` deletes.
        let _ = file.set_modified(SystemTime::now());
        (u64::from_le_bytes(*checksum) == hash(rest)).then(|| value.to_vec())
    }

    /// Makes the folder, for this user alone.
    pub fn create(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.path)
    }

    pub fn store(&self, key: &str, value: &[u8]) -> io::Result<()> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let content = [key.as_bytes(), b"\0", value].concat();
        if content.len() as u64 + 8 > MAX_FILE_BYTES {
            return Ok(());
        }
        // Processes in different containers may have the same id.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let draft = self.path.join(format!("draft-{}-{now}-{serial}.{EXTENSION}", process::id()));
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create_new(true).open(&draft)?;
        let written = file.write_all(&hash(&content).to_le_bytes()).and_then(|()| file.write_all(&content));
        drop(file);
        written.and_then(|()| fs::rename(&draft, self.file_of(key))).inspect_err(|_| _ = fs::remove_file(&draft))?;
        self.trim()
    }

    /// Deletes the files that were used longest ago, until the rest fit.
    fn trim(&self) -> io::Result<()> {
        let mut files: Vec<_> = fs::read_dir(&self.path)?
            .filter_map(|entry| {
                let path = entry.ok()?.path();
                let found = path.extension().filter(|found| *found == EXTENSION).and_then(|_| path.metadata().ok())?;
                Some((found.modified().ok()?, found.len(), path))
            })
            .collect();
        files.sort_unstable();
        let mut total = 0;
        for (_, bytes, path) in files.iter().rev() {
            total += bytes;
            if total > self.max_bytes {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// A program is code that runs in this process, so no other user may have written it.
#[cfg(unix)]
fn is_trusted(file: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: `geteuid` has no precondition.
    let user = unsafe { libc::geteuid() };
    [user, 0].contains(&file.uid()) && file.mode() & 0o022 == 0
}

#[cfg(not(unix))]
fn is_trusted(_: &fs::Metadata) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    struct Scratch(Folder);

    impl Scratch {
        fn new(name: &str, max_bytes: u64) -> Self {
            let folder = Folder { path: env::temp_dir().join(format!("gangway-{name}-{}", process::id())), max_bytes };
            folder.create().unwrap();
            Self(folder)
        }
    }

    impl Drop for Scratch {
        fn drop(&mut self) {
            let _ = fs::remove_dir_all(&self.0.path);
        }
    }

    #[test]
    fn the_file_that_was_used_longest_ago_goes_first_and_other_files_stay() {
        let Scratch(folder) = &Scratch::new("trim", 2500);
        fs::write(folder.path.join("notes.txt"), [0; 5000]).unwrap();
        for (key, age) in [("old", 20), ("newer", 10)] {
            folder.store(key, &[1; 1000]).unwrap();
            let file = File::options().write(true).open(folder.file_of(key)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        assert!(folder.load("old").is_some());
        folder.store("newest", &[2; 1000]).unwrap();
        assert_eq!(["old", "newer", "newest"].map(|key| folder.load(key).is_some()), [true, false, true]);
        assert!(folder.path.join("notes.txt").exists());
    }

    #[test]
    fn a_file_that_is_cut_short_or_has_another_key_is_a_miss() {
        let Scratch(folder) = &Scratch::new("damage", MAX_FOLDER_BYTES);
        folder.store("key", b"value").unwrap();
        assert_eq!(folder.load("key").unwrap(), b"value");
        fs::copy(folder.file_of("key"), folder.file_of("ke")).unwrap();
        assert_eq!(folder.load("ke"), None);
        let bytes = fs::read(folder.file_of("key")).unwrap();
        for length in 0..bytes.len() {
            fs::write(folder.file_of("key"), &bytes[..length]).unwrap();
            assert_eq!(folder.load("key"), None);
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_file_that_others_may_write_is_a_miss() {
        use std::os::unix::fs::PermissionsExt;
        let Scratch(folder) = &Scratch::new("shared", MAX_FOLDER_BYTES);
        folder.store("key", b"value").unwrap();
        fs::set_permissions(folder.file_of("key"), fs::Permissions::from_mode(0o666)).unwrap();
        assert_eq!(folder.load("key"), None);
    }
}
