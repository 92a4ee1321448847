package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.support.Checks.eventually;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.KernelException;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.Jdks;
import dev.gangway.support.TestDevices;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.IntBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Virtual threads wait in Java. Each test runs in a JDK 25 with one carrier. */
@SuppressWarnings("try")
class VirtualThreadsTest {
    private static final int WAITERS = 10_000;
    /** Helpers that were started while the machine was too busy for the others to take a job. */
    private static final int SLACK = 12;

    private static void onJdk25(ChildJvm.Body body) {
        new ChildJvm().jdk(Jdks.home(25))
                .options("-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1")
                .passes(body);
    }

    private static CompletableFuture<Void> start(List<Thread> started, Runnable work) {
        return CompletableFuture.runAsync(work, task -> {
            try {
                started.add((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task));
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        });
    }

    /** One of the calls that wait for the queue, with a check of its result. */
    private static void waitInSomeWay(int way, CommandQueue queue, DeviceBuffer sevens) {
        int[] values = {6};
        switch (way % 6) {
            case 0 -> queue.read(sevens, 0, Var.of(values));
            case 1 -> add(queue, 1, 1, values);
            case 2 -> {
                try (DataRegion region = queue.data(Var.of(values))) {
                    add(queue, 1, 1, values);
                }
            }
            case 3 -> queue.readAsync(sevens, 0, Var.of(values)).join();
            case 4 -> {
                IntBuffer memory = WrapTest.direct(6);
                try (DeviceBuffer wrapped = queue.device().wrap(memory)) {
                    add(queue, 1, 1, wrapped);
                }
                memory.get(values);
            }
            default -> {
                queue.finish();
                values[0]++;
            }
        }
        assertInts(values, 7);
    }

    /** The most platform threads while that many wait, and while they go on. */
    private static int threadsFor(int waiters, Device device) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        threads.resetPeakThreadCount();
        try (CommandQueue queue = device.newQueue(); CommandQueue other = device.newQueue();
                DeviceBuffer sevens = device.allocate(int.class, 1)) {
            queue.write(sevens, 0, Var.of(ints(7)));
            add(queue, 1, 1, new int[1]);
            List<Thread> started = new ArrayList<>();
            List<CompletableFuture<Void>> all;
            try (Gate gate = Gate.on(queue)) {
                all = IntStream.range(0, waiters)
                        .mapToObj(way -> start(started, () -> waitInSomeWay(way, queue, sevens))).toList();
                eventually("all wait",
                        () -> started.stream().allMatch(each -> each.getState() == Thread.State.WAITING));
                start(started, () -> waitInSomeWay(1, other, sevens)).join();
                assertTrue(all.stream().noneMatch(CompletableFuture::isDone));
            }
            all.forEach(CompletableFuture::join);
        }
        return threads.getPeakThreadCount();
    }

    private static void manyNeedNoMoreThreadsThanFew(int many, Device device) {
        int few = threadsFor(10, device);
        int peak = threadsFor(many, device);
        System.out.println(few + " platform threads for 10 waiters, and " + peak + " for " + many);
        assertTrue(peak <= few + SLACK + 2 * Runtime.getRuntime().availableProcessors());
    }

    @Test
    void tenThousandWaitersHoldUpNobodyAndNeedNoMoreThreadsThanTen() {
        onJdk25(() -> manyNeedNoMoreThreadsThanFew(WAITERS, Device.host()));
    }

    @Test
    void theSameHoldsForADriver() {
        TestDevices.requireOpenCl();
        onJdk25(() -> manyNeedNoMoreThreadsThanFew(WAITERS / 10, TestDevices.requireOpenCl()));
    }

    @Test
    void aWaitOutlastsAnInterruptAndTheClosingOfWhatItUses() {
        onJdk25(() -> {
            CommandQueue queue = Device.host().newQueue();
            DeviceBuffer source = Device.host().allocate(int.class, 1);
            queue.fill(source, 4);
            int[] values = {1};
            List<Thread> started = new ArrayList<>();
            List<CompletableFuture<Void>> all = new ArrayList<>();
            try (Gate gate = Gate.on(queue)) {
                all.add(start(started, () -> {
                    queue.launch(Twins.ACCUMULATE, Range.of(1), source, values);
                    assertTrue(Thread.interrupted());
                }));
                all.add(start(started, queue::finish));
                eventually("both have begun", () -> queue.stats().launches() == 2 && queue.stats().finishes() == 1);
                started.get(0).interrupt();
                source.close();
                all.add(start(started, queue::close));
            }
            all.forEach(CompletableFuture::join);
            assertInts(values, 5);
            refused(IllegalStateException.class, queue::finish);
        });
    }

    @Test
    void failuresKeepTheirTypes() {
        onJdk25(() -> start(new ArrayList<>(), () -> {
            try (CommandQueue queue = Device.host().newQueue()) {
                refused(KernelException.class, () -> queue.launch(Twins.EXPLODE, Range.of(1), 0, ints(1), ints(1)));
                refused(NoSuchFileException.class, () -> Device.host().map(Path.of("no such file"), int.class, 0, 1));
            }
        }).join());
    }
}
