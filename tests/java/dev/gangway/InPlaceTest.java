package dev.gangway;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.support.LogCapture;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A launch that the host runs on the Java data itself must look like one with copies. The tag runs it unchecked. */
@Tag("devices")
class InPlaceTest {
    private static final int SIZE = 100_003;

    private static float[] smallIntegers(int length, long seed) {
        Random random = new Random(seed);
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = random.nextInt(4);
        }
        return values;
    }

    @Test
    void everyPairOfClausesGivesWhatCopiesWould() {
        List<UnaryOperator<Var>> clauses = List.of(Var::copy, Var::copyIn, Var::copyOut, Var::create);
        for (int pair = 0; pair < 16; pair++) {
            boolean xIn = pair / 4 < 2;
            boolean yIn = pair % 4 < 2;
            boolean yOut = pair % 2 == 0;
            float[] x = smallIntegers(SIZE, 1);
            float[] y = smallIntegers(SIZE + 20, 2);
            float[] expected = y.clone();
            // The section is ten longer than the range, and has five elements on each side.
            for (int i = 0; yOut && i < SIZE + 10; i++) {
                expected[5 + i] = (yIn ? y[5 + i] : 0) + (xIn && i < SIZE ? 2 * x[i] : 0);
            }
            try (CommandQueue queue = Device.host().newQueue()) {
                queue.launch(Kernels.SAXPY, Range.of(SIZE), 2f, clauses.get(pair / 4).apply(Var.of(x)),
                        clauses.get(pair % 4).apply(Var.of(y).section(5, SIZE + 10)));
                assertEquals((xIn ? 4L * SIZE : 0) + (yIn ? 4L * (SIZE + 10) : 0), queue.stats().bytesToDevice());
                assertEquals(yOut ? 4L * (SIZE + 10) : 0, queue.stats().bytesToHost());
                assertEquals(1, queue.stats().launches());
            }
            assertArrayEquals(expected, y, "pair " + pair);
            assertArrayEquals(smallIntegers(SIZE, 1), x);
        }
    }

    @Test
    void overlappingSectionsStillSeeASnapshot() {
        float[] values = new float[SIZE + 1];
        Arrays.fill(values, 1);
        try (CommandQueue queue = Device.host().newQueue()) {
            queue.launch(Kernels.SAXPY, Range.of(SIZE), 1f, values, Var.of(values).section(1, SIZE));
        }
        float[] expected = new float[SIZE + 1];
        Arrays.fill(expected, 2);
        expected[0] = 1;
        assertArrayEquals(expected, values);
    }

    @Test
    void buffersAreLentOnlyIfTheyAreAlignedAndInNativeOrder() {
        float[] x = smallIntegers(SIZE, 3);
        float expected = 0;
        for (float value : x) {
            expected += value * value;
        }
        for (ByteOrder order : List.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN)) {
            for (int shift = 0; shift < 2; shift++) {
                FloatBuffer direct = ByteBuffer.allocateDirect(4 * SIZE + 1).position(shift).slice().order(order)
                        .asFloatBuffer().put(0, x);
                FloatBuffer heap = ByteBuffer.allocate(4 * SIZE + 1).position(shift).slice().order(order)
                        .asFloatBuffer().put(0, x);
                float[] sum = {0};
                boolean inPlace = runsInPlace(() -> {
                    try (CommandQueue queue = Device.host().newQueue()) {
                        queue.launch(Kernels.SDOT, Range.of(SIZE), direct, heap, Var.of(sum).reduce(Reduction.SUM));
                    }
                });
                assertEquals(expected, sum[0]);
                assertEquals(shift == 0 && order == ByteOrder.nativeOrder(), inPlace);
            }
        }
    }

    @Test
    void slicesOfAConvolutionJoinUpWhereArraysArePinned() {
        int width = 701;
        int height = 503;
        float[] weights = smallIntegers(81, 4);
        float[] source = smallIntegers(width * height, 5);
        float[] resident = new float[source.length];
        float[] direct = smallIntegers(source.length, 6);
        Range range = Range.of(width, height);
        try (CommandQueue queue = Device.host().newQueue()) {
            DataRegion region = queue.data(Var.of(source).copyIn(), Var.of(resident).copyOut());
            queue.launch(Kernels.CONVOLVE, range, 4, Kernels.Edge.WRAP, weights, source, resident);
            region.close();
            boolean inPlace = runsInPlace(() -> queue.launch(Kernels.CONVOLVE, range, 4, Kernels.Edge.WRAP, weights,
                    source, Var.of(direct).copyOut()));
            assertEquals(Native.pinsArrays(), inPlace);
            assertTrue(inPlace || !Boolean.getBoolean("gangway.test.pins"), Native.pinningReason());
        }
        assertArrayEquals(resident, direct);
        assertTrue(direct[0] > 0);
    }

    @Test
    void aPictureThatIsCopiedBandByBandHasTheSameEdges() {
        int width = 131;
        int height = 2500;
        float[] source = smallIntegers(width * height, 8);
        try (CommandQueue queue = Device.host().newQueue();
                DeviceBuffer resident = Device.host().allocate(float.class, source.length)) {
            queue.write(resident, 0, Var.of(source));
            for (Kernels.Edge edge : Kernels.Edge.values()) {
                for (int radius = 0; radius <= 5; radius++) {
                    float[] weights = smallIntegers(121, radius);
                    float[] expected = new float[source.length];
                    float[] actual = new float[source.length];
                    queue.launch(Kernels.CONVOLVE, Range.of(width, height), radius, edge, weights, resident, expected);
                    queue.launch(Kernels.CONVOLVE, Range.of(width, height), radius, edge, weights, source, actual);
                    assertArrayEquals(expected, actual, edge + " " + radius);
                }
            }
        }
    }

    @Test
    void whatAKernelThatOverwritesLeavesOutReadsAsZeros() {
        float[] source = smallIntegers(SIZE, 7);
        float[] target = new float[SIZE + 3];
        Arrays.fill(target, 9);
        try (CommandQueue queue = Device.host().newQueue()) {
            queue.launch(Kernels.CONVOLVE, Range.of(SIZE, 1), 0, Kernels.Edge.ZERO, new float[] {1}, source,
                    Var.of(target).copyOut());
        }
        assertArrayEquals(Arrays.copyOf(source, SIZE + 3), target);
    }

    private static boolean runsInPlace(Runnable launch) {
        try (LogCapture log = LogCapture.at(LogLevel.LOG_TRACE)) {
            launch.run();
            return log.messages(LogLevel.LOG_TRACE).stream().anyMatch(text -> text.contains("caller's own memory"));
        }
    }
}
