//! Descriptions written by hand, as a C author would, with one thing changed at a time.

use std::ptr::null;

use gangway_hal::{Constant, ErrorKind};
use gangway_kernel::abi::Growing;

use super::*;
use crate::body::declared;

extern "C" fn returns<const STATUS: i32>(_: *const abi::Call) -> i32 {
    STATUS
}

/// A struct of a later version.
#[repr(C)]
#[derive(Clone, Copy)]
struct Grown<T>(T, u64);

// SAFETY: zero is valid for the added field too.
unsafe impl<T: Growing> Growing for Grown<T> {
    const FIRST_SIZE: usize = T::FIRST_SIZE;
}

macro_rules! read_by_a_later_host {
    ($($type:ident),+) => {$(
        impl From<Grown<abi::$type>> for abi::$type {
            fn from(Grown(known, added): Grown<Self>) -> Self {
                assert_eq!(added, 0, "a field that the plug-in's {} lacks", stringify!($type));
                known
            }
        }
    )+};
}

read_by_a_later_host!(Plugin, Kernel, Parameter);

struct Description {
    plugin: abi::Plugin,
    kernels: [Grown<abi::Kernel>; 2],
    parameters: [Grown<abi::Parameter>; 3],
    enumeration: abi::Enum,
    names: [abi::Name; 2],
    variant: abi::Variant,
    constant: abi::Constant,
}

