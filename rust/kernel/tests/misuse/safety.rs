#![forbid(unsafe_code)]

use gangway_kernel::{Part, Private, kernel};

type Forever = &'static mut [f32];

#[kernel] fn write(_: Part, x: &[f32]) { x[0] = 1.0; }
#[kernel] fn keep(_: Part, _x: &'static [f32]) {}
#[kernel] fn alias(_: Part, _y: Forever) {}
#[kernel] fn keep_private(_: Part, _p: Private<'static, f32>) {}
#[kernel] fn escape(_: Part, y: &mut [f32]) { std::thread::spawn(move || y.fill(0.0)); }
#[kernel] fn raw(_: Part, x: &[f32]) { x.get_unchecked(9); }
#[kernel(check = Err(std::hint::unreachable_unchecked()))] fn in_check(_: Part) {}

fn main() {}
