use std::cell::Cell;

use gangway_kernel::{Accumulator, Part, kernel};

#[derive(Clone, Copy)]
enum Plain { A }

#[kernel] fn text(_: Part, _s: String) {}
#[kernel] fn underived(_: Part, _e: Plain) {}
#[kernel] fn pointer(_: Part, _p: *mut f32) {}
#[kernel] fn cells(_: Part, _c: &[Cell<f32>]) {}
#[kernel] fn flags(_: Part, _b: &mut [bool]) {}
#[kernel] fn one(_: Part, _x: &mut f32) {}
#[kernel] fn truth(_: Part, _a: &mut Accumulator<bool>) {}
#[kernel(specialize(_n))] fn all(_: Part, _n: i32) {}
#[kernel(specialize(_x = [&[]]))] fn slice(_: Part, _x: &[f32]) {}
#[kernel(specialize(_n = [0.5]))] fn value(_: Part, _n: i32) {}
#[kernel(specialize(_a = 0..8, _b = 0..8))] fn many(_: Part, _a: i32, _b: i32) {}
#[kernel] fn read_only(_: Part, #[per_index(2)] _x: &[f32]) {}
#[kernel] fn by_float(_: Part, _n: f32, #[per_index(_n)] _y: &mut [f32]) {}
#[kernel(check = Err(_x[0].to_string()))] fn peek(_: Part, _x: &[f32]) {}

fn main() {}
