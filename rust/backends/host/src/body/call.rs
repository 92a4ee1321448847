//! Puts a launch's arguments in the ABI's form, and calls a plug-in's function.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use gangway_hal::{Argument, Range, Reduction, Result, View, error};
use gangway_kernel::{Operator, abi};
use smallvec::SmallVec;

use super::declared::Declared;
use super::parts::Bounds;

const MESSAGE_BYTES: usize = 2048;

/// A cache line: the unit and the alignment of private arrays and accumulators.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

pub(super) struct Arguments(SmallVec<[abi::Argument; 8]>);

impl Arguments {
    #[inline]
    pub(super) fn without_data(declared: &Declared, arguments: &[Argument]) -> Self {
        assert_eq!(arguments.len(), declared.slots.len(), "one argument for each parameter");
        let mut converted = SmallVec::new();
        for (argument, slot) in arguments.iter().zip(&declared.slots) {
            converted.push(abi::Argument {
                value: bits(argument),
                data: ptr::null_mut(),
                length: slot.length(argument),
                op: if let Argument::Reduce { operator, .. } = argument { operator_of(*operator) as u32 } else { 0 },
                reserved: 0,
            });
        }
        Self(converted)
    }
}

/// Evaluates `$body` with `$T` as the Rust type of the ABI's numeric type `$code`.
macro_rules! with_number {
    ($code:expr, $T:ident => $body:expr) => {
        with_number!($code, $T => $body; I8 i8 I16 i16 I32 i32 I64 i64 U8 u8 U16 u16 U32 u32 U64 u64 F32 f32 F64 f64)
    };
    ($code:expr, $T:ident => $body:expr; $($name:ident $type:ty)+) => {
        match $code {
            $(abi::$name => { type $T = $type; $body })+
            code => unreachable!("an accumulator of type {code} is refused when the plug-in is loaded"),
        }
    };
}

/// One thread's arguments for a launch, with private arrays and accumulators of its own.
pub(super) struct Worker<'a> {
    declared: &'a Declared,
    given: &'a [Argument],
    arguments: Arguments,
    /// `arguments` points into its spare capacity.
    _own: Vec<u8>,
}

impl<'a> Worker<'a> {
    #[inline]
    pub(super) fn new(declared: &'a Declared, given: &'a [Argument]) -> Result<Self> {
        let mut arguments = Arguments::without_data(declared, given);
        let mut own = Vec::<u8>::new();
        let lines = given.iter().map(own_lines).fold(0, usize::saturating_add);
        // Aligned by hand, since an aligned allocation costs as much as a small launch.
        let bytes = if lines == 0 { 0 } else { lines.saturating_add(1).saturating_mul(size_of::<Line>()) };
        own.try_reserve_exact(bytes).map_err(|_| {
            error!(Device, "the host has no memory for {bytes} bytes of private data of the kernel {}", declared.name)
        })?;
        let mut free = own.as_mut_ptr().map_addr(|start| start.next_multiple_of(size_of::<Line>())).cast::<Line>();
        for ((argument, given), slot) in arguments.0.iter_mut().zip(given).zip(&declared.slots) {
            argument.data = match given {
                Argument::Scalar { .. } => continue,
                Argument::Block(bytes) => bytes.as_ptr().cast_mut().cast(),
                // The CPU's caches are its fast memory.
                Argument::Global(view) | Argument::Cache(view) => address(view),
                Argument::Scratch { .. } | Argument::FirstPrivate(_) | Argument::Reduce { .. } => free.cast(),
            };
            free = free.wrapping_add(own_lines(given));
            if let Argument::Reduce { operator, .. } = given {
                // SAFETY: the accumulators have that much of `own` to themselves.
                with_number!(slot.code, T => unsafe {
                    let own = slice::from_raw_parts_mut(argument.data.cast(), argument.length as usize);
                    own.fill(MaybeUninit::<T>::new(operator_of(*operator).identity()));
                });
            }
        }
        Ok(Self { declared, given, arguments, _own: own })
    }

    pub(super) fn arguments(&self) -> &Arguments {
        &self.arguments
    }

    pub(super) fn set_data(&mut self, argument: usize, data: *mut u8) {
        self.arguments.0[argument].data = data.cast();
    }

    pub(super) fn set_array(&mut self, argument: usize, data: *mut u8, length: u64) {
        self.set_data(argument, data);
        self.arguments.0[argument].length = length;
    }

