//! Reads the ABI's structs that gain fields, whichever side was built first.

use std::borrow::Cow;
use std::mem::MaybeUninit;

use crate::abi::{Call, Kernel, Parameter, Plugin};

/// A struct that may gain fields at its end. Whoever writes one states its size, and the reader skips the fields that
/// it does not know, and takes the missing ones as zero.
///
/// # Safety
/// All zeros must be a valid value.
pub unsafe trait Growing: Copy {
    /// Its size in the first release. No writer's is smaller.
    const FIRST_SIZE: usize;

    /// # Safety
    /// `from` must point at a version of the struct that has `size` bytes. It need not be aligned.
    unsafe fn read(from: *const Self, size: usize) -> Self {
        // Every version has whole words, so a wrong size never yields half of a pointer.
        let known = size.min(size_of::<Self>()) / 8 * 8;
        let mut value = MaybeUninit::<Self>::zeroed();
        // SAFETY: both sides have `known` bytes, and zeros are valid for the rest.
        unsafe {
            value.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(from.cast(), known);
            value.assume_init()
        }
    }

    /// As [`read`](Self::read), with a copy only if fields are missing.
    ///
    /// # Safety
    /// As for `read`, and the struct must be aligned and stay unchanged for `'a`.
    #[inline(always)]
    unsafe fn view<'a>(from: *const Self, size: usize) -> Cow<'a, Self> {
        let whole = size.max(Self::FIRST_SIZE) >= size_of::<Self>();
        // SAFETY: the caller's promise, and a reference is made only to a struct that has every field.
        unsafe { if whole { Cow::Borrowed(&*from) } else { Cow::Owned(Self::read(from, size)) } }
    }
}

macro_rules! first_sizes {
    ($($type:ident $size:literal),+) => {$(
        // SAFETY: its fields are integers, raw pointers and optional functions.
        unsafe impl Growing for $type {
            const FIRST_SIZE: usize = $size;
        }
    )+};
}

first_sizes!(Plugin 32, Kernel 56, Parameter 40, Call 136);
