//! The types that a kernel's parameters can have, and how each is made from a call.
//!
//! This is where safe bodies get their slices. A slice lives no longer than the `Slot` that it is lent from, which is
//! a local of the generated code, so a body cannot keep it.

#![allow(missing_docs, reason = "only the generated code can name these items")]

use std::ops::{Deref, DerefMut};
use std::slice;
use std::sync::atomic::{AtomicI8, AtomicI16, AtomicI32, AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use gangway_enums::EnumInfo;

use crate::entry::Call;
use crate::number::Arithmetic;
use crate::{Accumulator, Accumulators, Array, AtomicF32, AtomicF64, Element, JavaEnum, Number, Operator, abi};

/// An array of the work-group's own: zeros for `asPrivate()`, the caller's values for `firstPrivate()`.
///
/// If the launch has no `group`, each part counts as one.
#[derive(Debug)]
pub struct Private<'a, T: Element>(&'a mut [T]);

impl<'a, T: Element> From<&'a mut [T]> for Private<'a, T> {
    fn from(elements: &'a mut [T]) -> Self {
        Self(elements)
    }
}

impl<T: Element> Deref for Private<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<T: Element> DerefMut for Private<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.0
    }
}

/// The ABI's terms for a parameter's type.
pub struct Shape {
    pub(crate) kind: u32,
    pub(crate) code: u32,
    pub(crate) width: u32,
    pub(crate) enumeration: Option<&'static EnumInfo>,
}

const fn shape<T: Element>(kind: u32) -> Shape {
    Shape { kind, code: T::TYPE, width: T::WIDTH, enumeration: None }
}

/// A type that a body can take. `Marker` only keeps the blanket implementation for enums apart from the others.
///
/// # Safety
/// `SHAPE` must make the host pass what the methods expect.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    label = "not a kernel parameter",
    note = "use a number, `bool`, an enum that derives `JavaEnum`, `[T; N]`, `&[T]`, `&mut [T]`, a slice of atomics, \
            `Private<T>`, `&mut Accumulator<T>` or `&mut Accumulators<T>`"
)]
pub unsafe trait Parameter<'a, Marker>: Sized {
    const SHAPE: Shape;
    /// What the generated code holds while the body runs.
    type Slot: 'a;
    /// What a `check` expression sees.
    type Checked;

    fn checked(argument: &abi::Argument, name: &'static str) -> Self::Checked;

    /// # Safety
    /// The argument at `position` of this call of a body must have been declared with `SHAPE` and `per_index`.
    unsafe fn load(call: &Call<'_>, position: usize, per_index: usize) -> Self::Slot;

    /// # Safety
    /// The call that `slot` was loaded from must still be in progress.
    unsafe fn lend(slot: &'a mut Self::Slot) -> Self;
}

/// A parameter that is one value, so that it can be a constant.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot specialize on `{Self}`",
    note = "only numbers, `bool` and enums can be constants"
)]
pub trait Value<Marker>: Copy + 'static {
    const CODE: u32;
    const ENUMERATION: Option<&'static EnumInfo> = None;
    fn decode(bits: u64) -> Self;
    fn encode(self) -> u64;
}

/// A [`Value`] whose values can all be listed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has too many values to specialize on them all",
    note = "list those that matter, as in `specialize(radius = 1..=3)` or `specialize(divisor = [7, 10])`"
)]
pub trait Finite<Marker>: Value<Marker> {
    const ALL: &'static [Self];
}

/// A parameter that `per_index` can name.
#[diagnostic::on_unimplemented(message = "`per_index` needs an integer parameter, not `{Self}`")]
pub trait Count: Copy {
    fn count(bits: u64) -> usize;
}

/// A parameter that `per_index` can be put on.
#[diagnostic::on_unimplemented(message = "`per_index` is for a `&mut [T]` parameter, not `{Self}`")]
pub trait Share {}

impl<T: Element> Share for &mut [T] {}

pub enum Plain {}
pub enum Named {}

macro_rules! by_value {
    ($marker:ty, $type:ty $(, $($generics:tt)+)?) => {
        // SAFETY: no pointer is read.
        unsafe impl<'a $(, $($generics)+)?> Parameter<'a, $marker> for $type {
            const SHAPE: Shape = Shape {
                kind: abi::VALUE,
                code: <Self as Value<$marker>>::CODE,
                width: 1,
                enumeration: <Self as Value<$marker>>::ENUMERATION,
            };
            type Slot = Self;
            type Checked = Self;

            #[inline(always)]
            fn checked(argument: &abi::Argument, _: &'static str) -> Self {
                <Self as Value<$marker>>::decode(argument.value)
            }

            #[inline(always)]
            unsafe fn load(call: &Call<'_>, position: usize, _: usize) -> Self {
                <Self as Value<$marker>>::decode(call.argument(position).value)
            }

            #[inline(always)]
            unsafe fn lend(slot: &'a mut Self) -> Self {
                *slot
            }
        }
    };
}

