//! Floating-point atomics, which the standard library lacks.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

macro_rules! atomic_float {
    ($name:ident, $float:ty, $bits:ty) => {
        #[doc = concat!("An `", stringify!($float), "` that many parts may change at once.")]
        #[repr(transparent)]
        #[derive(Default)]
        pub struct $name($bits);

        impl $name {
            /// One that holds `value`.
            pub const fn new(value: $float) -> Self {
                Self(<$bits>::new(value.to_bits()))
            }

            /// The value.
            #[inline]
            pub fn load(&self, order: Ordering) -> $float {
                <$float>::from_bits(self.0.load(order))
            }

            /// Replaces the value.
            #[inline]
            pub fn store(&self, value: $float, order: Ordering) {
                self.0.store(value.to_bits(), order);
            }

            /// Adds to the value, and returns the previous one.
            #[inline]
            pub fn fetch_add(&self, value: $float, order: Ordering) -> $float {
                self.change(order, |old| old + value)
            }

            /// Keeps the smaller value, ignoring NaN, and returns the previous one.
            #[inline]
            pub fn fetch_min(&self, value: $float, order: Ordering) -> $float {
                self.change(order, |old| old.min(value))
            }

            /// Keeps the larger value, ignoring NaN, and returns the previous one.
            #[inline]
            pub fn fetch_max(&self, value: $float, order: Ordering) -> $float {
                self.change(order, |old| old.max(value))
            }

            #[inline]
            fn change(&self, order: Ordering, change: impl Fn($float) -> $float) -> $float {
                let new = |bits| Some(change(<$float>::from_bits(bits)).to_bits());
                let (Ok(old) | Err(old)) = self.0.fetch_update(order, Ordering::Relaxed, new);
                <$float>::from_bits(old)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.load(Ordering::Relaxed).fmt(f)
            }
        }
    };
}

atomic_float!(AtomicF32, f32, AtomicU32);
atomic_float!(AtomicF64, f64, AtomicU64);
