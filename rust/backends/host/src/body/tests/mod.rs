//! Bodies, run through the ABI with no queue above them.

mod builtins;
mod declarations;
mod parameters;
mod threads;

use std::sync::Arc;

use gangway_hal::{Argument, Body, ElementType, Memory, Program, Range, Reduction, Result, Signature, View};
use gangway_kernel::{Level, Number, abi};

use super::library::Plugin;
use super::{RustBody, run_at};
use crate::memory::HostMemory;

fn load(plugin: &abi::Plugin, name: &str) -> Result<Arc<RustBody>> {
    // SAFETY: the tests' descriptions have null or valid pointers.
    unsafe { Plugin::read("the test plug-in".into(), plugin) }?.kernel(name)
}

fn builtin(name: &str) -> Result<Arc<RustBody>> {
    load(gangway_builtins::plugin(), name)
}

fn range(sizes: &[usize]) -> Range {
    Range::of(&sizes.iter().map(|&size| size as u64).collect::<Vec<_>>()).unwrap()
}

/// Makes the calls that the runtime makes.
fn launch_on(level: Level, body: &RustBody, program: &dyn Program, range: Range, arguments: &[Argument]) -> Result<()> {
    body.as_signature().check(&range, arguments)?;
    if range.count() == 0 {
        return Ok(());
    }
    program.ready(&range, arguments)?;
    run_at(level, program, &range, arguments)
}

fn launch(body: &Arc<RustBody>, range: Range, arguments: &[Argument]) -> Result<()> {
    launch_on(Level::detect(), body, &*body.program(), range, arguments)
}

fn bytes_of<T: Number>(values: &[T]) -> &[u8] {
    // SAFETY: numbers have no padding.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// It starts one element into its memory, so it is aligned no better than it must be.
fn view<T: Number>(values: &[T]) -> View {
    let (offset, bytes) = (size_of::<T>() as u64, size_of_val(values) as u64);
    let memory = HostMemory::new(offset + bytes).unwrap();
    let mut fill = |target: &mut [u8]| {
        target.copy_from_slice(bytes_of(values));
        Ok(())
    };
    memory.write(offset, bytes, &mut fill).unwrap();
    View { memory: (bytes > 0).then(|| Arc::new(memory) as _), offset, bytes }
}

fn array<T: Number>(values: &[T]) -> Argument {
    Argument::Global(view(values))
}

fn scalar<T: Number>(value: T) -> Argument {
    let mut bits = [0; 8];
    bits[..size_of::<T>()].copy_from_slice(bytes_of(&[value]));
    Argument::Scalar { bits: u64::from_le_bytes(bits), bytes: size_of::<T>() as u8 }
}

fn reduce<T: Number>(operator: Reduction, element: ElementType, start: T) -> Argument {
    Argument::Reduce { operator, element, result: view(&[start]) }
}

fn contents<T: Number>(argument: &Argument) -> Vec<T> {
    let (Argument::Global(view) | Argument::FirstPrivate(view) | Argument::Reduce { result: view, .. }) = argument
    else {
        panic!("it has no storage");
    };
    let Some(memory) = &view.memory else { return Vec::new() };
    let start = (memory.native_handle() + view.offset) as *const T;
    // SAFETY: `view` made it from a slice of `T`, and no launch is running.
    unsafe { std::slice::from_raw_parts(start, view.bytes as usize / size_of::<T>()) }.to_vec()
}

/// Declares a test for each vector level. One that the CPU lacks is skipped by name.
macro_rules! at_each_level {
    ($($test:ident),+) => {$(
        mod $test {
            $crate::body::tests::at_each_level!(@ $test: baseline Baseline avx2 Avx2 avx512 Avx512);
        }
    )+};
    (@ $test:ident: $($name:ident $level:ident)+) => {$(
        #[test]
        fn $name() {
            let level = gangway_kernel::Level::$level;
            if level <= gangway_kernel::Level::detect() {
                super::$test(level);
            } else {
                gangway_test_support::skip_unfit(&format!("this CPU lacks {level:?}"));
            }
        }
    )+};
}

use at_each_level;
