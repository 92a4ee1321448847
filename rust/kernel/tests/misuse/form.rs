use gangway_kernel::{Part, export, kernel};

#[kernel] fn nothing() {}
#[kernel] fn no_part(x: f32) {}
#[kernel] fn generic<T>(_: Part, x: T) {}
#[kernel] async fn later(_: Part) {}
#[kernel] unsafe fn risky(_: Part) {}
#[kernel] extern "C" fn foreign(_: Part) {}
#[kernel] fn returns(_: Part) -> f32 { 0.0 }
#[kernel] fn unnamed(_: Part, _: f32) {}
#[kernel(fast)] fn option(_: Part) {}
#[kernel(specialize(m))] fn unknown(_: Part, n: bool) {}
#[kernel(specialize(n, n))] fn twice(_: Part, n: bool) {}
#[kernel(specialize(n = 3))] fn no_list(_: Part, n: i32) {}
#[kernel(specialize(n = []))] fn empty(_: Part, n: i32) {}
#[kernel(specialize(n = 0..1000000000000))] fn long(_: Part, n: i64) {}
#[kernel(check = Ok(()), check = Ok(()))] fn checks(_: Part) {}
#[kernel] fn zero(_: Part, #[per_index(0)] y: &mut [f32]) {}
#[kernel] fn missing(_: Part, #[per_index(n)] y: &mut [f32]) {}
#[kernel] fn misplaced(#[per_index(2)] part: Part) {}

#[kernel] fn fine(_: Part) {}
export!(fine);

fn main() {}
