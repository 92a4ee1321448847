//! Rust slices as the caller's data.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use gangway_hal::{ElementType, HostBytes, Result};

use super::host_data::{FixedAddress, HostData, HostSection, Owner, Pinnable, Section};
use crate::backends::copy;

/// A number type that arrays may hold: the integers of 8 to 64 bits, `f32` and `f64`.
pub trait Element: sealed::Sealed + Copy {
    /// Its element type. Sign makes no difference to that.
    const TYPE: ElementType;
}

mod sealed {
    /// Has no padding and no invalid bit pattern.
    pub trait Sealed {}
}

macro_rules! elements {
    ($($($rust:ty)+ => $element:ident,)+) => {$($(
        impl sealed::Sealed for $rust {}
        impl Element for $rust {
            const TYPE: ElementType = ElementType::$element;
        }
    )+)+};
}

elements! { i8 u8 => Byte, i16 u16 => Short, i32 u32 => Int, i64 u64 => Long, f32 => Float, f64 => Double, }

/// A borrowed slice. Its copies share it as `Cell`s would: the raw pointer keeps them on one thread.
#[derive(Clone, Copy)]
pub(super) struct Slice<'a> {
    start: *mut u8,
    bytes: usize,
    writable: bool,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Slice<'a> {
    pub fn shared<T: Element>(values: &'a [T]) -> HostSection<'a> {
        Self::section(std::ptr::from_ref(values).cast_mut(), false)
    }

    pub fn exclusive<T: Element>(values: &'a mut [T]) -> HostSection<'a> {
        Self::section(values, true)
    }

    /// All of `bytes`, which nothing else may use while they are copied.
    pub fn of_bytes(bytes: &'a HostBytes, writable: bool) -> HostSection<'a> {
        Self::section(std::ptr::slice_from_raw_parts_mut(bytes.start().as_ptr(), bytes.length()), writable)
    }

    fn section<T: Element>(values: *mut [T], writable: bool) -> HostSection<'a> {
        let bytes = values.len() * size_of::<T>();
        let section = Section {
            space: Section::ADDRESS_SPACE,
            start: values.addr() as u64,
            bytes: bytes as u64,
            element: T::TYPE,
            swapped: false,
            read_only: !writable,
            is_view: false,
        };
        HostSection {
            section,
            owner: Owner::Slice(Self { start: values.cast(), bytes, writable, borrow: PhantomData }),
        }
    }

    fn pointer(&self, address: u64, bytes: usize) -> *mut u8 {
        let offset = (address as usize).wrapping_sub(self.start.addr());
        assert!(offset <= self.bytes && bytes <= self.bytes - offset, "a section outside its slice");
        self.start.wrapping_add(offset)
    }
}

impl HostData for Slice<'_> {
    fn read(&self, position: u64, target: &mut [u8]) -> Result<()> {
        // SAFETY: the range is inside the borrowed slice, to which no reference that could be `target` exists.
        unsafe { copy(self.pointer(position, target.len()), target.as_mut_ptr(), target.len()) };
        Ok(())
    }

    fn write(&self, position: u64, source: &[u8]) -> Result<()> {
        assert!(self.writable, "a write to a shared slice");
        // SAFETY: the range is inside the exclusively borrowed slice, and any bytes are a valid `Element`.
        unsafe { copy(source.as_ptr(), self.pointer(position, source.len()), source.len()) };
        Ok(())
    }

    fn lend(&self, position: u64, bytes: u64, alignment: u64) -> Option<Box<dyn Pinnable + '_>> {
        // SAFETY: the range is inside the slice, which is borrowed for longer than `self`.
        unsafe { FixedAddress::at(self.pointer(position, bytes as usize), alignment) }
    }

    fn anchor(&self) -> Result<Option<Arc<dyn Any + Send + Sync>>> {
        Ok(None)
    }
}
