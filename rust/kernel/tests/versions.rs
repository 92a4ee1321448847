//! A plug-in reads the call of a host that is older or newer than itself.

use std::ptr;

use gangway_kernel::abi::{self, Growing};
use gangway_kernel::{Part, kernel};

/// The call of a later version.
#[repr(C)]
#[derive(Clone, Copy)]
struct Later {
    call: abi::Call,
    added: u64,
}

// SAFETY: zero is valid for the added field too.
unsafe impl Growing for Later {
    const FIRST_SIZE: usize = abi::Call::FIRST_SIZE;
}

fn call_with(arguments: &[abi::Argument]) -> Later {
    let call = abi::Call {
        call_size: size_of::<Later>() as u32,
        dimensions: 1,
        // No instructions that this plug-in knows.
        features: 1 << 63,
        size: [3, 1, 1],
        group: [0; 3],
        start: [1, 0, 0],
        end: [3, 1, 1],
        arguments: arguments.as_ptr(),
        message: ptr::null_mut(),
        message_capacity: 0,
    };
    Later { call, added: 7 }
}

#[test]
fn a_later_plug_in_takes_the_fields_that_a_host_lacks_as_zero() {
    let call = call_with(&[]);
    for (size, added) in [(size_of::<abi::Call>(), 0), (size_of::<Later>() - 4, 0), (size_of::<Later>(), 7)] {
        // SAFETY: the call has at least that size.
        let seen = unsafe { Later::view(&call, size) };
        assert_eq!((seen.call.end, seen.added), ([3, 1, 1], added), "a call of {size} bytes");
    }
}

#[kernel]
fn number(part: Part, output: &mut [u64]) {
    output.iter_mut().zip(part.indices()).for_each(|(output, index)| *output = index as u64);
}

#[test]
fn a_kernel_runs_on_the_first_host_and_on_a_later_one() {
    for size in [abi::Call::FIRST_SIZE, size_of::<Later>()] {
        let mut output = [9u64; 3];
        let arguments = [abi::Argument { value: 0, data: output.as_mut_ptr().cast(), length: 3, op: 0, reserved: 0 }];
        let mut later = call_with(&arguments);
        later.call.call_size = size as u32;
        // SAFETY: the plug-in has one kernel, and the call fits it.
        let status = unsafe { (*gangway_kernel::plugin!(number).kernels).run.unwrap()((&raw const later).cast()) };
        assert_eq!((status, output), (0, [9, 1, 2]));
    }
}
