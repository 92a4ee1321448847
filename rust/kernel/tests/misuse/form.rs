use gangway_kernel::{Part, export, kernel};

#[kernel] fn nothing() {} // error: first parameter is `part: Part`
#[kernel] fn no_part(x: f32) {} // error: first parameter is `part: Part`
#[kernel] fn generic<T>(_: Part, x: T) {} // error: cannot be generic
#[kernel] async fn later(_: Part) {} // error: cannot be `async`
#[kernel] unsafe fn risky(_: Part) {} // error: cannot be `unsafe`
#[kernel] extern "C" fn foreign(_: Part) {} // error: plain Rust function
#[kernel] fn returns(_: Part) -> f32 { 0.0 } // error: returns nothing
#[kernel] fn unnamed(_: Part, _: f32) {} // error: needs a plain name
#[kernel(fast)] fn option(_: Part) {} // error: expected `specialize(..)`
#[kernel(specialize(m))] fn unknown(_: Part, n: bool) {} // error: no parameter `m`; it has n
#[kernel(specialize(n, n))] fn twice(_: Part, n: bool) {} // error: specialized already
#[kernel(specialize(n = 3))] fn no_list(_: Part, n: i32) {} // error: expected 1 to 64 values
#[kernel(specialize(n = []))] fn empty(_: Part, n: i32) {} // error: expected 1 to 64 values
#[kernel(specialize(n = 0..1000000000000))] fn long(_: Part, n: i64) {} // error: expected 1 to 64 values
#[kernel(check = Ok(()), check = Ok(()))] fn checks(_: Part) {} // error: one `check`
#[kernel] fn zero(_: Part, #[per_index(0)] y: &mut [f32]) {} // error: takes a positive integer
#[kernel] fn missing(_: Part, #[per_index(n)] y: &mut [f32]) {} // error: no parameter `n`
#[kernel] fn misplaced(#[per_index(2)] part: Part) {} // error: goes once on a `&mut [T]`

#[kernel] fn fine(_: Part) {}
export!(fine); // error: remove `panic = "abort"`
