package dev.gangway.bench;

import dev.gangway.Device;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** The dot product of two resident vectors. */
public abstract class Sdot extends TwoVectors {
    final float[] sum = new float[1];

    @Override
    float[] input(int seed) {
        return Inputs.signs(seed, n);
    }

    @Override
    protected float[] result() {
        return sum;
    }

    public static class Ours extends Sdot {
        private Resident data;

        @Override
        protected void prepare() {
            data = residentOn(Device.host());
        }

        @Benchmark
        @Override
        public void run() {
            sum[0] = 0;
            data.queue().launch(Kernels.SDOT, Range.of(n), data.x(), data.y(), Var.of(sum).reduce(Reduction.SUM));
        }
    }

    public static class Blas extends Sdot {
        /** OpenBLAS's sdot may keep to one thread. With several slices, each thread calls it on its own. */
        @Param("1")
        public int slices;
        private Copies data;

        @Override
        protected void prepare() {
            data = copiesForBlas();
        }

        @Benchmark
        @Override
        public void run() {
            sum[0] = slices == 1 ? slice(0)
                    : (float) IntStream.range(0, slices).parallel().mapToDouble(this::slice).sum();
        }

        private float slice(int index) {
            long from = (long) n * index / slices;
            long to = (long) n * (index + 1) / slices;
            return OpenBlas.sdot((int) (to - from), data.x() + from * Float.BYTES, data.y() + from * Float.BYTES);
        }
    }
}
