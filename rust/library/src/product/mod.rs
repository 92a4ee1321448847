//! Matrix products: SGEMM, and the library's `gemm` and `linear`. The `gemm` crate does the host's arithmetic.

mod activation;

use std::ops::Range;

pub use activation::Activation;
use gangway_kernel::{Array, AtomicF32, AtomicF64, Part, kernel};

use crate::checks::{not_negative, sizes};
use crate::strided::{Output, Steps};

kernels!(sgemm, product_f32, product_f64);

/// Parts divide a product at multiples of this many rows or columns.
const STRIPE: usize = 8;

macro_rules! source {
    ($type:ident, $($kernel:expr),+) => {
        concat!(
            include_str!(concat!(stringify!($type), ".cl")), include_str!("product.cl"),
            "__kernel void ", $($kernel),+
        )
    };
}

/// `c = alpha * a b + beta * c`. It is coarse because each part packs the whole of `b` for itself.
#[kernel(
    coarse,
    check = check(part, k, a, b, c),
    attach("opencl-c-tiled" = source!(float, "sgemm(int k, float alpha, __global const float* restrict a,
        __global const float* restrict b, float beta, __global float* restrict c, ulong n, ulong m) {
        MULTIPLY(m, n, k, alpha, beta, a, b, c, 0, (long2)(k, 1), (long2)(n, 1), (long2)(n, 1), NONE) }"))
)]
pub fn sgemm(part: Part, k: i32, alpha: f32, a: &[f32], b: &[f32], beta: f32, c: &mut [f32]) {
    let (k, n) = (k as usize, part.size()[0]);
    let product = Product { k, alpha, a: (a, Steps::dense(k)), b: (b, Steps::dense(n)), beta };
    product.block(0, part.y(), part.x(), (Output::own(c), 0, Steps::dense(part.x().len())));
}

fn check(range: Part, k: i32, a: Array, b: Array, c: Array) -> Result<(), String> {
    let ([n, m], k) = (sizes(range, "Range.of(n, m)")?, not_negative("k", k)?);
    a.require(&[m, k])?;
    b.require(&[k, n])?;
    c.require(&[m, n])
}

macro_rules! product {
    ($name:ident, $real:ident, $cell:ident, $type:ident, $finish:expr) => {
        /// `c = activation(alpha * a b + beta * c + bias)` over `[n, m, batch]`.
        #[kernel(
            coarse,
            attach("opencl-c-tiled" = source!($type, stringify!($name), "(long k, ", stringify!($type), " alpha, ",
                stringify!($type), " beta, __global const ", stringify!($type), "* a, long4 a_steps, __global const ",
                stringify!($type), "* b, long4 b_steps, __global ", stringify!($type), "* c, long4 c_steps, __global const ",
                stringify!($type), "* bias, int has_bias, Activation activation, ulong n, ulong m) {
                const long z = get_global_id(2);
                MULTIPLY(m, n, k, alpha, beta, a + z * a_steps.z, b + z * b_steps.z, c + z * c_steps.z,
                         has_bias ? bias : 0, a_steps.xy, b_steps.xy, c_steps.xy, activation) }"))
        )]
        #[allow(clippy::too_many_arguments, reason = "a kernel takes no structs")]
        pub fn $name(
            part: Part, k: i64, alpha: $real, beta: $real, a: &[$real], a_steps: [i64; 4], b: &[$real], b_steps: [i64; 4],
            c: &[$cell], c_steps: [i64; 4], bias: &[$real], has_bias: i32, activation: Activation,
        ) {
            let product = Product { k: k as usize, alpha, a: (a, Steps::of(a_steps)), b: (b, Steps::of(b_steps)), beta };
            // SAFETY: `blocks` gives each element of the batch to one part, and no two of them lie in one place.
            let (c, steps, mut spare) = (unsafe { Output::of(c) }, Steps::of(c_steps), Vec::new());
            for (matrix, rows, columns) in blocks(part) {
                let first = matrix * steps.batch + rows.start * steps.row + columns.start * steps.column;
                product.block(matrix, rows.clone(), columns.clone(), (c, first, steps));
                if has_bias != 0 || activation != Activation::None {
                    let bias = (has_bias != 0).then(|| &bias[columns.clone()]);
                    for start in (0..rows.len()).map(|row| first + row * steps.row) {
                        c.update(start, steps.column, columns.len(), &mut spare, #[inline(always)] |row| {
                            $finish(activation, part, bias, row)
                        });
                    }
                }
            }
        }
    };
}

product!(product_f32, f32, AtomicF32, float, Activation::apply);
product!(product_f64, f64, AtomicF64, double, (|_, _, _, _| unreachable!("layers are of floats")));

/// A part's fraction of the range, as the same fraction of the stripes along each product's longer side. Its own rows
/// would make each thread read all of a wide `b`.
fn blocks(part: Part) -> impl Iterator<Item = (usize, Range<usize>, Range<usize>)> {
    let [n, m, batch] = part.size();
    let (side, indices) = (m.max(n), part.indices());
    let stripes = side.div_ceil(STRIPE);
    let [first, end] = [indices.start, indices.end].map(|at| (at as u128 * stripes as u128 / (m * n) as u128) as usize);
    (first / stripes..end.div_ceil(stripes).min(batch)).filter(move |_| first < end).map(move |matrix| {
        let [from, to] = [first, end].map(|stripe| (stripe.saturating_sub(matrix * stripes) * STRIPE).min(side));
        if m >= n { (matrix, from..to, 0..n) } else { (matrix, 0..m, from..to) }
    })
}

#[derive(Clone, Copy)]
struct Product<'a, T> {
    k: usize,
    alpha: T,
    a: (&'a [T], Steps),
    b: (&'a [T], Steps),
    beta: T,
}

impl<T: Copy + Default + PartialEq + 'static> Product<'_, T> {
    /// Computes these rows and columns of one matrix. `c` has the place of the first of them.
    #[inline(never)]
    fn block(&self, matrix: usize, rows: Range<usize>, columns: Range<usize>, c: (Output<'_, T>, usize, Steps)) {
        let (Self { k, alpha, a: (a, a_steps), b: (b, b_steps), beta }, (c, first, c_steps)) = (*self, c);
        let (m, n) = (rows.len(), columns.len());
        let inside = |all: &[T], first: usize, extent| if extent == 0 { all.as_ptr() } else { all[first..][..extent].as_ptr() };
        let a = inside(a, matrix * a_steps.batch + rows.start * a_steps.row, a_steps.extent(m, k));
        let b = inside(b, matrix * b_steps.batch + columns.start * b_steps.column, b_steps.extent(k, n));
        let c = c.pointer(first, c_steps.extent(m, n));
        let [[a_column, a_row], [b_column, b_row], [c_column, c_row]] =
            [a_steps, b_steps, c_steps].map(|steps| [steps.column as isize, steps.row as isize]);
        let (reads_c, alone) = (beta != T::default(), gemm::Parallelism::None);
        // SAFETY: each matrix has been found to lie inside its array, and these elements of `c` are this part's.
        unsafe {
            gemm::gemm(
                m, n, k, c, c_column, c_row, reads_c, a, a_column, a_row, b, b_column, b_row, beta, alpha, false, false,
                false, alone,
            );
        }
    }
}
