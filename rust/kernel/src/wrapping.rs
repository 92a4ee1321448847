//! The operators in a portable module's generic functions: they wrap if the type is an integer.

#![allow(missing_docs, reason = "only the generated code can name these items")]

use std::any::type_name;
use std::mem::transmute_copy;
use std::ops::*;

/// The value as the integer `I`, if it is one. Any other type has a path or a sign in its name.
#[inline(always)]
fn view<T, I>(value: &T) -> Option<I> {
    // SAFETY: one of the two is an integer, and so the other is the same.
    (type_name::<T>() == type_name::<I>() && size_of::<T>() == size_of::<I>()).then(|| unsafe { transmute_copy(value) })
}

macro_rules! for_integers {
    ($int:ident => $body:block) => { for_integers!($int => $body i8 i16 i32 i64 isize u8 u16 u32 u64 usize) };
    ($int:ident => $body:block $($type:ty)+) => { $({ type $int = $type; $body })+ };
}

/// The low bits of any integer.
#[inline(always)]
fn bits<T>(value: &T) -> Option<u64> {
    for_integers!(I => {
        if let Some(integer) = view::<T, I>(value) {
            return Some(integer as i128 as u64);
        }
    });
    None
}

macro_rules! operators {
    ($($name:ident $trait:ident $method:ident, $assign:ident $assign_trait:ident $assign_method:ident;)+) => {$(
        #[inline(always)]
        pub fn $name<A: $trait<B>, B>(a: A, b: B) -> A::Output {
            for_integers!(I => {
                if let Some(result) = view::<A, I>(&a).zip(bits(&b)).and_then(|(a, b)| view(&a.$name(b as _))) {
                    return result;
                }
            });
            a.$method(b)
        }

        #[inline(always)]
        pub fn $assign<A: $assign_trait<B>, B>(a: &mut A, b: B) {
            for_integers!(I => {
                if let Some(result) = view::<A, I>(a).zip(bits(&b)).and_then(|(a, b)| view(&a.$name(b as _))) {
                    return *a = result;
                }
            });
            a.$assign_method(b);
        }
    )+};
}

operators! {
    wrapping_add Add add, wrapping_add_assign AddAssign add_assign;
    wrapping_sub Sub sub, wrapping_sub_assign SubAssign sub_assign;
    wrapping_mul Mul mul, wrapping_mul_assign MulAssign mul_assign;
    wrapping_shl Shl shl, wrapping_shl_assign ShlAssign shl_assign;
    wrapping_shr Shr shr, wrapping_shr_assign ShrAssign shr_assign;
}

#[inline(always)]
pub fn wrapping_neg<A: Neg>(a: A) -> A::Output {
    for_integers!(I => {
        if let Some(result) = view::<A, I>(&a).and_then(|a| view(&a.wrapping_neg())) {
            return result;
        }
    });
    -a
}