macro_rules! values {
    ($($type:ty: $number:ty),+) => {$(
        by_value!(Plain, $type);

        impl Value<Plain> for $type {
            const CODE: u32 = shape::<$number>(abi::VALUE).code;

            #[inline(always)]
            fn decode(bits: u64) -> Self {
                <$number as Arithmetic>::from_bits(bits) as Self
            }

            fn encode(self) -> u64 {
                (self as $number).bits()
            }
        }
    )+};
}

values!(i8: i8, i16: i16, i32: i32, i64: i64, u8: u8, u16: u16, u32: u32, u64: u64, usize: u64, f32: f32, f64: f64);
by_value!(Plain, bool);
by_value!(Named, E, E: JavaEnum);

impl Value<Plain> for bool {
    const CODE: u32 = abi::BOOL;

    #[inline(always)]
    fn decode(bits: u64) -> Self {
        bits != 0
    }

    fn encode(self) -> u64 {
        self.into()
    }
}

impl Finite<Plain> for bool {
    const ALL: &'static [Self] = &[false, true];
}

impl<E: JavaEnum> Value<Named> for E {
    const CODE: u32 = abi::ENUM;
    const ENUMERATION: Option<&'static EnumInfo> = Some(E::INFO);

    #[inline(always)]
    fn decode(bits: u64) -> Self {
        E::VARIANTS[bits as usize]
    }

    fn encode(self) -> u64 {
        self.ordinal() as u64
    }
}

impl<E: JavaEnum> Finite<Named> for E {
    const ALL: &'static [Self] = E::VARIANTS;
}

macro_rules! counts {
    ($($type:ty),+) => {$(
        impl Count for $type {
            #[inline(always)]
            fn count(bits: u64) -> usize {
                usize::try_from(bits as Self).expect("the host refuses a negative `per_index`")
            }
        }
    )+};
}

counts!(i8, i16, i32, i64, u8, u16, u32, u64, usize);

/// The items that every slice parameter has alike.
macro_rules! array_items {
    ($element:ty) => {
        type Slot = (*mut $element, usize);
        type Checked = Array;

        #[inline(always)]
        fn checked(argument: &abi::Argument, name: &'static str) -> Array {
            Array { name, length: argument.length as usize }
        }
    };
    ($element:ty, whole) => {
        array_items!($element);

        #[inline(always)]
        unsafe fn load(call: &Call<'_>, position: usize, _: usize) -> Self::Slot {
            let argument = call.argument(position);
            (argument.data.cast(), argument.length as usize)
        }
    };
}

// SAFETY: a READ array is aligned and initialised, and nothing writes it during the call.
unsafe impl<'a, T: Element> Parameter<'a, Plain> for &'a [T] {
    const SHAPE: Shape = shape::<T>(abi::READ);
    array_items!(T, whole);

    #[inline(always)]
    unsafe fn lend(&mut (data, length): &'a mut Self::Slot) -> Self {
        // SAFETY: as for the implementation.
        unsafe { slice::from_raw_parts(data, length) }
    }
}

// SAFETY: a SHARE array overlaps no other argument, and parts have no index in common, so neither do their shares.
unsafe impl<'a, T: Element> Parameter<'a, Plain> for &'a mut [T] {
    const SHAPE: Shape = shape::<T>(abi::SHARE);
    array_items!(T);

    #[inline(always)]
    unsafe fn load(call: &Call<'_>, position: usize, per_index: usize) -> Self::Slot {
        let (argument, indices) = (call.argument(position), call.part().indices());
        let fits = indices.end.checked_mul(per_index).is_some_and(|end| end <= argument.length as usize);
        assert!(fits, "the host refuses an array that is too short for its shares");
        (argument.data.cast::<T>().wrapping_add(indices.start * per_index), indices.len() * per_index)
    }

    #[inline(always)]
    unsafe fn lend(&mut (data, length): &'a mut Self::Slot) -> Self {
        // SAFETY: `load` saw that the share lies inside the array, and only this part has it.
        unsafe { slice::from_raw_parts_mut(data, length) }
    }
}

