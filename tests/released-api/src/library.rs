use gangway_runtime::library::{self, Activation, Comparison, Hits, Matrix, Metric, Order, Scalar};
use gangway_runtime::{Queue, Reduction, Result, Var};

use super::*;

fn functions() {
    let _: fn(&Queue, f64, Matrix<'_>, Matrix<'_>, f64, Matrix<'_>) -> Result<()> = library::gemm;
    let _: fn(&Queue, Metric, Matrix<'_>, Matrix<'_>, u64) -> Result<Hits> = library::nearest;
    let _: fn(&Queue, Matrix<'_>) -> Result<()> = library::normalize;
    let _: fn(&Queue, Matrix<'_>, Matrix<'_>, Option<Var<'_>>, Activation, Matrix<'_>) -> Result<()> = library::linear;
    let _: fn(&Queue, f64, Matrix<'_>, Option<Matrix<'_>>) -> Result<()> = library::softmax;
    let _: fn(&Queue, Matrix<'_>, Var<'_>, Var<'_>, f64) -> Result<()> = library::layer_norm;
    let _: fn(&Queue, Matrix<'_>, Matrix<'_>) -> Result<()> = library::add;
    let _: fn(&Queue, Matrix<'_>, Var<'_>, Matrix<'_>) -> Result<()> = library::gather;
    let _: fn(&Queue, Reduction, Var<'_>) -> Result<Scalar> = library::reduce;
    let _: fn(&Queue, Reduction, Var<'_>) -> Result<()> = library::scan;
    let _: fn(&Queue, Order, Var<'_>, Option<Var<'_>>) -> Result<()> = library::sort;
    let _: fn(&Queue, Var<'_>, f64, f64, Var<'_>) -> Result<()> = library::histogram;
    let _: fn(&Queue, Var<'_>, Comparison, Scalar, Var<'_>) -> Result<u64> = library::select;
}

impl<'a> Released for Matrix<'a> {
    fn signatures() {
        has!(Self: Unpin + Copy + Debug);
        let _: fn(Var<'a>, u64, u64) -> Result<Self> = Self::of;
        let _: fn(Self) -> Self = Self::transposed;
        let _: fn(Self, u64, u64, u64, u64) -> Result<Self> = Self::block;
        let _: fn(Self, u64, u64) -> Result<Self> = Self::batch;
        let _: fn(&Self) -> u64 = Self::rows;
        let _: fn(&Self) -> u64 = Self::columns;
    }
}

impl Released for Hits {
    fn signatures() {
        has!(Self: Plain + Clone + Debug + PartialEq);
        let _: fn(&Self, usize) -> &[u32] = Self::indices;
        let _: fn(&Self, usize) -> &[f32] = Self::scores;
    }
}

impl Released for Scalar {
    fn signatures() {
        has!(Self: Plain + Copy + Debug + PartialEq + From<i32> + From<i64> + From<f32> + From<f64>);
        let _ = |value: Self| -> (i32, i64, f32, f64) {
            match value {
                Self::Int(int) => (int, 0, 0.0, 0.0),
                Self::Long(long) => (0, long, 0.0, 0.0),
                Self::Float(float) => (0, 0, float, 0.0),
                Self::Double(double) => (0, 0, 0.0, double),
            }
        };
    }
}

impl Released for Activation {
    fn signatures() {
        has!(Self: Named);
        at_least!(Activation: None, Relu, Gelu, Silu, Tanh, Sigmoid);
    }
}

impl Released for Comparison {
    fn signatures() {
        has!(Self: Named);
        exactly!(Comparison: Less, LessOrEqual, Equal, NotEqual, GreaterOrEqual, Greater);
    }
}

impl Released for Metric {
    fn signatures() {
        has!(Self: Named);
        at_least!(Metric: Dot, Cosine, Euclidean);
    }
}

impl Released for Order {
    fn signatures() {
        has!(Self: Named);
        exactly!(Order: Ascending, Descending);
    }
}
