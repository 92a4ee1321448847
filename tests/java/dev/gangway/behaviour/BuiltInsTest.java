package dev.gangway.behaviour;

import static dev.gangway.SpecializationKind.GENERIC;
import static dev.gangway.SpecializationKind.POLYMORPHIC;
import static dev.gangway.SpecializationKind.SPECIALIZED;
import static dev.gangway.SpecializationKind.UNINITIALIZED;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.Kernels.Edge;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** The built-in kernels against plain Java. Small whole numbers keep every sum exact, in any order. */
class BuiltInsTest {
    private static final int SPARE = 5;
    private static final int[] LENGTHS = {0, 1, 7, 64, 1009, TestDevices.size(300_007, 2053)};

    private final Random random = new Random(3);

    /** Longer than asked for, so that a write past the end shows. */
    private float[] values(int length) {
        float[] values = new float[length + SPARE];
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextInt(9) - 4;
        }
        return values;
    }

    private static Var exactly(float[] values) {
        return Var.of(values).section(0, values.length - SPARE);
    }

    @OnEveryDevice
    void saxpy(CommandQueue queue) {
        for (int n : LENGTHS) {
            float[] x = values(n);
            float[] y = values(n);
            float[] expected = y.clone();
            for (int i = 0; i < n; i++) {
                expected[i] += 2.5f * x[i];
            }
            queue.launch(Kernels.SAXPY, Range.of(n), 2.5f, exactly(x), y);
            assertArrayEquals(expected, y, 0, "n = " + n);
        }
    }

    @OnEveryDevice
    void sdot(CommandQueue queue) {
        for (int n : LENGTHS) {
            float[] x = values(n);
            float[] y = values(n);
            float[] sum = {7};
            queue.launch(Kernels.SDOT, Range.of(n), exactly(x), y, Var.of(sum).reduce(Reduction.SUM));
            assertEquals(7 + IntStream.range(0, n).mapToDouble(i -> x[i] * y[i]).sum(), sum[0], 0, "n = " + n);
        }
    }

    @OnEveryDevice
    void sdotStaysAccurateOverManyTerms(CommandQueue queue) {
        float[] x = new float[TestDevices.size(4_000_000, 2000)];
        Arrays.fill(x, 0.1f);
        float[] sum = {0};
        queue.launch(Kernels.SDOT, Range.of(x.length), x, x, Var.of(sum).reduce(Reduction.SUM));
        assertEquals(1, sum[0] / (0.01 * x.length), 1e-4);
    }

    @OnEveryDevice
    void sgemm(CommandQueue queue) {
        int[] large = TestDevices.small() ? new int[] {67, 5, 19} : new int[] {257, 131, 263};
        for (int[] size : new int[][] {{0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 1, 1}, {1, 37, 5}, {37, 1, 5},
            {16, 16, 16}, large}) {
            int n = size[0];
            int m = size[1];
            int k = size[2];
            float[] a = values(m * k);
            float[] b = values(k * n);
            float[] c = values(m * n);
            float[] expected = c.clone();
            for (int i = 0; i < m * n; i++) {
                float sum = 0;
                for (int p = 0; p < k; p++) {
                    sum += a[i / n * k + p] * b[p * n + i % n];
                }
                expected[i] = 0.5f * sum - 2 * c[i];
            }
            queue.launch(Kernels.SGEMM, Range.of(n, m), k, 0.5f, exactly(a), exactly(b), -2f, c);
            assertArrayEquals(expected, c, 0, Arrays.toString(size));
        }
    }

    /** A GPU takes its largest tiles only if there are enough for all its units, and wide loads only if aligned. */
    @OnEveryDevice
    void sgemmOnALargeResultAtAnyAlignment(CommandQueue queue) {
        int n = TestDevices.size(2052, 132);
        int k = TestDevices.size(20, 4);
        float[] factors = values(2 * n * k);
        float[] c = values(n * n);
        queue.enter(Var.of(factors).copyIn());
        for (int offset : new int[] {0, 1}) {
            float[] expected = c.clone();
            for (int i = 0; i < n * n; i++) {
                for (int p = 0; p < k; p++) {
                    expected[i] += factors[offset + i / n * k + p] * factors[n * k + p * n + i % n];
                }
            }
            queue.launch(Kernels.SGEMM, Range.of(n, n), k, 1f, Var.of(factors).section(offset, n * k),
                    Var.of(factors).section(n * k, n * k), 1f, c);
            assertArrayEquals(expected, c, 0, "offset " + offset);
        }
        queue.exit(Var.of(factors).delete());
    }

    @OnEveryDevice
    void sgemmWithABetaOfZeroIgnoresWhatWasThere(CommandQueue queue) {
        float[] c = {Float.NaN, Float.POSITIVE_INFINITY};
        queue.launch(Kernels.SGEMM, Range.of(2, 1), 1, 1f, new float[] {3}, new float[] {4, 5}, 0f, c);
        assertArrayEquals(new float[] {12, 15}, c);
    }

    private static int place(Edge edge, int at, int size) {
        return switch (edge) {
            case CLAMP -> Math.max(0, Math.min(size - 1, at));
            case WRAP -> Math.floorMod(at, size);
            case ZERO -> at >= 0 && at < size ? at : -1;
        };
    }

    private void assertConvolves(CommandQueue queue, Kernel kernel, int width, int height, int radius, Edge edge) {
        int side = 2 * radius + 1;
        float[] weights = values(side * side);
        float[] source = values(width * height);
        float[] target = values(width * height);
        float[] expected = target.clone();
        for (int i = 0; i < width * height; i++) {
            expected[i] = 0;
            for (int tap = 0; tap < side * side; tap++) {
                int x = place(edge, i % width + tap % side - radius, width);
                int y = place(edge, i / width + tap / side - radius, height);
                expected[i] += x < 0 || y < 0 ? 0 : weights[tap] * source[y * width + x];
            }
        }
        queue.launch(kernel, Range.of(width, height), radius, edge, exactly(weights), exactly(source), target);
        assertArrayEquals(expected, target, 0, width + " x " + height + ", radius " + radius + ", " + edge);
    }

    private void assertConvolvesEverySize(CommandQueue queue, Kernel kernel, int radius, Edge edge) {
        int[] large = TestDevices.small() ? new int[] {19, 9} : new int[] {211, 67};
        for (int[] size : new int[][] {{0, 3}, {1, 1}, {2, 3}, {1, 17}, {17, 1}, large}) {
            assertConvolves(queue, kernel, size[0], size[1], radius, edge);
        }
    }

    @OnEveryDevice
    void convolveInItsGeneralBody(CommandQueue queue) {
        Kernel general = Kernels.CONVOLVE.specializeOn();
        for (Edge edge : Edge.values()) {
            for (int radius : new int[] {0, 1, 4}) {
                assertConvolvesEverySize(queue, general, radius, edge);
            }
        }
        assertEquals(GENERIC, general.specialization(queue.device()));
    }

    @OnEveryDevice
    void convolveInItsVariants(Device device, CommandQueue queue) {
        Kernel kernel = Kernels.CONVOLVE.specializeOn("radius", "edge");
        for (Edge edge : Edge.values()) {
            for (int radius = 1; radius <= 3; radius++) {
                // OpenCL builds each variant, so it gets one radius for each edge.
                if (device.isHost() || radius == edge.ordinal() + 1) {
                    assertConvolvesEverySize(queue, kernel, radius, edge);
                }
            }
        }
        assertEquals(POLYMORPHIC, kernel.specialization(device));
    }

    @OnEveryDevice
    void convolvePassesThroughAllFourStates(Device device, CommandQueue queue) {
        Kernel kernel = Kernels.CONVOLVE.variantLimit(2);
        assertEquals(UNINITIALIZED, kernel.specialization(device));
        assertConvolves(queue, kernel, 5, 4, 1, Edge.CLAMP);
        assertEquals(SPECIALIZED, kernel.specialization(device));
        assertConvolves(queue, kernel, 5, 4, 2, Edge.WRAP);
        assertEquals(POLYMORPHIC, kernel.specialization(device));
        assertConvolves(queue, kernel, 5, 4, 9, Edge.WRAP);
        assertEquals(GENERIC, kernel.specialization(device));
    }

    @OnEveryDevice
    void builtInsWorkInPlaceOnSectionsOfPresentData(CommandQueue queue) {
        float[] data = {9, 1, 2, 3, 4, 9};
        Var square = Var.of(data).section(1, 4);
        float[] sum = {0};
        queue.enter(Var.of(data).copyIn());
        queue.launch(Kernels.SAXPY, Range.of(4), 1f, square, square);
        queue.launch(Kernels.SGEMM, Range.of(2, 2), 2, 0.25f, square, square, 0f, square);
        float[] fromTheLeft = {0, 0, 0, 1, 0, 0, 0, 0, 0};
        queue.launch(Kernels.CONVOLVE.specializeOn(), Range.of(2, 2), 1, Edge.WRAP, fromTheLeft, square, square);
        queue.launch(Kernels.SDOT, Range.of(4), square, square, Var.of(sum).reduce(Reduction.SUM));
        queue.exit(Var.of(data).copyOut());
        assertArrayEquals(new float[] {9, 10, 7, 22, 15, 9}, data);
        assertEquals(100 + 49 + 484 + 225, sum[0]);
    }

    @OnEveryDevice
    void aGroupChangesNoResult(CommandQueue queue) {
        float[] x = {1, 2, 3, 4, 5, 6};
        float[] y = new float[6];
        float[] sum = {0};
        queue.launch(Kernels.SAXPY, Range.of(6).group(3), 2f, x, y);
        queue.launch(Kernels.SDOT, Range.of(6).group(3), x, y, Var.of(sum).reduce(Reduction.SUM));
        queue.launch(Kernels.SGEMM, Range.of(3, 2).group(3, 1), 1, 1f, x, x, 1f, y);
        assertArrayEquals(new float[] {3, 6, 9, 10, 14, 18}, y);
        assertEquals(182, sum[0]);
    }

    /** Each array in turn is one element too short. */
    private static void assertChecksLengths(CommandQueue queue, Kernel kernel, Range range, Object... arguments) {
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof float[] array) {
                Object[] shortened = arguments.clone();
                shortened[i] = Var.of(array).section(1, array.length - 1);
                refused(IllegalArgumentException.class, () -> queue.launch(kernel, range, shortened),
                        array.length, array.length - 1);
            }
        }
    }

    @OnEveryDevice
    void everyArraysLengthIsChecked(CommandQueue queue) {
        assertChecksLengths(queue, Kernels.SAXPY, Range.of(77), 1f, new float[77], new float[77]);
        assertChecksLengths(queue, Kernels.SDOT, Range.of(77), new float[77], new float[77],
                Var.of(new float[1]).reduce(Reduction.SUM));
        assertChecksLengths(queue, Kernels.SGEMM, Range.of(5, 7), 11, 1f, new float[77], new float[55], 1f,
                new float[35]);
        assertChecksLengths(queue, Kernels.CONVOLVE, Range.of(11, 7), 2, Edge.ZERO, new float[25], new float[77],
                new float[77]);
        assertEquals(0, queue.stats().launches());
    }

    @OnEveryDevice
    void negativeAndOverflowingSizesAreRefused(CommandQueue queue) {
        float[] in = new float[16];
        float[] out = new float[16];
        for (int size : new int[] {-1, Integer.MIN_VALUE, Integer.MAX_VALUE, 1 << 30, 32_768}) {
            refused(IllegalArgumentException.class,
                    () -> queue.launch(Kernels.SGEMM, Range.of(4, 4), size, 1f, in, in, 1f, out));
            refused(IllegalArgumentException.class,
                    () -> queue.launch(Kernels.CONVOLVE, Range.of(4, 4), size, Edge.WRAP, in, in, out));
        }
        for (Range range : List.of(Range.of((1L << 32) + 1), Range.of(1L << 62), Range.of(4, 8), Range.of(4, 4, 2))) {
            refused(IllegalArgumentException.class, () -> queue.launch(Kernels.SAXPY, range, 1f, in, out));
            refused(IllegalArgumentException.class, () -> queue.launch(Kernels.SGEMM, range, 1, 1f, in, in, 1f, out));
            refused(IllegalArgumentException.class,
                    () -> queue.launch(Kernels.CONVOLVE, range, 0, Edge.WRAP, in, in, out));
        }
    }
}
