//! Platforms, devices and the `clGet*Info` protocol.

use std::ffi::c_void;
use std::ptr::null_mut;

use opencl_sys::*;

use super::{Driver, Failure, Guard, Handle, Status, call};

/// A `clGet*Info` call that lacks only the size of the answer, its place, and the place for its size.
pub(super) trait Query: Fn(usize, *mut c_void, *mut usize) -> Status<()> {}
impl<F: Fn(usize, *mut c_void, *mut usize) -> Status<()>> Query for F {}

/// A type for which every bit pattern is a value.
pub(crate) trait Plain: Copy + Default {}
impl Plain for u8 {}
impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for usize {}
impl Plain for [usize; 3] {}

pub(super) fn value<T: Plain>(query: impl Query) -> Status<T> {
    let mut value = T::default();
    query(size_of::<T>(), (&raw mut value).cast(), null_mut())?;
    Ok(value)
}

pub(super) fn values<T: Plain>(query: impl Query) -> Status<Vec<T>> {
    let mut bytes = 0;
    query(0, null_mut(), &raw mut bytes)?;
    let mut values = vec![T::default(); bytes.div_ceil(size_of::<T>())];
    if bytes > 0 {
        query(bytes, values.as_mut_ptr().cast(), null_mut())?;
    }
    Ok(values)
}

pub(super) fn text(query: impl Query) -> Status<String> {
    let bytes = values::<u8>(query)?;
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    Ok(String::from_utf8_lossy(text).trim().to_owned())
}

/// Lists handles by a call that takes their number, their place, and the place for their number.
fn handles(none: cl_int, list: impl Fn(cl_uint, *mut *mut c_void, *mut cl_uint) -> Status<()>) -> Status<Vec<Handle>> {
    let mut count = 0;
    match list(0, null_mut(), &raw mut count) {
        Err(Failure { code, .. }) if code == none => return Ok(Vec::new()),
        status => status?,
    }
    let mut found = vec![null_mut(); count as usize];
    if count > 0 {
        list(count, found.as_mut_ptr(), null_mut())?;
    }
    Ok(found.into_iter().filter(|handle| !handle.is_null()).map(Handle).collect())
}

impl Driver {
    pub fn platforms(self) -> Status<Vec<PlatformId>> {
        let found = handles(CL_PLATFORM_NOT_FOUND_KHR, |n, to, count| call!(self, clGetPlatformIDs(n, to, count)))?;
        let platform =
            |handle: Handle| PlatformId { driver: Self { guard: Guard::of(handle.0.addr()), ..self }, handle };
        Ok(found.into_iter().map(platform).collect())
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PlatformId {
    driver: Driver,
    handle: Handle,
}

impl PlatformId {
    pub fn text(self, name: cl_platform_info) -> Status<String> {
        text(|size, to, needed| call!(self.driver, clGetPlatformInfo(self.handle.0, name, size, to, needed)))
    }

    /// The same platform, with one call at a time on it and on all that comes from it.
    pub fn serialized(self) -> Self {
        Self { driver: Driver { serial: true, ..self.driver }, ..self }
    }

    pub fn devices(self) -> Status<Vec<DeviceId>> {
        let Self { driver, handle: platform } = self;
        let found = handles(CL_DEVICE_NOT_FOUND, |n, to, count| {
            call!(driver, clGetDeviceIDs(platform.0, CL_DEVICE_TYPE_ALL, n, to, count))
        })?;
        Ok(found.into_iter().map(|handle| DeviceId { driver, platform, handle }).collect())
    }
}

/// A root device, which has no reference count.
#[derive(Clone, Copy)]
pub(crate) struct DeviceId {
    pub(super) driver: Driver,
    pub(super) platform: Handle,
    pub(super) handle: Handle,
}

impl DeviceId {
    pub fn identity(self) -> usize {
        self.handle.0.addr()
    }

    pub fn guard(self) -> &'static Guard {
        self.driver.guard
    }

    /// The address of one of its driver's own functions, or 0 where there is no ICD loader to need the table of them.
    pub fn driver_function(self) -> usize {
        const GET_DEVICE_INFO: usize = 3;
        let platform = PlatformId { driver: self.driver, handle: self.platform };
        if !platform.text(CL_PLATFORM_EXTENSIONS).is_ok_and(|extensions| extensions.contains("cl_khr_icd")) {
            return 0;
        }
        // SAFETY: by `cl_khr_icd`, each object starts with a pointer to its driver's table of functions.
        unsafe { self.handle.0.cast::<*const usize>().read().add(GET_DEVICE_INFO).read() }
    }

    fn query(self, name: cl_device_info) -> impl Query {
        move |size, to, needed| call!(self.driver, clGetDeviceInfo(self.handle.0, name, size, to, needed))
    }

    pub fn value<T: Plain>(self, name: cl_device_info) -> Status<T> {
        value(self.query(name))
    }

    pub fn values<T: Plain>(self, name: cl_device_info) -> Status<Vec<T>> {
        values(self.query(name))
    }

    pub fn text(self, name: cl_device_info) -> Status<String> {
        text(self.query(name))
    }
}
