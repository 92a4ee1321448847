//! A third back end, which has one line in `ALL` and none elsewhere, gets all of the runtime's rules.

use gangway_kernel::{Part, kernel, plugin};

use super::*;
use crate::{Device, DeviceType, ErrorKind, Range, Selector, Var};

/// The bodies differ, so that a result tells which one ran.
#[kernel(attach("beads" = "add 3", "a format of the future" = "is skipped"))]
fn raise(_: Part, values: &mut [i32]) {
    values.iter_mut().for_each(|value| *value += 1);
}

fn kernel_and_device() -> (Kernel, Device) {
    // SAFETY: `gangway-kernel` made the description.
    let kernel = Kernel::of(unsafe { RustBody::linked(plugin!(raise), "raise") }.unwrap()).unwrap();
    let device = Selector::new().prefer(&[DeviceType::Accelerator, DeviceType::Cpu]).supporting(&kernel).select();
    (kernel, device.unwrap())
}

#[test]
fn it_is_selected_for_the_kernels_that_have_a_body_for_it() {
    let (kernel, device) = kernel_and_device();
    assert_eq!((device.name(), device.is_host()), ("Frame", false));
    let explanation = Selector::new().supporting(&Kernel::saxpy()).explain();
    assert!(explanation.contains("it cannot run the kernel saxpy: it has no Beads body"), "{explanation}");
    for (device, expected) in [(device, 13), (Device::host(), 11)] {
        let mut values = [10];
        device
            .new_queue()
            .unwrap()
            .launch(&kernel, Range::of(&[1]).unwrap(), &[Var::of_mut(&mut values).into()])
            .unwrap();
        assert_eq!(values, [expected]);
    }
}

#[test]
fn data_of_any_size_reaches_it_by_commands_alone() {
    let (kernel, device) = kernel_and_device();
    let queue = device.new_queue().unwrap();
    for length in [5, 1_300_003] {
        let (mut values, mut fresh): (Vec<_>, _) = ((0..length).collect(), vec![7; length as usize]);
        let (var, range) = (Var::of_mut(&mut values), Range::of(&[length as u64 - 2]).unwrap());
        let region = queue.data(&[var.copy()]).unwrap();
        queue.launch(&kernel, range, &[var.section(2, length as u64 - 2).unwrap().into()]).unwrap();
        region.close().unwrap();
        assert!(values.into_iter().eq([0, 1].into_iter().chain(5..length + 3)));

        queue.launch(&kernel, range, &[Var::of_mut(&mut fresh).copy_out().into()]).unwrap();
        assert!(fresh.into_iter().eq((2..length).map(|_| 3).chain([0, 0])));
    }
}

#[test]
fn the_signature_guards_its_body() {
    let (kernel, device) = kernel_and_device();
    let launch =
        device.new_queue().unwrap().launch(&kernel, Range::of(&[3]).unwrap(), &[Var::of_mut(&mut [0; 2]).into()]);
    assert_eq!(launch.unwrap_err().kind(), ErrorKind::Argument);
}
