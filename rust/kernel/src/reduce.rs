//! Reductions whose operator the caller chooses at run time.

use std::fmt;
use std::mem::MaybeUninit;

use crate::Number;

/// How a reduction combines two values: Java's `Reduction`, which is also how it is displayed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operator {
    /// `a + b`; integers wrap.
    Sum = 1,
    /// `a * b`; integers wrap.
    Product,
    /// The smaller, ignoring NaN.
    Min,
    /// The larger, ignoring NaN.
    Max,
    /// `a & b`, for integers.
    BitAnd,
    /// `a | b`, for integers.
    BitOr,
    /// `a ^ b`, for integers.
    BitXor,
    /// 1 if neither is zero, else 0.
    And,
    /// 0 if both are zero, else 1.
    Or,
}

impl Operator {
    /// The value that changes no result. Panics for a bit operator on a floating-point type.
    #[inline(always)]
    pub fn identity<T: Number>(self) -> T {
        T::identity(self)
    }

    /// Combines two values. Panics for a bit operator on a floating-point type.
    #[inline(always)]
    pub fn apply<T: Number>(self, a: T, b: T) -> T {
        T::apply(self, a, b)
    }

    #[inline]
    pub(crate) fn from_code(code: u32) -> Self {
        use Operator::*;
        [Sum, Product, Min, Max, BitAnd, BitOr, BitXor, And, Or][code as usize - 1]
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ["SUM", "PRODUCT", "MIN", "MAX", "BIT_AND", "BIT_OR", "BIT_XOR", "AND", "OR"];
        f.pad(names[*self as usize - 1])
    }
}

const BLOCK: usize = 512;

/// Takes a body's contributions to a reduction: the parameter type `&mut Accumulator<T>`.
///
/// It gathers values into blocks and combines each block with vector instructions, so the body's loop need not know
/// the operator, and a floating-point sum loses far less than one made value by value.
///
/// ```
/// use gangway_kernel::{Accumulator, Operator};
///
/// let mut largest = Accumulator::new(Operator::Max);
/// largest.combine(2.0);
/// largest.combine_all([7.0, f32::NAN, 5.0]);
/// assert_eq!(largest.value(), 7.0);
/// ```
pub struct Accumulator<T: Number> {
    operator: Operator,
    total: T,
    /// The first `pending` values of `block` are set, and not yet in `total`. It is below `BLOCK`.
    pending: usize,
    block: [MaybeUninit<T>; BLOCK],
}

impl<T: Number> Accumulator<T> {
    /// An empty accumulator, for calling a kernel from a unit test.
    #[inline(always)]
    pub fn new(operator: Operator) -> Self {
        Self { operator, total: operator.identity(), pending: 0, block: [const { MaybeUninit::uninit() }; BLOCK] }
    }

    /// The operator that the caller chose.
    #[inline(always)]
    pub fn operator(&self) -> Operator {
        self.operator
    }

    /// Contributes one value.
    #[inline(always)]
    pub fn combine(&mut self, value: T) {
        self.block[self.pending % BLOCK].write(value);
        self.pending += 1;
        if self.pending == BLOCK {
            self.total = self.value();
            self.pending = 0;
        }
    }

    /// Contributes each value. Unlike a loop of [`combine`](Self::combine), it lets the compiler vectorise the
    /// iterator.
    #[inline(always)]
    pub fn combine_all(&mut self, values: impl IntoIterator<Item = T>) {
        let mut values = values.into_iter();
        loop {
            let mut filled = self.pending;
            while filled < BLOCK {
                let Some(value) = values.next() else {
                    self.pending = filled;
                    return;
                };
                self.block[filled].write(value);
                filled += 1;
            }
            self.pending = BLOCK;
            self.total = self.value();
            self.pending = 0;
        }
    }

    /// Contributes `count` values, far fewer than a block, with one test for room.
    #[inline(always)]
    pub(crate) fn combine_few(&mut self, count: usize, value: impl Fn(usize) -> T) {
        if self.pending + count >= BLOCK {
            self.total = self.value();
            self.pending = 0;
        }
        for (at, place) in self.block[self.pending..][..count].iter_mut().enumerate() {
            place.write(value(at));
        }
        self.pending += count;
    }

    /// All that this accumulator has been given, combined. In a launch, that is one part's contribution.
    #[inline]
    pub fn value(&self) -> T {
        // SAFETY: the first `pending` values have been written.
        let values = unsafe { std::slice::from_raw_parts(self.block.as_ptr().cast::<T>(), self.pending) };
        self.operator.apply(self.total, fold(self.operator, values))
    }
}

#[inline(never)]
fn fold<T: Number>(operator: Operator, values: &[T]) -> T {
    macro_rules! with_constant {
        ($($name:ident)+) => {
            match operator { $(Operator::$name => fold_lanes(Operator::$name, values),)+ }
        };
    }
    with_constant!(Sum Product Min Max BitAnd BitOr BitXor And Or)
}

/// The compiler may not reorder floating-point operations, so the independent lanes are spelt out.
#[inline(always)]
fn fold_lanes<T: Number>(operator: Operator, values: &[T]) -> T {
    const LANES: usize = 16;
    let (rows, rest) = values.as_chunks::<LANES>();
    let mut total = operator.identity();
    if !rows.is_empty() {
        let mut lanes = [total; LANES];
        for row in rows {
            for lane in 0..LANES {
                lanes[lane] = operator.apply(lanes[lane], row[lane]);
            }
        }
        total = lanes.into_iter().fold(total, |a, b| operator.apply(a, b));
    }
    rest.iter().fold(total, |a, &b| operator.apply(a, b))
}
