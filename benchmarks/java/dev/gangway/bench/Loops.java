package dev.gangway.bench;

import java.util.Arrays;

/** The kernels as plain Java loops. */
final class Loops {
    private Loops() {
    }

    static void saxpy(float a, float[] x, float[] y) {
        for (int i = 0; i < y.length; i++) {
            y[i] += a * x[i];
        }
    }

    static float sdot(float[] x, float[] y) {
        float sum = 0;
        for (int i = 0; i < x.length; i++) {
            sum += x[i] * y[i];
        }
        return sum;
    }

    /** Row i of the product of two square matrices, in the order i-k-j. */
    static void sgemmRow(int n, float[] a, float[] b, float[] c, int i) {
        Arrays.fill(c, i * n, (i + 1) * n, 0);
        for (int k = 0; k < n; k++) {
            float factor = a[i * n + k];
            for (int j = 0; j < n; j++) {
                c[i * n + j] += factor * b[k * n + j];
            }
        }
    }

    /** Some columns of row y of a square image, with clamped edges. */
    static void convolve(int side, int radius, float[] weights, float[] source, float[] target, int y, int from,
            int to) {
        for (int x = from; x < to; x++) {
            boolean inside = x >= radius && x < side - radius;
            float sum = 0;
            int tap = 0;
            for (int j = -radius; j <= radius; j++) {
                int row = clamp(y + j, side) * side;
                for (int i = -radius; i <= radius; i++) {
                    sum += weights[tap++] * source[row + (inside ? x + i : clamp(x + i, side))];
                }
            }
            target[y * side + x] = sum;
        }
    }

    /** A whole row, one weight at a time. The inner loop is long, so the JIT compiles it several times better. */
    static void convolveByTaps(int side, int radius, float[] weights, float[] source, float[] target, int y) {
        int to = y * side;
        int tap = 0;
        Arrays.fill(target, to, to + side, 0);
        for (int j = -radius; j <= radius; j++) {
            for (int i = -radius; i <= radius; i++) {
                float weight = weights[tap++];
                int from = clamp(y + j, side) * side + i;
                for (int x = radius; x < side - radius; x++) {
                    target[to + x] += weight * source[from + x];
                }
            }
        }
        convolve(side, radius, weights, source, target, y, 0, radius);
        convolve(side, radius, weights, source, target, y, side - radius, side);
    }

    static int clamp(int index, int size) {
        return Math.min(Math.max(index, 0), size - 1);
    }
}
