//! The C functions of a kernel: one for each variant, each with a copy of the body for every vector level.

#![allow(missing_docs, reason = "only the generated code can name these items")]

use std::borrow::Cow;
use std::slice;

use crate::abi::Growing;
use crate::describe::{Axis, Described};
use crate::{Level, Part, abi, unwind};

/// The variant number of the general body.
pub const GENERAL: usize = usize::MAX;

/// What `#[kernel]` implements.
///
/// # Safety
/// `run` and `check` must read the arguments as `parameters` declares them.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a kernel", note = "put `#[kernel]` on its function")]
pub unsafe trait Body {
    const NAME: &'static str;
    const HINTS: u32;
    const HAS_CHECK: bool;
    const PARAMETER_COUNT: usize;
    /// The specialized parameters.
    const AXES: &'static [Axis];
    /// Each a format and a text.
    const ATTACHMENTS: &'static [(&'static str, &'static str)];

    fn parameters() -> Vec<Described>;

    /// The values that `variant` has as constants.
    fn constants(variant: usize) -> Vec<abi::Constant>;

    fn check(call: &Call<'_>) -> Result<(), String>;

    /// `LEVEL` gives each level its own copy of the body's closures, so that each has one caller and is inlined.
    ///
    /// # Safety
    /// `call` must be a host's call of this kernel's body.
    unsafe fn run<const VARIANT: usize, const LEVEL: u8>(call: &Call<'_>);
}

/// A host's call, with its arguments as a slice.
pub struct Call<'a> {
    part: Part,
    arguments: &'a [abi::Argument],
}

impl<'a> Call<'a> {
    /// # Safety
    /// `call` must be a host's call of `K`, and the CPU must have `level`.
    #[inline(always)]
    unsafe fn new<K: Body>(call: &'a abi::Call, level: Level) -> Self {
        let arguments = match K::PARAMETER_COUNT {
            0 => &[],
            // SAFETY: the host passes one argument for each parameter.
            count => unsafe { slice::from_raw_parts(call.arguments, count) },
        };
        Self { part: Part::of(call, level), arguments }
    }

    #[inline(always)]
    pub fn part(&self) -> Part {
        self.part
    }

    #[inline(always)]
    pub fn argument(&self, position: usize) -> &'a abi::Argument {
        &self.arguments[position]
    }
}

macro_rules! level_function {
    ($(#[$attribute:meta])* $name:ident, $level:ident) => {
        $(#[$attribute])*
        unsafe fn $name<K: Body, const VARIANT: usize>(call: &abi::Call) {
            // SAFETY: `run` passes the host's call on, to the level that the host allows.
            unsafe { K::run::<VARIANT, { Level::$level as u8 }>(&Call::new::<K>(call, Level::$level)) }
        }
    };
}

level_function!(
    #[inline(never)]
    baseline,
    Baseline
);
level_function!(
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
    avx2,
    Avx2
);
level_function!(
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
    avx512,
    Avx512
);

/// An older host's call lacks the newer fields.
///
/// # Safety
/// `call` must be a host's, which has not returned by the end of `'a`.
#[inline(always)]
unsafe fn from_host<'a>(call: *const abi::Call) -> Cow<'a, abi::Call> {
    // SAFETY: every version of the struct starts with its size.
    unsafe { abi::Call::view(call, call.cast::<u32>().read() as usize) }
}

pub(crate) unsafe extern "C" fn run<K: Body, const VARIANT: usize>(call: *const abi::Call) -> i32 {
    // SAFETY: the host passes a valid call, and names only features that the CPU has.
    unsafe {
        let call = &*from_host(call);
        let outcome = unwind::catch(|| match call.features & (abi::AVX2 | abi::AVX512) {
            #[cfg(target_arch = "x86_64")]
            features if features == abi::AVX2 | abi::AVX512 => avx512::<K, VARIANT>(call),
            #[cfg(target_arch = "x86_64")]
            abi::AVX2 => avx2::<K, VARIANT>(call),
            _ => baseline::<K, VARIANT>(call),
        });
        outcome.map_or_else(|message| fail(call, &message), |()| 0)
    }
}

pub(crate) unsafe extern "C" fn check<K: Body>(call: *const abi::Call) -> i32 {
    // SAFETY: the host passes a valid call, and every CPU has the baseline.
    unsafe {
        let call = &*from_host(call);
        match unwind::catch(|| K::check(&Call::new::<K>(call, Level::Baseline))) {
            Ok(Ok(())) => 0,
            Ok(Err(message)) | Err(message) => fail(call, &message),
        }
    }
}

/// # Safety
/// `call` must be a host's.
#[cold]
unsafe fn fail(call: &abi::Call, message: &str) -> i32 {
    if let Some(room) = (call.message_capacity as usize).checked_sub(1) {
        let message = message.replace('\0', "\\0");
        let length = message.len().min(room);
        // SAFETY: the host's buffer has room for `length` bytes and a NUL.
        unsafe {
            call.message.copy_from_nonoverlapping(message.as_ptr().cast(), length);
            call.message.add(length).write(0);
        }
    }
    1
}
