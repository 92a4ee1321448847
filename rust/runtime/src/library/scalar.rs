//! One number of an array.

use std::cmp::Ordering;

/// A number of one of the types that the bulk operations take. Each converts with `into()`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names are Java's types")]
pub enum Scalar {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
}

macro_rules! conversions {
    ($($name:ident $type:ty),+) => {$(
        impl From<$type> for Scalar {
            fn from(value: $type) -> Self {
                Self::$name(value)
            }
        }
    )+};
}

conversions!(Int i32, Long i64, Float f32, Double f64);

impl Scalar {
    /// By their exact values, whatever their types.
    pub(super) fn compare(self, other: Self) -> Option<Ordering> {
        let parts = |number| match number {
            Self::Int(value) => (f64::from(value), 0),
            Self::Long(value) => (value as f64, i128::from(value) - value as f64 as i128),
            Self::Float(value) => (f64::from(value), 0),
            Self::Double(value) => (value, 0),
        };
        parts(self).partial_cmp(&parts(other))
    }
}
