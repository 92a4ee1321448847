package dev.gangway.bench;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The six kernels of benchmarks/portable with the Vector API, over whole vectors and, for a picture, whole rows. */
final class VectorKernels {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final int LANES = SPECIES.length();
    private static final FloatVector ONE = FloatVector.broadcast(SPECIES, 1);

    private VectorKernels() {
    }

    static void run(String name, int first, int count, int n, int[] ints, float[] a, float[] b, float[] out) {
        int end = first + count;
        switch (name) {
            case "mandelbrot" -> mandelbrot(first, end, n, out);
            case "nbody" -> nbody(first, end, a, out);
            case "options" -> options(first, end, a, b, out);
            case "sobel" -> sobel(first / n, end / n, n, a, out);
            case "kmeans" -> kmeans(first, end, n, a, b, out);
            default -> sparse(first, end, n, ints, a, b, out);
        }
    }

    /** A loop's vector that starts as a constant object is boxed in every round, so each is made anew. */
    private static FloatVector zero() {
        return FloatVector.zero(SPECIES);
    }

    private static FloatVector load(float[] array, int at) {
        return FloatVector.fromArray(SPECIES, array, at);
    }

    private static void mandelbrot(int first, int end, int limit, float[] out) {
        for (int i = first; i < end; i += LANES) {
            FloatVector cx = zero().addIndex(1).add(i % 1024).mul(3f / 1024).sub(2);
            float cy = (i / 1024) * (3f / 1024) - 1.5f;
            FloatVector x = zero();
            FloatVector y = zero();
            FloatVector count = zero();
            for (int step = 0; step < limit; step++) {
                FloatVector xx = x.mul(x);
                FloatVector yy = y.mul(y);
                VectorMask<Float> inside = xx.add(yy).compare(VectorOperators.LE, 4);
                if (!inside.anyTrue()) {
                    break;
                }
                count = count.add(ONE, inside);
                y = x.add(x).mul(y).add(cy);
                x = xx.sub(yy).add(cx);
            }
            count.intoArray(out, i);
        }
    }

    /** Turns a vector's worth of rows, from {@code row} on, into columns. */
    private static void transpose(float[] rows, int row, int width, float[] columns) {
        for (int lane = 0; lane < LANES; lane++) {
            for (int d = 0; d < width; d++) {
                columns[d * LANES + lane] = rows[(row + lane) * width + d];
            }
        }
    }

    private static void nbody(int first, int end, float[] bodies, float[] out) {
        float[] own = new float[4 * LANES];
        for (int i = first; i < end; i += LANES) {
            transpose(bodies, i, 4, own);
            FloatVector ax = zero();
            FloatVector ay = zero();
            FloatVector az = zero();
            for (int j = 0; j < bodies.length; j += 4) {
                FloatVector dx = load(own, 0).sub(bodies[j]);
                FloatVector dy = load(own, LANES).sub(bodies[j + 1]);
                FloatVector dz = load(own, 2 * LANES).sub(bodies[j + 2]);
                FloatVector square = dx.mul(dx).add(dy.mul(dy)).add(dz.mul(dz)).add(0.01f);
                FloatVector force = FloatVector.broadcast(SPECIES, bodies[j + 3]).div(square.mul(square.sqrt()));
                ax = ax.add(dx.mul(force));
                ay = ay.add(dy.mul(force));
                az = az.add(dz.mul(force));
            }
            ax.abs().add(ay.abs()).add(az.abs()).intoArray(out, i);
        }
    }

    /** In place, and as a pass of its own: one method for all would be past what the JIT inlines. */
    private static void normal(float[] values) {
        for (int i = 0; i < values.length; i += LANES) {
            FloatVector d = load(values, i);
            FloatVector k = ONE.div(d.abs().mul(0.2316419f).add(1));
            FloatVector series = k.mul(1.330274f).sub(1.821256f).mul(k).add(1.781478f).mul(k).sub(0.3565638f).mul(k)
                    .add(0.3193815f).mul(k);
            FloatVector tail = d.mul(-0.5f).mul(d).lanewise(VectorOperators.EXP).mul(0.3989423f).mul(series);
            tail.blend(ONE.sub(tail), d.compare(VectorOperators.GT, 0)).intoArray(values, i);
        }
    }

