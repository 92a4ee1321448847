package dev.gangway.behaviour;

import static dev.gangway.Attribute.copyDeviceToHost;
import static dev.gangway.Attribute.copyHostToDevice;
import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.filled;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.afterCollection;
import static dev.gangway.support.Checks.eventually;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.KernelException;
import dev.gangway.Kernels;
import dev.gangway.Kernels.Edge;
import dev.gangway.LogLevel;
import dev.gangway.QueueStats;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.LogCapture;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import dev.gangway.support.TestDevices;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** The host may run a kernel on the Java data itself. Nothing must tell that from a launch with copies. */
class InPlaceTest {
    /** Large enough to be lent, and to run in several slices. */
    private static final int LENGTH = TestDevices.size(100_003, 1031);
    private static final List<UnaryOperator<Var>> CLAUSES = List.of(Var::copy, Var::copyIn, Var::copyOut, Var::create);

    private static FloatBuffer filledWith(FloatBuffer buffer, float value) {
        for (int i = 0; i < buffer.capacity(); i++) {
            buffer.put(i, value);
        }
        return buffer;
    }

    /** SAXPY over all but the last element of a section that leaves out the buffers' first. */
    private static void assertClausesHold(CommandQueue queue, Supplier<FloatBuffer> maker) {
        for (UnaryOperator<Var> forX : CLAUSES) {
            for (UnaryOperator<Var> forY : CLAUSES) {
                FloatBuffer x = filledWith(maker.get(), 3);
                FloatBuffer y = filledWith(maker.get(), 10);
                Var source = forX.apply(Var.of(x).section(1, LENGTH - 1));
                Var target = forY.apply(Var.of(y).section(1, LENGTH - 1));
                QueueStats before = queue.stats();
                queue.launch(Kernels.SAXPY, Range.of(LENGTH - 2), 2f, source, target);

                int xIn = source.attributes().contains(copyHostToDevice) ? 1 : 0;
                int yIn = target.attributes().contains(copyHostToDevice) ? 1 : 0;
                int yOut = target.attributes().contains(copyDeviceToHost) ? 1 : 0;
                FloatBuffer expected = filledWith(FloatBuffer.allocate(LENGTH), 10);
                if (yOut == 1) {
                    filledWith(expected.slice(1, LENGTH - 2), 6 * xIn + 10 * yIn);
                    expected.put(LENGTH - 1, 10 * yIn);
                }
                String what = y + ": " + source.attributes() + " and " + target.attributes();
                assertEquals(-1, expected.mismatch(y), what);
                assertEquals(-1, filledWith(expected, 3).mismatch(x), what);
                long bytes = 4L * (LENGTH - 1);
                assertEquals((xIn + yIn) * bytes, queue.stats().bytesToDevice() - before.bytesToDevice(), what);
                assertEquals(yOut * bytes, queue.stats().bytesToHost() - before.bytesToHost(), what);
            }
        }
    }

