package dev.gangway.behaviour;

import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.QueueStats;
import dev.gangway.Var;
import dev.gangway.library.Activation;
import dev.gangway.library.Blas;
import dev.gangway.library.Layers;
import dev.gangway.library.Matrix;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.nio.FloatBuffer;
import java.util.Random;
import java.util.stream.IntStream;

/** Products against sums of doubles, and the rules for matrices that the whole library shares. */
class LibraryProductTest {
    private static final int CASES = TestDevices.size(60, 6);
    private static final int[] SIDES = TestDevices.small() ? new int[] {0, 1, 3, 8, 17}
            : new int[] {0, 1, 1, 2, 7, 16, 33, 64, 128, 131, 260};

    private static int side(Random random) {
        return SIDES[random.nextInt(SIDES.length)];
    }

    private static void multiplyAtRandom(CommandQueue queue, Class<?> type, double tolerance) {
        Random random = new Random(1);
        for (int round = 0; round < CASES; round++) {
            int count = round % 4 == 0 ? random.nextInt(4) : 1;
            int k = side(random);
            double alpha = random.nextInt(5) - 1.5;
            double beta = random.nextInt(3) - 1;
            try (Operand a = new Operand(queue, random, type, random::nextGaussian, count, side(random), k);
                    Operand b = new Operand(queue, random, type, random::nextGaussian, count, k, side(random));
                    Operand c = new Operand(queue, random, type, beta == 0 ? () -> Double.NaN : random::nextGaussian,
                            count, a.rows, b.columns)) {
                Blas.gemm(queue, alpha, a.matrix(), b.matrix(), beta, c.matrix());
                c.check(a + " by " + b, tolerance, (z, y, x) -> (beta == 0 ? 0 : beta * c.get(z, y, x))
                        + alpha * IntStream.range(0, k).mapToDouble(i -> a.get(z, y, i) * b.get(z, i, x)).sum());
            }
        }
    }

    @OnEveryDevice
    void floats(CommandQueue queue) {
        multiplyAtRandom(queue, float.class, 2e-4);
    }

    @OnEveryDevice
    void doubles(CommandQueue queue) {
        assumeTrue(queue.device().supportsDoubles(), "the device has no doubles");
        multiplyAtRandom(queue, double.class, 1e-12);
    }

    @OnEveryDevice
    void longVectorsAreSummedInPieces(CommandQueue queue) {
        Random random = new Random(13);
        for (int round = 0; round < TestDevices.size(16, 0); round++) {
            int k = round < 4 ? 8192 : 4096 + random.nextInt(9000);
            int[] sides = {round % 2 == 0 ? 1 : 5, round % 2 == 0 ? 1 + round : 1};
            try (Operand a = new Operand(queue, random, float.class, () -> random.nextInt(5), 1, sides[0], k);
                    Operand b = new Operand(queue, random, float.class, () -> random.nextInt(5), 1, k, sides[1]);
                    Operand c = new Operand(queue, random, float.class, () -> 3, 1, a.rows, b.columns)) {
                Blas.gemm(queue, 2, a.matrix(), b.matrix(), -1, c.matrix());
                c.check(a + " by " + b, 0, (z, y, x) ->
                        2 * IntStream.range(0, k).mapToDouble(i -> a.get(z, y, i) * b.get(z, i, x)).sum() - 3);
            }
        }
    }

    /** By its series, which has no terms that cancel. */
    private static double erf(double x) {
        double sum = 0;
        double term = x;
        for (int n = 1; Math.abs(x) < 6 && n < 300; n++) {
            sum += term;
            term *= 2 * x * x / (2 * n + 1);
        }
        return Math.abs(x) < 6 ? sum * Math.exp(-x * x) * 2 / Math.sqrt(Math.PI) : Math.signum(x);
    }

