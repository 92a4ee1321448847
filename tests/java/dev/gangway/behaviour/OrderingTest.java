package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.filled;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.AFFINE;
import static dev.gangway.behaviour.Twins.BUMP_BOTH;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.eventually;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import dev.gangway.support.TestDevices;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Several queues and threads on the same data. */
@SuppressWarnings("try")
class OrderingTest {
    private static final int THREADS = 4;
    private static final int ROUNDS = TestDevices.size(300, 15);

    @OnEveryDevice
    void commandsOfDifferentQueuesTakeEffectInTheOrderOfTheCalls(CommandQueue a, CommandQueue b, CommandQueue c) {
        List<CommandQueue> queues = List.of(a, b, c);
        Random random = new Random(5);
        int[] value = {1};
        int[] sum = {0};
        int expected = 1;
        int expectedSum = 0;
        try (DataRegion region = a.data(Var.of(value), Var.of(sum))) {
            for (int i = 0; i < 5 * ROUNDS; i++) {
                queues.get(random.nextInt(3)).launch(AFFINE, Range.of(1), 31, i, value);
                queues.get(random.nextInt(3)).launch(ACCUMULATE, Range.of(1), value, sum);
                expected = expected * 31 + i;
                expectedSum += expected;
            }
        }
        assertInts(ints(value[0], sum[0]), expected, expectedSum);
    }

    @OnEveryDevice
    void aWriterWaitsForEveryEarlierReader(CommandQueue slow, CommandQueue quick, CommandQueue writer) {
        int[] shared = {1};
        int[] first = {0};
        int[] second = {0};
        try (DataRegion region = writer.data(Var.of(shared), Var.of(first), Var.of(second));
                Gate gate = Gate.on(slow)) {
            slow.launch(ACCUMULATE, Range.of(1), shared, first);
            quick.launch(ACCUMULATE, Range.of(1), shared, second);
            quick.finish();
            add(writer, 10, 1, shared);
            writer.flush();
            assertFalse(writer.isIdle());
        }
        assertInts(ints(shared[0], first[0], second[0]), 11, 1, 1);
    }

    @OnEveryDevice
    void waitingForStorageStartsTheQueuesThatItDependsOn(CommandQueue a, CommandQueue b, CommandQueue reader) {
        int[] first = {1};
        int[] second = {0};
        try (DataRegion region = reader.data(Var.of(first).copyIn(), Var.of(second).create())) {
            add(a, 1, 1, first);
            b.launch(ACCUMULATE, Range.of(1), first, second);
            reader.update(Var.of(second).toHost());
            assertInts(second, 2);

            add(a, 1, 1, first);
            b.launch(ACCUMULATE, Range.of(1), first, second);
            b.flush();
            eventually("a flushed queue is idle, although it needs one that was not flushed", b::isIdle);
            assertEquals(0, a.stats().flushes() + a.stats().finishes());
        }
    }

    @OnEveryDevice
    void aQueueThatIsHeldUpHoldsUpNoOther(CommandQueue held, CommandQueue free) {
        int[] busy = {1};
        int[] other = {1};
        try (DataRegion region = held.data(Var.of(busy))) {
            CompletableFuture<Void> waiter;
            try (Gate gate = Gate.on(held)) {
                add(held, 1, 1, busy);
                waiter = Threads.start(() -> held.update(Var.of(busy).toHost()));
                for (int i = 0; i < 50; i++) {
                    try (DataRegion inner = free.data(Var.of(other), Var.of(busy))) {
                        add(free, 1, 1, other);
                    }
                }
                assertFalse(waiter.isDone());
            }
            waiter.join();
            assertInts(ints(busy[0], other[0]), 2, 51);
        }
    }

    @OnEveryDevice
    void aDownloadThatWaitsHoldsUpNoLaunch(CommandQueue held, CommandQueue waiting, CommandQueue free) {
        int[] shared = {1};
        int[] sum = {0};
        try (DataRegion region = held.data(Var.of(shared).copyIn(), Var.of(sum))) {
            free.launch(ACCUMULATE, Range.of(1), shared, sum);
            CompletableFuture<Void> download;
            try (Gate gate = Gate.on(held)) {
                add(held, 1, 1, shared);
                download = Threads.start(() -> waiting.update(Var.of(shared).toHost()));
                Threads.giveTime(download);
                CompletableFuture<Void> launch = Threads.start(() -> free.launch(ACCUMULATE, Range.of(1), shared, sum));
                eventually("the launch returns", launch::isDone);
            }
            download.join();
        }
        assertInts(ints(shared[0], sum[0]), 2, 3);
    }