// SAFETY: a PRIVATE array is initialised, and belongs to this thread during the call.
unsafe impl<'a, T: Element> Parameter<'a, Plain> for Private<'a, T> {
    const SHAPE: Shape = shape::<T>(abi::PRIVATE);
    array_items!(T, whole);

    #[inline(always)]
    unsafe fn lend(&mut (data, length): &'a mut Self::Slot) -> Self {
        // SAFETY: as for the implementation.
        Self(unsafe { slice::from_raw_parts_mut(data, length) })
    }
}

pub enum Atomic {}

macro_rules! atomics {
    ($($atomic:ty: $number:ty),+) => {$(
        // SAFETY: the atomic has its number's layout, and every part reaches a SCATTER array through atomics alone.
        unsafe impl<'a> Parameter<'a, Atomic> for &'a [$atomic] {
            const SHAPE: Shape = shape::<$number>(abi::SCATTER);
            array_items!($atomic, whole);

            #[inline(always)]
            unsafe fn lend(&mut (data, length): &'a mut Self::Slot) -> Self {
                // SAFETY: as for the implementation.
                unsafe { slice::from_raw_parts(data, length) }
            }
        }
    )+};
}

atomics!(AtomicI8: i8, AtomicI16: i16, AtomicI32: i32, AtomicI64: i64, AtomicF32: f32);
atomics!(AtomicU8: u8, AtomicU16: u16, AtomicU32: u32, AtomicU64: u64, AtomicF64: f64);

// SAFETY: a BLOCK has `N` numbers at `data`.
unsafe impl<'a, T: Number, const N: usize> Parameter<'a, Plain> for [T; N] {
    const SHAPE: Shape = shape::<Self>(abi::BLOCK);
    type Slot = Self;
    type Checked = Array;

    fn checked(_: &abi::Argument, name: &'static str) -> Array {
        Array { name, length: N }
    }

    #[inline(always)]
    unsafe fn load(call: &Call<'_>, position: usize, _: usize) -> Self {
        // SAFETY: as for the implementation.
        unsafe { call.argument(position).data.cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    unsafe fn lend(slot: &'a mut Self) -> Self {
        *slot
    }
}

/// An accumulator, and the host's number that it is combined into when the body ends.
pub struct Contribution<T: Number> {
    accumulator: Accumulator<T>,
    operator: Operator,
    target: *mut T,
}

impl<T: Number> Drop for Contribution<T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `load` took the pointer from a call that is still in progress; the number is this thread's own.
        unsafe { *self.target = self.operator.apply(*self.target, self.accumulator.value()) };
    }
}

// SAFETY: an ACCUMULATOR has one number at `data`, which belongs to this thread during the call.
unsafe impl<'a, T: Number> Parameter<'a, Plain> for &'a mut Accumulator<T> {
    const SHAPE: Shape = shape::<T>(abi::ACCUMULATOR);
    type Slot = Contribution<T>;
    type Checked = Operator;

    #[inline(always)]
    fn checked(argument: &abi::Argument, _: &'static str) -> Operator {
        Operator::from_code(argument.op)
    }

    #[inline(always)]
    unsafe fn load(call: &Call<'_>, position: usize, _: usize) -> Self::Slot {
        let argument = call.argument(position);
        let operator = Operator::from_code(argument.op);
        Contribution { accumulator: Accumulator::new(operator), operator, target: argument.data.cast() }
    }

    #[inline(always)]
    unsafe fn lend(slot: &'a mut Self::Slot) -> Self {
        &mut slot.accumulator
    }
}

// SAFETY: ACCUMULATORS are `length` numbers at `data`, which belong to this thread during the call.
unsafe impl<'a, T: Number> Parameter<'a, Plain> for &'a mut Accumulators<'a, T> {
    const SHAPE: Shape = shape::<T>(abi::ACCUMULATORS);
    type Slot = Accumulators<'a, T>;
    type Checked = Array;

    #[inline(always)]
    fn checked(argument: &abi::Argument, name: &'static str) -> Array {
        Array { name, length: argument.length as usize }
    }

    #[inline(always)]
    unsafe fn load(call: &Call<'_>, position: usize, _: usize) -> Self::Slot {
        let argument = call.argument(position);
        // SAFETY: as for the implementation. `lend` ties `'a` to the slot, which ends with the call.
        let values = unsafe { slice::from_raw_parts_mut(argument.data.cast(), argument.length as usize) };
        Accumulators::lent(Operator::from_code(argument.op), values)
    }

    #[inline(always)]
    unsafe fn lend(slot: &'a mut Self::Slot) -> Self {
        slot
    }
}