    /// Gives the private arrays their first values. Plain scratch is zeroed too: safe Rust may read it.
    #[inline]
    pub(super) fn start_group(&mut self) {
        if !self.declared.has_private {
            return;
        }
        for (argument, given) in self.arguments.0.iter().zip(self.given) {
            let own = argument.data.cast::<u8>();
            // SAFETY: `new` gave the array that many bytes of its own, and a view lies inside its memory.
            unsafe {
                match given {
                    Argument::Scratch { bytes, .. } => own.write_bytes(0, *bytes as usize),
                    Argument::FirstPrivate(view) => own.copy_from(address(view).cast(), view.bytes as usize),
                    _ => {}
                }
            }
        }
    }

    /// Combines this thread's accumulators into the launch's results. Workers of one launch must take turns.
    #[inline]
    pub(super) fn contribute(self) {
        for ((argument, given), slot) in self.arguments.0.iter().zip(self.given).zip(&self.declared.slots) {
            if let Argument::Reduce { operator, result, .. } = given {
                let (operator, length) = (operator_of(*operator), argument.length as usize);
                // SAFETY: both hold that many numbers of the declared type, and nothing else uses the result meanwhile.
                with_number!(slot.code, T => unsafe {
                    let result = slice::from_raw_parts_mut(address(result).cast::<T>(), length);
                    let own = slice::from_raw_parts(argument.data.cast::<T>(), length);
                    result.iter_mut().zip(own).for_each(|(result, &own)| *result = operator.apply(*result, own));
                });
            }
        }
    }
}

fn own_lines(argument: &Argument) -> usize {
    match argument {
        Argument::Scratch { bytes, .. } | Argument::FirstPrivate(View { bytes, .. }) => {
            (*bytes as usize).div_ceil(size_of::<Line>())
        }
        Argument::Reduce { result, .. } => (result.bytes as usize).div_ceil(size_of::<Line>()).max(1),
        _ => 0,
    }
}

/// An empty view's is aligned for every type, and not null.
fn address(view: &View) -> *mut c_void {
    match &view.memory {
        Some(memory) if view.bytes > 0 => (memory.native_handle() + view.offset) as *mut c_void,
        _ => ptr::dangling_mut::<Line>().cast(),
    }
}

pub(super) fn bits(argument: &Argument) -> u64 {
    if let Argument::Scalar { bits, .. } = argument { *bits } else { 0 }
}

fn operator_of(reduction: Reduction) -> Operator {
    match reduction {
        Reduction::Sum => Operator::Sum,
        Reduction::Product => Operator::Product,
        Reduction::Min => Operator::Min,
        Reduction::Max => Operator::Max,
        Reduction::BitAnd => Operator::BitAnd,
        Reduction::BitOr => Operator::BitOr,
        Reduction::BitXor => Operator::BitXor,
        Reduction::And => Operator::And,
        Reduction::Or => Operator::Or,
    }
}

/// Calls a body or a check. The error is the plug-in's message.
///
/// # Safety
/// The call must be one that the ABI allows for `function`.
#[inline]
pub(super) unsafe fn invoke(
    function: abi::Function,
    range: &Range,
    (start, end): Bounds,
    features: u64,
    arguments: &Arguments,
) -> std::result::Result<(), String> {
    let mut message = MaybeUninit::<[u8; MESSAGE_BYTES]>::uninit();
    let message = message.as_mut_ptr().cast::<u8>();
    let call = abi::Call {
        call_size: size_of::<abi::Call>() as u32,
        dimensions: range.dimensions() as u32,
        features,
        size: range.size(),
        group: range.group_size().unwrap_or_default(),
        start,
        end,
        arguments: arguments.0.as_ptr(),
        message: message.cast(),
        message_capacity: MESSAGE_BYTES as u64,
    };
    // SAFETY: the caller's promise. The buffer holds a C string at the end, even if the plug-in left it alone or
    // filled it to the brim.
    unsafe {
        message.write(0);
        let status = function(&call);
        if status == 0 {
            return Ok(());
        }
        message.add(MESSAGE_BYTES - 1).write(0);
        let text = CStr::from_ptr(message.cast()).to_string_lossy();
        Err(if text.is_empty() { format!("it returned {status} and no message") } else { text.into_owned() })
    }
}
