package dev.gangway.behaviour;

import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.KernelException;
import dev.gangway.Var;
import dev.gangway.library.Layers;
import dev.gangway.library.Matrix;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.util.Arrays;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** The layers that work row by row, against their formulas in doubles. */
class LibraryLayersTest {
    private static final int[] WIDTHS = {0, 1, 5, 16, 33, 129, TestDevices.size(384, 2), TestDevices.size(700, 3)};
    private static final float MASKED = Float.NEGATIVE_INFINITY;

    private static void atRandom(CommandQueue queue, BiConsumer<Random, Operand> test) {
        Random random = new Random(3);
        for (int round = 0; round < TestDevices.size(3, 1) * WIDTHS.length; round++) {
            int count = round % 3 == 0 ? random.nextInt(4) : 1;
            try (Operand x = new Operand(queue, random, float.class, () -> 3 * random.nextGaussian(), count,
                    1 + random.nextInt(TestDevices.size(9, 2)), WIDTHS[round % WIDTHS.length])) {
                test.accept(random, x);
            }
        }
    }

    /** Of the same shape, or one row for each matrix, or one for all. */
    private static Operand beside(CommandQueue queue, Random random, Operand x) {
        int kind = random.nextInt(3);
        return new Operand(queue, random, float.class, () -> random.nextInt(4) == 0 ? MASKED : random.nextGaussian(),
                kind == 2 ? 1 : x.count, kind == 0 ? x.rows : 1, x.columns);
    }

    private static double[] softmax(double[] row) {
        double top = Arrays.stream(row).max().orElse(0);
        double total = Arrays.stream(row).map(value -> Math.exp(value - top)).sum();
        return Arrays.stream(row).map(value -> top == MASKED ? 0 : Math.exp(value - top) / total).toArray();
    }

    @OnEveryDevice
    void add(CommandQueue queue) {
        atRandom(queue, (random, y) -> {
            try (Operand x = beside(queue, random, y)) {
                Layers.add(queue, x.matrix(), y.matrix());
                y.check("add", 0, (z, row, i) -> (float) (y.get(z, row, i) + x.get(z % x.count, row % x.rows, i)));
            }
        });
    }

    @OnEveryDevice
    void softmax(CommandQueue queue) {
        atRandom(queue, (random, x) -> {
            try (Operand mask = beside(queue, random, x)) {
                boolean isMasked = random.nextBoolean();
                double scale = random.nextBoolean() ? 0.125 : -2;
                if (isMasked) {
                    Layers.softmax(queue, scale, x.matrix(), mask.matrix());
                } else {
                    Layers.softmax(queue, scale, x.matrix());
                }
                x.checkRows("softmax", 2e-6, (z, row) -> softmax(IntStream.range(0, x.columns).mapToDouble(i ->
                        scale * x.get(z, row, i) + (isMasked ? mask.get(z % mask.count, row % mask.rows, i) : 0))
                        .toArray()));
            }
        });
    }

    @OnEveryDevice
    void normalize(CommandQueue queue) {
        atRandom(queue, (random, x) -> {
            Layers.normalize(queue, x.matrix());
            x.checkRows("normalize", 5e-7, (z, row) -> {
                double length = Math.sqrt(Arrays.stream(x.row(z, row)).map(value -> value * value).sum());
                return Arrays.stream(x.row(z, row)).map(value -> value / length).toArray();
            });
        });
    }

    @OnEveryDevice
    void layerNormAlsoFarFromZero(CommandQueue queue) {
        atRandom(queue, (random, x) -> {
            float[] gain = new float[x.columns];
            float[] bias = new float[x.columns];
            for (int i = 0; i < x.columns; i++) {
                gain[i] = random.nextFloat() + 0.5f;
                bias[i] = random.nextFloat();
                if (x.count > 0) {
                    x.set(0, 0, i, x.get(0, 0, i) + 1e5);
                }
            }
            Layers.layerNorm(queue, x.matrix(), Var.of(gain), Var.of(bias), 1e-5);
            x.checkRows("layerNorm", 3e-6, (z, row) -> {
                double[] old = x.row(z, row);
                double mean = Arrays.stream(old).average().orElse(0);
                double variance = Arrays.stream(old).map(value -> (value - mean) * (value - mean)).average().orElse(0);
                return IntStream.range(0, old.length)
                        .mapToDouble(i -> (old[i] - mean) / Math.sqrt(variance + 1e-5) * gain[i] + bias[i]).toArray();
            });
        });
    }

    @OnEveryDevice
    void gather(CommandQueue queue) {
        atRandom(queue, (random, target) -> {
            int[] rows = random.ints(target.rows * (random.nextBoolean() ? target.count : 1), 0, 5).toArray();
            try (Operand table = new Operand(queue, random, float.class, random::nextGaussian, target.count, 5,
                    target.columns)) {
                Layers.gather(queue, table.matrix(), Var.of(rows), target.matrix());
                target.check("gather", 0, (z, row, i) -> table.get(z, rows[(z * target.rows + row) % rows.length], i));
            }
        });
    }

    @OnEveryDevice
    void extremeRows(CommandQueue queue) {
        float[] scores = {MASKED, MASKED, 3e38f, 3e38f, -1000, MASKED, Float.NaN, 1, Float.NaN, MASKED};
        Layers.softmax(queue, 1, Matrix.of(scores, 5, 2));
        assertArrayEquals(new float[] {0, 0, 0.5f, 0.5f, 1, 0, Float.NaN, Float.NaN, Float.NaN, Float.NaN}, scores,
                1e-6f);
        float[] vectors = {0, 0, 3e30f, -4e30f, 3e-30f, 4e-30f, Float.NaN, 1};
        Layers.normalize(queue, Matrix.of(vectors, 4, 2));
        assertArrayEquals(new float[] {0, 0, 0.6f, -0.8f, 0.6f, 0.8f, Float.NaN, Float.NaN}, vectors, 1e-6f);
    }

    @OnEveryDevice
    void badInputIsRefusedAndChangesNothing(CommandQueue queue) {
        float[] out = {7, 7, 7, 7};
        Matrix x = Matrix.of(out, 2, 2);
        Matrix table = Matrix.of(new float[6], 3, 2);
        Var two = Var.of(new float[2]);
        int[] outside = {0, 3};
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        refused(bad, () -> Layers.add(queue, table, x), "must be 2 x 2");
        refused(bad, () -> Layers.add(queue, x.block(0, 0, 1, 2), x), "overlaps");
        refused(bad, () -> Layers.softmax(queue, 1, Matrix.of(new double[4], 2, 2)), "must hold float");
        refused(bad, () -> Layers.layerNorm(queue, x, two, Var.of(new float[3]), 0), "`bias` has 3");
        refused(bad, () -> Layers.layerNorm(queue, x, two, two, -1), "epsilon");
        refused(bad, () -> Layers.gather(queue, table, Var.of(new int[3]), x), "`rows` has 3");
        refused(bad, () -> Layers.gather(queue, table, Var.of(outside), x), "the number 3");
        refused(bad, () -> Layers.gather(queue, table, Var.of(new int[] {-1, 0}), x), "the number -1");
        DataRegion region = queue.data(Var.of(outside).copyIn());
        try (region) {
            refused(KernelException.class, () -> Layers.gather(queue, table, Var.of(outside), x), "no row of");
            refused(KernelException.class, queue::finish);
        }
        assertArrayEquals(new float[] {7, 7, 7, 7}, out);
    }
}
