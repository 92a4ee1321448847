//! Reductions into arrays.

use crate::{Number, Operator};

/// Takes a body's contributions to a reduction into an array: the parameter type `&mut Accumulators<T>`.
///
/// ```
/// use gangway_kernel::{Accumulators, Operator};
///
/// let mut counts = Accumulators::new(Operator::Sum, 3);
/// for bin in [2, 0, 2] {
///     counts.combine(bin, 1);
/// }
/// assert_eq!(counts.values(), [1, 0, 2]);
/// ```
#[derive(Debug)]
pub struct Accumulators<'a, T: Number> {
    operator: Operator,
    values: Values<'a, T>,
}

#[derive(Debug)]
enum Values<'a, T> {
    Own(Vec<T>),
    Lent(&'a mut [T]),
}

impl<'a, T: Number> Accumulators<'a, T> {
    /// `length` empty accumulators, for calling a kernel from a unit test.
    pub fn new(operator: Operator, length: usize) -> Self {
        Self { operator, values: Values::Own(vec![operator.identity(); length]) }
    }

    #[inline(always)]
    pub(crate) fn lent(operator: Operator, values: &'a mut [T]) -> Self {
        Self { operator, values: Values::Lent(values) }
    }

    /// The operator that the caller chose.
    #[inline(always)]
    pub fn operator(&self) -> Operator {
        self.operator
    }

    /// The length of the caller's array.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.values().len()
    }

    /// Whether that is zero.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Contributes one value to the element at `index`. Panics if there is none.
    #[inline(always)]
    #[track_caller]
    pub fn combine(&mut self, index: usize, value: T) {
        let element = match &mut self.values {
            Values::Own(values) => &mut values.as_mut_slice()[index],
            Values::Lent(values) => &mut values[index],
        };
        *element = self.operator.apply(*element, value);
    }

    /// All that each has been given, combined. In a launch, that is some of the parts' contributions.
    #[inline(always)]
    pub fn values(&self) -> &[T] {
        match &self.values {
            Values::Own(values) => values,
            Values::Lent(values) => values,
        }
    }
}
