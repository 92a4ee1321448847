package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.bench.Duel.Work;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** What it costs to reach the device: launches, waits, and transfers of Java arrays. */
final class CallRows {
    private static final int SMALL = 1024;
    private static final int WAITERS = 8;

    private final Rig rig;
    private final DeviceBench table;

    CallRows(Rig rig, DeviceBench table) {
        this.rig = rig;
        this.table = table;
    }

    void measure() {
        table.heading("Call", "Gangway", "Raw OpenCL", "Speedup");
        Kernel saxpy = rig.kernel("saxpy");
        Work ours = rig.ours(saxpy, Range.of(SMALL), SMALL, 0.75f, rig.x, rig.out);
        Work raw = rig.raw("saxpy", "", new long[] {SMALL}, SMALL, 0.75f, rig.x, rig.out);
        table.row("a small launch, one of many", () -> cells(0, ours, raw));
        table.row("a small launch and its finish",
                () -> cells(0, Work.blocking(() -> ours.nanos(1)), Work.blocking(() -> raw.nanos(1))));
        for (int n : new int[] {SMALL, 1 << 18, 1 << 22, rig.length}) {
            transfers(saxpy, n);
        }
        table.heading("Waiting", "Cores kept busy");
        table.row(WAITERS + " threads that wait for long kernels", () -> List.of(Format.number(coresWhileWaiting())));
    }

    private void transfers(Kernel saxpy, int n) {
        String size = n < 1 << 18 ? n / 256 + " KiB" : (n >> 18) + " MiB";
        float[] values = Arrays.copyOf(rig.fractions, n);
        table.row("upload " + size, () -> {
            Work ours = new Work(() -> rig.queue.write(rig.out.ours(), 0, Var.of(values)), rig.queue::finish);
            Work raw = new Work(() -> rig.cl.write(rig.out.raw(), values), rig.cl::finish);
            rig.compare(n, ours, raw);
            return cells(4.0 * n, ours, raw);
        });
        float[] target = new float[n];
        table.row("download " + size, () -> {
            Work ours = Work.blocking(() -> rig.queue.read(rig.x.ours(), 0, Var.of(target)));
            ours.nanos(1);
            Rig.requireClose(values, target);
            return cells(4.0 * n, ours, Work.blocking(() -> rig.cl.read(rig.x.raw(), target)));
        });
        table.row("SAXPY on two arrays of " + size, () -> {
            Work ours = rig.ours(saxpy, Range.of(n), n, 0.75f, Var.of(values).copyIn(), Var.of(target).copy());
            Work launch = rig.raw("saxpy", "", new long[] {n}, n, 0.75f, rig.y, rig.out);
            float[] expected = target.clone();
            Work raw = Work.blocking(() -> {
                rig.cl.write(rig.y.raw(), values);
                rig.cl.write(rig.out.raw(), expected);
                launch.start().run();
                rig.cl.read(rig.out.raw(), expected);
            });
            ours.nanos(1);
            raw.nanos(1);
            Rig.requireClose(expected, target);
            return cells(12.0 * n, ours, raw);
        });
    }

    /** The process's CPU time over the wall time. On a CPU device it counts the kernels too. */
    private double coresWhileWaiting() {
        Kernel slow = rig.kernel("multiply_add");
        slow.prepare(rig.device);
        Duration before = cpuTime();
        long start = System.nanoTime();
        Runnable waiter = () -> {
            try (CommandQueue queue = rig.device.newQueue()) {
                while (System.nanoTime() - start < 1_000_000_000) {
                    queue.launch(slow, Range.of(1), new float[1], 0.999f, 200_000);
                }
            }
        };
        Stream.generate(() -> CompletableFuture.runAsync(waiter, work -> new Thread(work).start())).limit(WAITERS)
                .toList().forEach(CompletableFuture::join);
        return (double) cpuTime().minus(before).toNanos() / (System.nanoTime() - start);
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private static List<String> cells(double bytes, Work ours, Work raw) {
        double[] nanos = Duel.time(ours, raw);
        return List.of(time(bytes, nanos[0]), time(bytes, nanos[1]), Format.number(nanos[1] / nanos[0]));
    }

    private static String time(double bytes, double nanos) {
        return Format.time(nanos) + (bytes < 1 << 20 ? "" : ", " + Format.number(bytes / nanos) + " GB/s");
    }
}
