package dev.gangway.plugins;

import static dev.gangway.plugins.Plugins.assertFails;
import static dev.gangway.plugins.Plugins.launch;
import static dev.gangway.plugins.Plugins.rust;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.KernelException;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.ChildJvm;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The kernels that the manual shows, and what happens when one fails. */
class RustPluginTest {
    enum Rounding { DOWN, UP, HALF_EVEN }

    enum Reordered { HALF_EVEN, CEILING, UP, DOWN }

    private static float[] round(Kernel kernel, Enum<?> rounding) {
        float[] output = new float[3];
        launch(kernel, 3, rounding, new float[] {0.5f, 1.5f, -2.25f}, output);
        return output;
    }

    @Test
    void theOrderOfAJavaEnumChangesNothing() {
        float[][] expected = {{0, 1, -3}, {1, 2, -2}, {0, 2, -2}};
        for (Kernel kernel : List.of(rust("round"), rust("round").specializeOn("rounding"))) {
            for (Rounding rounding : Rounding.values()) {
                assertArrayEquals(expected[rounding.ordinal()], round(kernel, rounding));
                assertArrayEquals(expected[rounding.ordinal()], round(kernel, Reordered.valueOf(rounding.name())));
            }
            assertFails(IllegalArgumentException.class, () -> round(kernel, Reordered.CEILING), "CEILING", "HalfEven");
        }
    }

    @Test
    void shortArraysAreRefused() {
        assertFails(IllegalArgumentException.class,
                () -> launch(rust("round"), 3, Rounding.UP, new float[2], new float[3]), "`input` has 2 elements");
        assertFails(IllegalArgumentException.class, () -> launch(rust("sort_rows"), 3, 2, new int[5]),
                "`rows`", "has 5 elements", "needs 2 for each of the 3");
    }

    @Test
    void atomicsScatter() {
        byte[] pixels = new byte[100_003];
        new Random(1).nextBytes(pixels);
        int[] expected = new int[256];
        for (byte pixel : pixels) {
            expected[pixel & 255]++;
        }
        int[] counts = new int[256];
        launch(rust("histogram"), pixels.length, pixels, counts);
        assertArrayEquals(expected, counts);
    }

    @Test
    void theCallerPicksTheOperator() {
        float[] a = {1, 5, -2};
        float[] b = {2, 1, 0};
        float[] manhattan = {0};
        float[] chebyshev = {0};
        launch(rust("distance"), 3, a, b, Var.of(manhattan).reduce(Reduction.SUM));
        launch(rust("distance"), 3, a, b, Var.of(chebyshev).reduce(Reduction.MAX));
        assertArrayEquals(new float[] {7, 4}, new float[] {manhattan[0], chebyshev[0]});
    }

    @Test
    void privateDataIsScratch() {
        float[] medians = new float[4];
        launch(rust("medians"), 4, new float[] {9, 1, 5, 7, 0, 2}, Var.local(float.class, 3), medians);
        assertArrayEquals(new float[] {5, 5, 5, 2}, medians);
    }

    @Test
    void aPanicIsAnExceptionAndPrintsNothing() {
        String printed = new ChildJvm().variable("RUST_BACKTRACE", 1).passes(() -> {
            Kernel lookUp = rust("look_up");
            int[] keys = new int[100_000];
            float[] table = {4};
            float[] values = new float[keys.length];
            try (CommandQueue queue = Device.host().newQueue()) {
                Arrays.fill(keys, 1000, keys.length, 77);
                assertFails(KernelException.class, () -> queue.launch(lookUp, Range.of(100_000), keys, table, values),
                        "look_up", "tests/fixtures/kernels/src/lib.rs:", "the len is 1 but the index is 77");
                assertArrayEquals(new float[keys.length], values);
                queue.launch(lookUp, Range.of(1000), keys, table, values);
                assertArrayEquals(new float[] {4, 0}, Arrays.copyOfRange(values, 999, 1001));
            }
        }).output();
        assertEquals("", printed);
    }

    @Test
    void theEnvironmentCapsTheLevelAndTheThreads() {
        new ChildJvm().variable("GANGWAY_VECTOR", "Baseline").variable("GANGWAY_THREADS", 5).passes(() -> {
            byte[] levels = new byte[1000];
            Arrays.fill(levels, (byte) -1);
            launch(rust("level"), levels.length, levels);
            assertArrayEquals(new byte[1000], levels);
            assertEquals(5, Device.host().computeUnits());
        });
        new ChildJvm().variable("GANGWAY_VECTOR", "mmx").variable("GANGWAY_THREADS", 0)
                .options("-Dgangway.log=LOG_WARNING").passes(() -> launch(rust("level"), 9, new byte[9]))
                .says("GANGWAY_VECTOR is \"mmx\"", "GANGWAY_THREADS is \"0\"");
    }
}
