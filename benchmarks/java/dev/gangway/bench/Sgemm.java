package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Var;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** The product of two square matrices. */
public abstract class Sgemm extends Workload {
    @Param("1024")
    public int n;

    private static native int clblast(long queue, int n, long a, long b, long c);

    final float[] matrix(int seed) {
        return Inputs.fractions(seed, n * n);
    }

    public static class Ours extends Sgemm {
        @Param("host")
        public String device;
        private CommandQueue queue;
        private float[] product;
        private Var a;
        private Var b;
        private Var c;

        @Override
        protected void prepare() {
            queue = own(Machine.device(device).newQueue());
            product = new float[n * n];
            a = resident(queue, matrix(1));
            b = resident(queue, matrix(2));
            c = resident(queue, product);
        }

        @Benchmark
        @Override
        public void run() {
            queue.launch(Kernels.SGEMM, Range.of(n, n), n, 1f, a, b, 0f, c);
            queue.finish();
        }

        @Override
        protected float[] result() {
            return download(queue, product);
        }
    }

    public static class Blas extends Sgemm {
        private long a;
        private long b;
        private long c;

        @Override
        protected void prepare() {
            OpenBlas.requireFullSpeed();
            a = OpenBlas.copyOf(matrix(1));
            b = OpenBlas.copyOf(matrix(2));
            c = OpenBlas.copyOf(new float[n * n]);
        }

        @Benchmark
        @Override
        public void run() {
            OpenBlas.sgemm(n, a, b, c);
        }

        @Override
        protected float[] result() {
            return OpenBlas.read(c, n * n);
        }
    }

    public static class ClBlast extends Sgemm implements ChainsSignals {
        private RawOpenCl cl;
        private long a;
        private long b;
        private long c;

        @Override
        protected void prepare() {
            System.loadLibrary("bench_clblast");
            cl = new RawOpenCl();
            a = cl.buffer(matrix(1));
            b = cl.buffer(matrix(2));
            c = cl.buffer(new float[n * n]);
        }

        @Benchmark
        @Override
        public void run() {
            RawOpenCl.check(clblast(cl.queue, n, a, b, c));
            cl.finish();
        }

        @Override
        protected float[] result() {
            return cl.read(c, new float[n * n]);
        }
    }

    /** Both sides of the comparison that starts and ends in Java arrays. */
    public abstract static class OnArrays extends Sgemm {
        float[] a;
        float[] b;
        float[] c;

        @Override
        protected void prepare() {
            a = matrix(1);
            b = matrix(2);
            c = new float[n * n];
        }

        @Override
        protected float[] result() {
            return c;
        }
    }

    public static class Copying extends OnArrays {
        private final CommandQueue queue = own(Device.host().newQueue());

        @Benchmark
        @Override
        public void run() {
            queue.launch(Kernels.SGEMM, Range.of(n, n), n, 1f, Var.of(a).copyIn(), Var.of(b).copyIn(), 0f,
                    Var.of(c).copyOut());
        }
    }

    public static class Loop extends OnArrays {
        @Benchmark
        @Override
        public void run() {
            Machine.inParallel(n, i -> Loops.sgemmRow(n, a, b, c, i));
        }
    }
}
