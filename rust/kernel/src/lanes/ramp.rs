//! Integers that rise evenly from lane to lane, as two plain numbers. They make an access one load, after one check.

use super::memory::Window;
use super::simd::{Lane, Simd};

/// If it `holds`, each lane has `first + lane * step`, wrapped.
#[derive(Clone, Copy)]
pub struct Ramp<T> {
    first: T,
    step: T,
    pub holds: bool,
}

macro_rules! ramps {
    ($($type:ident $signed:ident $checked_add:ident $add:ident $mul:ident;)+) => {$(
        #[allow(clippy::unnecessary_cast, reason = "it is needless for some of the types")]
        impl Ramp<$type> {
            #[inline(always)]
            pub fn new(first: $type, step: $type) -> Self {
                Self { first, step, holds: true }
            }

            #[cfg_attr(optimized, inline(always))]
            pub fn lanes<S: Simd>(self, s: S) -> <$type as Lane>::Vector<S> {
                let offsets = s.$mul($type::build(s, |lane| lane as $type), $type::splat(s, self.step));
                s.$add($type::splat(s, self.first), offsets)
            }

            /// The least and the greatest lane, if it holds and nothing wraps between them.
            #[cfg_attr(optimized, inline(always))]
            fn bounds(self, lanes: usize) -> Option<($type, $type)> {
                let step = self.step as $signed;
                let last = self.first.$checked_add(step.checked_mul(lanes as $signed - 1)?)?;
                self.holds.then_some(if step < 0 { (last, self.first) } else { (self.first, last) })
            }

            #[inline(always)]
            pub fn plus(self, other: Self) -> Self {
                let (first, step) = (self.first.wrapping_add(other.first), self.step.wrapping_add(other.step));
                Self { first, step, holds: self.holds & other.holds }
            }

            #[inline(always)]
            pub fn minus(self, other: Self) -> Self {
                self.plus(other.times(!0))
            }

            #[inline(always)]
            pub fn times(self, factor: $type) -> Self {
                Self { first: self.first.wrapping_mul(factor), step: self.step.wrapping_mul(factor), ..self }
            }

            #[cfg_attr(optimized, inline(always))]
            pub fn min_by(self, limit: $type, lanes: usize) -> Self {
                Self { holds: self.bounds(lanes).is_some_and(|(_, greatest)| greatest <= limit), ..self }
            }

            #[cfg_attr(optimized, inline(always))]
            pub fn max_by(self, limit: $type, lanes: usize) -> Self {
                Self { holds: self.bounds(lanes).is_some_and(|(least, _)| least >= limit), ..self }
            }

            /// It holds where all lanes have one quotient.
            #[cfg_attr(optimized, inline(always))]
            pub fn rem_by(self, divisor: $type, lanes: usize) -> Self {
                let (first, is_natural) = (self.first.checked_rem(divisor).unwrap_or(0), self.max_by(0, lanes).holds);
                let rest = Self { first, step: self.step, holds: is_natural & (self.step == 1) & (divisor > 0) };
                rest.min_by(divisor.wrapping_sub(1), lanes)
            }

            #[cfg_attr(optimized, inline(always))]
            pub fn div_by(self, divisor: $type, lanes: usize) -> Self {
                Self { first: self.first.checked_div(divisor).unwrap_or(0), step: 0, ..self.rem_by(divisor, lanes) }
            }

            /// This one where `mask` is on, and the other elsewhere.
            #[cfg_attr(optimized, inline(always))]
            pub fn or<S: Simd>(self, other: Self, s: S, mask: S::Mask) -> Self {
                if s.any(mask) { Self { holds: self.holds & s.all(mask), ..self } } else { other }
            }

            ramps!(@ $signed: as_i32 i32, as_u32 u32, as_i64 i64, as_u64 u64);
        }
    )+};
    (@ $signed:ident: $($name:ident $to:ident),+) => {$(
        #[cfg_attr(optimized, inline(always))]
        pub fn $name(self, lanes: usize) -> Ramp<$to> {
            let holds = if $to::BITS > $signed::BITS { self.bounds(lanes).is_some() } else { self.holds };
            Ramp { first: self.first as $to, step: self.step as $signed as $to, holds }
        }
    )+};
}

ramps! {
    i32 i32 checked_add add_32 mul_32;
    u32 i32 checked_add_signed add_32 mul_32;
    i64 i64 checked_add add_64 mul_64;
    u64 i64 checked_add_signed add_64 mul_64;
}

impl Ramp<u64> {
    /// Whether all lanes, on or off, are known to be below `length`.
    #[cfg_attr(optimized, inline(always))]
    pub fn is_below(self, length: u64, lanes: usize) -> bool {
        self.bounds(lanes).is_some_and(|(_, greatest)| greatest < length)
    }

    /// There if all lanes are inside the `length` elements from `start` on.
    #[cfg_attr(optimized, inline(always))]
    pub fn window(self, start: u64, length: usize, lanes: usize) -> Option<Window> {
        let inside = Self { first: self.first.wrapping_sub(start), ..self };
        inside.is_below(length as u64, lanes).then_some(self.trusted_window(start))
    }

    /// For lanes that are a part of those for which `window` gave one.
    #[inline(always)]
    pub fn trusted_window(self, start: u64) -> Window {
        Window { first: self.first.wrapping_sub(start) as usize, step: self.step as isize }
    }
}
