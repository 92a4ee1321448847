package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.filled;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.multiply;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.eventually;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.KernelException;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import dev.gangway.support.TestDevices;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The calls that never wait for the device. */
@SuppressWarnings("try")
class FuturesTest {
    private static void failsWith(String text, CompletableFuture<Void> future) {
        assertInstanceOf(KernelException.class, refused(CompletionException.class, future::join, text).getCause());
    }

    @OnEveryDevice
    void aCompletionStartsItsQueueAndEndsWithWhatCameBefore(Device device, CommandQueue queue) throws Exception {
        assertTrue(queue.completion().isDone());
        try (DeviceBuffer buffer = device.allocate(int.class, 1)) {
            add(queue, 1, 1, buffer);
            queue.completion().get();
            assertTrue(queue.isIdle());
        }
    }

    @OnEveryDevice
    void getCanBeTimedAndInterruptedAndCancellingStopsNothing(Device device, CommandQueue queue) throws Exception {
        try (DeviceBuffer buffer = device.allocate(int.class, 1)) {
            CompletableFuture<Void> kept;
            try (Gate gate = Gate.on(queue)) {
                add(queue, 1, 1, buffer);
                kept = queue.completion();
                assertThrows(TimeoutException.class, () -> kept.get(10, TimeUnit.MILLISECONDS));
                Thread.currentThread().interrupt();
                assertThrows(InterruptedException.class, kept::get);
                assertTrue(queue.completion().cancel(true));
            }
            kept.get();
            assertInts(onDevice(queue, buffer), 1);
        }
    }

    @OnEveryDevice
    void transfersHappenAtTheirPlaceInTheQueue(CommandQueue queue) {
        for (int length : ints(0, 3, TestDevices.size(2_500_001, 100))) {
            int[] values = new int[length];
            int[] early = new int[length];
            IntBuffer direct = WrapTest.direct(early);
            IntBuffer swapped = ByteBuffer.allocateDirect(4 * length).asIntBuffer();
            List<CompletableFuture<Void>> futures = new ArrayList<>();
            try (DataRegion region = queue.data(Var.of(values).create());
                    DeviceBuffer view = queue.buffer(Var.of(values).useDevice())) {
                try (Gate gate = TestDevices.small() ? null : Gate.on(queue)) {
                    multiply(queue, 0, length, values);
                    Arrays.setAll(values, i -> i);
                    futures.add(queue.updateAsync(Var.of(values).toDevice()));
                    Arrays.fill(values, -1);
                    for (Var target : List.of(Var.of(early), Var.of(direct), Var.of(swapped))) {
                        futures.add(queue.readAsync(view, 0, target));
                    }
                    add(queue, 5, length, values);
                    futures.add(queue.updateAsync(Var.of(values).toHost()));
                    add(queue, 100, length, values);
                    assertTrue(gate == null || length == 0 || futures.stream().noneMatch(CompletableFuture::isDone));
                }
                futures.forEach(CompletableFuture::join);
            }
            assertArrayEquals(IntStream.range(5, length + 5).toArray(), values);
            for (int[] seen : List.of(early, WrapTest.contents(direct), WrapTest.contents(swapped))) {
                assertArrayEquals(count(length), seen);
            }
        }
    }

