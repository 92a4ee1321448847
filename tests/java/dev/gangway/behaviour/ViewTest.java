package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import dev.gangway.support.TestDevices;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The same bytes as another type, and Java's two other kinds of array. */
@SuppressWarnings("try")
class ViewTest {
    /** So that the kernel's sums do not overflow. */
    private static final int SMALL_BYTES = 0x3f3f3f3f;

    private static ByteBuffer bytesOf(int[] values) {
        ByteBuffer bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(values);
        return bytes;
    }

    @OnEveryDevice
    void pixelsReachAKernelOfBytesOnlyAsBytes(CommandQueue queue) {
        int[] pixels = {0x04030201};
        byte[] ones = {1, 1, 1, 50};
        refused(IllegalArgumentException.class, () -> queue.launch(Element.BYTE.addTwice, Range.of(4), ones, pixels),
                ".as(byte.class)");
        queue.launch(Element.BYTE.addTwice, Range.of(4), ones, Var.of(pixels).as(byte.class));
        assertInts(pixels, 0x68050403);
    }

    @OnEveryDevice
    void aSectionOfAViewMaySplitTheArraysElements(CommandQueue queue) {
        Random random = new Random(1);
        for (int round = 0; round < TestDevices.size(60, 12); round++) {
            int[] values = random.ints(round == 0 ? TestDevices.size(600_000, 40) : 5)
                    .map(value -> value & SMALL_BYTES).toArray();
            int offset = 1 + random.nextInt(7);
            byte[] source = new byte[round == 0 ? 4 * values.length - 9 : random.nextInt(12)];
            IntStream.range(0, source.length).forEach(i -> source[i] = (byte) random.nextInt(32));
            ByteBuffer expected = bytesOf(values);
            IntStream.range(0, source.length)
                    .forEach(i -> expected.put(offset + i, (byte) (expected.get(offset + i) + 2 * source[i])));
            Var section = Var.of(values).as(byte.class).section(offset, source.length);
            try (DataRegion region = round % 2 == 0 ? queue.data() : queue.data(Var.of(values))) {
                queue.launch(Element.BYTE.addTwice, Range.of(source.length), source, section);
            }
            assertEquals(-1, expected.mismatch(bytesOf(values)), "round " + round);
        }
    }

    @OnHost
    void aViewRunsInPlaceToo(CommandQueue queue) {
        long[] pairs = new long[200_001];
        queue.launch(Twins.rust("add_positions"), Range.of(400_001), 1,
                Var.of(pairs).as(int.class).section(1, 400_001));
        IntStream.range(1, pairs.length).forEach(i -> assertEquals(2L * i << 32 | 2 * i - 1, pairs[i]));
    }

    @OnEveryDevice
    void aViewOfMappedDataIsPresentEitherWay(Device device, CommandQueue queue) {
        float[] values = {1, 2};
        for (Var mapped : List.of(Var.of(values), Var.of(values).as(long.class))) {
            try (DataRegion region = queue.data(mapped.copy())) {
                assertTrue(device.isPresent(Var.of(values)) && device.isPresent(Var.of(values).as(short.class)));
                // One more in the exponent.
                add(queue, 1 << 23, 1, Var.of(values).as(int.class).section(1, 1).present());
            }
        }
        assertArrayEquals(new float[] {1, 8}, values);
    }

    @OnEveryDevice
    void buffersHaveViewsToo(Device device, CommandQueue queue) {
        IntBuffer ints = WrapTest.direct(1, 2);
        ByteBuffer bigEndian = ByteBuffer.allocateDirect(8);
        try (DeviceBuffer longs = device.allocate(long.class, 2)) {
            add(queue, 5, 2, Var.of(longs).as(int.class).section(1, 2));
            queue.read(longs, 0, Var.of(ints).as(long.class));
            queue.read(longs, 1, Var.of(bigEndian).as(long.class));
        }
        add(queue, 1, 1, Var.of(bigEndian).as(int.class));
        assertInts(WrapTest.contents(ints), 0, 5);
        assertEquals(6, bigEndian.get(0));
    }

    @OnEveryDevice
    void charactersAreShortsAndAnyByteButZeroIsTrue(CommandQueue queue) {
        char[] letters = {'a', '\uff00'};
        queue.launch(Element.SHORT.addTwice, Range.of(2), new char[] {1, 2}, letters);
        assertArrayEquals(new char[] {'c', '\uff04'}, letters);

        int length = TestDevices.size(1_200_000, 30);
        boolean[] flags = new boolean[length];
        boolean[] expected = new boolean[length];
        byte[] amounts = new byte[length];
        for (int i = 0; i < length; i++) {
            flags[i] = i % 3 == 0;
            amounts[i] = (byte) (i % 5);
            expected[i] = i % 3 == 0 || i % 5 != 0;
        }
        queue.launch(Element.BYTE.addTwice, Range.of(length), amounts, Var.of(flags));
        // This compares the raw bytes.
        assertEquals(-1, Arrays.mismatch(expected, flags));
        byte[] seen = new byte[5];
        queue.launch(Element.BYTE.addTwice, Range.of(5), flags, seen);
        assertArrayEquals(new byte[] {2, 2, 2, 2, 2}, seen);
    }

    @Test
    void aViewThatCannotBeIsRefused() {
        refused(IllegalArgumentException.class, () -> Var.of(new byte[7]).as(int.class), "7 bytes");
        refused(IllegalArgumentException.class, () -> Var.of(new boolean[4]).as(byte.class), "boolean");
        refused(IllegalArgumentException.class, () -> Var.of(ByteBuffer.allocate(8).asIntBuffer()).as(byte.class),
                "order");
        refused(IllegalArgumentException.class, () -> Var.of(new int[1]).as(String.class));
        refused(IndexOutOfBoundsException.class, () -> Var.of(new byte[8]).as(int.class).section(1, 2));
    }
}
