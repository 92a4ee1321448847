package dev.gangway.bench;

import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.Range;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** Some launches of y = a*x + y on resident data, and then one wait. */
public abstract class Saxpy extends TwoVectors {
    static final float A = 0.75f;

    @Param("1")
    public int launches;

    @Override
    float[] input(int seed) {
        return Inputs.fractions(seed, n);
    }

    public static class Ours extends Saxpy {
        @Param("host")
        public String device;
        @Param("false")
        public boolean specialized;
        private Resident data;
        private Kernel kernel;
        private Range range;

        @Override
        protected void prepare() {
            data = residentOn(Machine.device(device));
            kernel = specialized ? Kernels.SAXPY.specializeOn("a") : Kernels.SAXPY;
            range = Range.of(n);
        }

        @Benchmark
        @Override
        public void run() {
            for (int i = 0; i < launches; i++) {
                data.queue().launch(kernel, range, A, data.x(), data.y());
            }
            data.queue().finish();
        }

        @Override
        protected float[] result() {
            Modulo.requireState(kernel, data.queue().device(), specialized);
            return download(data.queue(), data.values());
        }
    }

    public static class Blas extends Saxpy {
        private Copies data;

        @Override
        protected void prepare() {
            data = copiesForBlas();
        }

        @Benchmark
        @Override
        public void run() {
            for (int i = 0; i < launches; i++) {
                OpenBlas.saxpy(n, A, data.x(), data.y());
            }
        }

        @Override
        protected float[] result() {
            return OpenBlas.read(data.y(), n);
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
        private Copies data;

        @Override
        protected void prepare() {
            cl = new RawOpenCl();
            range = BufferUtils.createPointerBuffer(1).put(0, n);
            kernel = cl.kernel(SOURCE, "saxpy");
            data = new Copies(cl.buffer(input(1)), cl.buffer(input(2)));
        }

        @Benchmark
        @Override
        public void run() {
            for (int i = 0; i < launches; i++) {
                RawOpenCl.check(CL10.clSetKernelArg1f(kernel, 0, A));
                RawOpenCl.check(CL10.clSetKernelArg1p(kernel, 1, data.x()));
                RawOpenCl.check(CL10.clSetKernelArg1p(kernel, 2, data.y()));
                RawOpenCl.check(CL10.clEnqueueNDRangeKernel(cl.queue, kernel, 1, null, range, null, null, null));
            }
            cl.finish();
        }

        @Override
        protected float[] result() {
            return cl.read(data.y(), new float[n]);
        }
    }
}
