//! The plug-in ABI: the Rust twin of `include/gangway_kernel.h`, which documents each item.

#![allow(missing_docs)]

use std::ffi::{c_char, c_void};

pub use crate::growing::Growing;

pub const ABI_VERSION: u32 = 1;

pub const VALUE: u32 = 1;
pub const BLOCK: u32 = 2;
pub const READ: u32 = 3;
pub const SHARE: u32 = 4;
pub const SCATTER: u32 = 5;
pub const PRIVATE: u32 = 6;
pub const ACCUMULATOR: u32 = 7;
pub const ACCUMULATORS: u32 = 8;

pub const I8: u32 = 1;
pub const I16: u32 = 2;
pub const I32: u32 = 3;
pub const I64: u32 = 4;
pub const U8: u32 = 5;
pub const U16: u32 = 6;
pub const U32: u32 = 7;
pub const U64: u32 = 8;
pub const F32: u32 = 9;
pub const F64: u32 = 10;
pub const BOOL: u32 = 11;
pub const ENUM: u32 = 12;

pub const AVX2: u64 = 1;
pub const AVX512: u64 = 2;

pub const COARSE: u32 = 1;
/// A hint: the body cannot fail once its check has passed, and every index takes about as long as any other.
pub const IN_PLACE: u32 = 2;
/// A hint: the body writes every element of its shares, and reads none that it has not written.
pub const OVERWRITES: u32 = 4;

pub type Function = unsafe extern "C" fn(call: *const Call) -> i32;
pub type Entry = unsafe extern "C" fn(host_version: u32) -> *const Plugin;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Argument {
    pub value: u64,
    pub data: *mut c_void,
    pub length: u64,
    pub op: u32,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Call {
    pub call_size: u32,
    pub dimensions: u32,
    pub features: u64,
    pub size: [u64; 3],
    pub group: [u64; 3],
    pub start: [u64; 3],
    pub end: [u64; 3],
    pub arguments: *const Argument,
    pub message: *mut c_char,
    pub message_capacity: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Name {
    pub name: *const c_char,
    pub value: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Enum {
    pub name: *const c_char,
    pub names: *const Name,
    pub name_count: u32,
    pub count: u32,
    pub catch_all: u32,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: *const c_char,
    pub kind: u32,
    pub r#type: u32,
    pub enumeration: *const Enum,
    pub width: u32,
    pub per_index: u32,
    pub per_index_parameter: u32,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    pub parameter: u64,
    pub bits: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Variant {
    pub run: Option<Function>,
    pub constants: *const Constant,
    pub constant_count: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Attachment {
    pub format: *const c_char,
    pub text: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Kernel {
    pub name: *const c_char,
    pub run: Option<Function>,
    pub check: Option<Function>,
    pub parameters: *const Parameter,
    pub variants: *const Variant,
    pub parameter_count: u32,
    pub variant_count: u32,
    pub hints: u32,
    pub needs: u32,
    pub attachments: *const Attachment,
    pub attachment_count: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Plugin {
    pub abi_version: u32,
    pub plugin_size: u32,
    pub kernel_size: u32,
    pub parameter_size: u32,
    pub kernels: *const Kernel,
    pub kernel_count: u64,
}
