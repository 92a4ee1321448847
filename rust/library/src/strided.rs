//! Matrices whose rows need not lie side by side, and outputs that the parts divide among themselves.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64};

use gangway_kernel::{AtomicF32, AtomicF64};

/// The elements from one row, one column and one matrix of a batch to the next. OpenCL C has it as a `long4`.
#[derive(Clone, Copy)]
pub struct Steps {
    pub row: usize,
    pub column: usize,
    pub batch: usize,
}

impl Steps {
    pub fn of([row, column, batch, _]: [i64; 4]) -> Self {
        Self { row: row as usize, column: column as usize, batch: batch as usize }
    }

    pub fn dense(columns: usize) -> Self {
        Self { row: columns, column: 1, batch: 0 }
    }

    /// The elements from the first of such a matrix to its last.
    pub fn extent(self, rows: usize, columns: usize) -> usize {
        if rows == 0 || columns == 0 { 0 } else { (rows - 1) * self.row + (columns - 1) * self.column + 1 }
    }

    /// The row from `start` on: where it is, or else as a copy in `spare`.
    #[inline(always)]
    pub fn read<'a, T: Copy>(self, all: &'a [T], start: usize, columns: usize, spare: &'a mut Vec<T>) -> &'a [T] {
        if self.column == 1 || columns == 0 {
            return &all[start.min(all.len())..][..columns];
        }
        spare.clear();
        spare.extend((0..columns).map(|column| all[start + column * self.column]));
        spare
    }
}

/// An atomic, which has the layout of its number.
pub trait Cell {
    type Number: Copy;
}

macro_rules! cells {
    ($($cell:ident $number:ident),+) => {$(
        impl Cell for $cell {
            type Number = $number;
        }
    )+};
}

cells!(AtomicI32 i32, AtomicI64 i64, AtomicU32 u32, AtomicU64 u64, AtomicF32 f32, AtomicF64 f64);

/// An array that all parts of a launch write. It arrives as atomics, but the parts have no element in common.
#[derive(Clone, Copy)]
pub struct Output<'a, T> {
    start: *mut T,
    length: usize,
    borrow: PhantomData<&'a T>,
}

impl<'a, T: Copy> Output<'a, T> {
    /// # Safety
    ///
    /// An element in one of its slices must be touched by no other part, and be in no two of those at a time.
    #[inline(always)]
    pub unsafe fn of(cells: &'a [impl Cell<Number = T>]) -> Self {
        Self { start: cells.as_ptr().cast_mut().cast(), length: cells.len(), borrow: PhantomData }
    }

    pub fn own(share: &'a mut [T]) -> Self {
        Self { start: share.as_mut_ptr(), length: share.len(), borrow: PhantomData }
    }

    /// The address of `first`, from which on `extent` elements are inside.
    #[inline(always)]
    pub fn pointer(self, first: usize, extent: usize) -> *mut T {
        assert!(first <= self.length && extent <= self.length - first);
        self.start.wrapping_add(first)
    }

    #[inline(always)]
    pub fn slice(self, first: usize, length: usize) -> &'a mut [T] {
        // SAFETY: they are inside, atomics may be written through a shared reference, and `of` excludes other uses.
        unsafe { std::slice::from_raw_parts_mut(self.pointer(first, length), length) }
    }

    /// An element that no other part writes.
    #[inline(always)]
    pub fn get(self, at: usize) -> T {
        // SAFETY: it is inside.
        unsafe { self.pointer(at, 1).read() }
    }

    #[inline(always)]
    pub fn write(self, start: usize, step: usize, row: &[T]) {
        if step == 1 {
            return self.slice(start, row.len()).copy_from_slice(row);
        }
        row.iter().enumerate().for_each(|(column, &value)| self.slice(start + column * step, 1)[0] = value);
    }

    /// Has `change` work on a row: where it is, or else on a copy in `spare`.
    #[inline(always)]
    pub fn update(self, start: usize, step: usize, columns: usize, spare: &mut Vec<T>, change: impl FnOnce(&mut [T])) {
        spare.clear();
        if step != 1 {
            spare.extend((0..columns).map(|column| self.get(start + column * step)));
        }
        change(if step == 1 { self.slice(start, columns) } else { spare });
        self.write(start, step, spare);
    }
}
