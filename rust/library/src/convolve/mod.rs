//! CONVOLVE.
//!
//! The target is computed in tiles that stay in registers. A tile is several rows high, so that a vector of the source
//! is loaded once for all the rows that use it. A tile whose window crosses the image's edge reads a padded copy of
//! that window, so the inner loop knows nothing of edges.

use std::ops::Range;

use gangway_kernel::{Array, JavaEnum, Part, kernel};
use pulp::Simd;

use crate::checks::{not_negative, sizes};
use crate::vector::{self, add_product, with_simd};

kernels!(convolve);

/// What lies outside the image.
#[derive(JavaEnum, Clone, Copy)]
pub enum Edge {
    #[java(name = "CLAMP")]
    Clamp,
    #[java(name = "WRAP")]
    Wrap,
    #[java(name = "ZERO")]
    Zero,
}

impl Edge {
    /// The index that stands for `index`, or `None` for a zero.
    #[inline(always)]
    fn resolve(self, index: isize, size: usize) -> Option<usize> {
        match self {
            _ if (index as usize) < size => Some(index as usize),
            Self::Clamp => Some(if index < 0 { 0 } else { size - 1 }),
            Self::Wrap => Some(index.rem_euclid(size as isize) as usize),
            Self::Zero => None,
        }
    }
}

/// `target[y][x]` is the sum of `weights[j + radius][i + radius] * source[y + j][x + i]`.
#[kernel(
    in_place,
    overwrites,
    specialize(radius = 1..=3, edge),
    check = check(part, radius, weights, source, target),
    attach("opencl-c-tiled" = include_str!("convolve.cl"), "specialize" = "radius edge", "stencil" = "source radius")
)]
pub fn convolve(part: Part, radius: i32, edge: Edge, weights: &[f32], source: &[f32], target: &mut [f32]) {
    let ([width, height, _], radius) = (part.size(), radius as usize);
    let side = 2 * radius + 1;
    let (weights, source) = (&weights[..side * side], &source[..width * height]);
    let filter = Filter { radius, weights, image: Image { edge, source, width, height } };
    with_simd!(part.level(), |simd| filter.part(simd, part, target));
}

fn check(range: Part, radius: i32, weights: Array, source: Array, target: Array) -> Result<(), String> {
    let (size, side) = (sizes::<2>(range, "Range.of(width, height)")?, 2 * not_negative("radius", radius)? + 1);
    weights.require(&[side, side])?;
    source.require(&size)?;
    target.require(&size)
}

#[derive(Clone, Copy)]
struct Image<'a> {
    edge: Edge,
    source: &'a [f32],
    width: usize,
    height: usize,
}

