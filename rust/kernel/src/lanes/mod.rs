//! What the host's code for a portable kernel is made of: vectors with one index in each lane.

#![allow(missing_docs, reason = "only the generated code can name these items")]

mod division;
mod math;
mod memory;
mod ramp;
mod simd;
mod spans;
mod wide_math;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use std::sync::atomic::Ordering::Relaxed;
pub use std::sync::atomic::{AtomicI8, AtomicI16, AtomicI32, AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

pub use division::*;
pub use math::*;
pub use memory::*;
pub use ramp::Ramp;
#[cfg(not(target_arch = "x86_64"))]
pub use simd::{Baseline as Avx2, Baseline as Avx512};
pub use simd::{Baseline, Lane, Simd, Twice, each};
pub use spans::Spans;
pub use wide_math::*;
#[cfg(target_arch = "x86_64")]
pub use x86::{Avx2, Avx512};

use crate::{Accumulator, Number, Part};
pub use crate::{AtomicF32, AtomicF64};

pub const IS_OPTIMIZED: bool = cfg!(optimized);

/// Calls a function with the instructions of a level. Only the call that is taken is compiled.
#[doc(hidden)]
#[macro_export]
macro_rules! __with_lanes {
    ($level:ident, $part:ident, $doubled:literal, $($call:tt)+) => {
        if const { $level == $crate::Level::Avx512 as u8 } {
            $crate::__with_lanes!(Avx512 $part $doubled $($call)+)
        } else if const { $level == $crate::Level::Avx2 as u8 } {
            $crate::__with_lanes!(Avx2 $part $doubled $($call)+)
        } else {
            $crate::__with_lanes!(Baseline $part $doubled $($call)+)
        }
    };
    ($simd:ident $part:ident $doubled:literal $function:ident($($argument:expr),*)) => {
        if const { $doubled } {
            $function($crate::__private::lanes::Twice($crate::__private::lanes::$simd::of(&$part)), $part, $($argument),*)
        } else {
            $function($crate::__private::lanes::$simd::of(&$part), $part, $($argument),*)
        }
    };
}

/// Marks a path as seldom taken.
#[cold]
#[inline(never)]
pub fn cold() {}

/// A copy that the optimiser keeps. Without it, a slow path's call would put the quick path's result in memory too.
#[inline(always)]
fn detached<T: Copy>(value: T) -> T {
    // SAFETY: it is a local.
    unsafe { std::ptr::read_volatile(&value) }
}

#[inline(always)]
pub fn first_lanes<S: Simd>(s: S, count: u64) -> S::Mask {
    s.mask(if count < S::LANES as u64 { (1 << count) - 1 } else { !0 })
}

/// A lane that is off contributes what changes nothing.
#[cfg_attr(optimized, inline(always))]
pub fn combine<S: Simd, T: Lane + Number>(s: S, into: &mut Accumulator<T>, mask: S::Mask, values: T::Vector<S>) {
    let values = if s.all(mask) { values } else { T::select(s, mask, values, T::splat(s, into.operator().identity())) };
    into.combine_few(
        S::LANES,
        #[inline(always)]
        |lane| T::get(s, &values, lane),
    );
}

/// The numbers of the lanes that are on.
pub struct Active(u32);

impl Active {
    #[inline(always)]
    pub fn of<S: Simd>(s: S, mask: S::Mask) -> Self {
        Self(s.bits(mask))
    }
}

impl Iterator for Active {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then_some(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

/// The indices from `start` to `end` in one row, whose own index 0 has the row-major number `base`.
#[derive(Clone, Copy)]
pub struct Row {
    pub start: u64,
    pub end: u64,
    pub y: u64,
    pub z: u64,
    pub base: u64,
}

pub struct Rows {
    next: Row,
    left: usize,
    width: u64,
    height: u64,
}

impl Rows {
    /// With `as_one`, for a kernel that asks only for row-major numbers, the whole part is one row.
    #[inline(always)]
    pub fn of(part: &Part, as_one: bool) -> Self {
        let ([width, height, _], indices) = (part.size().map(|size| size as u64), part.indices());
        let (start, y, z) = (part.x().start as u64, part.y().start as u64, part.z().start as u64);
        let (length, left) =
            if as_one { (indices.len(), 1) } else { (part.x().len(), part.y().len() * part.z().len()) };
        Self {
            next: Row { start, end: start + length as u64, y, z, base: indices.start as u64 - start },
            left,
            width,
            height,
        }
    }
}

impl Iterator for Rows {
    type Item = Row;

    #[inline(always)]
    fn next(&mut self) -> Option<Row> {
        self.left = self.left.checked_sub(1)?;
        let row = self.next;
        let (y, z) = if row.y + 1 == self.height { (0, row.z + 1) } else { (row.y + 1, row.z) };
        self.next = Row { y, z, base: row.base + self.width, ..row };
        Some(row)
    }
}

/// The place in its whole array of the first number of a part's share.
#[inline(always)]
pub fn share_start<T>(part: &Part, share: &[T]) -> u64 {
    (share.len().checked_div(part.indices().len()).unwrap_or(0) * part.indices().start) as u64
}
