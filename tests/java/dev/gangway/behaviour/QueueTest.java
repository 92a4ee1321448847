package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.filled;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.AFFINE;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Kernel;
import dev.gangway.QueueStats;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import dev.gangway.support.TestDevices;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** The three stages of a command, what waits and what does not, and the statistics. */
@SuppressWarnings("try")
class QueueTest {
    @OnEveryDevice
    void commandsRunInOrder(Device device, CommandQueue queue) {
        int expected = 0;
        try (DeviceBuffer buffer = device.allocate(int.class, 1)) {
            // More than a backlog holds.
            for (int i = 0; i < TestDevices.size(5000, 1100); i++) {
                queue.launch(AFFINE, Range.of(1), 31, i, buffer);
                expected = expected * 31 + i;
            }
            assertInts(onDevice(queue, buffer), expected);
        }
    }

    @OnEveryDevice
    void aLaunchReadsItsInputsBeforeItReturnsAndDoesNotWaitForItsKernel(Device device, CommandQueue queue) {
        try (DeviceBuffer sums = device.allocate(int.class, 2)) {
            try (Gate gate = Gate.on(queue)) {
                int[] values = new int[2];
                for (int round = 1; round <= 3; round++) {
                    Arrays.fill(values, round);
                    queue.launch(ACCUMULATE, Range.of(2), values, sums);
                    Arrays.fill(values, 1000);
                }
                queue.flush();
                assertFalse(queue.isIdle());
            }
            assertInts(onDevice(queue, sums), 6, 6);
        }
    }

    @OnEveryDevice
    void aCallThatOnlyUploadsDoesNotWaitForEarlierCommands(CommandQueue queue) {
        int[] a = {1, 2};
        int[] sums = {0, 0};
        try (DataRegion region = queue.data(Var.of(sums)); Gate gate = Gate.on(queue)) {
            queue.enter(Var.of(a).copyIn());
            queue.launch(ACCUMULATE, Range.of(2), a, sums);
            Arrays.fill(a, 10);
            queue.update(Var.of(a).toDevice());
            Arrays.fill(a, 1000);
            queue.launch(ACCUMULATE, Range.of(2), a, sums);
            queue.exit(Var.of(a).delete());
            assertFalse(queue.isIdle());
        }
        assertInts(sums, 11, 12);
    }

    @OnEveryDevice
    void flushedCommandsCompleteWithNoFurtherCall(Device device, CommandQueue queue) {
        assertTrue(queue.isIdle());
        try (DeviceBuffer buffer = device.allocate(int.class, 1)) {
            add(queue, 1, 1, buffer);
            queue.flush();
            eventually("the queue is idle", queue::isIdle);
            add(queue, 1, 1, buffer);
            queue.finish();
            assertTrue(queue.isIdle());
        }
    }

    @OnHost
    void theHostHasThreeStages(CommandQueue queue, CommandQueue other) {
        int meeting = Gate.newMeeting();
        Gate.attend(queue, meeting);
        for (int i = 0; i < 100; i++) {
            assertFalse(queue.isIdle());
            assertEquals(0, Gate.arrivals(meeting), "enqueued, and neither isIdle nor another queue starts it");
        }
        queue.flush();
        eventually("it has started", () -> Gate.arrivals(meeting) == 1);
        assertFalse(queue.isIdle());
        Gate.attend(other, meeting);
        other.finish();
        eventually("it is complete", queue::isIdle);
    }

    @OnHost
    void closeFinishesWhatIsEnqueued(CommandQueue queue, CommandQueue other) {
        int meeting = Gate.newMeeting();
        Gate.attend(queue, meeting);
        CompletableFuture<Void> closing = Threads.start(queue::close);
        eventually("close has started the kernel", () -> Gate.arrivals(meeting) == 1);
        assertFalse(closing.isDone());
        Gate.attend(other, meeting);
        other.flush();
        closing.join();
    }

