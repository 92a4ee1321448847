package dev.gangway.behaviour;

import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.library.Hits;
import dev.gangway.library.Matrix;
import dev.gangway.library.Metric;
import dev.gangway.library.Search;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** Searches against a sort of all the scores, in doubles. */
class LibrarySearchTest {
    private static final int[] HEIGHTS = {0, 1, 7, TestDevices.size(300, 9), TestDevices.size(2100, 270)};
    private static final int[] LENGTHS = {0, 1, 3, 8, TestDevices.size(37, 9), TestDevices.size(130, 2)};
    private static final int[] QUERIES = {1, 1, 3, 5, TestDevices.size(17, 9), TestDevices.size(140, 0)};

    private static double score(Metric metric, double[] row, double[] query) {
        double[] sums = new double[4];
        for (int i = 0; i < row.length; i++) {
            sums[0] += row[i] * query[i];
            sums[1] += row[i] * row[i];
            sums[2] += query[i] * query[i];
            sums[3] += (row[i] - query[i]) * (row[i] - query[i]);
        }
        return switch (metric) {
            case DOT -> sums[0];
            case COSINE -> sums[1] * sums[2] == 0 ? 0 : sums[0] / Math.sqrt(sums[1] * sums[2]);
            case EUCLIDEAN -> Math.sqrt(sums[3]);
        };
    }

    /** With whole numbers, sums are exact, and so is the order of all but cosines. */
    private static void atRandom(CommandQueue queue, Class<?> type, boolean isWhole, DoubleSupplier values) {
        Random random = new Random(4);
        for (int round = 0; round < TestDevices.size(45, 6); round++) {
            Metric metric = Metric.values()[round % 3];
            int length = LENGTHS[random.nextInt(LENGTHS.length)];
            int k = new int[] {1, 10, 10, TestDevices.size(400, 20)}[random.nextInt(4)];
            try (Operand rows = new Operand(queue, random, type, values, 1, HEIGHTS[round % HEIGHTS.length], length);
                    Operand queries = new Operand(queue, random, type, values, 1,
                            QUERIES[random.nextInt(QUERIES.length)], length)) {
                Hits hits = Search.nearest(queue, metric, rows.matrix(), queries.matrix(), k);
                double[][] all = IntStream.range(0, rows.rows).mapToObj(i -> rows.row(0, i)).toArray(double[][]::new);
                for (int query = 0; query < queries.rows; query++) {
                    double[] own = queries.row(0, query);
                    check(metric + " of " + queries + " in " + rows, metric, isWhole && metric != Metric.COSINE,
                            Arrays.stream(all).mapToDouble(row -> score(metric, row, own)).toArray(), k, hits, query);
                }
            }
        }
    }

    private static void check(String what, Metric metric, boolean isExact, double[] scores, int k, Hits hits,
            int query) {
        double sign = metric == Metric.EUCLIDEAN ? 1 : -1;
        int[] best = IntStream.range(0, scores.length).boxed()
                .sorted(Comparator.comparingDouble(row -> sign * (float) scores[row] + 0.0)).limit(k)
                .mapToInt(row -> row).toArray();
        int[] indices = hits.indices(query);
        float[] found = hits.scores(query);
        assertEquals(best.length, Arrays.stream(indices).distinct().count(), what);
        for (int i = 0; i < best.length; i++) {
            double tolerance = 2e-5 * Math.max(1, Math.abs(scores[best[i]]));
            assertEquals(scores[best[i]], found[i], tolerance, what);
            assertEquals(scores[indices[i]], found[i], tolerance, what);
        }
        if (isExact) {
            assertArrayEquals(best, indices, what);
        }
    }

    @OnEveryDevice
    void floats(CommandQueue queue) {
        atRandom(queue, float.class, false, new Random(5)::nextGaussian);
    }

    @OnEveryDevice
    void floatsWithManyTies(CommandQueue queue) {
        Random random = new Random(6);
        atRandom(queue, float.class, true, () -> random.nextInt(3) - 1);
    }

    @OnEveryDevice
    void bytes(CommandQueue queue) {
        Random random = new Random(7);
        atRandom(queue, byte.class, true, () -> random.nextInt(4) == 0 ? -128 : random.nextInt(256) - 128);
    }

    @OnEveryDevice
    void nanComesLastAndDistancesKeepTheirDigitsFarFromTheOrigin(CommandQueue queue) {
        float far = 1e6f;
        Matrix rows = Matrix.of(new float[] {Float.NaN, far, far + 3, far + 4, Float.POSITIVE_INFINITY, far, far,
            far + 0.125f}, 4, 2);
        for (int count : new int[] {1, 20}) {
            float[] queries = new float[2 * count];
            Arrays.fill(queries, far);
            Hits hits = Search.nearest(queue, Metric.EUCLIDEAN, rows, Matrix.of(queries, count, 2), Integer.MAX_VALUE);
            assertArrayEquals(new int[] {3, 1, 2, 0}, hits.indices(count - 1));
            assertArrayEquals(new float[] {0.125f, 5, Float.POSITIVE_INFINITY, Float.NaN}, hits.scores(0), 1e-6f);
            assertArrayEquals(new int[] {2, 1, 3, 0},
                    Search.nearest(queue, Metric.DOT, rows, Matrix.of(queries, count, 2), 4).indices(0));
        }
    }

    @OnEveryDevice
    void badInputIsRefused(CommandQueue queue) {
        Matrix rows = Matrix.of(new float[8], 2, 2);
        Matrix wide = Matrix.of(new byte[65_537], 1, 65_537);
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        refused(bad, () -> Search.nearest(queue, Metric.DOT, rows, rows, -1), "k must not be negative");
        refused(bad, () -> Search.nearest(queue, Metric.DOT, rows, rows.block(0, 0, 1, 1), 1), "must be 1 x 2");
        refused(bad, () -> Search.nearest(queue, Metric.DOT, rows, Matrix.of(new byte[2], 1, 2), 1), "hold float");
        refused(bad, () -> Search.nearest(queue, Metric.DOT, rows.batch(2, 4), rows, 1), "batches");
        refused(bad, () -> Search.nearest(queue, Metric.DOT, wide, wide, 1), "65536 bytes");
        Hits none = Search.nearest(queue, Metric.DOT, rows, rows, 0);
        assertEquals(0, none.indices(1).length);
        refused(IndexOutOfBoundsException.class, () -> none.scores(2));
    }
}
