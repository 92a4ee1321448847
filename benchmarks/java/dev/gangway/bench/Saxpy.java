package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Var;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** Some launches of y = a*x + y on resident data, and then one wait. */
public abstract class Saxpy extends Workload {
    static final float A = 0.75f;

    @Param("16777216")
    public int n;
    @Param("1")
    public int launches;

    public static class Ours extends Saxpy {
        @Param("host")
        public String device;
        @Param("false")
        public boolean specialized;
        private CommandQueue queue;
        private Kernel kernel;
        private Range range;
        private float[] values;
        private Var x;
        private Var y;

        @Override
        protected void prepare() {
            queue = own(Machine.device(device).newQueue());
            kernel = specialized ? Kernels.SAXPY.specializeOn("a") : Kernels.SAXPY;
            range = Range.of(n);
            values = Inputs.fractions(2, n);
            x = resident(queue, Inputs.fractions(1, n));
            y = resident(queue, values);
        }

        @Benchmark
        @Override
        public void run() {
            for (int i = 0; i < launches; i++) {
                queue.launch(kernel, range, A, x, y);
            }
            queue.finish();
        }

        @Override
        protected float[] result() {
            Modulo.requireState(kernel, queue.device(), specialized);
            return download(queue, values);
        }
    }

    public static class Blas extends Saxpy {
        private long x;
        private long y;

        @Override
        protected void prepare() {
            OpenBlas.requireFullSpeed();
            x = OpenBlas.copyOf(Inputs.fractions(1, n));
            y = OpenBlas.copyOf(Inputs.fractions(2, n));
        }

        @Benchmark
        @Override
        public void run() {
            for (int i = 0; i < launches; i++) {
                OpenBlas.saxpy(n, A, x, y);
            }
        }

        @Override
        protected float[] result() {
            return OpenBlas.read(y, n);
        }
    }

    public static class Lwjgl extends Saxpy implements ChainsSignals {
        private static final String SOURCE = """
                kernel void saxpy(float a, global const float *x, global float *y) {
                    size_t i = get_global_id(0);
                    y[i] = a * x[i] + y[i];
                }
                """;

        private RawOpenCl cl;
        private PointerBuffer range;
        private long kernel;
        private long x;
        private long y;

        @Override
        protected void prepare() {
            cl = new RawOpenCl();
            range = BufferUtils.createPointerBuffer(1).put(0, n);
            kernel = cl.kernel(SOURCE, "saxpy");
            x = cl.buffer(Inputs.fractions(1, n));
            y = cl.buffer(Inputs.fractions(2, n));
        }

        @Benchmark
        @Override
        public void run() {
            for (int i = 0; i < launches; i++) {
                RawOpenCl.check(CL10.clSetKernelArg1f(kernel, 0, A));
                RawOpenCl.check(CL10.clSetKernelArg1p(kernel, 1, x));
                RawOpenCl.check(CL10.clSetKernelArg1p(kernel, 2, y));
                RawOpenCl.check(CL10.clEnqueueNDRangeKernel(cl.queue, kernel, 1, null, range, null, null, null));
            }
            cl.finish();
        }

        @Override
        protected float[] result() {
            return cl.read(y, new float[n]);
        }
    }
}
