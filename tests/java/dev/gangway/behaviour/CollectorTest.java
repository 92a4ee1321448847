package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.AFFINE;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.support.Checks.afterCollection;
import static dev.gangway.support.Checks.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.LogLevel;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.LogCapture;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/** What happens to things that are dropped, and that Gangway does not stand in the collector's way. */
@SuppressWarnings("try")
class CollectorTest {
    private static final int BYTES = 4 << 20;

    private static void assertReleased(Device device, Runnable leak) {
        long before = device.allocatedBytes();
        leak.run();
        afterCollection("the storage is released", () -> device.allocatedBytes() <= before);
    }

    private static void assertWarns(String about, Runnable leak) {
        try (LogCapture log = LogCapture.at(LogLevel.LOG_WARNING)) {
            leak.run();
            afterCollection("a warning about a " + about, () -> log.messages(LogLevel.LOG_WARNING).stream()
                    .anyMatch(message -> message.toLowerCase(Locale.ROOT).contains(about)));
        }
    }

    @OnEveryDevice
    void aDroppedBufferIsReleasedWithAWarning(Device device) {
        assertWarns("buffer", () -> assertReleased(device, () -> device.allocate(byte.class, BYTES)));
    }

    @OnEveryDevice
    void aDroppedRegionIsReleasedWithAWarningAndCopiesNothingBack(Device device, CommandQueue queue) {
        int[] a = {1, 2};
        assertWarns("region", () -> {
            DataRegion region = queue.data(Var.of(a));
            add(queue, 1, 2, Var.of(a).present());
            Reference.reachabilityFence(region);
        });
        afterCollection("the array is absent", () -> !device.isPresent(Var.of(a)));
        assertInts(a, 1, 2);
    }

    @OnEveryDevice
    void aDroppedQueueIsReleasedWithAWarningAndStrandsNobody(Device device, CommandQueue queue) {
        int[] a = {1, 2};
        try (DataRegion region = queue.data(Var.of(a))) {
            assertWarns("queue", () -> add(device.newQueue(), 1, 2, a));
        }
        assertInts(a, 2, 3);
    }

    @OnEveryDevice
    void aMappedArrayIsHeldWeakly(Device device, CommandQueue queue) {
        assertReleased(device, () -> {
            byte[] a = new byte[BYTES];
            queue.enter(Var.of(a).copyIn());
            queue.finish();
            assertTrue(device.isPresent(Var.of(a)));
        });
    }

    /** A mapping keeps its direct buffer alive, or the address could be given out again. */
    @OnEveryDevice
    void aNewDirectBufferDoesNotInheritTheMappingOfADroppedOne(Device device, CommandQueue queue) {
        List<WeakReference<ByteBuffer>> dropped = new ArrayList<>();
        for (int i = 0; i < 60; i++) {
            ByteBuffer fresh = ByteBuffer.allocateDirect(4096);
            assertFalse(device.isPresent(Var.of(fresh)));
            queue.enter(Var.of(fresh).copyIn());
            dropped.add(new WeakReference<>(fresh));
            if (i % 20 == 19) {
                collect();
            }
        }
        for (WeakReference<ByteBuffer> reference : dropped) {
            queue.exit(Var.of(reference.get()).delete());
        }
    }

    @OnEveryDevice
    void aMappingOutlivesTheViewThroughWhichItWasMade(CommandQueue queue) {
        for (ByteBuffer bytes : List.of(ByteBuffer.allocateDirect(8), ByteBuffer.allocate(8))) {
            bytes.order(ByteOrder.nativeOrder());
            queue.enter(Var.of(bytes.asIntBuffer()).copyIn());
            collect();
            add(queue, 5, 2, Var.of(bytes.asIntBuffer()).present());
            queue.exit(Var.of(bytes.asIntBuffer()).copyOut());
            assertEquals(5, bytes.getInt(4));
        }
    }

    @OnEveryDevice
    void whatIsStillInUseIsNotReleased(Device device, CommandQueue queue) {
        int[] target = {0, 0};
        Var onlyReference = Var.of(device.allocate(int.class, 2));
        Kernel kernel = AFFINE.variantLimit(1);
        try (DataRegion region = device.newQueue().data(Var.of(target))) {
            queue.launch(kernel, Range.of(2), 1, 4, onlyReference);
            kernel = null;
            collect();
            queue.launch(ACCUMULATE, Range.of(2), onlyReference, target);
        }
        assertInts(target, 4, 4);
        queue.finish();
        long held = device.allocatedBytes();
        onlyReference = null;
        afterCollection("the buffer is released", () -> device.allocatedBytes() < held);
    }

    private static void collect() {
        WeakReference<Object> witness = new WeakReference<>(new Object());
        afterCollection("the collector has run", () -> witness.get() == null);
    }

    /** While an array is pinned the collector cannot run, so a witness would survive. */
    @OnEveryDevice
    void theCollectorRunsWhileCallsWaitForAKernel(Device device, CommandQueue queue, CommandQueue other) {
        int[] present = {1};
        int[] absent = {1};
        try (DataRegion region = queue.data(Var.of(present).copyIn())) {
            CompletableFuture<Void> calls;
            try (Gate gate = Gate.on(queue)) {
                add(queue, 1, 1, present);
                calls = CompletableFuture.allOf(Threads.start(() -> other.update(Var.of(present).toHost())),
                        Threads.start(() -> queue.launch(ACCUMULATE, Range.of(1), ints(5), absent)));
                for (int i = 0; i < 3; i++) {
                    collect();
                }
                assertFalse(calls.isDone());
            }
            calls.join();
        }
        assertInts(ints(present[0], absent[0]), 2, 6);
    }

    @OnHost
    void theCollectorRunsWhileALongKernelReadsACallsArrays(CommandQueue queue, CommandQueue other) {
        Kernel kernel = Twins.rust("meet_and_copy");
        int[] source = count(100_000);
        int[] target = {-1};
        // The kernel is quick at first, which must not earn it the right to pin.
        int over = Gate.newMeeting();
        Gate.attend(other, over);
        other.flush();
        for (int i = 0; i < 200; i++) {
            queue.launch(kernel, Range.of(1), over, source, target);
        }
        int meeting = Gate.newMeeting();
        CompletableFuture<Void> call = Threads.start(() -> queue.launch(kernel, Range.of(1), meeting, source, target));
        eventually("the kernel runs", () -> Gate.arrivals(meeting) == 1);
        collect();
        assertFalse(call.isDone());
        Gate.attend(other, meeting);
        other.finish();
        call.join();
        assertInts(target, 99_999);
    }
}