impl Image<'_> {
    /// Copies the window with this corner, which may lie partly or wholly outside the image.
    #[inline(never)]
    fn gather(self, left: isize, top: isize, stride: usize, window: &mut [f32]) {
        let first = (-left).clamp(0, stride as isize) as usize;
        let last = (self.width as isize - left).clamp(first as isize, stride as isize) as usize;
        for (y, line) in (top..).zip(window.chunks_exact_mut(stride)) {
            let Some(y) = self.edge.resolve(y, self.height) else {
                line.fill(0.0);
                continue;
            };
            let row = &self.source[y * self.width..][..self.width];
            line[first..last].copy_from_slice(&row[left.max(0) as usize..][..last - first]);
            for column in (0..first).chain(last..stride) {
                line[column] = self.edge.resolve(left + column as isize, self.width).map_or(0.0, |x| row[x]);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Filter<'a> {
    radius: usize,
    /// Exactly `(2 * radius + 1)^2`.
    weights: &'a [f32],
    image: Image<'a>,
}

#[derive(Default)]
struct Scratch {
    window: Vec<f32>,
    strip: Vec<f32>,
}

/// The columns that are computed aside and then copied, where tiles cannot go straight to the target. It is a multiple
/// of every tile's width.
const STRIP: usize = 256;
/// Keeps a strip's rows from sharing cache sets.
const STRIP_STRIDE: usize = STRIP + CACHE_LINE;
/// In floats.
const CACHE_LINE: usize = 16;
/// How many floats to the right of a tile its rows are prefetched.
const AHEAD: usize = 5 * CACHE_LINE;

impl Filter<'_> {
    #[inline(always)]
    fn part<S: Simd>(self, simd: S, part: Part, target: &mut [f32]) {
        let (columns, mut y, mut scratch) = (part.x(), part.y().start, Scratch::default());
        // A single weight has nothing to share between rows.
        let banded = if self.radius == 0 { 0 } else { part.y().len() / 4 * 4 };
        let (bands, rows) = target.split_at_mut(banded * columns.len());
        for band in bands.chunks_exact_mut(4 * columns.len()) {
            self.band::<S, 4, 2>(simd, columns.clone(), y, band, &mut scratch);
            y += 4;
        }
        for row in rows.chunks_exact_mut(columns.len()) {
            self.band::<S, 1, 4>(simd, columns.clone(), y, row, &mut scratch);
            y += 1;
        }
    }

    /// Computes these columns of the `ROWS` rows from `y` on, in tiles that are `VECTORS` wide.
    #[inline(always)]
    fn band<S: Simd, const ROWS: usize, const VECTORS: usize>(
        self,
        simd: S,
        columns: Range<usize>,
        y: usize,
        band: &mut [f32],
        scratch: &mut Scratch,
    ) {
        let Self { radius, image: Image { source, width, height, .. }, .. } = self;
        let (tile_width, band_width) = (VECTORS * S::F32_LANES, columns.len());
        let rows_inside = y >= radius && y + ROWS + radius <= height;
        let collides = collide(&source[y * width + columns.start..], band);
        for first in (0..band_width).step_by(STRIP) {
            let count = STRIP.min(band_width - first);
            let staged = collides || count % tile_width != 0;
            if staged {
                scratch.strip.resize(ROWS * STRIP_STRIDE, 0.0);
            }
            for offset in (first..first + count).step_by(tile_width) {
                let x = columns.start + offset;
                let (input, stride) = if rows_inside && x >= radius && x + tile_width + radius <= width {
                    (&source[(y - radius) * width + x - radius..], width)
                } else {
                    let (stride, window) = (tile_width + 2 * radius, &mut scratch.window);
                    window.resize(stride * (ROWS + 2 * radius), 0.0);
                    self.image.gather(x as isize - radius as isize, y as isize - radius as isize, stride, window);
                    (&window[..], stride)
                };
                // A band is more streams than the CPU's own prefetcher keeps up with. Its upper lines are cached.
                for row in 0..ROWS {
                    for ahead in (AHEAD..AHEAD + tile_width).step_by(CACHE_LINE) {
                        vector::prefetch(input.as_ptr().wrapping_add((2 * radius + row) * stride + ahead));
                        // Moved off the source's cache sets, which are full.
                        let shift = if collides { STRIP / 2 } else { 0 };
                        vector::prefetch(band.as_ptr().wrapping_add(row * band_width + offset + ahead + shift));
                    }
                }
                let (output, output_stride) = match staged {
                    true => (&mut scratch.strip[offset - first..], STRIP_STRIDE),
                    false => (&mut band[offset..], band_width),
                };
                self.tile::<S, ROWS, VECTORS>(simd, input, stride, output, output_stride);
            }
            if staged {
                for (row, computed) in band.chunks_exact_mut(band_width).zip(scratch.strip.chunks_exact(STRIP_STRIDE)) {
                    row[first..first + count].copy_from_slice(&computed[..count]);
                }
            }
        }
    }

    /// `input` starts at the corner of the tile's window.
    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
        self,
        simd: S,
        input: &[f32],
        stride: usize,
        output: &mut [f32],
        output_stride: usize,
    ) {
        let (side, tile_width) = (2 * self.radius + 1, VECTORS * S::F32_LANES);
        assert!(side >= ROWS - 1 && input.len() >= (ROWS + side - 2) * stride + tile_width + side - 1);
        assert!(output.len() >= (ROWS - 1) * output_stride + tile_width);
        // SAFETY: the assertions cover the last load and the last store, and there are `side * side` weights.
        unsafe {
            let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
            // Adds these columns of one line of the window to the rows that it has weights for.
            macro_rules! add_line {
                ($line:expr, $columns:expr, |$row:pat_param| $has_weights:expr) => {
                    for column in $columns {
                        let from = input.as_ptr().add($line * stride + column);
                        for vector in 0..VECTORS {
                            let value = from.cast::<S::f32s>().add(vector).read_unaligned();
                            for (row, sums) in sums.iter_mut().enumerate() {
                                let $row = row;
                                if $has_weights {
                                    let weight = *self.weights.get_unchecked(($line - row) * side + column);
                                    sums[vector] = add_product(simd, sums[vector], simd.splat_f32s(weight), value);
                                }
                            }
                        }
                    }
                };
            }
            macro_rules! add_columns {
                ($columns:expr) => {
                    for line in 0..ROWS - 1 {
                        add_line!(line, $columns, |row| row <= line);
                    }
                    for line in ROWS - 1..side {
                        add_line!(line, $columns, |_| true);
                    }
                    for past in 0..ROWS - 1 {
                        add_line!(side + past, $columns, |row| row > past);
                    }
                };
            }
            // Column by column, each weight is loaded once. But a tall window does not stay in the first-level cache
            // between columns if the image's width is a power of two, so that one is read line by line.
            if self.radius <= 3 {
                for column in 0..side {
                    add_columns!([column]);
                }
            } else {
                add_columns!(0..side);
            }
            for (row, sums) in sums.iter().enumerate() {
                for (vector, sum) in sums.iter().enumerate() {
                    output.as_mut_ptr().add(row * output_stride).cast::<S::f32s>().add(vector).write_unaligned(*sum);
                }
            }
        }
    }
}

/// Whether the two start at about the same place in their pages, as two large Java arrays do. A CPU tells addresses
/// apart by that place first, so each tile's loads would wait for the last tile's stores.
fn collide(source: &[f32], target: &[f32]) -> bool {
    const PAGE: usize = 4096;
    const NEAR: usize = 192;
    target.as_ptr().addr().wrapping_sub(source.as_ptr().addr()).wrapping_add(NEAR) % PAGE < 2 * NEAR
}
