package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Var;
import java.lang.management.ManagementFactory;

/** The bytes that a launch allocates on the Java heap, once it is compiled. */
final class Garbage {
    private static final int LAUNCHES = 100_000;

    private Garbage() {
    }

    public static void main(String[] arguments) {
        float[] x = Inputs.fractions(1, 1024);
        float[] y = Inputs.fractions(2, 1024);
        try (CommandQueue queue = Device.host().newQueue()) {
            queue.enter(Var.of(x).copyIn(), Var.of(y).copyIn());
            Range range = Range.of(x.length);
            Object[] kept = {Saxpy.A, Var.of(x).present(), Var.of(y).present()};
            report("garbage-kept", "Java heap for a launch on resident data, arguments kept",
                    () -> queue.launch(Kernels.SAXPY, range, kept));
            report("garbage-fresh", "the same, with the Range and the Vars made for each launch",
                    () -> queue.launch(Kernels.SAXPY, Range.of(x.length), Saxpy.A, Var.of(x).present(),
                            Var.of(y).present()));
            queue.exit(Var.of(x).delete(), Var.of(y).delete());
            report("garbage-copying", "the same, with bare arrays that are copied",
                    () -> queue.launch(Kernels.SAXPY, Range.of(x.length), Saxpy.A, x, y));
        }
    }

    private static void report(String name, String what, Runnable launch) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long bytes = 0;
        for (int round = 0; round < 4; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < LAUNCHES; i++) {
                launch.run();
            }
            bytes = threads.getCurrentThreadAllocatedBytes() - before;
        }
        Figure.report(name, what, Math.round((double) bytes / LAUNCHES), "bytes", Double.NaN);
    }
}
