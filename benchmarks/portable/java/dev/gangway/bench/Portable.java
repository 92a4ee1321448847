package dev.gangway.bench;

import com.aparapi.device.OpenCLDevice;
import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.Kernel;
import dev.gangway.Var;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** One of the six kernels of benchmarks/portable, with its inputs. */
public abstract class Portable extends Workload implements Comparison.MeanOfCases {
    private static final int PARTS = 64;

    @Param("mandelbrot")
    public String name;
    PortableInputs in;

    @Override
    protected void prepare() throws IOException {
        in = PortableInputs.of(name, 1);
    }

    @Override
    protected float[] result() {
        return in.out();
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
            own(queue.data(Var.of(in.ints()).copyIn()));
            arguments = new Object[] {in.n(), Var.of(in.ints()).present(), resident(queue, in.a()),
                resident(queue, in.b()), resident(queue, in.out())};
        }

        private static Device intel() {
            return Device.list(DeviceType.CPU).stream().filter(found -> !found.isHost()).findFirst()
                    .orElseThrow(() -> new IllegalStateException("Intel's runtime has no device"));
        }

        @Benchmark
        @Override
        public void run() {
            queue.launch(kernel, in.range(), arguments);
            queue.finish();
        }

        @Override
        protected float[] result() {
            return download(queue, in.out());
        }
    }

    /** The same, in a JVM whose only driver is Intel's. */
    public static class Intel extends Launched implements IntelRuntime {
    }

    public static class Vectors extends Portable implements Comparison.SlowToWarm {
        @Benchmark
        @Override
        public void run() {
            int share = in.out().length / PARTS;
            Machine.inParallel(PARTS,
                    part -> VectorKernels.run(name, part * share, share, in.n(), in.ints(), in.a(), in.b(), in.out()));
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
                    .createRange(in.out().length, 256);
            kernel = new AparapiKernels(name, in.n(), in.ints(), in.a(), in.b(), in.out());
            kernel.setExplicit(true);
            kernel.put(in.ints()).put(in.a()).put(in.b());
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
            kernel.get(in.out());
            return in.out();
        }
    }
}
