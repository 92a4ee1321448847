//! Builds what a plug-in tells the host. It is made once and never freed, as the ABI asks.

#![allow(missing_docs, reason = "only the generated code can name these items")]

use std::ffi::{CString, c_char};
use std::ptr;
use std::sync::OnceLock;

use gangway_enums::EnumInfo;

use crate::entry::{self, Body, GENERAL};
use crate::parameter::{Parameter, Share};
use crate::{abi, unwind};

const MAX_VARIANTS: usize = 64;

/// One specialized parameter. A variant's number has one digit for each.
pub struct Axis {
    /// How many values are listed.
    pub values: usize,
    /// Whether the type has others. A further digit then leaves the parameter variable, so that a caller who
    /// specializes on the other parameters alone always finds a variant.
    pub open: bool,
}

impl Axis {
    const fn radix(&self) -> usize {
        self.values + self.open as usize
    }

    /// Which of its listed values `variant` has for `axes[axis]`, if any.
    pub const fn choice(axes: &[Axis], axis: usize, variant: usize) -> Option<usize> {
        if variant == GENERAL {
            return None;
        }
        let (mut rest, mut earlier) = (variant, 0);
        while earlier < axis {
            rest /= axes[earlier].radix();
            earlier += 1;
        }
        let digit = rest % axes[axis].radix();
        if digit < axes[axis].values { Some(digit) } else { None }
    }
}

/// Does not compile if there are too many.
pub const fn variant_count(axes: &[Axis]) -> usize {
    let (mut count, mut all_open, mut axis) = (1usize, true, 0);
    while axis < axes.len() {
        count = count.saturating_mul(axes[axis].radix());
        all_open &= axes[axis].open;
        axis += 1;
    }
    // With every parameter left variable, the last variant would be the general body.
    let count = count - all_open as usize;
    assert!(count <= MAX_VARIANTS, "a kernel may have 64 variants at most; specialize on fewer values");
    count
}

/// It is evaluated at compile time, so only the variants that exist are compiled.
const fn variant_table<K: Body>() -> [Option<abi::Function>; MAX_VARIANTS] {
    let count = variant_count(K::AXES);
    macro_rules! table {
        ($($variant:literal)+) => {
            [$(if $variant < count { Some(entry::run::<K, $variant> as abi::Function) } else { None }),+]
        };
    }
    table!(
        0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40
        41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63
    )
}

pub fn describe<K: Body>() -> abi::Kernel {
    let functions = const { variant_table::<K>() }.into_iter().flatten();
    let variants = functions.enumerate().map(|(variant, run)| {
        let constants = K::constants(variant).leak();
        abi::Variant { run: Some(run), constants: constants.as_ptr(), constant_count: constants.len() as u64 }
    });
    let (parameters, enums): (Vec<_>, Vec<_>) = K::parameters().into_iter().unzip();
    let (variants, parameters) = (variants.collect::<Vec<_>>().leak(), parameters.leak());
    let own = K::ATTACHMENTS.iter().map(|(format, text)| attachment(format, text));
    let attachments = own.chain(enums.into_iter().flatten().flat_map(enum_docs)).collect::<Vec<_>>().leak();
    abi::Kernel {
        name: c_string(K::NAME),
        run: Some(entry::run::<K, GENERAL>),
        check: K::HAS_CHECK.then_some(entry::check::<K>),
        parameters: parameters.as_ptr(),
        variants: variants.as_ptr(),
        parameter_count: parameters.len() as u32,
        variant_count: variants.len() as u32,
        hints: K::HINTS,
        needs: 0,
        attachments: attachments.as_ptr(),
        attachment_count: attachments.len() as u64,
    }
}

fn attachment(format: &str, text: &str) -> abi::Attachment {
    // A doc comment may hold a NUL.
    abi::Attachment { format: c_string(format), text: c_string(&text.replace('\0', " ")) }
}

fn enum_docs(info: &EnumInfo) -> impl Iterator<Item = abi::Attachment> {
    let of_variants = info.variants.iter().map(|variant| format!("doc.{}::{}", info.name, variant.name));
    let formats = [format!("doc.{}::", info.name)].into_iter().chain(of_variants);
    formats.zip(info.docs).filter(|(_, text)| !text.is_empty()).map(|(format, text)| attachment(&format, text))
}

/// A parameter, and its enum if it is one.
pub type Described = (abi::Parameter, Option<&'static EnumInfo>);

pub fn describe_parameter<'a, P: Parameter<'a, Marker>, Marker>(name: &str) -> Described {
    let shape = P::SHAPE;
    let parameter = abi::Parameter {
        name: c_string(name),
        kind: shape.kind,
        r#type: shape.code,
        enumeration: shape.enumeration.map_or(ptr::null(), describe_enum),
        width: shape.width,
        per_index: 0,
        per_index_parameter: 0,
        reserved: 0,
    };
    (parameter, shape.enumeration)
}

pub fn describe_share<P: Share>(share: Described, per_index: u32, per_index_parameter: u32) -> Described {
    (abi::Parameter { per_index, per_index_parameter, ..share.0 }, None)
}

fn describe_enum(info: &EnumInfo) -> *const abi::Enum {
    let names = info
        .variants
        .iter()
        .zip(0..)
        .flat_map(|(variant, value)| variant.names().map(move |name| abi::Name { name: c_string(name), value }));
    let names = names.collect::<Vec<_>>().leak();
    Box::leak(Box::new(abi::Enum {
        name: c_string(info.name),
        names: names.as_ptr(),
        name_count: names.len() as u32,
        count: info.variants.len() as u32,
        catch_all: info.catch_all.map_or(0, |value| value as u32 + 1),
        reserved: 0,
    }))
}

/// A name with a NUL becomes an empty one, which the host refuses.
fn c_string(text: &str) -> *const c_char {
    CString::new(text).unwrap_or_default().into_raw()
}

/// A plug-in's description, made on first use.
#[derive(Default)]
pub struct Exported(OnceLock<abi::Plugin>);

// SAFETY: the description points only at leaked data that nothing changes.
unsafe impl Sync for Exported {}

impl Exported {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn get(&self, kernels: &[fn() -> abi::Kernel]) -> &abi::Plugin {
        unwind::install_hook();
        self.0.get_or_init(|| abi::Plugin {
            abi_version: abi::ABI_VERSION,
            plugin_size: size_of::<abi::Plugin>() as u32,
            kernel_size: size_of::<abi::Kernel>() as u32,
            parameter_size: size_of::<abi::Parameter>() as u32,
            kernels: kernels.iter().map(|describe| describe()).collect::<Vec<_>>().leak().as_ptr(),
            kernel_count: kernels.len() as u64,
        })
    }
}
