package dev.gangway.bench;

import com.aparapi.device.OpenCLDevice;
import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Var;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** One of the six kernels of benchmarks/portable, with its inputs. */
public abstract class Portable extends Workload implements Comparison.MeanOfCases {
    private static final int SIDE = 1024;
    private static final int BODIES = 4096;
    private static final int ROWS = 1 << 17;
    private static final int CENTRES = 32;
    private static final int PARTS = 64;

    @Param("mandelbrot")
    public String name;
    int n;
    int width;
    int height = 1;
    int[] ints = {CENTRES};
    float[] a = {0};
    float[] b = {0};
    float[] out;

    @Override
    protected void prepare() throws IOException {
        switch (name) {
            case "mandelbrot" -> shape(256, SIDE, SIDE, 1, 1);
            case "nbody" -> shape(BODIES, BODIES, 1, 4 * BODIES, 1);
            case "options" -> shape(0, SIDE * SIDE, 1, SIDE * SIDE, SIDE * SIDE);
            case "sobel" -> shape(SIDE, SIDE, SIDE, SIDE * SIDE, 1);
            case "kmeans" -> shape(16, ROWS, 1, 16 * ROWS, 16 * CENTRES);
            default -> {
                shape(ROWS + 1, ROWS, 1, 32 * ROWS, ROWS);
                ints = new int[n + a.length];
                for (int row = 0; row < ROWS; row++) {
                    ints[row + 1] = ints[row] + 1 + (int) (31 * Inputs.fraction(3, row));
                }
                for (int j = 0; j < a.length; j++) {
                    ints[n + j] = (int) (ROWS * Inputs.fraction(4, j));
                }
            }
        }
    }

    private void shape(int number, int across, int down, int first, int second) {
        n = number;
        width = across;
        height = down;
        a = Inputs.fractions(1, first);
        b = Inputs.fractions(2, second);
        out = new float[across * down];
    }

    @Override
    protected float[] result() {
        return out;
    }

    /** A launch through Gangway, of the portable body, the scalar one, or the one written in OpenCL C. */
    public static class Launched extends Portable {
        @Param("portable")
        public String body;
        @Param("host")
        public String device;
        private CommandQueue queue;
        private Kernel kernel;
        private Object[] arguments;

        @Override
        protected void prepare() throws IOException {
            super.prepare();
            Path library = Path.of(System.getProperty("java.library.path"), "libportable_bench.so");
            kernel = body.equals("written")
                    ? Kernel.openCl(Files.readString(Path.of("benchmarks/portable/kernels.cl")), name)
                    : Kernel.rust(library, body.equals("scalar") ? "scalar_" + name : name);
            queue = own((device.equals("intel") ? intel() : Machine.device(device)).newQueue());
            own(queue.data(Var.of(ints).copyIn()));
            arguments = new Object[] {
                n, Var.of(ints).present(), resident(queue, a), resident(queue, b), resident(queue, out)};
        }

        private static Device intel() {
            return Device.list(DeviceType.CPU).stream().filter(found -> !found.isHost()).findFirst()
                    .orElseThrow(() -> new IllegalStateException("Intel's runtime has no device"));
        }

        @Benchmark
        @Override
        public void run() {
            queue.launch(kernel, height > 1 ? Range.of(width, height) : Range.of(width), arguments);
            queue.finish();
        }

        @Override
        protected float[] result() {
            return download(queue, out);
        }
    }

    /** The same, in a JVM whose only driver is Intel's. */
    public static class Intel extends Launched implements IntelRuntime {
    }

    public static class Vectors extends Portable {
        @Benchmark
        @Override
        public void run() {
            int share = out.length / PARTS;
            Machine.inParallel(PARTS, part -> VectorKernels.run(name, part * share, share, n, ints, a, b, out));
        }
    }

    public static class Aparapi extends Portable implements ChainsSignals {
        private AparapiKernels kernel;
        private com.aparapi.Range range;

        @Override
        protected void prepare() throws IOException {
            super.prepare();
            range = OpenCLDevice.listDevices(com.aparapi.device.Device.TYPE.CPU).stream()
                    .filter(found -> found.getOpenCLPlatform().getName().contains(Machine.POCL)).findFirst()
                    .orElseThrow(() -> new IllegalStateException("Aparapi finds no PoCL device"))
                    .createRange(out.length, 256);
            kernel = new AparapiKernels(name, n, ints, a, b, out);
            kernel.setExplicit(true);
            kernel.put(ints).put(a).put(b);
            own(kernel::dispose);
        }

        @Benchmark
        @Override
        public void run() {
            kernel.execute(range);
        }

        @Override
        protected float[] result() {
            if (!kernel.isRunningCL()) {
                throw new IllegalStateException("Aparapi fell back to Java threads");
            }
            kernel.get(out);
            return out;
        }
    }
}
