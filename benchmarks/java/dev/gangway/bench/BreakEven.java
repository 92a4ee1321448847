package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** For each built-in on the host, the size from which it beats a plain Java loop on one thread at every size tried. */
final class BreakEven {
    private static final long SAMPLE_NANOS = 4_000_000;
    private static final long WARM_UP_NANOS = 250_000_000;
    private static final int SAMPLES = 5;
    private static final int[] LENGTHS = IntStream.rangeClosed(4, 24).map(power -> 1 << power).toArray();
    private static final int[] SIDES = {2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256};

    /** One size of one kernel. Both ways write {@code output}; {@code arguments} are those of the launch. */
    private record Job(Kernel kernel, Range range, float[] output, Runnable loop, Object... arguments) {
    }

    private BreakEven() {
    }

    public static void main(String[] arguments) {
        try (CommandQueue queue = Device.host().newQueue()) {
            for (boolean resident : new boolean[] {true, false}) {
                sweep(queue, "SAXPY", "elements", LENGTHS, BreakEven::saxpy, resident);
                sweep(queue, "SDOT", "elements", LENGTHS, BreakEven::sdot, resident);
                sweep(queue, "SGEMM", "a side", SIDES, BreakEven::sgemm, resident);
                sweep(queue, "CONVOLVE", "a side", SIDES, BreakEven::convolve, resident);
            }
        }
    }

    private static void sweep(CommandQueue queue, String kernel, String unit, int[] sizes, IntFunction<Job> jobs,
            boolean resident) {
        double from = Double.POSITIVE_INFINITY;
        for (int size : sizes) {
            double speedup = speedup(queue, jobs.apply(size), jobs.apply(size), resident, size == sizes[0]);
            System.out.println(kernel + " " + size + (resident ? " resident " : " copied ") + speedup);
            from = speedup > 1 ? Math.min(from, size) : Double.POSITIVE_INFINITY;
        }
        Figure.report("break-even-" + kernel + (resident ? "-resident" : "-copied"),
                "least size at which " + kernel + (resident ? " on resident data" : " with copies") + " beats a loop",
                from, unit, Double.NaN);
    }

    private static double speedup(CommandQueue queue, Job ours, Job java, boolean resident, boolean cold) {
        Var[] arrays = Arrays.stream(ours.arguments).filter(argument -> resident && argument instanceof float[])
                .map(array -> Var.of((float[]) array).copy()).toArray(Var[]::new);
        Runnable launch = () -> {
            queue.launch(ours.kernel, ours.range, ours.arguments);
            queue.finish();
        };
        DataRegion check = queue.data(arrays);
        try (check) {
            launch.run();
        }
        java.loop.run();
        Fingerprint.of(java.output).requireAgreement(Fingerprint.of(ours.output), "a Java loop and Gangway");
        DataRegion region = queue.data(arrays);
        try (region) {
            nanos(launch, cold ? WARM_UP_NANOS : SAMPLE_NANOS);
            nanos(java.loop, cold ? WARM_UP_NANOS : SAMPLE_NANOS);
            return Comparison.median(IntStream.range(0, SAMPLES)
                    .mapToDouble(sample -> nanos(java.loop, SAMPLE_NANOS) / nanos(launch, SAMPLE_NANOS)).toArray());
        }
    }

    /** The time of one call. The batches double, so that reading the clock costs next to nothing. */
    private static double nanos(Runnable work, long atLeast) {
        long start = System.nanoTime();
        long calls = 0;
        while (System.nanoTime() - start < atLeast || calls == 0) {
            long batch = calls / 2 + 1;
            for (long i = 0; i < batch; i++) {
                work.run();
            }
            calls += batch;
        }
        return (double) (System.nanoTime() - start) / calls;
    }

    private static Job saxpy(int n) {
        float[] x = Inputs.fractions(1, n);
        float[] y = Inputs.fractions(2, n);
        return new Job(Kernels.SAXPY, Range.of(n), y, () -> Loops.saxpy(Saxpy.A, x, y), Saxpy.A, x, y);
    }

    private static Job sdot(int n) {
        float[] x = Inputs.signs(1, n);
        float[] y = Inputs.signs(2, n);
        float[] sum = {0.5f};
        return new Job(Kernels.SDOT, Range.of(n), sum, () -> sum[0] += Loops.sdot(x, y), x, y,
                Var.of(sum).reduce(Reduction.SUM));
    }

    private static Job sgemm(int n) {
        float[] a = Inputs.fractions(1, n * n);
        float[] b = Inputs.fractions(2, n * n);
        float[] c = new float[n * n];
        Runnable loop = () -> {
            for (int i = 0; i < n; i++) {
                Loops.sgemmRow(n, a, b, c, i);
            }
        };
        return new Job(Kernels.SGEMM, Range.of(n, n), c, loop, n, 1f, a, b, 0f, c);
    }

    private static Job convolve(int n) {
        float[] weights = Inputs.fractions(1, 25);
        float[] source = Inputs.fractions(2, n * n);
        float[] target = new float[n * n];
        Runnable loop = () -> {
            for (int y = 0; y < n; y++) {
                Loops.convolveByTaps(n, 2, weights, source, target, y);
            }
        };
        return new Job(Kernels.CONVOLVE, Range.of(n, n), target, loop, 2, Kernels.Edge.CLAMP, weights, source, target);
    }
}
