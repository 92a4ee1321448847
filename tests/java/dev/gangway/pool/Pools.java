package dev.gangway.pool;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.LogLevel;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.LogCapture;
import dev.gangway.support.TestDevices;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** What the tests of the pool and the log share. */
public final class Pools {
    public static final Path FIXTURE = Path.of(System.getProperty("gangway.test.fixtures"),
            System.mapLibraryName("behaviour_fixture"));
    /** Part of the message of {@link #enqueueFailure}. */
    public static final String FAILURE = "the fuse burnt down";

    private static final Kernel EXPLODE = Kernel.rust(FIXTURE, "explode");

    private Pools() {
    }

    public static QueuePool.Builder onHost(int queues) {
        return QueuePool.builder().devices(List.of(Device.host())).queuesPerDevice(queues);
    }

    /** A skip for users, and a failure in CI. */
    public static void require(boolean present, String what) {
        assertTrue(present || !"true".equals(System.getenv("CI")), what + " is missing");
        assumeTrue(present, what + " is missing");
    }

    public static Device device(String backEnd) {
        return backEnd.equals("host") ? Device.host() : TestDevices.requireOpenCl();
    }

    /** A launch that copies nothing back, so that it returns before its kernel has run. */
    public static void enqueue(CommandQueue queue) {
        queue.launch(Kernels.SAXPY, Range.of(64), 2f, Var.of(new float[64]).copyIn(), Var.of(new float[64]).copyIn());
    }

    /** The same, of a Rust body that panics. */
    public static void enqueueFailure(CommandQueue queue) {
        queue.launch(EXPLODE, Range.of(1), 0, Var.of(new int[1]).copyIn(), Var.of(new int[1]).create());
    }

    public static <T extends Throwable> T failureOf(Class<T> type, CompletableFuture<?> future) {
        return assertInstanceOf(type, assertThrows(ExecutionException.class, future::get).getCause());
    }

    public static void eventually(String what, BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertTrue(System.nanoTime() - start < TimeUnit.SECONDS.toNanos(30), "never happened: " + what);
            Thread.sleep(2);
        }
    }

    public static long count(LogCapture log, LogLevel level, String part) {
        return log.messages(level).stream().filter(message -> message.contains(part)).count();
    }
}
