package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Var;
import java.nio.FloatBuffer;
import java.util.Arrays;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Point;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** A convolution of a square image with clamped edges. The weights are random, so the filter is not separable. */
public abstract class Convolve extends Workload {
    @Param("2048")
    public int n;
    @Param("2")
    public int radius;
    float[] weights;
    float[] source;
    float[] target;

    @Override
    protected void prepare() {
        weights = Inputs.fractions(1, (2 * radius + 1) * (2 * radius + 1));
        source = Inputs.fractions(2, n * n);
        target = new float[n * n];
    }

    @Override
    protected float[] result() {
        return target;
    }

    public static class Ours extends Convolve {
        @Param("host")
        public String device;
        @Param("true")
        public boolean specialized;
        private CommandQueue queue;
        private Kernel kernel;
        private Object[] arguments;

        @Override
        protected void prepare() {
            super.prepare();
            queue = own(Machine.device(device).newQueue());
            kernel = specialized ? Kernels.CONVOLVE : Kernels.CONVOLVE.specializeOn();
            arguments = new Object[] {radius, Kernels.Edge.CLAMP, resident(queue, weights), resident(queue, source),
                resident(queue, target)};
        }

        @Benchmark
        @Override
        public void run() {
            queue.launch(kernel, Range.of(n, n), arguments);
            queue.finish();
        }

        @Override
        protected float[] result() {
            Modulo.requireState(kernel, queue.device(), specialized);
            return download(queue, target);
        }
    }

    public static class Copying extends Convolve {
        private final CommandQueue queue = own(Device.host().newQueue());

        @Benchmark
        @Override
        public void run() {
            queue.launch(Kernels.CONVOLVE, Range.of(n, n), radius, Kernels.Edge.CLAMP, Var.of(weights).copyIn(),
                    Var.of(source).copyIn(), Var.of(target).copyOut());
        }
    }

    public static class Loop extends Convolve {
        @Benchmark
        @Override
        public void run() {
            Machine.inParallel(n, y -> Loops.convolve(n, radius, weights, source, target, y, 0, n));
        }
    }

    public static class TunedLoop extends Convolve {
        @Benchmark
        @Override
        public void run() {
            Machine.inParallel(n, y -> Loops.convolveByTaps(n, radius, weights, source, target, y));
        }
    }

    public static class Vectors extends Convolve {
        @Benchmark
        @Override
        public void run() {
            Machine.inParallel(n, this::row);
        }

        private void row(int y) {
            int reach = VectorFilter.RADIUS;
            int taps = 2 * reach + 1;
            Arrays.fill(target, y * n, (y + 1) * n, 0);
            for (int j = 0; j < taps; j++) {
                VectorFilter.addTaps(weights, j * taps, source, Loops.clamp(y + j - reach, n) * n, target,
                        y * n + reach, n - 2 * reach);
            }
            Loops.convolve(n, radius, weights, source, target, y, 0, reach);
            Loops.convolve(n, radius, weights, source, target, y, n - reach, n);
        }
    }

    public static class OpenCv extends Convolve {
        /** filter2D may keep to one thread. With several bands, each thread calls it on its own. */
        @Param("1")
        public int bands;
        private Mat filter;
        private Mat input;
        private Mat output;
        private Point centre;

        @Override
        protected void prepare() {
            super.prepare();
            opencv_core.setUseOptimized(true);
            opencv_core.setNumThreads(Machine.THREADS);
            filter = square(2 * radius + 1, weights);
            input = square(n, source);
            output = square(n, target);
            centre = new Point(-1, -1);
        }

        @Benchmark
        @Override
        public void run() {
            if (bands == 1) {
                filter(input, output);
            } else {
                Machine.inParallel(bands, this::band);
            }
        }

        /** OpenCV takes the border of a part from the image around it. */
        private void band(int index) {
            int top = n * index / bands;
            int bottom = n * (index + 1) / bands;
            try (Mat from = input.rowRange(top, bottom); Mat to = output.rowRange(top, bottom)) {
                filter(from, to);
            }
        }

        private void filter(Mat from, Mat to) {
            opencv_imgproc.filter2D(from, to, -1, filter, centre, 0, opencv_core.BORDER_REPLICATE);
        }

        @Override
        protected float[] result() {
            output.<FloatBuffer>createBuffer().get(target);
            return target;
        }

        private static Mat square(int side, float[] values) {
            Mat matrix = new Mat(side, side, opencv_core.CV_32F);
            matrix.<FloatBuffer>createBuffer().put(values);
            return matrix;
        }
    }
}