    /** Behind a closed gate, launches stop being accepted well before {@code total}; then all of them run. */
    private static void assertBacklogIsBounded(CommandQueue queue, int total, Consumer<DeviceBuffer> addOne) {
        AtomicInteger accepted = new AtomicInteger();
        try (DeviceBuffer sum = queue.device().allocate(int.class, 1)) {
            queue.launch(ACCUMULATE, Range.of(1), ints(0), sum);
            CompletableFuture<Void> producer;
            try (Gate gate = Gate.on(queue)) {
                producer = Threads.start(() -> {
                    for (int i = 0; i < total; i++) {
                        addOne.accept(sum);
                        accepted.incrementAndGet();
                    }
                });
                for (int seen = -1; seen != accepted.get();) {
                    seen = accepted.get();
                    Threads.giveTime(producer);
                }
                assertTrue(accepted.get() <= total / 2, accepted + " launches were accepted");
                assertFalse(queue.isIdle(), "isIdle answers while a launch waits for room");
                assertTrue(queue.stats().launches() > 0, "and so does stats");
            }
            producer.join();
            assertInts(onDevice(queue, sum), total);
        }
    }

    @OnEveryDevice
    void theBacklogIsBoundedInCommands(CommandQueue queue) {
        assertBacklogIsBounded(queue, 2200, sum -> queue.launch(ACCUMULATE, Range.of(1), ints(1), sum));
    }

    @OnEveryDevice
    void theBacklogIsBoundedInBytes(CommandQueue queue) {
        int[] large = filled(4 << 20, 1);
        assertBacklogIsBounded(queue, 12, sum -> queue.launch(ACCUMULATE, Range.of(1), large, sum));
    }

    @OnEveryDevice
    void theBacklogIsBoundedInTheBytesOfEndedMappings(CommandQueue queue) {
        int[] large = filled(4 << 20, 1);
        assertBacklogIsBounded(queue, 12, sum -> {
            try (DataRegion region = queue.data(Var.of(large).copyIn())) {
                queue.launch(ACCUMULATE, Range.of(1), large, sum);
            }
        });
    }

    @OnEveryDevice
    void theBacklogIsBoundedInTheBytesOfClosedBuffers(Device device, CommandQueue queue) {
        assertBacklogIsBounded(queue, 12, sum -> {
            try (DeviceBuffer large = device.allocate(int.class, 4 << 20)) {
                add(queue, 1, 1, large);
                queue.launch(ACCUMULATE, Range.of(1), large, sum);
            }
        });
    }

    @OnEveryDevice
    void statisticsCountWhatTheCallerAskedFor(CommandQueue queue, CommandQueue other) {
        QueueStats before = queue.stats();
        int[] target = new int[5];
        queue.launch(ACCUMULATE, Range.of(3), count(3), target);
        queue.flush();
        queue.flush();
        queue.finish();
        queue.isIdle();
        assertEquals(List.of(1L, 32L, 20L, 2L, 1L), counts(queue.stats()));
        assertEquals(List.of(0L, 0L, 0L, 0L, 0L), counts(before), "statistics are a snapshot");
        assertEquals(List.of(0L, 0L, 0L, 0L, 0L), counts(other.stats()));
        QueueStats stats = queue.stats();
        assertEquals(0, stats.buildNanos() + stats.transferNanos() + stats.kernelNanos());
    }

    private static List<Long> counts(QueueStats stats) {
        return List.of(stats.launches(), stats.bytesToDevice(), stats.bytesToHost(), stats.flushes(), stats.finishes());
    }

    @OnEveryDevice
    void aProfilingQueueTimesBuildsTransfersAndKernels(Device device) {
        int[] a = count(TestDevices.size(100_000, 1000));
        Kernel fresh = AFFINE.buildOptions("-DPROFILED");
        long start = System.nanoTime();
        try (CommandQueue queue = device.newProfilingQueue(); DataRegion region = queue.data(Var.of(a))) {
            queue.finish();
            assertTrue(queue.stats().transferNanos() > 0);
            assertEquals(0, queue.stats().kernelNanos());
            queue.launch(fresh, Range.of(a.length), 1, 1, a);
            queue.finish();
            QueueStats stats = queue.stats();
            assertTrue(stats.kernelNanos() > 0 && (device.isHost() || stats.buildNanos() > 0), stats::toString);
            long elapsed = System.nanoTime() - start;
            assertTrue(stats.kernelNanos() < elapsed && stats.buildNanos() < elapsed, stats::toString);
        }
        assertEquals(a.length, a[a.length - 1]);
    }
}
