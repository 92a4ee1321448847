package dev.gangway.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.FinishAction;
import dev.gangway.KernelException;
import dev.gangway.Kernels;
import dev.gangway.LogLevel;
import dev.gangway.QueueLocal;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.pool.Pools;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.LogCapture;
import dev.gangway.support.TestDevices;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Each test warms up, measures the process, works, and expects the same measures again. */
@Timeout(value = 30, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LeakTest {
    private static final int LENGTH = 4096;

    /** A heap of fixed size, so that resident memory shows native leaks. */
    private static ChildJvm child() {
        return new ChildJvm().options("-Xms96m", "-Xmx96m", "-XX:+AlwaysPreTouch", "-Dgangway.log=LOG_QUIET");
    }

    @BeforeEach
    void needsLinux() {
        Pools.require(Files.isDirectory(Path.of("/proc/self/task")), "/proc");
        TestDevices.requireOpenCl();
    }

    @Test
    void briefly() {
        child().passes(() -> {
            staysFlat("pools closed", 200, LeakTest::openAndClose);
            staysFlat("sets of objects dropped", 40, LeakTest::openAndDrop);
            mixedWork(1);
        });
    }

    @Test
    @Tag("slow")
    void tenThousandPools() {
        System.out.print(child().passes(() -> {
            staysFlat("pools closed", 10_000, LeakTest::openAndClose);
            staysFlat("sets of objects dropped", 10_000, LeakTest::openAndDrop);
        }).output());
    }

    @Test
    @Tag("slow")
    void tenMinutesOfMixedWork() throws Exception {
        try (LogCapture log = LogCapture.at(LogLevel.LOG_QUIET)) {
            mixedWork(Integer.getInteger("gangway.test.seconds", 600));
            assertEquals(List.of(), log.entries());
        }
    }

    private static Device device(int round) {
        return round % 2 == 0 ? Device.host() : TestDevices.requireOpenCl();
    }

    private static void staysFlat(String what, int rounds, IntConsumer round) throws Exception {
        IntStream.range(0, 4).forEach(LeakTest::openAndClose);
        Footprint.now();
        Footprint before = Footprint.now();
        IntStream.range(0, rounds).forEach(round);
        Stress.report("%,d %s%n  before: %s%n  after:  %s", rounds, what, before, before.awaitReturn());
    }

    private static QueuePool use(int round) {
        QueuePool pool = QueuePool.builder().devices(List.of(device(round))).build();
        QueueLocal<DeviceBuffer> scratch = pool.local(queue -> queue.device().allocate(float.class, LENGTH));
        pool.run(queue -> queue.launch(Kernels.SAXPY, Range.of(LENGTH), 2f, new float[LENGTH], scratch.get(queue)))
                .join();
        return pool;
    }

    private static void openAndClose(int round) {
        use(round).close();
    }

    private static void openAndDrop(int round) {
        use(round);
        CommandQueue queue = device(round).newQueue();
        queue.enter(Var.of(new float[LENGTH]).copyIn());
        queue.data(Var.of(new float[LENGTH]).copy());
        queue.fill(queue.device().wrap(ByteBuffer.allocateDirect(LENGTH)), 1);
        Pools.enqueue(queue);
        queue.completion();
        if (round % 100 == 99) {
            // The collector cannot see threads or device memory, so nothing else would prompt it.
            System.gc();
        }
    }

    private static void mixedWork(int seconds) throws Exception {
        LongAdder rounds = new LongAdder();
        try (QueuePool pool = QueuePool.builder().devices(List.of(Device.host(), TestDevices.requireOpenCl()))
                .finishAction(FinishAction.FINISH).build()) {
            for (Device device : List.of(Device.host(), TestDevices.requireOpenCl())) {
                pool.run(device, LeakTest::compute).join();
                pool.run(device, LeakTest::computeWithoutWaits).join();
            }
            mix(pool, seconds * 50L, new LongAdder());
            Footprint.now();
            Footprint before = Footprint.now();
            Stress.report("mixed work%n  %4d s: %s", 0, before);
            for (int part = 1; part <= 5; part++) {
                mix(pool, seconds * 200L, rounds);
                Stress.report("  %4d s: %s, %,d rounds", seconds * part / 5, before.awaitReturn(), rounds.sum());
            }
        }
    }

    private static void mix(QueuePool pool, long millis, LongAdder rounds) {
        long start = System.nanoTime();
        Stress.onThreads(4, thread -> {
            SplittableRandom random = new SplittableRandom(Stress.SEED + thread);
            while (System.nanoTime() - start < TimeUnit.MILLISECONDS.toNanos(millis)) {
                switch (random.nextInt(16)) {
                    case 0 -> openAndClose(random.nextInt(2));
                    case 1 -> Pools.failureOf(KernelException.class, pool.run(Device.host(), Pools::enqueueFailure));
                    case 2 -> pool.run(queue -> pool.run(LeakTest::compute).join()).join();
                    case 3 -> pool.run(Pools::enqueue).cancel(false);
                    case 4 -> Pools.failureOf(DataException.class,
                            pool.run(queue -> queue.update(Var.of(new int[1]).toHost())));
                    case 5, 6 -> pool.run(LeakTest::computeWithoutWaits).join();
                    default -> pool.run(LeakTest::compute).join();
                }
                rounds.increment();
            }
        });
        pool.finish();
    }

    private static void compute(CommandQueue queue) {
        float[] ones = new float[LENGTH];
        float[] sum = {0};
        Arrays.fill(ones, 1);
        Var x = Var.of(ones);
        DataRegion region = queue.data(x.copyIn());
        try (region; DeviceBuffer y = queue.device().allocate(float.class, LENGTH)) {
            queue.launch(Kernels.SAXPY, Range.of(LENGTH), 3f, x.present(), y);
            queue.launch(Kernels.SDOT, Range.of(LENGTH), x.present(), y, Var.of(sum).reduce(Reduction.SUM));
        }
        assertEquals(3 * LENGTH, sum[0]);
    }

    private static void computeWithoutWaits(CommandQueue queue) throws IOException {
        FloatBuffer memory = ByteBuffer.allocateDirect(64).order(ByteOrder.nativeOrder()).asFloatBuffer();
        float[] sum = {0};
        try (DeviceBuffer x = queue.device().wrap(memory); DeviceBuffer total = queue.device().allocate(float.class, 1);
                DeviceBuffer file = queue.device().map(Pools.FIXTURE, float.class, 0, 16)) {
            queue.copy(file, 0, x, 0, 16);
            queue.fill(x, 2);
            queue.launch(Kernels.SDOT, Range.of(16), x, x, Var.of(total).reduce(Reduction.SUM));
            queue.completion().cancel(false);
            queue.readAsync(total, 0, Var.of(sum).as(byte.class).as(float.class)).join();
        }
        assertEquals(List.of(64f, 2f), List.of(sum[0], memory.get(15)));
    }
}
