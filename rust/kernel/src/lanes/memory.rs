//! Loads and stores. An index counts from the start of the whole array, of which `elements` begins at `start`.

use std::mem::MaybeUninit;

use super::ramp::Ramp;
use super::simd::{Lane, Simd};
use super::{Active, detached};

/// How many vectors a [`Memo`] or a [`Strip`] keeps.
const REMEMBERED: usize = 128;

/// Places at even distances, one for each lane.
#[derive(Clone, Copy, PartialEq)]
pub struct Window {
    pub(super) first: usize,
    pub(super) step: isize,
}

impl Window {
    #[inline(always)]
    fn at(self, lane: usize) -> usize {
        self.first.wrapping_add_signed(self.step.wrapping_mul(lane as isize))
    }

    /// # Safety
    /// The window must have been made for these lanes and elements.
    #[cfg_attr(optimized, inline(always))]
    pub unsafe fn load<S: Simd, T: Lane>(self, s: S, elements: &[T]) -> T::Vector<S> {
        // SAFETY: every lane's place is inside. A vector of a type that is not extended is just its numbers.
        unsafe {
            match self.step {
                0 => T::splat(s, *elements.get_unchecked(self.first)),
                1 if size_of::<T>() >= 4 => elements.as_ptr().add(self.first).cast::<T::Vector<S>>().read_unaligned(),
                _ => T::build(
                    s,
                    #[inline(always)]
                    |lane| *elements.get_unchecked(self.at(lane)),
                ),
            }
        }
    }

    /// # Safety
    /// As for `load`.
    #[cfg_attr(optimized, inline(always))]
    pub unsafe fn store<S: Simd, T: Lane>(self, s: S, elements: &mut [T], mask: S::Mask, values: T::Vector<S>) {
        // SAFETY: as in `load`. The elements are this thread's alone, so it may write an old value back.
        unsafe {
            if self.step == 1 && size_of::<T>() >= 4 {
                let values = if s.all(mask) { values } else { T::select(s, mask, values, self.load(s, elements)) };
                elements.as_mut_ptr().add(self.first).cast::<T::Vector<S>>().write_unaligned(values);
            } else if s.all(mask) {
                (0..S::LANES).for_each(
                    #[inline(always)]
                    |lane| *elements.get_unchecked_mut(self.at(lane)) = T::get(s, &values, lane),
                );
            } else {
                Active::of(s, mask).for_each(|lane| elements[self.at(lane)] = T::get(s, &values, lane));
            }
        }
    }
}

/// Remembers the strided loads of an inner loop from read-only data, which an outer loop is apt to repeat.
pub struct Memo<S: Simd, T: Lane> {
    windows: [Window; REMEMBERED],
    vectors: [MaybeUninit<T::Vector<S>>; REMEMBERED],
}

impl<S: Simd, T: Lane> Memo<S, T> {
    #[inline(always)]
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        Self {
            windows: [Window { first: usize::MAX, step: 0 }; REMEMBERED],
            vectors: [const { MaybeUninit::uninit() }; REMEMBERED],
        }
    }

    /// # Safety
    /// As for [`Window::load`].
    #[cfg_attr(optimized, inline(always))]
    pub unsafe fn load(&mut self, s: S, window: Window, elements: &[T]) -> T::Vector<S> {
        let slot = window.first % REMEMBERED;
        if self.windows[slot] != window {
            self.fill(s, window, elements);
        }
        // SAFETY: no real window starts at `usize::MAX`, so this one has been filled.
        unsafe { self.vectors[slot].assume_init() }
    }

    #[cold]
    #[inline(never)]
    fn fill(&mut self, s: S, window: Window, elements: &[T]) {
        self.windows[window.first % REMEMBERED] = window;
        self.vectors[window.first % REMEMBERED].write(T::build(s, |lane| elements[window.at(lane)]));
    }
}

/// The same for a loop that steps through each lane's own row. It is asked once for the whole loop.
pub struct Strip<S: Simd, T: Lane> {
    held: Option<(Window, usize)>,
    vectors: [MaybeUninit<T::Vector<S>>; REMEMBERED],
}