    private static double apply(Activation activation, double x) {
        boolean vanishes = x == Double.NEGATIVE_INFINITY;
        return switch (activation) {
            case NONE -> x;
            case RELU -> Math.max(x, 0);
            case GELU -> vanishes ? 0 : x * (1 + erf(x / Math.sqrt(2))) / 2;
            case SILU -> vanishes ? 0 : x / (1 + Math.exp(-x));
            case TANH -> Math.tanh(x);
            case SIGMOID -> 1 / (1 + Math.exp(-x));
        };
    }

    @OnEveryDevice
    void linearLayers(CommandQueue queue) {
        Random random = new Random(2);
        for (int round = 0; round < CASES; round++) {
            Activation activation = Activation.values()[round % Activation.values().length];
            int count = round % 5 == 0 ? 2 : 1;
            int k = side(random);
            try (Operand x = new Operand(queue, random, float.class, random::nextGaussian, count, side(random), k);
                    Operand w = new Operand(queue, random, float.class, () -> random.nextGaussian() / 4, count,
                            side(random), k);
                    Operand y = new Operand(queue, random, float.class, () -> Double.NaN, count, x.rows, w.rows)) {
                float[] bias = new float[w.rows];
                boolean hasBias = random.nextBoolean();
                IntStream.range(0, hasBias ? bias.length : 0).forEach(i -> bias[i] = random.nextFloat());
                Layers.linear(queue, x.matrix(), w.matrix(), hasBias ? Var.of(bias) : null, activation, y.matrix());
                y.check(activation.name(), 3e-5, (z, row, column) -> apply(activation, bias[column]
                        + IntStream.range(0, k).mapToDouble(i -> x.get(z, row, i) * w.get(z, column, i)).sum()));
            }
        }
    }

    @OnEveryDevice
    void activationsAreAccurateEverywhere(CommandQueue queue) {
        float[] inputs = new float[TestDevices.size(1001, 21)];
        IntStream.range(0, inputs.length).forEach(i -> inputs[i] = 24f * i / inputs.length - 12);
        float[] special = {Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, 1e30f, -1e30f, 0, 100, -100};
        System.arraycopy(special, 0, inputs, 0, special.length);
        for (Activation activation : Activation.values()) {
            float[] y = new float[inputs.length];
            Layers.linear(queue, Matrix.of(new float[0], 1, 0), Matrix.of(new float[0], y.length, 0), Var.of(inputs),
                    activation, Matrix.of(y, 1, y.length));
            for (int i = 0; i < y.length; i++) {
                float wanted = (float) apply(activation, inputs[i]);
                float tolerance = Float.isFinite(wanted) ? 6e-7f * Math.max(1, Math.abs(wanted)) : 0;
                assertEquals(wanted, y[i], tolerance, activation + " of " + inputs[i]);
            }
        }
    }

    @OnEveryDevice
    void blocksOfOneArrayOverlapOnlyIfTheyShareAnElement(CommandQueue queue) {
        for (boolean isPresent : new boolean[] {false, true}) {
            float[] all = {1, 2, 0, 0, 3, 4, 0, 0};
            Matrix whole = Matrix.of(all, 2, 4);
            Matrix left = whole.block(0, 0, 2, 2);
            DataRegion region = isPresent ? queue.data(Var.of(all).copy()) : queue.data();
            try (region) {
                refused(IllegalArgumentException.class, () -> Blas.gemm(queue, 1, left, left, 0, left), "overlaps");
                refused(IllegalArgumentException.class,
                        () -> Blas.gemm(queue, 1, left, left, 0, whole.block(0, 1, 2, 2)), "`c` overlaps `a`");
                Blas.gemm(queue, 1, left, left.transposed(), 0, whole.block(0, 2, 2, 2));
            }
            assertArrayEquals(new float[] {1, 2, 5, 11, 3, 4, 11, 25}, all);
        }
    }

