use gangway_kernel::portable;

#[portable]
mod items {
    mod inner {}
    static mut COUNT: u32 = 0;
    macro_rules! twice { () => {} }
    #[cfg(unix)]
    fn conditional() {}
    struct Guard;
    impl Guard { #[kernel] fn method() {} }
    impl Guard { twice!(); }
    use std::ops::Neg as Minus;
    impl Minus for Guard {}
    union Either { a: u8 }
    impl Drop for Guard { fn drop(&mut self) {} }
}

#[portable]
mod macros {
    fn a() { println!("x"); }
    fn b() { let _ = vec![1]; }
    fn c(x: bool) { debug_assert!(x); }
    fn d() { let _ = line!(); }
}

pub fn outside() {}

#[portable]
mod expressions {
    use std::sync::atomic::{AtomicI32, Ordering};
    fn a(x: &[f32]) -> f32 { x.iter().map(|x| x * x).sum() }
    fn b() { let _ = |x: i32| x; }
    fn c(_: u128) {}
    fn d(_: Vec<f32>) {}
    fn e() { let _ = "text"; }
    fn f(x: &[f32]) -> f32 { unsafe { *x.get_unchecked(0) } }
    fn g(x: Option<u8>) -> Option<u8> { Some(x?) }
    fn h() { super::outside() }
    fn i(x: &AtomicI32) { x.store(1, Ordering::SeqCst) }
    fn j(_: *const u8) {}
    fn k(_: fn()) {}
    fn l() { let _ = h; }
    unsafe fn m() {}
}

#[portable]
mod kernels {
    use gangway_kernel::Index;
    fn factorial(n: u32) -> u32 { if n == 0 { 1 } else { n * factorial(n - 1) } }
    #[kernel] fn recursion(_: Index, n: u32, out: &mut u32) { *out = factorial(n); }
    #[kernel] fn no_index(_: u32) {}
    #[kernel] fn generic<T>(_: Index) {}
    #[kernel] fn whole(_: Index, _out: &mut [f32]) {}
    #[kernel] fn tuple(_: Index, _pair: (u8, u8)) {}
    #[kernel] fn large(_: Index) { let mut all = [0u8; 1 << 20]; all[0] = 1; }
    #[kernel] const CONSTANT: u8 = 0;
    #[kernel] fn pattern(_: Index, [_a, _b]: [u8; 2]) {}
    #[kernel] fn count(_: Index, #[per_index(1.5)] _out: &mut [u8]) {}
    #[kernel] fn copies(at: Index, out: &mut u8) { let (mut a, mut b) = ([0u8; 40_000], [0u8; 40_000]); a[at.x()] = 1; b[at.y()] = 2; *out = a[at.y()] + b[at.x()]; }
}

#[portable]
fn no_module() {}

fn main() {}
