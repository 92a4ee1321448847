package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.DeviceType;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnOpenCl;
import java.util.Arrays;
import java.util.List;

/** Storage that has no Java twin, and views of mapped storage. */
@SuppressWarnings("try")
class DeviceBufferTest {
    @OnEveryDevice
    void everyElementTypeIsWrittenAndReadAtOffsetsInElements(Device device, CommandQueue queue) {
        for (Element element : Element.on(queue)) {
            try (DeviceBuffer buffer = device.allocate(element.type, 10)) {
                assertEquals(device, buffer.device());
                assertEquals(element.type, buffer.elementType());
                assertEquals(10, buffer.length());
                queue.write(buffer, 3, element.var(element.array(9, i -> i + 1)).section(1, 4));
                Object target = element.array(8, i -> -1);
                queue.read(buffer, 2, element.var(target).section(1, 6));
                int[] expected = {-1, 0, 2, 3, 4, 5, 0, -1};
                element.assertSameValues(element.array(8, i -> expected[i]), target, "");
            }
        }
    }

    @OnEveryDevice
    void aBufferIsUsedAsItIsWholeOrInSections(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, 5); DataRegion region = queue.data(Var.of(buffer))) {
            add(queue, 1, 5, buffer);
            add(queue, 10, 2, Var.of(buffer).section(1, 3).section(1, 2));
            assertEquals(0, queue.stats().bytesToDevice() + queue.stats().bytesToHost());
            assertInts(onDevice(queue, buffer), 1, 1, 11, 11, 1);
        }
    }

    @OnEveryDevice
    void aWriteWaitsItsTurnAndReadsTheArrayAtOnce(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, 2); DeviceBuffer sums = device.allocate(int.class, 2)) {
            int[] values = new int[2];
            for (int round = 1; round <= 4; round++) {
                Arrays.fill(values, round);
                queue.write(buffer, 0, Var.of(values));
                Arrays.fill(values, 1000);
                queue.launch(ACCUMULATE, Range.of(2), buffer, sums);
            }
            assertInts(onDevice(queue, sums), 10, 10);
        }
    }

    @OnEveryDevice
    void aTransferMustLieInsideTheBufferAndHaveItsType(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, 4)) {
            int[] values = {1, 2, 3};
            for (long offset : new long[] {-1, 2, 5, 1L << 32, 1L << 62, Long.MAX_VALUE, Long.MIN_VALUE}) {
                refused(IndexOutOfBoundsException.class, () -> queue.write(buffer, offset, Var.of(values)));
                refused(IndexOutOfBoundsException.class, () -> queue.read(buffer, offset, Var.of(values)));
            }
            refused(IllegalArgumentException.class, () -> queue.write(buffer, 0, Var.of(new float[] {1})), "float");
            refused(IllegalArgumentException.class, () -> queue.read(buffer, 0, Var.of(new long[1])), "long");
            assertInts(values, 1, 2, 3);
            assertInts(onDevice(queue, buffer), 0, 0, 0, 0);
        }
    }

    @OnEveryDevice
    void anEmptyBufferWorks(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, 0)) {
            queue.write(buffer, 0, Var.of(new int[0]));
            add(queue, 1, 0, buffer);
            assertInts(onDevice(queue, buffer));
        }
    }

    @OnEveryDevice
    void aClosedBufferIsRefused(Device device, CommandQueue queue) {
        DeviceBuffer buffer = device.allocate(int.class, 2);
        Var early = Var.of(buffer);
        buffer.close();
        try (DeviceBuffer successor = device.allocate(int.class, 2)) {
            buffer.close();
            assertUnusable(queue, buffer);
            refused(IllegalStateException.class, () -> add(queue, 1, 2, early));
            assertInts(onDevice(queue, successor), 0, 0);
        }
    }

    @OnEveryDevice
    void aViewStaysStaleWhenItsArrayIsMappedAgain(CommandQueue queue) {
        int[] a = {1, 2};
        queue.enter(Var.of(a).copyIn());
        try (DeviceBuffer view = queue.buffer(Var.of(a).useDevice())) {
            queue.exit(Var.of(a).delete());
            try (DataRegion region = queue.data(Var.of(a))) {
                assertUnusable(queue, view);
            }
        }
        assertInts(a, 1, 2);
    }

    private static void assertUnusable(CommandQueue queue, DeviceBuffer buffer) {
        refused(IllegalStateException.class, () -> add(queue, 1, 2, buffer));
        refused(IllegalStateException.class, () -> queue.data(Var.of(buffer)));
        refused(IllegalStateException.class, () -> queue.write(buffer, 0, Var.of(new int[2])));
        refused(IllegalStateException.class, () -> queue.read(buffer, 0, Var.of(new int[2])));
        refused(IllegalStateException.class, buffer::nativeHandle);
    }

    @OnEveryDevice
    void aViewCoversItsSectionAndClosingItUnmapsNothing(Device device, CommandQueue queue) {
        int[] a = count(8);
        try (DataRegion region = queue.data(Var.of(a).section(1, 7))) {
            try (DeviceBuffer view = queue.buffer(Var.of(a).section(3, 3).useDevice())) {
                assertEquals(List.of(device, int.class, 3L), List.of(view.device(), view.elementType(), view.length()));
                queue.write(view, 1, Var.of(ints(40)));
                refused(IndexOutOfBoundsException.class, () -> queue.write(view, 3, Var.of(ints(60))));
                assertInts(onDevice(queue, view), 3, 40, 5);
            }
            assertTrue(device.isPresent(Var.of(a).section(1, 7)));
        }
        assertInts(a, 0, 1, 2, 3, 40, 5, 6, 7);
    }

    @OnEveryDevice
    void aBufferMayBeClosedWhileCommandsUseIt(Device device, CommandQueue queue, CommandQueue other) {
        try (DeviceBuffer target = device.allocate(int.class, 3)) {
            DeviceBuffer source = device.allocate(int.class, 3);
            queue.write(source, 0, Var.of(ints(1, 2, 3)));
            try (Gate gate = Gate.on(queue)) {
                queue.launch(ACCUMULATE, Range.of(3), source, target);
                source.close();
                add(other, 1, 3, ints(70, 80, 90));
            }
            assertInts(onDevice(queue, target), 1, 2, 3);
        }
    }

    @OnOpenCl
    void aBufferOfAnotherDeviceIsRefused(Device device, CommandQueue queue) {
        for (Device other : Device.list(DeviceType.ALL)) {
            if (!other.equals(device)) {
                try (DeviceBuffer foreign = other.allocate(int.class, 2)) {
                    refused(IllegalArgumentException.class, () -> add(queue, 1, 2, foreign), other.name());
                    refused(IllegalArgumentException.class, () -> queue.data(Var.of(foreign)));
                    refused(IllegalArgumentException.class, () -> queue.write(foreign, 0, Var.of(new int[2])));
                    refused(IllegalArgumentException.class, () -> queue.read(foreign, 0, Var.of(new int[2])));
                }
            }
        }
    }
}