    @OnEveryDevice
    void headsLieSideBySideAndAStepOfZeroRepeats(CommandQueue queue) {
        float[] x = {1, 2, 3, 4, 5, 6, 7, 8};
        float[] y = new float[8];
        Matrix swap = Matrix.of(new float[] {0, 1, 1, 0}, 2, 2).batch(2, 0);
        Blas.gemm(queue, 1, Matrix.of(x, 2, 4).block(0, 0, 2, 2).batch(2, 2), swap, 0,
                Matrix.of(y, 2, 4).block(0, 0, 2, 2).batch(2, 2));
        assertArrayEquals(new float[] {2, 1, 4, 3, 6, 5, 8, 7}, y);
    }

    @OnEveryDevice
    void presentDataIsNotCopied(CommandQueue queue) {
        float[] a = {1, 2, 3, 4};
        float[] c = new float[4];
        Matrix square = Matrix.of(Var.of(a).present(), 2, 2);
        refused(DataException.class, () -> Blas.gemm(queue, 1, square, square, 0, Matrix.of(c, 2, 2)), "`a`");
        DataRegion region = queue.data(Var.of(a).copyIn(), Var.of(c).copyOut());
        try (region) {
            QueueStats before = queue.stats();
            Blas.gemm(queue, 1, square, square, 0, Matrix.of(c, 2, 2));
            Layers.add(queue, square, Matrix.of(c, 2, 2));
            assertEquals(before.bytesToDevice(), queue.stats().bytesToDevice());
            assertEquals(before.bytesToHost(), queue.stats().bytesToHost());
            assertArrayEquals(new float[4], c);
        }
        assertArrayEquals(new float[] {8, 12, 18, 26}, c);
    }

    @OnEveryDevice
    void badInputIsRefusedAndChangesNothing(CommandQueue queue) {
        float[] out = {7, 7, 7, 7, 7, 7, 7, 7};
        Matrix a = Matrix.of(new float[8], 2, 2);
        Matrix c = Matrix.of(out, 2, 2);
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        refused(bad, () -> Matrix.of(out, 3, 3), "needs 9 elements");
        refused(bad, () -> Matrix.of(out, -1, 3), "negative");
        refused(bad, () -> a.block(1, 0, 2, 1), "outside");
        refused(bad, () -> a.batch(3, 4), "need 12 elements");
        refused(bad, () -> a.batch(2, Long.MAX_VALUE), "elements");
        refused(bad, () -> a.batch(2, 4).batch(1, 0), "batches of batches");
        refused(bad, () -> Blas.gemm(queue, 1, a, a.block(0, 0, 1, 2), 0, c), "`b`", "must be 2 x 2");
        refused(bad, () -> Blas.gemm(queue, 1, a, Matrix.of(new double[4], 2, 2), 0, c), "`b` must hold float");
        refused(bad, () -> Blas.gemm(queue, 1, Matrix.of(new byte[4], 2, 2), a, 0, c), "float or double");
        refused(bad, () -> Blas.gemm(queue, 1, a.batch(2, 4), a, 0, c.batch(2, 4)), "batch(2, 0)");
        refused(bad, () -> Blas.gemm(queue, 1, a.batch(2, 4), a.batch(2, 0), 0, c.batch(2, 3)), "overlap");
        refused(bad, () -> Layers.linear(queue, a, a, Var.of(new float[3]), Activation.NONE, c), "`bias` has 3");
        refused(bad, () -> Layers.linear(queue, a, a, Var.of(out).section(0, 2), Activation.NONE, c), "overlaps");
        refused(bad, () -> Layers.normalize(queue, Matrix.of(Var.local(float.class, 4), 2, 2)), "`x`");
        refused(RuntimeException.class,
                () -> Layers.normalize(queue, Matrix.of(Var.of(FloatBuffer.wrap(out).asReadOnlyBuffer()), 2, 2)));
        refused(NullPointerException.class, () -> Blas.gemm(null, 1, a, a, 0, c), "queue");
        assertArrayEquals(new float[] {7, 7, 7, 7, 7, 7, 7, 7}, out);
    }
}
