//! The operations of `DeviceBuffer`.

use gangway_runtime::{Device, DeviceBuffer, Result, log};

use crate::call::{Packed, with_vars};
use crate::handles::Handle;
use crate::layout::element_type;
use crate::operation;
use crate::values::{long, size};

#[operation("Device.allocate")]
pub fn allocate(device: Handle<Device>, element: i32, length: i64) -> Result<Handle<DeviceBuffer>> {
    device.get()?.allocate(element_type(element.into()), size("the length", length)?).map(Handle::new)
}

#[operation("DeviceBuffer.nativeHandle")]
pub fn buffer_handle(buffer: Handle<DeviceBuffer>) -> Result<i64> {
    buffer.get()?.native_handle().map(u64::cast_signed)
}

#[operation("DeviceBuffer.nativeOffset")]
pub fn buffer_offset(buffer: Handle<DeviceBuffer>) -> Result<i64> {
    buffer.get()?.native_offset().map(long)
}

#[operation("DeviceBuffer.close")]
pub fn close_buffer(buffer: Handle<DeviceBuffer>, leaked: bool) {
    buffer.close(|buffer| {
        if leaked {
            log!(Warning, "a DeviceBuffer of {buffer:?} was never closed: a leak; it is released now");
        }
        buffer.abandon();
    });
}

#[operation("Device.wrap", waits)]
pub fn wrap(device: Handle<Device>, call: &impl Packed) -> Result<Handle<DeviceBuffer>> {
    with_vars(call, |vars| device.get()?.wrap_foreign(&vars[0])).map(Handle::new)
}

#[operation("DeviceBuffer.close", waits)]
pub fn close_wrap(buffer: Handle<DeviceBuffer>) -> Result<()> {
    buffer.close(DeviceBuffer::try_close).unwrap_or(Ok(()))
}

#[operation("Device.map", waits)]
pub fn map_file(
    device: Handle<Device>,
    file: String,
    element: i32,
    byte_offset: i64,
    length: i64,
) -> Result<Handle<DeviceBuffer>> {
    let (byte_offset, length) = (size("the offset", byte_offset)?, size("the length", length)?);
    device.get()?.map(file.as_ref(), element_type(element.into()), byte_offset, length).map(Handle::new)
}
