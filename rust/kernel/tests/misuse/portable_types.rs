use gangway_kernel::portable;

#[portable]
mod names {
    struct Pair(u8, u8);
    trait Left { type Part; fn side() -> u8; }
    trait Right { type Part; fn side() -> u8; }
    impl Left for Pair { type Part = u8; fn side() -> u8 { 0 } }
    impl Right for Pair { type Part = i8; fn side() -> u8 { 1 } }
    fn a() -> u8 { Pair::side() }
    fn b(_: Pair::Part) {}
    fn c() -> u8 { a(1) }
    fn d() -> u8 { (a(), 0).0() }
    fn e(x: u8) -> u8 { x() }
    fn f() -> Pair { Pair(1) }
    fn g() { let _ = u8; }
    fn h(pair: Pair) -> u8 { pair.third }
    fn i() { let _ = a { x: 1 }; }
    fn j(pair: Pair) -> u8 { pair.sum() }
    fn k(x: Option<u8>) -> bool { x.xor(None).is_some() }
    fn l(x: f32) -> f32 { x.next_up() }
    fn m(_: char) {}
    fn n(_: gangway_kernel::Part) {}
    fn o(_: std::cell::Cell<u8>) {}
}

#[portable]
mod types {
    struct Pair(u8, u8);
    fn a(x: u8) -> u8 { *x }
    fn b(x: u8) -> Pair { x as Pair }
    fn c(x: Pair) -> Pair { x + x }
    fn d(x: u8) -> f32 { x }
    fn e() { let _ = 1u128; }
    fn f() { let x; x.abs(); }
    fn g() -> impl Copy { 1 }
    fn h(x: u8) { for _ in x {} }
    impl std::ops::Mul<u8> for Pair { type Output = u8; fn mul(self, x: u8) -> u8 { x } }
    impl std::ops::Mul<i8> for Pair { type Output = u8; fn mul(self, _: i8) -> u8 { 0 } }
    fn i(x: Pair) -> u8 { x * 2 }
}

#[portable]
mod control {
    struct Pair(u8, u8);
    const EARLY: u8 = return 1;
    const PANICS: u8 = 1 / (1 - 1);
    fn a() { break; }
    fn b() { 'block: { continue 'block; } }
    fn c() { async {}; }
    fn d(x: u8) { let a!() = x; }
    fn e(x: Pair) { let Pair(_, _, _) = x; }
    fn f(x: u8) { let [_, ..] = x; }
    fn g(mut x: u8, pair: Pair) { x + 1 = pair.0; }
    fn h(_: [u8; EARLY as usize]) {}
    fn i(_: [u8; PANICS as usize]) {}
}

#[portable]
mod values {
    use gangway_kernel::Index;
    struct Own(u8);
    impl PartialEq for Own { fn eq(&self, other: &Own) -> bool { self.0 == other.0 } }
    struct Chain<'a>(Option<&'a Chain<'a>>);
    const REFERENCES: [&u8; 2] = [&1, &2];
    #[kernel] fn a(at: Index) { let mut all = (0..4).rev(); if at.x() > 0 { all = (0..5).rev(); } for _ in all {} }
    #[kernel] fn b(_: Index) { for _ in 0.0..1.0 {} }
    #[kernel] fn c(_: Index) { let _ = Own::from(1u8); }
    #[kernel] fn d(_: Index) { let _ = Own(1) < Own(2); }
    #[kernel] fn e(_: Index, a: &[u8], b: &[u8]) { let _ = a < b; }
    #[kernel] fn f(_: Index) { let mut chain = Chain(None); chain.0 = None; }
    #[kernel] fn g(at: Index, out: &mut u8) { *out = *REFERENCES[at.x()]; }
    const REPEATED: [&u8; 99] = [&1; 99];
    #[kernel] fn repeated(at: Index, out: &mut u8) { *out = *REPEATED[at.x()]; }
    #[kernel] fn changed(at: Index, a: &[u8], out: &mut u8) { let mut all = [a; 99]; all[0] = &a[1..]; *out = all[at.x()][0]; }
    #[kernel] fn h(at: Index, a: &[u8], out: &mut u8) { *out = [a; 9][at.x()][0]; }
    #[kernel] fn i(at: Index, a: &[u8], out: &mut u8) { *out = if at.x() > 0 { a } else { &[1; 99][..at.y()] }[0]; }
}

fn main() {}
