package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;

/** The commands that stay on the device. */
@SuppressWarnings("try")
class CopyAndFillTest {
    @OnEveryDevice
    void aCopyBehavesAsArraycopyDoes(Device device, CommandQueue queue) {
        Random random = new Random(1);
        int length = TestDevices.size(400_000, 40);
        int[][] expected = {count(length), new int[length]};
        try (DeviceBuffer first = device.allocate(int.class, length);
                DeviceBuffer second = device.allocate(int.class, length)) {
            DeviceBuffer[] buffers = {first, second};
            queue.write(first, 0, Var.of(expected[0]));
            for (int round = 0; round < 24; round++) {
                int elements = round == 0 ? 0 : random.nextInt(length);
                int from = random.nextInt(length - elements + 1);
                int to = random.nextInt(length - elements + 1);
                queue.copy(buffers[round % 2], from, buffers[round / 2 % 2], to, elements);
                System.arraycopy(expected[round % 2], from, expected[round / 2 % 2], to, elements);
            }
            assertArrayEquals(expected, new int[][] {onDevice(queue, first), onDevice(queue, second)});
            assertEquals(8L * length, device.allocatedBytes());
        }
    }

    @OnEveryDevice
    void aFillSetsEveryElementOfEveryTypeAndNothingBeside(CommandQueue queue) {
        for (Element element : Element.values()) {
            for (int length : ints(0, 1, 16, TestDevices.size(1_100_003, 67))) {
                Object values = element.array(length + 2, i -> 9);
                try (DataRegion region = queue.data(element.var(values));
                        DeviceBuffer middle = queue.buffer(element.var(values).section(1, length).useDevice())) {
                    queue.fill(middle, -3);
                }
                element.assertSameValues(element.array(length + 2, i -> i == 0 || i > length ? 9 : -3), values, "");
            }
        }
    }

    @OnEveryDevice
    void neitherWaitsAndBothKeepTheOrderOfTheCalls(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, 4); CommandQueue other = device.newQueue()) {
            try (Gate gate = Gate.on(queue)) {
                queue.fill(buffer, 2);
                add(other, 1, 1, buffer);
                queue.copy(buffer, 0, buffer, 1, 3);
            }
            assertInts(onDevice(other, buffer), 3, 3, 2, 2);
        }
    }

    @OnEveryDevice
    void aValueMustFitTheElements(Device device, CommandQueue queue) {
        try (DeviceBuffer bytes = device.allocate(byte.class, 1);
                DeviceBuffer longs = device.allocate(long.class, 1);
                DeviceBuffer floats = device.allocate(float.class, 1)) {
            for (Number value : List.<Number>of(128, -129L, 0.5, Float.NaN, Double.POSITIVE_INFINITY)) {
                refused(IllegalArgumentException.class, () -> queue.fill(bytes, value), "byte");
            }
            refused(IllegalArgumentException.class, () -> queue.fill(longs, 0x1p63));
            refused(IllegalArgumentException.class, () -> queue.fill(longs, BigInteger.ONE.shiftLeft(63)));
            refused(IllegalArgumentException.class, () -> queue.fill(floats, 1e39));
            long[] whole = {0};
            for (Number value : List.<Number>of(Long.MAX_VALUE, BigInteger.valueOf(Long.MIN_VALUE + 1), -4.0)) {
                queue.fill(longs, value);
                queue.read(longs, 0, Var.of(whole));
                assertEquals(value.longValue(), whole[0]);
            }
            float[] real = {1};
            for (Number value : List.<Number>of(-0f, 0.1, 7, Double.NEGATIVE_INFINITY, new BigDecimal("2.5"))) {
                queue.fill(floats, value);
                queue.read(floats, 0, Var.of(real));
                assertEquals(value.floatValue(), real[0]);
            }
        }
    }

    @OnEveryDevice
    void aBadCopyChangesNothing(Device device, CommandQueue queue) {
        DeviceBuffer closed = device.allocate(int.class, 2);
        closed.close();
        try (DeviceBuffer ints = device.allocate(int.class, 2); DeviceBuffer floats = device.allocate(float.class, 2)) {
            queue.write(ints, 0, Var.of(ints(1, 2)));
            refused(IllegalArgumentException.class, () -> queue.copy(floats, 0, ints, 0, 1), "element type");
            refused(IllegalStateException.class, () -> queue.copy(closed, 0, ints, 0, 1));
            refused(IllegalStateException.class, () -> queue.fill(closed, 0));
            for (long[] bad : new long[][] {{1, 0, 2}, {0, 1, 2}, {-1, 0, 1}, {0, 1, -1}, {1, 0, Long.MAX_VALUE}}) {
                refused(IndexOutOfBoundsException.class, () -> queue.copy(ints, bad[0], ints, bad[1], bad[2]));
            }
            assertInts(onDevice(queue, ints), 1, 2);
        }
    }
}
