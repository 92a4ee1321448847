package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.filled;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Kernel;
import dev.gangway.KernelException;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.SpecializationKind;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;

/** A portable kernel is a kernel like any other, and gives the bits that Java's own arithmetic gives. */
class PortableTest {
    private static final int LENGTH = TestDevices.size(100_003, 131);
    private static final Kernel PICK = Twins.rust("pick");

    enum Norm { MANHATTAN, EUCLIDEAN }

    private static float[] edges(Norm norm, float[] image, int width) {
        float[] strength = new float[image.length];
        for (int i = 0; i < image.length; i++) {
            int x = i % width;
            float gx = image[x + 1 < width ? i + 1 : i] - image[x > 0 ? i - 1 : i];
            float gy = image[i + width < image.length ? i + width : i] - image[i >= width ? i - width : i];
            strength[i] = norm == Norm.MANHATTAN ? Math.abs(gx) + Math.abs(gy) : (float) Math.sqrt(gx * gx + gy * gy);
        }
        return strength;
    }

    private static float[] fractions(int length) {
        Random random = new Random(length);
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = random.nextFloat();
        }
        return values;
    }

    @OnEveryDevice
    void itIsSpecializedOnAnEnumAndProfiled(Device device) {
        int width = TestDevices.size(517, 19);
        int height = TestDevices.size(203, 5);
        float[] image = fractions(width * height);
        Kernel kernel = Twins.rust("edges").specializeOn("norm");
        try (CommandQueue queue = device.newProfilingQueue()) {
            for (Norm norm : Norm.values()) {
                float[] strength = new float[image.length];
                queue.launch(kernel, Range.of(width, height), norm, image, strength);
                assertArrayEquals(edges(norm, image, width), strength);
                assertEquals(norm.ordinal() == 0 ? SpecializationKind.SPECIALIZED : SpecializationKind.POLYMORPHIC,
                        kernel.specialization(device));
            }
            assertTrue(queue.stats().kernelNanos() > 0);
        }
    }

    @OnEveryDevice
    void itsArithmeticHasOneMeaning(CommandQueue queue) {
        float[] special = {0f, -0f, 1f, 3e9f, -3e9f, Float.NaN, Float.POSITIVE_INFINITY, Float.MAX_VALUE};
        float[] operands = fractions(3 * LENGTH);
        for (int i = 0; i < special.length * special.length; i++) {
            operands[3 * i] = special[i / special.length];
            operands[3 * i + 1] = special[i % special.length];
        }
        float[] reals = new float[4 * LENGTH];
        int[] integers = new int[3 * LENGTH];
        queue.launch(Twins.rust("arithmetic"), Range.of(LENGTH), operands, reals, integers);
        for (int i = 0; i < LENGTH; i++) {
            float a = operands[3 * i];
            float b = operands[3 * i + 1];
            float c = operands[3 * i + 2];
            int bits = Float.floatToRawIntBits(a);
            assertArrayEquals(new float[] {a * b + c, Math.fma(a, b, c), a / b, (float) Math.sqrt(a)},
                    new float[] {reals[4 * i], reals[4 * i + 1], reals[4 * i + 2], reals[4 * i + 3]},
                    () -> a + ", " + b + " and " + c);
            assertArrayEquals(
                    new int[] {(int) a, bits * 31 + Integer.MAX_VALUE << Float.floatToRawIntBits(b), (byte) (bits * 3)},
                    new int[] {integers[3 * i], integers[3 * i + 1], integers[3 * i + 2]}, () -> a + " and " + b);
        }
    }

    @OnEveryDevice
    void aFaultNamesItsLineAndLeavesTheArraysAndTheQueueAsTheyWere(CommandQueue queue) {
        int[] places = new int[LENGTH];
        int[] table = {Integer.MIN_VALUE};
        int[] picked = filled(LENGTH, 7);
        Range all = Range.of(LENGTH);
        refused(KernelException.class, () -> queue.launch(PICK, all, 0, places, table, picked), "portable.rs:", "zero");
        refused(KernelException.class, () -> queue.launch(PICK, all, -1, places, table, picked), "overflow");
        places[LENGTH - 2] = Integer.MAX_VALUE;
        refused(KernelException.class, () -> queue.launch(PICK, all, 1, places, table, picked), "portable.rs:",
                "the len is 1 but the index is 2147483647");
        assertArrayEquals(filled(LENGTH, 7), picked);

        places[LENGTH - 2] = 0;
        queue.launch(PICK, all, 2, places, table, picked);
        assertArrayEquals(filled(LENGTH, Integer.MIN_VALUE / 2), picked);
    }

    @OnEveryDevice
    void aFaultOnResidentDataReachesTheFutureAndFinish(CommandQueue queue) {
        try (DeviceBuffer zeros = queue.device().allocate(int.class, LENGTH);
                DeviceBuffer picked = queue.device().allocate(int.class, LENGTH)) {
            queue.launch(PICK, Range.of(LENGTH), 0, zeros, zeros, picked);
            queue.launch(PICK, Range.of(LENGTH), 1, zeros, zeros, picked);
            CompletableFuture<Void> done = queue.completion();
            assertInstanceOf(KernelException.class, assertThrows(CompletionException.class, done::join).getCause());
            refused(KernelException.class, queue::finish, "portable.rs:");
        }
    }

    @OnEveryDevice
    void aSectionIsItsWholeArrayAndAnOutputMustCoverTheRange(CommandQueue queue) {
        int[] table = {10, 20, 30, 40};
        int[] picked = filled(4, 7);
        queue.enter(Var.of(table).copyIn());
        Var middle = Var.of(table).section(1, 2);
        queue.launch(PICK, Range.of(2), 1, new int[] {1, 0}, middle, Var.of(picked).section(1, 2));
        assertArrayEquals(new int[] {7, 30, 20, 7}, picked);
        refused(KernelException.class, () -> queue.launch(PICK, Range.of(1), 1, new int[] {2}, middle, picked),
                "the len is 2");
        refused(IllegalArgumentException.class, () -> queue.launch(PICK, Range.of(5), 1, new int[5], middle, picked),
                "picked");
        queue.exit(Var.of(table).delete());
    }

    @OnEveryDevice
    void atomicsAndReductionsCountEachIndexOnce(CommandQueue queue) {
        int[] values = new Random(1).ints(LENGTH, 0, Integer.MAX_VALUE).toArray();
        int[] odd = {0};
        long[] total = {5};
        int[] bins = new int[37];
        queue.launch(Twins.rust("census"), Range.of(LENGTH), values, odd, Var.of(total).reduce(Reduction.SUM),
                Var.of(bins).reduce(Reduction.SUM));
        int[] expected = new int[bins.length];
        IntStream.of(values).forEach(value -> expected[value % expected.length]++);
        assertArrayEquals(expected, bins);
        assertEquals(IntStream.of(values).filter(value -> value % 2 == 1).count(), odd[0]);
        assertEquals(5 + IntStream.of(values).filter(value -> value % 2 == 1).asLongStream().sum(), total[0]);
    }

    @OnEveryDevice
    void onlyADeviceWithDoublesSupportsAKernelThatUsesThemInside(CommandQueue queue) {
        Kernel thirds = Twins.rust("thirds");
        Device device = queue.device();
        float[] values = {2};
        assertTrue(Device.selector().supporting(PICK).list().contains(device));
        assertEquals(device.supportsDoubles(), Device.selector().supporting(thirds).list().contains(device));
        if (device.supportsDoubles()) {
            queue.launch(thirds, Range.of(1), values);
            assertEquals((float) (Math.sqrt(2) / 3), values[0]);
        } else {
            refused(KernelException.class, () -> queue.launch(thirds, Range.of(1), values), "f64");
        }
    }

    @OnEveryDevice
    void inAPoolOnlyTheTaskThatFaultsFails(Device device) {
        try (QueuePool pool = QueuePool.builder().devices(List.of(device)).queuesPerDevice(3).build()) {
            List<CompletableFuture<Integer>> quotients = IntStream.range(0, 30).mapToObj(task -> pool.submit(queue -> {
                int[] picked = new int[67];
                queue.launch(PICK, Range.of(picked.length), task % 3, new int[67], new int[] {60}, picked);
                return picked[66];
            })).toList();
            for (int task = 0; task < quotients.size(); task++) {
                Object outcome = quotients.get(task).<Object>handle((value, e) ->
                        e == null ? value : e.getClass()).join();
                assertEquals(task % 3 == 0 ? KernelException.class : (Object) (60 / (task % 3)), outcome);
            }
        }
    }
}
