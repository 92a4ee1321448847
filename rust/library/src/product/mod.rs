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
/// The rows and columns of a layer that are finished while they are in a cache.
const TILE: [usize; 2] = [256, 384];

macro_rules! source {
    ($name:ident, $type:ident: $($text:tt)+) => {
        concat!(
            include_str!(concat!(stringify!($type), ".cl")), include_str!("product.cl"), entry!($name, $type: $($text)+)
        )
    };
}

/// `c = alpha * a b + beta * c`. It is coarse because each part packs the whole of `b` for itself.
#[kernel(
    coarse,
    check = check(part, k, a, b, c),
    attach("opencl-c-tiled" = source!(sgemm, float: "(int k, " T " alpha, __global const float* restrict a,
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
    ($name:ident, $real:ident, $cell:ident, $type:ident, $finish:path) => {
        /// `c = activation(alpha * a b + beta * c + bias)` over `[n, m, batch]`.
        #[kernel(
            coarse,
            attach("opencl-c-tiled" = source!($name, $type: "(long k, " T " alpha, " T " beta,
                __global const " T "* a, long4 a_steps, __global const " T "* b, long4 b_steps, __global " T "* c,
                long4 c_steps, __global const " T "* bias, int has_bias, Activation activation, ulong n, ulong m) {
                const long z = get_global_id(2);
                MULTIPLY(m, n, k, alpha, beta, a + z * a_steps.z, b + z * b_steps.z, c + z * c_steps.z,
                         has_bias ? bias : 0, a_steps.xy, b_steps.xy, c_steps.xy, activation) }"))
        )]
        #[allow(clippy::too_many_arguments, reason = "a kernel takes no structs")]
        pub fn $name(
            part: Part, k: i64, alpha: $real, beta: $real, a: &[$real], a_steps: [i64; 4], b: &[$real],
            b_steps: [i64; 4], c: &[$cell], c_steps: [i64; 4], bias: &[$real], has_bias: i32, activation: Activation,
        ) {
            let (a, b) = ((a, Steps::of(a_steps)), (b, Steps::of(b_steps)));
            let product = Product { k: k as usize, alpha, a, b, beta };
            // SAFETY: `blocks` gives each element of the batch to one part, and no two of them lie in one place.
            let (c, steps) = (unsafe { Output::of(c) }, Steps::of(c_steps));
            let (mut sums, mut line) = (Vec::new(), Vec::<$real>::new());
            for (matrix, rows, columns) in blocks(part) {
                let place = |row: usize, column: usize| matrix * steps.batch + row * steps.row + column * steps.column;
                if has_bias == 0 && activation == Activation::None {
                    product.block(matrix, rows.clone(), columns.clone(), (c, place(rows.start, columns.start), steps));
                    continue;
                }
                // A layer has no `beta`. Its tiles are finished aside, where no other thread's prefetching takes them.
                for (rows, columns) in tiles(rows, columns) {
                    let aside = aside(rows.len(), columns.len());
                    sums.resize(aside.extent(rows.len(), columns.len()), 0.0);
                    product.block(matrix, rows.clone(), columns.clone(), (Output::own(&mut sums), 0, aside));
                    for (number, row) in rows.enumerate() {
                        line.clear();
                        line.extend(sums[number * aside.row..].iter().step_by(aside.column).take(columns.len()));
                        $finish(activation, part, (has_bias != 0).then(|| &bias[columns.clone()]), &mut line);
                        c.write(place(row, columns.start), steps.column, &line);
                    }
                }
            }
        }
    };
}

product!(product_f32, f32, AtomicF32, float, Activation::apply);
product!(product_f64, f64, AtomicF64, double, no_layers);

fn no_layers(_: Activation, _: Part, _: Option<&[f64]>, _: &mut [f64]) {
    unreachable!("layers are of floats")
}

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

/// How a tile's sums lie. The crate transposes the operand that runs along them, so that should be the smaller one. An
/// odd number of cache lines keeps the columns from sharing cache sets.
fn aside(rows: usize, columns: usize) -> Steps {
    if rows < columns {
        Steps { row: 1, column: rows.next_multiple_of(16) | 16, batch: 0 }
    } else {
        Steps::dense(columns)
    }
}

fn tiles(rows: Range<usize>, columns: Range<usize>) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let cut = |all: Range<usize>, size| all.clone().step_by(size).map(move |first| first..all.end.min(first + size));
    cut(rows, TILE[0]).flat_map(move |rows| cut(columns.clone(), TILE[1]).map(move |columns| (rows.clone(), columns)))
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
        let inside =
            |all: &[T], first: usize, extent| if extent == 0 { all.as_ptr() } else { all[first..][..extent].as_ptr() };
        let a = inside(a, matrix * a_steps.batch + rows.start * a_steps.row, a_steps.extent(m, k));
        let b = inside(b, matrix * b_steps.batch + columns.start * b_steps.column, b_steps.extent(k, n));
        let c = c.pointer(first, c_steps.extent(m, n));
        let [[a_column, a_row], [b_column, b_row], [c_column, c_row]] =
            [a_steps, b_steps, c_steps].map(|steps| [steps.column as isize, steps.row as isize]);
        let (reads_c, alone) = (beta != T::default(), gemm::Parallelism::None);
        // SAFETY: each matrix has been found to lie inside its array, and these elements of `c` are this part's.
        unsafe {
            gemm::gemm(
                m, n, k, c, c_column, c_row, reads_c, a, a_column, a_row, b, b_column, b_row, beta, alpha, false,
                false, false, alone,
            );
        }
    }
}
