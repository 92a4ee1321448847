package dev.gangway.support;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.function.Executable;

/** Assertions that many tests share. */
public final class Checks {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(60);

    private Checks() {
    }

    /** The call throws this type, with each of these parts in its message. */
    public static <T extends Throwable> T refused(Class<T> type, Executable call, Object... parts) {
        T thrown = assertThrows(type, call);
        for (Object part : parts) {
            assertTrue(String.valueOf(thrown.getMessage()).contains(part.toString()),
                    () -> "No '" + part + "' in " + thrown);
        }
        return thrown;
    }

    /** Waits for what must happen sooner or later. The time limit only turns a hang into a failure. */
    public static void eventually(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertTrue(System.nanoTime() - start < PATIENCE_NANOS, () -> "Waited in vain until " + what);
            LockSupport.parkNanos(1_000_000);
        }
    }

    /** Like {@link #eventually}, running the collector meanwhile. */
    public static void afterCollection(String what, BooleanSupplier condition) {
        eventually(what, () -> {
            long start = System.nanoTime();
            System.gc();
            // A collection stops all other threads. Where it is slow, they would otherwise hardly run.
            LockSupport.parkNanos(System.nanoTime() - start);
            return condition.getAsBoolean();
        });
    }
}
