package dev.gangway.behaviour;

import static dev.gangway.support.Checks.eventually;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.ChildJvm;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a JVM whose collector waits for pins sees of Gangway's use of arrays. */
class PinningTest {
    private static Object sink;

    @Test
    void slowKernelsLetGoOfPinnedArraysAtOnce() {
        new ChildJvm().options("-Xmx64m", "-Dgangway.pinning=always").variable("GANGWAY_THREADS", 2).passes(() -> {
            collectAt(1, 20_000_000, 64, 1, 1);
            collectAt(0, 20_000_000, 8, 1, 1);
            collectAt(20_000, 4_000, 256, 256, 3);
        });
    }

    @ParameterizedTest
    @CsvSource({"Serial, auto", "Parallel, auto", "G1, auto", "Serial, Never"})
    void otherwiseNotEvenOneIndexHoldsUpACollection(String collector, String pinning) {
        new ChildJvm().options("-Xmx64m", "-XX:-UseSerialGC", "-XX:+Use" + collector + "GC",
                "-Dgangway.pinning=" + pinning).passes(() -> collectAt(0, 0, 1 << 16, 1, 1));
    }

    @Test
    void theThreadsThatHelpToCopyLeaveTheJvmAgain() {
        new ChildJvm().variable("GANGWAY_THREADS", 2).passes(() -> {
            try (CommandQueue queue = Device.host().newQueue()) {
                Var large = Var.of(new int[4 << 20]).copy();
                eventually("a helper has joined in", () -> {
                    queue.data(large).close();
                    return hasHelper();
                });
            }
            eventually("it has left", () -> !hasHelper());
        });
    }

    private static boolean hasHelper() {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.isDaemon() && thread.getName().equals("gangway-kernel"));
    }

    /** Holds the kernel at one index until there has been a collection, which there cannot be under a pin. */
    private static void collectAt(long index, long nanosForEach, int width, int height, int depth) {
        Range range = Range.of(width, height, depth);
        int meeting = Gate.newMeeting();
        int[] values = Ints.filled(1 << 18, 5);
        CompletableFuture<Void> launch = Threads.start(() -> {
            try (CommandQueue queue = Device.host().newQueue()) {
                queue.launch(Twins.rust("dawdle"), range, nanosForEach, meeting, index, values);
            }
        });
        eventually("the kernel is at that index", () -> Gate.arrivals(meeting) == 1);
        for (WeakReference<Object> witness = new WeakReference<>(new Object()); !witness.refersTo(null);) {
            sink = new byte[64 << 10];
        }
        assertTrue(sink != null && !launch.isDone(), "The collection had to wait for the kernel");
        try (CommandQueue queue = Device.host().newQueue()) {
            Gate.attend(queue, meeting);
        }
        launch.join();
        int[] expected = Ints.filled(values.length, 5);
        Arrays.fill(expected, 0, width * height * depth, 6);
        assertArrayEquals(expected, values);
    }
}
