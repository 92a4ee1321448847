//! The entry points of `DeviceBuffer`.

use std::sync::Arc;

use gangway_runtime::log;
use jni::JNIEnv;
use jni_toolbox::jni;

use crate::gate::gate;
use crate::handles::{BUFFERS, DEVICES};
use crate::values::{element_type, long, size};

#[jni(package = "dev.gangway", class = "Native")]
fn allocate<'local>(env: &mut JNIEnv<'local>, device: i64, element: i32, length: i64) -> i64 {
    gate(env, "Device.allocate", |_| {
        let buffer = DEVICES.get(device)?.allocate(element_type(element.into()), size("the length", length)?)?;
        Ok(BUFFERS.insert(Arc::new(buffer)))
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn bufferHandle<'local>(env: &mut JNIEnv<'local>, buffer: i64) -> i64 {
    gate(env, "DeviceBuffer.nativeHandle", |_| Ok(BUFFERS.get(buffer)?.native_handle()? as i64))
}

#[jni(package = "dev.gangway", class = "Native")]
fn bufferOffset<'local>(env: &mut JNIEnv<'local>, buffer: i64) -> i64 {
    gate(env, "DeviceBuffer.nativeOffset", |_| Ok(long(BUFFERS.get(buffer)?.native_offset()?)))
}

#[jni(package = "dev.gangway", class = "Native")]
fn closeBuffer<'local>(env: &mut JNIEnv<'local>, handle: i64, leaked: bool) {
    gate(env, "DeviceBuffer.close", |_| {
        BUFFERS.close(handle, |buffer| {
            if leaked {
                log!(Warning, "a DeviceBuffer of {buffer:?} was never closed: a leak; it is released now");
            }
            buffer.close();
        });
        Ok(())
    })
}