    @OnEveryDevice
    void aFullBacklogHoldsNoFutureUp(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, 1)) {
            queue.fill(buffer, 7);
            int[] values = new int[1500];
            List<CompletableFuture<Void>> futures;
            try (Gate gate = Gate.on(queue)) {
                futures = IntStream.range(0, values.length)
                        .mapToObj(i -> queue.readAsync(buffer, 0, Var.of(values).section(i, 1))).toList();
            }
            futures.forEach(CompletableFuture::join);
            assertArrayEquals(filled(values.length, 7), values);
        }
    }

    @OnHost
    void aFailureReachesEveryFutureThatCoversItAndThenFinish(Device device, CommandQueue queue) {
        try (DeviceBuffer spoilt = device.allocate(int.class, 2); DeviceBuffer sound = device.allocate(int.class, 2)) {
            List<CompletableFuture<Void>> covering;
            CompletableFuture<Void> earlier;
            try (Gate gate = Gate.on(queue)) {
                earlier = queue.completion();
                queue.launch(Twins.EXPLODE, Range.of(2), 1, sound, spoilt);
                covering = List.of(queue.completion(), queue.readAsync(spoilt, 0, Var.of(new int[2])),
                        queue.completion());
            }
            earlier.join();
            covering.forEach(future -> failsWith("fuse", future));
            failsWith("fuse", queue.completion());
            queue.readAsync(sound, 0, Var.of(new int[2])).join();
            assertFalse(refused(KernelException.class, queue::finish, "fuse").getMessage().contains("commands failed"));
            queue.completion().join();
        }
    }

    @OnEveryDevice
    void stagesMayCallGangwayAndBlockWithoutHoldingUpOthers(Device device, CommandQueue queue) {
        int stages = 4 * Runtime.getRuntime().availableProcessors();
        CompletableFuture<Void> allArrived = new CompletableFuture<>();
        AtomicInteger arrived = new AtomicInteger();
        List<CompletableFuture<Void>> futures;
        try (Gate gate = Gate.on(queue)) {
            futures = Stream.generate(() -> queue.completion().thenRun(() -> {
                add(queue, 1, 1, new int[1]);
                queue.completion().join();
                if (arrived.incrementAndGet() == stages) {
                    allArrived.complete(null);
                }
                allArrived.join();
            })).limit(stages).toList();
        }
        eventually("every stage has run", () -> futures.stream().allMatch(CompletableFuture::isDone));
        futures.forEach(CompletableFuture::join);
    }

    @OnEveryDevice
    void closingLosesNoFuture(Device device) {
        int[] values = {0, 0};
        CompletableFuture<Void> future;
        try (CommandQueue queue = device.newQueue(); Gate gate = Gate.on(queue);
                DeviceBuffer buffer = device.allocate(int.class, 2)) {
            queue.fill(buffer, 3);
            future = queue.readAsync(buffer, 0, Var.of(values));
        }
        future.join();
        assertInts(values, 3, 3);
    }

    @Test
    void theJvmsExitLosesNoFuture() {
        new ChildJvm().passes(() -> {
            CommandQueue slow = Device.host().newQueue();
            slow.launch(Twins.rust("dawdle"), Range.of(1), 500_000_000L, 0, -1, Device.host().allocate(int.class, 1));
            slow.completion().whenComplete((none, failure) -> System.out.println("slow: " + failure));
            CommandQueue stuck = Device.host().newQueue();
            Gate.attend(stuck, Gate.newMeeting());
            stuck.completion().whenComplete((none, failure) -> System.out.println("stuck: " + failure));
        }).says("slow: null", "stuck: java.lang.IllegalStateException: the JVM is exiting");
    }

    @OnEveryDevice
    void aBadCallThrowsAtOnce(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, 2)) {
            refused(DataException.class, () -> queue.updateAsync(Var.of(new int[1]).toHost()));
            refused(IllegalArgumentException.class, () -> queue.updateAsync(Var.of(new int[1]).copy()));
            refused(IllegalArgumentException.class, () -> queue.readAsync(buffer, 0, Var.of(new float[1])));
            refused(IndexOutOfBoundsException.class, () -> queue.readAsync(buffer, 1, Var.of(new int[2])));
            refused(ReadOnlyBufferException.class,
                    () -> queue.readAsync(buffer, 0, Var.of(IntBuffer.allocate(1).asReadOnlyBuffer())));
        }
        CommandQueue closed = device.newQueue();
        closed.close();
        refused(IllegalStateException.class, closed::completion);
    }
}