    private static void options(int first, int end, float[] prices, float[] terms, float[] out) {
        int block = 512;
        float[] both = new float[2 * block];
        for (int start = first; start < end; start += block) {
            for (int i = 0; i < block; i += LANES) {
                FloatVector years = load(terms, start + i).add(0.5f);
                FloatVector spread = years.sqrt().mul(0.3f);
                FloatVector d = load(prices, start + i).add(0.5f).lanewise(VectorOperators.LOG).add(years.mul(0.065f))
                        .div(spread);
                d.intoArray(both, i);
                d.sub(spread).intoArray(both, block + i);
            }
            normal(both);
            for (int i = 0; i < block; i += LANES) {
                FloatVector discount = load(terms, start + i).add(0.5f).mul(-0.02f).lanewise(VectorOperators.EXP);
                load(prices, start + i).add(0.5f).mul(load(both, i)).sub(discount.mul(load(both, block + i)))
                        .intoArray(out, start + i);
            }
        }
    }

    private static void sobel(int top, int bottom, int n, float[] a, float[] out) {
        for (int y = top; y < bottom; y++) {
            int up = Math.max(y - 1, 0) * n;
            int row = y * n;
            int down = Math.min(y + 1, n - 1) * n;
            for (int next = 1; next < n - 1; next += LANES) {
                int x = Math.min(next, n - 1 - LANES);
                FloatVector rising = load(a, up + x + 1).sub(load(a, down + x - 1));
                FloatVector falling = load(a, down + x + 1).sub(load(a, up + x - 1));
                FloatVector gx = load(a, row + x + 1).sub(load(a, row + x - 1)).mul(2).add(falling).add(rising);
                FloatVector gy = load(a, down + x).sub(load(a, up + x)).mul(2).add(falling).sub(rising);
                gx.mul(gx).add(gy.mul(gy)).sqrt().intoArray(out, row + x);
            }
            for (int x = 0; x < n; x += n - 1) {
                int left = Math.max(x - 1, 0);
                int right = Math.min(x + 1, n - 1);
                float rising = a[up + right] - a[down + left];
                float falling = a[down + right] - a[up + left];
                float gx = 2 * (a[row + right] - a[row + left]) + falling + rising;
                float gy = 2 * (a[down + x] - a[up + x]) + falling - rising;
                out[row + x] = (float) Math.sqrt(gx * gx + gy * gy);
            }
        }
    }

    private static void kmeans(int first, int end, int n, float[] points, float[] centres, float[] out) {
        float[] own = new float[n * LANES];
        for (int i = first; i < end; i += LANES) {
            transpose(points, i, n, own);
            FloatVector best = zero();
            FloatVector least = zero().add(Float.POSITIVE_INFINITY);
            for (int centre = 0; centre * n < centres.length; centre++) {
                FloatVector sum = zero();
                for (int d = 0; d < n; d++) {
                    FloatVector gap = load(own, d * LANES).sub(centres[centre * n + d]);
                    sum = sum.add(gap.mul(gap));
                }
                VectorMask<Float> closer = sum.lt(least);
                best = best.blend((float) centre, closer);
                least = least.blend(sum, closer);
            }
            best.intoArray(out, i);
        }
    }

    /** Rows this short gain nothing from gathers, so it is the plain loop. */
    private static void sparse(int first, int end, int columns, int[] ints, float[] values, float[] x, float[] out) {
        for (int row = first; row < end; row++) {
            float sum = 0;
            for (int j = ints[row]; j < ints[row + 1]; j++) {
                sum += values[j] * x[ints[columns + j]];
            }
            out[row] = sum;
        }
    }
}
