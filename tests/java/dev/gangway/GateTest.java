package dev.gangway;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Goes below the public API, which never lets a wrong handle or a panic come about. */
class GateTest {
    @BeforeAll
    static void load() {
        Gangway.load();
    }

    @Test
    void aPanicBecomesAnExceptionAndTheNextCallWorks() {
        GangwayException thrown = assertThrowsExactly(GangwayException.class, () -> Native.setLogLevel(99));
        assertTrue(thrown.getMessage().contains("the ordinal of a LogLevel"), thrown.getMessage());

        float[] y = {1};
        try (CommandQueue queue = Device.host().newQueue()) {
            queue.launch(Kernels.SAXPY, Range.of(1), 2f, new float[] {3}, y);
        }
        assertArrayEquals(new float[] {7}, y);
    }

    @Test
    void staleForeignAndMadeUpHandlesAreRefused() {
        long stale = Native.newQueue(Device.host().handle(), false);
        Native.closeQueue(stale);
        try (CommandQueue successor = Device.host().newQueue()) {
            for (long handle : new long[] {stale, Kernels.SAXPY.open().handle, 0, -1, Long.MAX_VALUE}) {
                assertThrows(IllegalStateException.class, () -> Native.finish(handle));
                Native.closeQueue(handle);
            }
            assertEquals(0, successor.stats().finishes());
        }
    }

    @Test
    void anExceptionThrownInsideACallIsTheOneThatComesOut() {
        assertThrows(ArrayIndexOutOfBoundsException.class, () -> Native.checkRange(new long[1]));
    }

    @Test
    void everyLevelAndAnyKindOfSetCrossAndComeBack() {
        LogLevel before = Gangway.logLevel();
        Gangway.setLogSink((level, text) -> { });
        try {
            for (LogLevel level : LogLevel.values()) {
                Gangway.setLogLevel(level);
                assertEquals(level, Gangway.logLevel());
            }
        } finally {
            Gangway.setLogLevel(before);
            Gangway.setLogSink(null);
        }
        Set<Attribute> some = Set.of(Attribute.isDeviceptr, Attribute.isPresent);
        assertEquals(some, Var.of(new int[1]).with(some).attributes());
        assertEquals(EnumSet.allOf(Attribute.class), Var.of(new int[1]).with(Attribute.values()).attributes());
    }
}
