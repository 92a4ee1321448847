package dev.gangway.bench;

import dev.gangway.Range;
import java.util.List;

/** The arguments of one of the six kernels of benchmarks/portable. */
record PortableInputs(int n, int width, int[] ints, float[] a, float[] b, float[] out) {
    static final List<String> NAMES = List.of("mandelbrot", "nbody", "options", "sobel", "kmeans", "sparse");
    private static final int CENTRES = 32;

    /** A GPU needs a {@code scale} above 1 to be busy. */
    static PortableInputs of(String name, int scale) {
        int side = 1024 * scale;
        int bodies = 4096 * scale;
        int rows = (1 << 17) * scale;
        return switch (name) {
            case "mandelbrot" -> shaped(256 * scale * scale, 1024, 1024, 1, 1);
            case "nbody" -> shaped(bodies, bodies, 1, 4 * bodies, 1);
            case "options" -> shaped(0, side * side, 1, side * side, side * side);
            case "sobel" -> shaped(side, side, side, side * side, 1);
            case "kmeans" -> shaped(16, rows, 1, 16 * rows, 16 * CENTRES);
            default -> sparse(shaped(rows + 1, rows, 1, 32 * rows, rows));
        };
    }

    private static PortableInputs shaped(int n, int width, int height, int first, int second) {
        return new PortableInputs(n, width, new int[] {CENTRES}, Inputs.fractions(1, first),
                Inputs.fractions(2, second), new float[width * height]);
    }

    private static PortableInputs sparse(PortableInputs dense) {
        int rows = dense.width;
        int[] ints = new int[dense.n + dense.a.length];
        for (int row = 0; row < rows; row++) {
            ints[row + 1] = ints[row] + 1 + (int) (31 * Inputs.fraction(3, row));
        }
        for (int j = 0; j < dense.a.length; j++) {
            ints[dense.n + j] = (int) (rows * Inputs.fraction(4, j));
        }
        return new PortableInputs(dense.n, rows, ints, dense.a, dense.b, dense.out);
    }

    Range range() {
        return out.length > width ? Range.of(width, out.length / width) : Range.of(width);
    }
}