impl<S: Simd, T: Lane> Strip<S, T> {
    #[inline(always)]
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        Self { held: None, vectors: [const { MaybeUninit::uninit() }; REMEMBERED] }
    }

    /// The vectors at `first`, `first + 1` and so on, if they are few and all inside.
    #[cfg_attr(optimized, inline(always))]
    pub fn load(&mut self, s: S, first: Ramp<u64>, count: u64, elements: &[T]) -> Option<&[T::Vector<S>]> {
        let count = usize::try_from(count).ok().filter(|count| (1..=REMEMBERED).contains(count))?;
        let window = first.window(0, elements.len().checked_sub(count - 1)?, S::LANES)?;
        if self.held != Some((window, count)) {
            self.fill(s, window, count, elements);
        }
        // SAFETY: `fill` has written that many.
        Some(unsafe { std::slice::from_raw_parts(self.vectors.as_ptr().cast(), count) })
    }

    #[inline(never)]
    fn fill(&mut self, s: S, window: Window, count: usize, elements: &[T]) {
        self.vectors[..count].fill(MaybeUninit::new(T::splat(s, T::default())));
        for lane in 0..S::LANES {
            for (vector, &element) in self.vectors.iter_mut().zip(&elements[window.at(lane)..][..count]) {
                // SAFETY: it was written just above.
                T::set(s, unsafe { vector.assume_init_mut() }, lane, element);
            }
        }
        self.held = Some((window, count));
    }
}

#[cfg_attr(optimized, inline(always))]
pub fn check_bounds<S: Simd>(
    s: S,
    index: S::Wide,
    length: S::Wide,
    mask: S::Mask,
    code: usize,
    fail: fn(usize, u64, u64) -> !,
) {
    let outside = s.bits(s.without(mask, s.lt_u64(index, length)));
    if outside != 0 {
        let lane = outside.trailing_zeros() as usize;
        fail(code, u64::get(s, &{ index }, lane), u64::get(s, &{ length }, lane));
    }
}

/// A lane that is off reads the first element, so there is no branch for each.
///
/// # Safety
/// Some lane must be on, and the indices of those that are must be inside.
#[cfg_attr(optimized, inline(always))]
pub unsafe fn gather<S: Simd, T: Lane>(
    s: S,
    elements: &[T],
    start: u64,
    index: S::Wide,
    mask: S::Mask,
) -> T::Vector<S> {
    let places = s.select_64(mask, s.sub_64(index, u64::splat(s, start)), u64::splat(s, 0));
    // SAFETY: since one index is inside, so is 0.
    T::build(
        s,
        #[inline(always)]
        |lane| unsafe { *elements.get_unchecked(u64::get(s, &places, lane) as usize) },
    )
}

#[inline(always)]
pub fn gather_slowly<S: Simd, T: Lane>(
    s: S,
    elements: &[T],
    start: u64,
    index: S::Wide,
    mask: S::Mask,
) -> T::Vector<S> {
    #[inline(never)]
    fn outlined<S: Simd, T: Lane>(s: S, elements: &[T], start: u64, index: &S::Wide, lanes: Active) -> T::Vector<S> {
        let mut values = T::splat(s, T::default());
        lanes.for_each(|lane| T::set(s, &mut values, lane, elements[(u64::get(s, index, lane) - start) as usize]));
        values
    }
    detached(outlined(s, elements, start, &index, Active::of(s, mask)))
}

#[inline(always)]
pub fn scatter<S: Simd, T: Lane>(
    s: S,
    elements: &mut [T],
    start: u64,
    index: S::Wide,
    mask: S::Mask,
    values: T::Vector<S>,
) {
    #[inline(never)]
    fn outlined<S: Simd, T: Lane>(
        s: S,
        elements: &mut [T],
        start: u64,
        index: &S::Wide,
        lanes: Active,
        values: &T::Vector<S>,
    ) {
        lanes.for_each(|lane| elements[(u64::get(s, index, lane) - start) as usize] = T::get(s, values, lane));
    }
    outlined(s, elements, start, &index, Active::of(s, mask), &values);
}

pub use scatter as scatter_slowly;
