package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** The dot product of two resident vectors. */
public abstract class Sdot extends Workload {
    @Param("16777216")
    public int n;
    final float[] sum = new float[1];

    @Override
    protected float[] result() {
        return sum;
    }

    public static class Ours extends Sdot {
        private CommandQueue queue;
        private Var x;
        private Var y;

        @Override
        protected void prepare() {
            queue = own(Device.host().newQueue());
            x = resident(queue, Inputs.signs(1, n));
            y = resident(queue, Inputs.signs(2, n));
        }

        @Benchmark
        @Override
        public void run() {
            sum[0] = 0;
            queue.launch(Kernels.SDOT, Range.of(n), x, y, Var.of(sum).reduce(Reduction.SUM));
        }
    }

    public static class Blas extends Sdot {
        /** OpenBLAS's sdot may keep to one thread. With several slices, each thread calls it on its own. */
        @Param("1")
        public int slices;
        private long x;
        private long y;

        @Override
        protected void prepare() {
            OpenBlas.requireFullSpeed();
            x = OpenBlas.copyOf(Inputs.signs(1, n));
            y = OpenBlas.copyOf(Inputs.signs(2, n));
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
            return OpenBlas.sdot((int) (to - from), x + from * Float.BYTES, y + from * Float.BYTES);
        }
    }
}
