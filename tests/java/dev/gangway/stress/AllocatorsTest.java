package dev.gangway.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.Jdks;
import dev.gangway.support.TestDevices;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Threads that only allocate, beside each way in which an array crosses. About 20 MiB are live. */
class AllocatorsTest {
    private static final int LENGTH = 1 << 20;
    private static final int CROWD = 16;

    private static volatile Object sink;

    private record Harm(long errors, long worstStallMillis) { }

    @ParameterizedTest
    @ValueSource(strings = {"G1", "Parallel", "Serial"})
    void nobodyRunsOutOfMemory(String collector) {
        // A small young generation makes for many collections in a short time.
        jvm(17, collector).options("-Xmx64m", "-Xmn4m").passes(() -> {
            try (CommandQueue queue = Device.host().newQueue()) {
                assertEquals(0, beside(CROWD, 2, crossings(queue)).errors());
            }
        });
    }

    static Stream<Arguments> jvms() {
        return Stream.of(17, 25).flatMap(version -> Stream.of("G1", "Parallel", "Serial", "Z", "Shenandoah")
                .flatMap(collector -> Stream.of("auto", "always").map(way -> Arguments.of(version, collector, way))));
    }

    /** A crowd provokes errors. One thread shows stalls, which in a crowd would be waits for a core. */
    @Tag("slow")
    @ParameterizedTest
    @MethodSource("jvms")
    void onEveryCollector(int version, String collector, String pinning) {
        TestDevices.requireOpenCl();
        String output = jvm(version, collector).options("-Dgangway.pinning=" + pinning).passes(() -> {
            try (CommandQueue host = Device.host().newQueue();
                    CommandQueue other = TestDevices.requireOpenCl().newQueue();
                    DeviceBuffer resident = host.device().allocate(float.class, LENGTH)) {
                List<Runnable> ways = new ArrayList<>(crossings(host));
                ways.addAll(crossings(other));
                ways.forEach(Runnable::run);
                long errors = beside(CROWD, 5, ways).errors();
                ways.addAll(slowKernels(host));
                Harm harm = beside(1, 3, ways);
                Harm usual = beside(1, 3, List.of(() -> host.launch(Kernels.SDOT, Range.of(LENGTH), resident, resident,
                        Var.of(new float[1]).reduce(Reduction.SUM))));
                Stress.report("JDK %d, %s, %s: %d errors; worst stall %d ms, and %d ms on resident data", version,
                        collector, pinning, errors + harm.errors(), harm.worstStallMillis(), usual.worstStallMillis());
                if (pinning.equals("auto")) {
                    // A crowd outruns that collector without Gangway too.
                    boolean failsByItself = version == 25 && collector.equals("Shenandoah");
                    assertEquals(0, (failsByItself ? 0 : errors) + harm.errors());
                }
            }
        }).output();
        output.lines().filter(line -> line.startsWith("JDK ")).forEach(System.out::println);
    }

    private static ChildJvm jvm(int version, String collector) {
        return new ChildJvm().jdk(Jdks.home(version))
                .options("-Xmx256m", "-XX:-UseSerialGC", "-XX:+Use" + collector + "GC");
    }

    private static List<Runnable> crossings(CommandQueue queue) {
        float[] x = new float[LENGTH];
        float[] y = new float[LENGTH];
        Var sum = Var.of(new float[1]).reduce(Reduction.SUM);
        FloatBuffer view = ByteBuffer.allocate(4 * LENGTH).order(ByteOrder.nativeOrder()).asFloatBuffer();
        DeviceBuffer buffer = queue.device().allocate(float.class, LENGTH);
        return List.of(
                () -> queue.launch(Kernels.SAXPY, Range.of(LENGTH), 2f, x, y),
                () -> queue.launch(Kernels.SDOT, Range.of(LENGTH), FloatBuffer.wrap(x), view, sum),
                () -> queue.launch(Kernels.SAXPY, Range.of(LENGTH), 2f, buffer, y),
                () -> queue.data(Var.of(x).copy()).close(),
                () -> {
                    queue.enter(Var.of(y).copyIn());
                    try {
                        queue.update(Var.of(y).toDevice());
                        queue.update(Var.of(y).toHost());
                    } finally {
                        queue.exit(Var.of(y).copyOut());
                    }
                },
                () -> queue.write(buffer, 0, Var.of(x)),
                () -> queue.read(buffer, 0, Var.of(view)));
    }

    /** Kernels in place whose indices, bands or planes take long. The longest index takes 20 ms. */
    private static List<Runnable> slowKernels(CommandQueue host) {
        Kernel dawdle = Kernel.rust(Path.of(System.getProperty("gangway.test.fixtures"),
                System.mapLibraryName("behaviour_fixture")), "dawdle");
        int[] values = new int[LENGTH];
        float[] weights = new float[501 * 501];
        float[] source = new float[16_000 * 16];
        float[] target = new float[source.length];
        return List.of(
                () -> host.launch(dawdle, Range.of(64), 20_000_000, 0, -1, values),
                () -> host.launch(dawdle, Range.of(512, 512, 3), 4_000, 0, -1, values),
                () -> host.launch(Kernels.CONVOLVE, Range.of(16_000, 16), 250, Kernels.Edge.CLAMP, weights, source,
                        target));
    }

    /** Takes the ways in turn for that long, and each at least once. */
    private static Harm beside(int allocators, int seconds, List<Runnable> ways) {
        AtomicBoolean over = new AtomicBoolean();
        AtomicLong errors = new AtomicLong();
        AtomicLong worst = new AtomicLong();
        Runnable allocate = () -> {
            long start = System.nanoTime();
            sink = new byte[64 << 10];
            worst.accumulateAndGet(System.nanoTime() - start, Math::max);
        };
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        Stress.onThreads(allocators + 1, thread -> {
            try {
                for (int turn = 0; thread == 0 ? System.nanoTime() < end || turn < ways.size() : !over.get(); turn++) {
                    try {
                        (thread == 0 ? ways.get(turn % ways.size()) : allocate).run();
                    } catch (OutOfMemoryError e) {
                        errors.incrementAndGet();
                    }
                }
            } finally {
                over.set(true);
            }
        });
        return new Harm(errors.get(), TimeUnit.NANOSECONDS.toMillis(worst.get()));
    }
}
