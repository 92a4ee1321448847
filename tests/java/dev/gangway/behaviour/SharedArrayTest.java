package dev.gangway.behaviour;

import static dev.gangway.support.Checks.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Other calls use the same Java data while a user's {@code in_place} kernel may hold references into it. */
class SharedArrayTest {
    private static final Kernel DAWDLE = Twins.rust("dawdle");
    private static final Kernel WATCH = Twins.rust("watch");
    private static final int LENGTH = 1 << 16;
    private static final int HALF = LENGTH / 2;

    /** A direct buffer is lent on every JVM, and an array on those that pin. */
    private static List<IntBuffer> kinds() {
        return List.of(IntBuffer.allocate(LENGTH),
                ByteBuffer.allocateDirect(4 * LENGTH).order(ByteOrder.nativeOrder()).asIntBuffer());
    }

    /** Gives {@code intruder} time while {@code launch} is stopped at the meeting, and then lets both end. */
    private static void interleave(int meeting, Consumer<CommandQueue> launch, Runnable intruder,
            Consumer<CompletableFuture<Void>> wait) {
        CompletableFuture<Void> first = Threads.start(() -> onNewHostQueue(launch));
        eventually("the kernel runs", () -> Gate.arrivals(meeting) == 1);
        CompletableFuture<Void> second = Threads.start(intruder);
        wait.accept(second);
        onNewHostQueue(queue -> Gate.attend(queue, meeting));
        CompletableFuture.allOf(first, second).join();
    }

    private static void onNewHostQueue(Consumer<CommandQueue> work) {
        try (CommandQueue queue = Device.host().newQueue()) {
            work.accept(queue);
        }
    }

    private static void assertUnseenByAReader(Consumer<Var> writeOnes) {
        for (IntBuffer shared : kinds()) {
            int meeting = Gate.newMeeting();
            int[] changes = new int[LENGTH];
            interleave(meeting, queue -> queue.launch(WATCH, Range.of(LENGTH), meeting, shared, changes),
                    () -> writeOnes.accept(Var.of(shared).section(HALF, HALF)), Threads::giveTime);
            assertEquals(0, changes[0], shared.toString());
            assertEquals(List.of(0, 1, 1), List.of(shared.get(HALF - 1), shared.get(HALF), shared.get(LENGTH - 1)));
        }
    }

    @OnHost
    void anotherLaunchInPlaceDoesNotWriteWhatAKernelReads(CommandQueue queue) {
        assertUnseenByAReader(half -> queue.launch(DAWDLE, Range.of(HALF), 0, 0, -1, half));
    }

    @OnEveryDevice
    void norDoesACopyBack(CommandQueue queue) {
        assertUnseenByAReader(half -> Twins.add(queue, 1, HALF, half));
    }

    @OnEveryDevice
    void nothingReadsWhatAKernelHasHalfWritten(CommandQueue queue) {
        for (IntBuffer shared : kinds()) {
            int meeting = Gate.newMeeting();
            try (DeviceBuffer copy = queue.device().allocate(int.class, LENGTH)) {
                interleave(meeting, own -> own.launch(DAWDLE, Range.of(LENGTH), 0, meeting, HALF - 2, shared),
                        () -> queue.write(copy, 0, Var.of(shared)), Threads::giveTime);
                assertEquals(1, Arrays.stream(Twins.onDevice(queue, copy)).distinct().count(), shared.toString());
            }
        }
    }

    @OnHost
    void readersAndSeparateSectionsDoNotWait(CommandQueue queue) {
        for (IntBuffer shared : kinds()) {
            int meeting = Gate.newMeeting();
            Var low = Var.of(shared).section(0, HALF);
            interleave(meeting, own -> own.launch(WATCH, Range.of(HALF), meeting, low, new int[HALF]), () -> {
                queue.launch(Twins.ACCUMULATE, Range.of(HALF), low, new int[HALF]);
                queue.launch(DAWDLE, Range.of(HALF), 0, 0, -1, Var.of(shared).section(HALF, HALF));
            }, CompletableFuture::join);
            assertTrue(shared.get(0) == 0 && shared.get(HALF) == 1);
        }
    }
}
