package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Var;
import dev.gangway.library.Hits;
import dev.gangway.library.Matrix;
import dev.gangway.library.Metric;
import dev.gangway.library.Search;
import io.github.jbellis.jvector.vector.VectorizationProvider;
import io.github.jbellis.jvector.vector.types.VectorFloat;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.lucene.util.VectorUtil;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** The ten highest dot products of each query. The result is their rows. */
public abstract class Nearest extends Workload {
    static final int LENGTH = 384;
    static final int K = 10;

    @Param("200000")
    public int n;
    @Param("1")
    public int count;
    @Param("false")
    public boolean bytes;
    float[] found;

    /** Whole numbers, so that every side finds the same rows. */
    static byte[] vectors(int seed, int first, int rows) {
        byte[] values = new byte[rows * LENGTH];
        for (int i = 0; i < values.length; i++) {
            values[i] = (byte) (256 * Inputs.fraction(seed, first * LENGTH + i));
        }
        return values;
    }

    static float[] widened(byte[] values) {
        float[] floats = new float[values.length];
        IntStream.range(0, values.length).forEach(i -> floats[i] = values[i]);
        return floats;
    }

    @Override
    protected float[] result() {
        return found;
    }

    public static class Ours extends Nearest {
        private final CommandQueue queue = own(Device.host().newQueue());
        private Matrix rows;
        private Matrix queries;

        @Override
        protected void prepare() {
            Var data = bytes ? Var.of(vectors(1, 0, n)) : Var.of(widened(vectors(1, 0, n)));
            own(queue.data(data.copyIn()));
            rows = Matrix.of(data, n, LENGTH);
            queries = Matrix.of(bytes ? Var.of(vectors(2, 0, count)) : Var.of(widened(vectors(2, 0, count))), count,
                    LENGTH);
        }

        @Benchmark
        @Override
        public void run() {
            Hits hits = Search.nearest(queue, Metric.DOT, rows, queries, K);
            found = new float[count * K];
            for (int query = 0; query < count; query++) {
                int[] indices = hits.indices(query);
                for (int i = 0; i < K; i++) {
                    found[query * K + i] = indices[i];
                }
            }
        }
    }

    /** Each thread reads a row once, and scores it against every query while it is in the cache. */
    public abstract static class Scanning extends Nearest {
        private static final int PARTS = 4 * Machine.THREADS;

        abstract float score(int row, int query);

        final void scan() {
            long[][][] best = new long[PARTS][count][K];
            Machine.inParallel(PARTS, part -> search(n / PARTS * part, n / PARTS * (part + 1), best[part]));
            found = new float[count * K];
            for (int query = 0; query < count; query++) {
                int which = query;
                long[] all = Arrays.stream(best).flatMapToLong(part -> Arrays.stream(part[which])).sorted().toArray();
                for (int i = 0; i < K; i++) {
                    found[query * K + i] = (int) all[i];
                }
            }
        }

        private void search(int first, int end, long[][] best) {
            for (int row = first; row < end; row++) {
                for (int query = 0; query < count; query++) {
                    long entry = (long) -(int) score(row, query) << 32 | row;
                    if (entry < best[query][K - 1]) {
                        best[query][K - 1] = entry;
                        Arrays.sort(best[query]);
                    }
                }
            }
        }

        static void requireVectors(Object implementation) {
            if (!implementation.getClass().getSimpleName().matches("(Panama|Native).*")) {
                throw new IllegalStateException("it does not use the Vector API, but " + implementation.getClass());
            }
        }
    }

    public static class Lucene extends Scanning {
        private byte[][] byteRows;
        private byte[][] byteQueries;
        private float[][] rows;
        private float[][] queries;

        @Override
        protected void prepare() throws ReflectiveOperationException {
            Field implementation = VectorUtil.class.getDeclaredField("IMPL");
            implementation.setAccessible(true);
            requireVectors(implementation.get(null));
            byteRows = IntStream.range(0, n).mapToObj(row -> vectors(1, row, 1)).toArray(byte[][]::new);
            byteQueries = IntStream.range(0, count).mapToObj(row -> vectors(2, row, 1)).toArray(byte[][]::new);
            rows = Arrays.stream(byteRows).limit(bytes ? 0 : n).map(Nearest::widened).toArray(float[][]::new);
            queries = Arrays.stream(byteQueries).map(Nearest::widened).toArray(float[][]::new);
            // A full collection leaves the rows side by side, in their order.
            System.gc();
        }

        @Override
        final float score(int row, int query) {
            return bytes ? VectorUtil.dotProduct(byteRows[row], byteQueries[query])
                    : VectorUtil.dotProduct(rows[row], queries[query]);
        }

        @Benchmark
        @Override
        public void run() {
            scan();
        }
    }

    /** It has no dot product of bytes, so it takes them as floats. */
    public static class JVector extends Scanning {
        private VectorFloat<?>[] rows;
        private VectorFloat<?>[] queries;

        @Override
        protected void prepare() {
            requireVectors(VectorizationProvider.getInstance());
            rows = all(1, n);
            queries = all(2, count);
            System.gc();
        }

        private static VectorFloat<?>[] all(int seed, int height) {
            return IntStream.range(0, height).mapToObj(row -> VectorizationProvider.getInstance().getVectorTypeSupport()
                    .createFloatVector(widened(vectors(seed, row, 1)))).toArray(VectorFloat<?>[]::new);
        }

        @Override
        final float score(int row, int query) {
            return io.github.jbellis.jvector.vector.VectorUtil.dotProduct(rows[row], queries[query]);
        }

        @Benchmark
        @Override
        public void run() {
            scan();
        }
    }
}