    @OnHost
    void readersOfOneStorageRunSideBySide(CommandQueue first, CommandQueue second) {
        int[] shared = {1};
        int meeting = Gate.newMeeting();
        try (DataRegion region = first.data(Var.of(shared))) {
            first.launch(Gate.MEET, Range.of(1), meeting, shared);
            second.launch(Gate.MEET, Range.of(1), meeting, shared);
            first.flush();
            second.finish();
            first.finish();
        }
        assertEquals(2, Gate.arrivals(meeting));
    }

    @OnEveryDevice
    void threadsMayShareOneQueue(Device device, CommandQueue queue) {
        try (DeviceBuffer total = device.allocate(int.class, 1)) {
            Threads.together(THREADS, number -> {
                int[] own = {number};
                for (int i = 0; i < ROUNDS; i++) {
                    add(queue, 1, 1, own);
                    queue.launch(ACCUMULATE, Range.of(1), ints(1), total);
                }
                assertInts(own, number + ROUNDS);
            });
            assertInts(onDevice(queue, total), THREADS * ROUNDS);
            assertEquals(2L * THREADS * ROUNDS, queue.stats().launches());
        }
    }

    @OnEveryDevice
    void threadsMayLaunchOnOverlappingSectionsOfAnAbsentArray(Device device) {
        int[] source = count(THREADS + 8);
        int[] target = new int[8 * THREADS];
        Threads.together(THREADS, number -> {
            try (CommandQueue queue = device.newQueue()) {
                for (int i = 0; i < ROUNDS; i++) {
                    queue.launch(ACCUMULATE, Range.of(8),
                            Var.of(source).section(number, 8), Var.of(target).section(8 * number, 8));
                }
            }
        });
        assertArrayEquals(IntStream.range(0, target.length).map(i -> ROUNDS * (i / 8 + i % 8)).toArray(), target);
    }

    /** A region may begin while another thread's is still copying in, or is copying back for the last time. */
    @OnEveryDevice
    void concurrentRegionsOnOneArrayLoseNoUpdate(Device device, CommandQueue unused) {
        int[] shared = new int[TestDevices.size(20_000, 50)];
        Threads.together(THREADS, number -> {
            try (CommandQueue queue = device.newQueue()) {
                for (int i = 0; i < ROUNDS; i++) {
                    try (DataRegion region = queue.data(Var.of(shared).copy())) {
                        add(queue, 1, shared.length, Var.of(shared).present());
                    }
                    Thread.yield();
                }
            }
        });
        assertArrayEquals(filled(shared.length, THREADS * ROUNDS), shared);
    }

    @OnEveryDevice
    void aLaunchNeverSeesDataThatIsHalfMapped(Device device, CommandQueue unused) {
        int[] shared = filled(TestDevices.size(200_000, 5000), 7);
        Var last = Var.of(shared).section(shared.length - 1, 1);
        Threads.together(THREADS, number -> {
            try (CommandQueue queue = device.newQueue()) {
                int[] sum = {0};
                for (int i = 0; i < ROUNDS; i++) {
                    try (DataRegion region = number % 2 == 0 ? queue.data(Var.of(shared).copyIn()) : null) {
                        queue.launch(ACCUMULATE, Range.of(1), last, sum);
                    }
                }
                assertInts(sum, 7 * ROUNDS);
            }
        });
    }

    @OnEveryDevice
    void regionsThatNameArraysInOppositeOrdersDoNotDeadlock(Device device, CommandQueue unused) {
        int[][] arrays = new int[2][1];
        Threads.together(THREADS, number -> {
            try (CommandQueue queue = device.newQueue()) {
                for (int i = 0; i < ROUNDS; i++) {
                    try (DataRegion region = queue.data(Var.of(arrays[number % 2]), Var.of(arrays[1 - number % 2]))) {
                        queue.launch(BUMP_BOTH, Range.of(1), arrays[0], arrays[1]);
                    }
                }
            }
        });
        assertInts(ints(arrays[0][0], arrays[1][0]), THREADS * ROUNDS, 10 * THREADS * ROUNDS);
    }

    @OnEveryDevice
    void closeMayRaceWithLaunchesAndWithItself(Device device, CommandQueue reader) {
        for (int round = 0; round < TestDevices.size(30, 3); round++) {
            AtomicInteger accepted = new AtomicInteger();
            try (DeviceBuffer total = device.allocate(int.class, 1)) {
                CommandQueue queue = device.newQueue();
                Threads.together(THREADS, number -> {
                    if (number < 2) {
                        eventually("launches are under way", () -> accepted.get() > 0);
                        queue.close();
                        return;
                    }
                    refused(IllegalStateException.class, () -> {
                        while (true) {
                            add(queue, 1, 1, total);
                            accepted.incrementAndGet();
                        }
                    });
                });
                assertInts(onDevice(reader, total), accepted.get());
            }
        }
    }
}
