//! The operations of `DeviceBuffer`.

use gangway_runtime::{Device, DeviceBuffer, Result, log};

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
        buffer.close();
    });
}
