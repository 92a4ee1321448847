package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;

/** How far the process's peak memory rises above its Java arrays while every built-in runs on them, on the host. */
final class Footprint {
    private static final int SIDE = 4096;
    private static final int MIB = 1 << 20;

    private Footprint() {
    }

    public static void main(String[] arguments) {
        float[] x = Inputs.fractions(1, SIDE * SIDE);
        float[] y = Inputs.fractions(2, SIDE * SIDE);
        float[] z = Inputs.fractions(3, SIDE * SIDE);
        float[] weights = Inputs.fractions(4, 25);
        double before = Machine.mebibytes("VmRSS");
        double mapped = 3.0 * x.length * Float.BYTES / MIB;
        try (CommandQueue queue = Device.host().newQueue()) {
            for (int round = 0; round < 3; round++) {
                DataRegion region = queue.data(Var.of(x).copyIn(), Var.of(y).copy(), Var.of(z).copyOut());
                try (region) {
                    queue.launch(Kernels.SAXPY, Range.of(x.length), Saxpy.A, x, y);
                    queue.launch(Kernels.SDOT, Range.of(x.length), x, y, Var.of(new float[1]).reduce(Reduction.SUM));
                    queue.launch(Kernels.SGEMM, Range.of(SIDE, SIDE), 512, 1f, x, y, 0f, z);
                    queue.launch(Kernels.CONVOLVE, Range.of(SIDE, SIDE), 2, Kernels.Edge.CLAMP, weights, x, z);
                    queue.update(Var.of(x).toDevice());
                }
            }
        }
        Figure.report("memory", "peak memory beyond the Java arrays, with " + Format.plain(mapped) + " MiB mapped",
                Machine.mebibytes("VmHWM") - before, "MiB", 1.25 * mapped + 64);
    }
}
