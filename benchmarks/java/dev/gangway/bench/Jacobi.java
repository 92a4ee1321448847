package dev.gangway.bench;

import com.aparapi.device.OpenCLDevice;
import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Var;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** One upload, an even number of sweeps of a five-point stencil between two grids, and one download, on PoCL. */
public abstract class Jacobi extends Workload {
    @Param("1024")
    public int n;
    @Param("1000")
    public int sweeps;
    float[] grid;
    float[] spare;

    @Override
    protected void prepare() {
        grid = Inputs.fractions(1, n * n);
        spare = grid.clone();
    }

    @Override
    protected float[] result() {
        return grid;
    }

    public static class Ours extends Jacobi {
        private static final Kernel SWEEP = Kernel.openCl("""
                kernel void sweep(int n, global const float *from, global float *to) {
                    int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
                    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
                        to[i] = 0.25f * (from[i - 1] + from[i + 1] + from[i - n] + from[i + n]);
                    }
                }
                """, "sweep");

        private final CommandQueue queue = own(Machine.device("pocl").newQueue());

        @Benchmark
        @Override
        public void run() {
            Var[] grids = {Var.of(grid).present(), Var.of(spare).present()};
            Range range = Range.of(n, n);
            DataRegion region = queue.data(Var.of(grid).copy(), Var.of(spare).copyIn());
            try (region) {
                for (int sweep = 0; sweep < sweeps; sweep++) {
                    queue.launch(SWEEP, range, n, grids[sweep % 2], grids[1 - sweep % 2]);
                }
            }
        }
    }

    public static class Aparapi extends Jacobi implements ChainsSignals {
        /** The width of a work-group of one row; 0 leaves the shape of the groups to Aparapi. */
        @Param("0")
        public int group;
        private AparapiSweep kernel;
        private com.aparapi.Range range;

        @Override
        protected void prepare() {
            super.prepare();
            OpenCLDevice device = OpenCLDevice.listDevices(com.aparapi.device.Device.TYPE.CPU).stream()
                    .filter(found -> found.getOpenCLPlatform().getName().contains(Machine.POCL)).findFirst()
                    .orElseThrow(() -> new IllegalStateException("Aparapi finds no PoCL device"));
            range = group == 0 ? device.createRange2D(n, n) : device.createRange2D(n, n, group, 1);
            kernel = new AparapiSweep(n, grid, spare);
            kernel.setExplicit(true);
            own(kernel::dispose);
        }

        @Benchmark
        @Override
        public void run() {
            kernel.put(grid).put(spare).execute(range, sweeps).get(grid);
        }

        @Override
        protected float[] result() {
            if (!kernel.isRunningCL()) {
                throw new IllegalStateException("Aparapi fell back to Java threads");
            }
            return grid;
        }
    }
}
