use std::ops::{DerefMut, Range};
use std::sync::atomic::Ordering;

use gangway_kernel::{
    Accumulator, Accumulators, Array, AtomicF32, AtomicF64, Element, Index, JavaEnum, Level, Number, Operator, Part,
    Private, export, kernel, portable,
};

use super::*;

/// C plug-ins are built with this folder on their include path.
const HEADER: &str = include_str!("../../../rust/kernel/include/gangway_kernel.h");

#[derive(JavaEnum, Clone, Copy)]
enum Derived {
    Only,
}

#[kernel(coarse, specialize(_e, _n = 1..=2, _b = [true]), check = _x.require(&[_part.size()[0]]))]
fn values(_part: Part, _e: Derived, _n: i32, _b: bool, _f: f64, _block: [u8; 4], _x: &[[f32; 4]]) {}

#[kernel(in_place, overwrites)]
fn shares(_: Part, _n: u32, #[per_index(_n)] _y: &mut [f32], #[per_index(2)] _z: &mut [i64]) {}

#[kernel]
fn others(_: Part, _a: &[AtomicF32], _b: &[AtomicF64], _p: Private<i16>, _sum: &mut Accumulator<u64>) {}

#[portable]
mod everywhere {
    use gangway_kernel::{Accumulators, Index};

    #[kernel(specialize(n = 1..=2), check = x.require(&[at.width()]))]
    pub fn of_one_index(at: Index, n: i32, x: &[i32], y: &mut i32, bins: &mut Accumulators<i32>) {
        *y = x[at.x()];
        bins.combine(0, n);
    }
}

export!(values, shares, others, everywhere::of_one_index);

const TRANSLATION: &str = everywhere::of_one_index::OPEN_CL;

impl Released for AtomicF32 {
    fn signatures() {
        has!(Self: Plain + Default + Debug);
        let _: fn(f32) -> Self = Self::new;
        let _: fn(&Self, Ordering) -> f32 = Self::load;
        let _: fn(&Self, f32, Ordering) = Self::store;
        let _: fn(&Self, f32, Ordering) -> f32 = Self::fetch_add;
        let _: fn(&Self, f32, Ordering) -> f32 = Self::fetch_min;
        let _: fn(&Self, f32, Ordering) -> f32 = Self::fetch_max;
        let _ = const { Self::new(0.0) };
    }
}

impl Released for AtomicF64 {
    fn signatures() {
        has!(Self: Plain + Default + Debug);
        let _: fn(f64) -> Self = Self::new;
        let _: fn(&Self, Ordering) -> f64 = Self::load;
        let _: fn(&Self, f64, Ordering) = Self::store;
        let _: fn(&Self, f64, Ordering) -> f64 = Self::fetch_add;
        let _: fn(&Self, f64, Ordering) -> f64 = Self::fetch_min;
        let _: fn(&Self, f64, Ordering) -> f64 = Self::fetch_max;
        let _ = const { Self::new(0.0) };
    }
}

impl Released for Array {
    fn signatures() {
        has!(Self: Plain + Copy + Debug);
        let _: fn(&Self) -> usize = Self::len;
        let _: fn(&Self) -> bool = Self::is_empty;
        let _: fn(&Self, &[usize]) -> Result<(), String> = Self::require;
    }
}

impl Released for Index {
    fn signatures() {
        has!(Self: Value);
        let _: [fn(Self) -> usize; 7] =
            [Self::x, Self::y, Self::z, Self::linear, Self::width, Self::height, Self::depth];
    }
}

fn indices<const N: usize>(size: [usize; N]) -> impl Iterator<Item = Index> + Send + Sync + 'static {
    let _: fn([usize; N], [usize; N]) -> Index = Index::new::<N>;
    Index::all::<N>(size)
}

impl Released for Level {
    fn signatures() {
        has!(Self: Key + Ord);
        let _: fn(Self) -> bool = Self::has_fma;
        at_least!(Level: Baseline, Avx2, Avx512);
    }
}

impl Released for Operator {
    fn signatures() {
        has!(Self: Key + Display);
        at_least!(Operator from 1: Sum, Product, Min, Max, BitAnd, BitOr, BitXor, And, Or);
    }
}

fn numbers<T: Number, I: IntoIterator<Item = T>, const N: usize>() {
    has!(T: Element + Copy + Send + Sync + 'static);
    has!([T; N]: Element);
    has!(Accumulator<f32>: Plain);
    has!(Private<'_, f32>: Shared + RefUnwindSafe + Debug);
    let _: fn(Operator) -> T = Operator::identity::<T>;
    let _: fn(Operator, T, T) -> T = Operator::apply::<T>;
    let _: fn(&mut Accumulator<T>, I) = Accumulator::combine_all;
    let _: fn([usize; N]) -> Part = Part::whole::<N>;
    has!((i8, i16, i32, i64, f32): Numbers);
    has!((u8, u16, u32, u64, f64): Numbers);
}

trait Numbers {}
impl<A: Number, B: Number, C: Number, D: Number, E: Number> Numbers for (A, B, C, D, E) {}

fn points(part: Part) -> impl Iterator<Item = [usize; 3]> + Send + Sync + 'static {
    part.points()
}

impl<'a, T: Element> Released for Private<'a, T> {
    fn signatures() {
        has!(Self: DerefMut);
        has!(T: Copy + Send + Sync + 'static);
        let _: fn(&'a mut [T]) -> Self = From::from;
        let _: fn(&mut Self) -> &mut [T] = DerefMut::deref_mut;
    }
}

impl Released for Part {
    fn signatures() {
        has!(Self: Plain + Copy + Debug);
        let _: fn(&Self) -> Range<usize> = Self::x;
        let _: fn(&Self) -> Range<usize> = Self::y;
        let _: fn(&Self) -> Range<usize> = Self::z;
        let _: fn(&Self) -> Range<usize> = Self::indices;
        let _: fn(&Self) -> [usize; 3] = Self::size;
        let _: fn(&Self) -> usize = Self::dimensions;
        let _: fn(&Self) -> Option<[usize; 3]> = Self::group_size;
        let _: fn(&Self) -> Level = Self::level;
    }
}

impl<T: Number> Released for Accumulators<'_, T> {
    fn signatures() {
        has!(Accumulators<'_, f32>: Shared + RefUnwindSafe + Debug);
        let _: fn(Operator, usize) -> Self = Self::new;
        let _: fn(&Self) -> Operator = Self::operator;
        let _: fn(&Self) -> usize = Self::len;
        let _: fn(&Self) -> bool = Self::is_empty;
        let _: fn(&mut Self, usize, T) = Self::combine;
        let _: fn(&Self) -> &[T] = Self::values;
    }
}

impl<T: Number> Released for Accumulator<T> {
    fn signatures() {
        let _: fn(Operator) -> Self = Self::new;
        let _: fn(&Self) -> Operator = Self::operator;
        let _: fn(&mut Self, T) = Self::combine;
        let _: fn(&Self) -> T = Self::value;
    }
}