    @OnEveryDevice
    void everyClauseKeepsItsMeaningOnLargeData(CommandQueue queue) {
        assertClausesHold(queue, () -> FloatBuffer.allocate(LENGTH));
        for (ByteOrder order : List.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN)) {
            assertClausesHold(queue, () -> ByteBuffer.allocateDirect(4 * LENGTH).order(order).asFloatBuffer());
        }
        for (ByteBuffer bytes : List.of(ByteBuffer.allocate(1 << 20), ByteBuffer.allocateDirect(1 << 20))) {
            AtomicInteger made = new AtomicInteger();
            assertClausesHold(queue, () -> bytes.slice(1 + made.getAndIncrement() % 2 * 4 * LENGTH, 4 * LENGTH)
                    .order(ByteOrder.nativeOrder()).asFloatBuffer());
        }
    }

    @OnEveryDevice
    void largeOverlappingArgumentsStillReadASnapshot(CommandQueue queue) {
        float[] a = new float[LENGTH];
        Arrays.fill(a, 1);
        queue.launch(Kernels.SAXPY, Range.of(LENGTH - 1), 1f, a, Var.of(a).section(1, LENGTH - 1));
        assertEquals(-1, filledWith(FloatBuffer.allocate(LENGTH), 2).put(0, 1).mismatch(FloatBuffer.wrap(a)));
    }

    @OnHost
    void sharesOfEveryShapeComeBackWhole(CommandQueue queue) {
        Random random = new Random(1);
        for (int round = 0; round < 60; round++) {
            int width = List.of(1, 3, 70, 50_000).get(round % 4);
            int x = 1 + random.nextInt(Math.min(700, 200_000 / width));
            int y = 1 + 100_000 / width / x;
            int z = 1 + random.nextInt(3);
            int used = width * x * y * z;
            int length = used + random.nextInt(2);
            boolean copiesIn = random.nextBoolean();
            int[] values = Ints.filled(length + 2, 7);
            int[] expected = values.clone();
            for (int i = 0; i < length; i++) {
                expected[1 + i] = (copiesIn ? 7 : 0) + (i < used ? i : 0);
            }
            Var section = Var.of(values).section(1, length);
            queue.launch(Twins.rust("add_positions"), Range.of(x, y, z), width,
                    copiesIn ? section.copy() : section.copyOut());
            assertArrayEquals(expected, values, "round " + round);
        }
    }

    @OnHost
    void theCollectorMayMoveTheArraysWhileTheKernelRuns(CommandQueue queue) {
        int side = 500;
        int radius = TestDevices.small() ? 2 : 12;
        float[] weights = new float[(2 * radius + 1) * (2 * radius + 1)];
        Arrays.fill(weights, 1);
        CompletableFuture<Void> launches = Threads.start(() -> {
            for (int round = 1; round <= 10; round++) {
                float[] source = new float[side * side];
                float[] target = new float[side * side];
                Arrays.fill(source, round);
                queue.launch(Kernels.CONVOLVE, Range.of(side, side), radius, Edge.WRAP, weights, source, target);
                Arrays.fill(source, round * weights.length);
                assertArrayEquals(source, target);
            }
        });
        afterCollection("the launches are done", launches::isDone);
        launches.join();
    }

    @OnHost
    void residentArgumentsLeaveTheOthersInPlace(Device device, CommandQueue queue) {
        FloatBuffer y = ByteBuffer.allocateDirect(4 * LENGTH).order(ByteOrder.nativeOrder()).asFloatBuffer();
        try (DeviceBuffer x = device.allocate(float.class, LENGTH); CommandQueue other = device.newQueue();
                LogCapture log = LogCapture.at(LogLevel.LOG_TRACE)) {
            other.fill(x, 3);
            queue.launch(Kernels.SAXPY, Range.of(LENGTH), 2f, x, y);
            assertTrue(log.messages(LogLevel.LOG_TRACE).stream()
                    .anyMatch(text -> text.contains("caller's own memory")));
        }
        assertEquals(-1, filledWith(FloatBuffer.allocate(LENGTH), 6).mismatch(y));
    }

    @OnHost
    void aLaunchInPlaceIsOrderedWithOtherQueuesAsAnyIs(Device device, CommandQueue queue) {
        IntBuffer changes = WrapTest.direct(filled(2048, -1));
        int meeting = Gate.newMeeting();
        try (DeviceBuffer watched = device.allocate(int.class, 8); CommandQueue other = device.newQueue()) {
            CompletableFuture<Void> launch = Threads.start(
                    () -> queue.launch(Twins.rust("watch"), Range.of(1), meeting, watched, changes));
            eventually("the kernel runs", () -> Gate.arrivals(meeting) == 1);
            assertInts(onDevice(other, watched), new int[8]);
            other.write(watched, 0, Var.of(ints(1)));
            other.fill(watched, 2);
            assertThrows(TimeoutException.class, () -> other.completion().get(50, TimeUnit.MILLISECONDS));
            try (CommandQueue third = device.newQueue()) {
                Gate.attend(third, meeting);
            }
            launch.join();
            assertEquals(0, changes.get(0));
            assertInts(onDevice(queue, watched), filled(8, 2));
        }
    }

    @OnHost
    void aLaunchInPlaceReadsNoSpoiltData(Device device, CommandQueue queue) {
        IntBuffer changes = WrapTest.direct(filled(2048, -1));
        try (DeviceBuffer watched = device.allocate(int.class, 8); CommandQueue other = device.newQueue()) {
            other.launch(Twins.EXPLODE, Range.of(1), 0, Var.of(ints(1)).copyIn(), watched);
            refused(KernelException.class, () -> queue.launch(Twins.rust("watch"), Range.of(1), 0, watched, changes));
            refused(KernelException.class, other::finish);
        }
        assertEquals(-1, changes.get(0));
    }
}
