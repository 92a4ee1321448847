//! Buffers of files.

use std::fs::File;
use std::io;
use std::path::Path;
use std::ptr::NonNull;
use std::sync::Arc;

use gangway_hal::{ElementType, HostBytes, Result, bail, error};
use memmap2::MmapOptions;

use super::DeviceBuffer;
use crate::Device;

impl Device {
    /// A read-only buffer of `length` little-endian elements of a file, which must not change until the buffer is closed.
    /// Where the device shares memory it is the page cache itself, and elsewhere it is uploaded.
    pub fn map(&self, file: &Path, element: ElementType, byte_offset: u64, length: u64) -> Result<DeviceBuffer> {
        let (name, size) = (file.display(), element.bytes());
        if !byte_offset.is_multiple_of(size) {
            bail!(Argument, "the offset {byte_offset} is no multiple of the {size} bytes of one {element}");
        }
        let Some(end) = length.checked_mul(size).and_then(|bytes| bytes.checked_add(byte_offset)) else {
            bail!(Argument, "the end of {element}[{length}] from byte {byte_offset} on overflows 64 bits");
        };
        let unreadable = |cause: io::Error| match cause.kind() {
            io::ErrorKind::NotFound => error!(NoSuchFile, "{name}"),
            _ => error!(Io, "{name} cannot be mapped: {cause}"),
        };
        // Opening a pipe would wait for ever.
        if !file.metadata().map_err(unreadable)?.is_file() {
            bail!(Io, "{name} is not a regular file");
        }
        let file = File::open(file).map_err(unreadable)?;
        let available = file.metadata().map_err(unreadable)?.len();
        if end > available {
            bail!(Io, "{name} has {available} bytes, but {element}[{length}] from byte {byte_offset} on needs {end}");
        }
        // SAFETY: the caller leaves the file as it is.
        let pages = unsafe { MmapOptions::new().offset(byte_offset).len((end - byte_offset) as usize).map(&file) };
        let pages = Arc::new(pages.map_err(unreadable)?);
        // SAFETY: the owner keeps the pages, and a read-only buffer never writes them.
        let bytes = unsafe { HostBytes::new(NonNull::from(&pages[..]).cast(), pages.len(), Some(pages)) };
        self.buffer_of(element, bytes, true, None)
    }
}