fn load_changed(name: &str, change: fn(&mut Description)) -> Result<Arc<RustBody>> {
    // SAFETY: all zeros is valid for integers, pointers and optional functions. The pointers are set before the use.
    unsafe {
        let mut description: Description = std::mem::zeroed();
        let d = &raw mut description;
        (*d).plugin = abi::Plugin {
            abi_version: abi::ABI_VERSION,
            plugin_size: size_of::<Grown<abi::Plugin>>() as u32,
            kernel_size: size_of::<Grown<abi::Kernel>>() as u32,
            parameter_size: size_of::<Grown<abi::Parameter>>() as u32,
            kernels: (&raw const (*d).kernels).cast(),
            kernel_count: 2,
        };
        let bare = abi::Kernel { name: c"bare".as_ptr(), run: Some(returns::<0>), ..(*d).kernels[0].0 };
        let (parameters, variants) = ((&raw const (*d).parameters).cast(), &raw const (*d).variant);
        let full = abi::Kernel { name: c"full".as_ptr(), parameters, variants, run: Some(returns::<1>), ..bare };
        let full = abi::Kernel { parameter_count: 3, variant_count: 1, hints: u32::MAX, ..full };
        (*d).kernels = [Grown(full, !0), Grown(bare, !0)];
        let blank = abi::Parameter { enumeration: &raw const (*d).enumeration, ..(*d).parameters[0].0 };
        (*d).parameters =
            [(c"n", abi::VALUE, abi::I8), (c"side", abi::VALUE, abi::ENUM), (c"out", abi::SHARE, abi::F32)]
                .map(|(name, kind, r#type)| Grown(abi::Parameter { name: name.as_ptr(), kind, r#type, ..blank }, !0));
        (*d).names = [abi::Name { name: c"RIGHT".as_ptr(), value: 1 }, abi::Name { name: c"LEFT".as_ptr(), value: 0 }];
        let names = (&raw const (*d).names).cast();
        (*d).enumeration = abi::Enum { name: c"Side".as_ptr(), names, name_count: 2, count: 2, ..(*d).enumeration };
        (*d).variant = abi::Variant { run: Some(returns::<2>), constants: &raw const (*d).constant, constant_count: 1 };
        change(&mut *d);
        load(&(*d).plugin, name)
    }
}

#[test]
fn longer_structs_and_unknown_hints_are_accepted() {
    launch(&load_changed("bare", |_| {}).unwrap(), range(&[5]), &[]).unwrap();
    let names: Vec<_> = load_changed("full", |_| {}).unwrap().parameters().iter().map(|p| p.name.clone()).collect();
    assert_eq!(names, ["n", "side", "out"]);
}

#[test]
fn a_later_host_takes_the_fields_that_a_plug_in_lacks_as_zero() {
    // What follows each struct is not zero: this word, or the name of the next kernel or parameter.
    let plugin = Grown(*gangway_builtins::plugin(), !0);
    let plugin = (&raw const plugin).cast();
    // SAFETY: `gangway-kernel` made the description.
    let (today, later) = unsafe {
        let later = declared::kernels_as::<Grown<abi::Plugin>, Grown<abi::Kernel>, Grown<abi::Parameter>>(plugin);
        (declared::kernels(plugin), later)
    };
    let outline = |kernels: declared::Checked<declared::Kernels>| {
        let kernels = kernels.unwrap().into_iter().map(|(_, kernel)| kernel.unwrap());
        let types = |kernel: &declared::Declared| kernel.parameters.iter().map(|p| p.type_name.clone()).collect();
        kernels.map(|k| (types(&k), k.variants.len(), k.in_place, k.name)).collect::<Vec<(Vec<_>, _, _, _)>>()
    };
    let today = outline(today);
    assert!(today.len() > 1);
    assert_eq!(outline(later), today);
}

#[test]
fn only_a_variant_program_runs_the_variant() {
    let body = load_changed("full", |_| {}).unwrap();
    let variant = body.program().variant(&[Constant { index: 0, bits: 0 }]).unwrap().unwrap();
    for (program, status) in [(body.program(), 1), (variant, 2)] {
        let arguments = [scalar(0i8), scalar(0u32), array(&[0f32])];
        let error = launch_on(Level::Baseline, &body, &*program, range(&[1]), &arguments).unwrap_err();
        assert_eq!(error.message(), format!("the kernel full failed: it returned {status} and no message"));
    }
}

#[test]
fn faults_are_named() {
    type Change = fn(&mut Description);
    let of_the_plugin: [(Change, &str); 9] = [
        (|d| d.plugin.abi_version = 2, "has ABI version 2, and this Gangway has ABI version 1"),
        (|d| d.plugin.plugin_size = 8, "plugin_size is 8"),
        (|d| d.plugin.kernel_size = 0, "kernel_size is 0"),
        (|d| d.plugin.parameter_size = 39, "parameter_size is 39"),
        (|d| d.plugin.kernels = null(), "their pointer is null"),
        (|d| d.plugin.kernel_count = u64::MAX, "the limit is 65536"),
        (|d| d.plugin.kernel_count = 0, "its kernels are: (none)"),
        (|d| d.kernels[0].0.name = null(), "a kernel has no name"),
        (|d| d.kernels[1].0.name = c"full".as_ptr(), "several kernels have that name"),
    ];
    let of_one_kernel: [(Change, &str); 23] = [
        (|d| d.kernels[0].0.name = c"fool".as_ptr(), "no kernel \"full\"; its kernels are: fool, bare"),
        (|d| d.kernels[0].0.run = None, "run function is null"),
        (|d| d.kernels[0].0.needs = 4, "features (0x4) of a newer Gangway"),
        (|d| d.kernels[0].0.parameters = null(), "3 parameters, but their pointer is null"),
        (|d| d.kernels[0].0.parameter_count = 256, "the limit is 255"),
        (|d| d.parameters[0].0.name = c"\xff".as_ptr(), "no name in UTF-8"),
        (|d| d.parameters[0].0.name = c"out".as_ptr(), "two parameters are `out`"),
        (|d| d.parameters[0].0.kind = 99, "`n`: kind 99 with type 1"),
        (|d| d.parameters[0].0.r#type = 0, "with type 0"),
        (|d| d.parameters[0].0.width = 2, "its width is 2"),
        (|d| d.parameters[0].0.per_index = 2, "only a share"),
        (|d| d.parameters[0].0.reserved = 1, "newer Gangway"),
        (|d| d.parameters[2].0.r#type = abi::BOOL, "kind 4 with type 11"),
        (|d| d.parameters[2].0.per_index_parameter = 2, "not an integer parameter"),
        (|d| d.parameters[2].0.per_index_parameter = 4, "not an integer parameter"),
        (|d| d.parameters[1].0.enumeration = null(), "enumeration is null"),
        (|d| d.enumeration.count = u32::MAX, "a value without a name"),
        (|d| d.enumeration.catch_all = 3, "catch_all"),
        (|d| d.names[0].value = 0, "a value without a name"),
        (|d| d.names[0].value = 2, "Side has no value 2"),
        (|d| d.variant.run = None, "a variant's run function"),
        (|d| d.constant.parameter = 2, "for parameter 2"),
        (|d| d.constant.bits = u64::MAX, "0xffffffffffffffff for parameter 0"),
    ];
    for (change, expected) in of_the_plugin.into_iter().chain(of_one_kernel) {
        let error = load_changed("full", change).err().expect(expected);
        assert!(error.kind() == ErrorKind::Kernel && error.message().contains(expected), "{expected}: {error}");
    }
    for (change, fault) in of_one_kernel {
        assert!(load_changed("bare", change).is_ok(), "{fault} hides the other kernel");
    }
}
