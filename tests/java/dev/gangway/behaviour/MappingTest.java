package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.filled;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.BUMP_BOTH;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.DeviceType;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnOpenCl;
import dev.gangway.support.TestDevices;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;

/** The table of mapped sections: identity, the two counts, and when values move. */
@SuppressWarnings("try")
class MappingTest {
    @OnEveryDevice
    void deviceStorageIsSeparateFromTheArray(CommandQueue queue) {
        int[] a = {1, 2, 3};
        try (DataRegion region = queue.data(Var.of(a).copyIn())) {
            a[0] = 100;
            add(queue, 1, 3, a);
            assertInts(onDevice(queue, a), 2, 3, 4);
            assertInts(a, 100, 2, 3);
        }
    }

    @OnEveryDevice
    void newStorageReadsAsZerosEvenWhenItIsReused(Device device, CommandQueue queue) {
        for (int length : new int[] {1, 1009, TestDevices.size(300_007, 5003)}) {
            int[] dirt = filled(length, -1);
            add(queue, 0, length, dirt);
            try (DataRegion region = queue.data(Var.of(dirt).create())) {
                assertArrayEquals(new int[length], onDevice(queue, dirt));
                add(queue, 5, length, dirt);
                queue.finish();
            }
            try (DeviceBuffer buffer = device.allocate(int.class, length)) {
                assertArrayEquals(new int[length], onDevice(queue, buffer));
                add(queue, 5, length, buffer);
                queue.finish();
            }
            add(queue, 7, 1, Var.of(dirt).copyOut());
            int[] expected = new int[length];
            expected[0] = 7;
            assertArrayEquals(expected, dirt, "the part that the kernel did not write");
        }
    }

    @OnEveryDevice
    void dataIsKnownByItsArrayAndNotByItsValues(Device device, CommandQueue queue) {
        int[] a = {1, 2, 3};
        try (DataRegion region = queue.data(Var.of(a).copyIn())) {
            assertTrue(device.isPresent(Var.of(a)));
            assertTrue(device.isPresent(Var.of(a).delete()), "attributes are ignored");
            assertFalse(device.isPresent(Var.of(a.clone())));
        }
    }

    @OnEveryDevice
    void mappingsSurviveTheCollectorMovingTheirArrays(CommandQueue queue) {
        int[][] arrays = new int[TestDevices.size(2000, 100)][];
        for (int i = 0; i < arrays.length; i++) {
            arrays[i] = ints(i, -i);
            queue.enter(Var.of(arrays[i]).copyIn());
            Arrays.fill(arrays[i], 0);
        }
        System.gc();
        for (int i = 0; i < arrays.length; i++) {
            queue.exit(Var.of(arrays[i]).copyOut());
            assertInts(arrays[i], i, -i);
        }
    }

    @OnEveryDevice
    void theQueuesOfADeviceShareOneTable(CommandQueue first, CommandQueue second) {
        int[] a = {1, 2, 3};
        first.enter(Var.of(a).copyIn());
        first.close();
        add(second, 1, 3, Var.of(a).present());
        second.exit(Var.of(a).copyOut());
        assertInts(a, 2, 3, 4);
    }

    @OnOpenCl
    void eachDeviceHasItsOwnTable(Device device, CommandQueue queue) {
        int[] a = {1, 2, 3};
        try (CommandQueue host = Device.host().newQueue(); DataRegion region = queue.data(Var.of(a).copyIn())) {
            for (Device other : Device.list(DeviceType.ALL)) {
                assertEquals(other.equals(device), other.isPresent(Var.of(a)));
            }
            add(host, 1, 3, a);
            assertInts(a, 2, 3, 4);
            assertInts(onDevice(queue, a), 1, 2, 3);
        }
    }

    @OnEveryDevice
    void onlyTheOutermostRegionCopies(CommandQueue queue) {
        int[] a = {1, 2, 3};
        try (DataRegion outer = queue.data(Var.of(a))) {
            a[0] = 50;
            try (DataRegion inner = queue.data(Var.of(a).copy())) {
                add(queue, 1, 3, a);
            }
            assertInts(a, 50, 2, 3);
        }
        assertInts(a, 2, 3, 4);
        assertEquals(12, queue.stats().bytesToDevice());
        assertEquals(12, queue.stats().bytesToHost());
    }

    @OnEveryDevice
    void theVarThatEndsAMappingDecidesWhatIsCopiedBack(CommandQueue queue) {
        int[] a = {1, 2, 3};
        try (DataRegion region = queue.data(Var.of(a).copy())) {
            queue.enter(Var.of(a).create());
            add(queue, 1, 3, a);
        }
        queue.exit(Var.of(a).delete());
        assertInts(a, 1, 2, 3);

        queue.enter(Var.of(a).copyIn());
        try (DataRegion region = queue.data(Var.of(a).copyOut())) {
            add(queue, 1, 3, a);
            queue.exit(Var.of(a).delete());
            assertInts(a, 1, 2, 3);
        }
        assertInts(a, 2, 3, 4);

        queue.enter(Var.of(a).copyIn());
        add(queue, 10, 3, a);
        queue.exit(Var.of(a).section(1, 1).copyOut());
        assertInts(a, 2, 13, 4);
        assertFalse(queue.device().isPresent(Var.of(a).section(0, 1)));
    }

    @OnEveryDevice
    void exitDoesNotTouchTheStructuredCount(Device device, CommandQueue queue) {
        int[] a = {1, 2, 3};
        try (DataRegion region = queue.data(Var.of(a).copyIn())) {
            add(queue, 1, 3, a);
            queue.exit(Var.of(a).copyOut());
            queue.forceExit(Var.of(a).copyOut());
            assertTrue(device.isPresent(Var.of(a)));
            queue.enter(Var.of(a).copyIn());
        }
        assertTrue(device.isPresent(Var.of(a)), "the earlier exits left no debt");
        queue.exit(Var.of(a).delete());
        assertInts(a, 1, 2, 3);
    }

    @OnEveryDevice
    void forceExitZeroesTheDynamicCount(CommandQueue queue) {
        int[] a = {1, 2, 3};
        for (int i = 0; i < 3; i++) {
            queue.enter(Var.of(a).copyIn());
        }
        add(queue, 1, 3, a);
        queue.forceExit(Var.of(a).copyOut());
        assertInts(a, 2, 3, 4);
        assertFalse(queue.device().isPresent(Var.of(a)));
    }

    @OnEveryDevice
    void exitOfAbsentDataDoesNothing(CommandQueue queue) {
        int[] a = {1, 2, 3};
        queue.exit(Var.of(a).copyOut());
        queue.forceExit(Var.of(a).delete());
        assertInts(a, 1, 2, 3);
        assertEquals(0, queue.stats().bytesToHost());
    }

    @OnEveryDevice
    void aRegionClosedTwiceCopiesAndCountsOnce(CommandQueue queue) {
        int[] a = {1, 2, 3};
        DataRegion outer = queue.data(Var.of(a));
        DataRegion inner = queue.data(Var.of(a));
        add(queue, 1, 3, a);
        inner.close();
        inner.close();
        assertInts(a, 1, 2, 3);
        Threads.start(outer::close).join();
        assertInts(a, 2, 3, 4);
        a[0] = 0;
        outer.close();
        assertInts(a, 0, 3, 4);
    }

    @OnEveryDevice
    void aRegionMayOutliveItsQueue(CommandQueue queue) {
        int[] a = {1, 2, 3};
        try (DataRegion region = queue.data(Var.of(a))) {
            add(queue, 1, 3, a);
            queue.close();
        }
        assertInts(a, 2, 3, 4);
    }

    @OnEveryDevice
    void updateCopiesOneSectionNow(CommandQueue queue) {
        int[] a = {1, 2, 3, 4};
        try (DataRegion region = queue.data(Var.of(a).copyIn())) {
            add(queue, 10, 4, a);
            queue.update(Var.of(a).section(1, 2).toHost());
            assertInts(a, 1, 12, 13, 4);
            add(queue, 10, 4, a);
            queue.update(Var.of(a).section(2, 2).toDevice());
            Arrays.fill(a, 0);
            assertInts(onDevice(queue, a), 21, 22, 13, 4);
        }
    }

    @OnEveryDevice
    void aSectionInsideAMappedOneIsPresentAndStartsAtIndexZero(Device device, CommandQueue queue) {
        int[] a = count(10);
        try (DataRegion region = queue.data(Var.of(a).section(1, 8))) {
            assertTrue(device.isPresent(Var.of(a).section(3, 2)));
            assertFalse(device.isPresent(Var.of(a).section(9, 1)));
            assertFalse(device.isPresent(Var.of(a)));
            add(queue, 100, 2, Var.of(a).section(3, 2).present());
            add(queue, 1000, 1, Var.of(a).section(4, 5).section(3, 2));
        }
        assertInts(a, 0, 1, 2, 103, 104, 5, 6, 1007, 8, 9);
    }

    @OnEveryDevice
    void neighbouringSectionsAreSeparateMappings(Device device, CommandQueue queue) {
        int[] a = count(4);
        Var low = Var.of(a).section(0, 2);
        Var high = Var.of(a).section(2, 2);
        queue.enter(low.copyIn(), high.copyIn());
        queue.launch(ACCUMULATE, Range.of(2), high, low);
        refused(DataException.class, () -> add(queue, 1, 4, a));
        queue.exit(low.copyOut());
        assertTrue(device.isPresent(high));
        queue.exit(high.delete());
        assertInts(a, 2, 4, 2, 3);
    }

    @OnEveryDevice
    void aSectionThatPartlyOverlapsAMappedOneIsRefusedEverywhere(CommandQueue queue) {
        int[] a = count(10);
        try (DataRegion region = queue.data(Var.of(a).section(3, 4))) {
            for (Var var : List.of(Var.of(a).section(1, 3), Var.of(a).section(6, 2), Var.of(a))) {
                refused(DataException.class, () -> queue.data(var));
                refused(DataException.class, () -> queue.data(var.present()));
                refused(DataException.class, () -> queue.enter(var.copyIn()));
                refused(DataException.class, () -> queue.exit(var.copyOut()));
                refused(DataException.class, () -> queue.forceExit(var.delete()));
                refused(DataException.class, () -> queue.update(var.toHost()));
                refused(DataException.class, () -> queue.buffer(var.useDevice()));
                refused(DataException.class, () -> add(queue, 1, 2, var));
            }
        }
        assertArrayEquals(count(10), a);
    }

    @OnEveryDevice
    void oneCallCannotMapSectionsThatPartlyOverlap(CommandQueue queue) {
        int[] a = count(10);
        refused(DataException.class, () -> queue.data(Var.of(a).section(0, 6), Var.of(a).section(4, 6)));
        assertFalse(queue.device().isPresent(Var.of(a).section(0, 6)));
    }

    @OnEveryDevice
    void aRefusedCallChangesNoCountAndNoValue(Device device, CommandQueue queue) {
        int[] held = {1, 2};
        int[] fresh = {3, 4};
        int[] partly = {5, 6, 7};
        Var absent = Var.of(new int[2]);
        queue.enter(Var.of(held).copyIn(), Var.of(partly).section(0, 2).copyIn());
        add(queue, 10, 2, held);

        refused(DataException.class, () -> queue.data(Var.of(held), Var.of(fresh), absent.present()));
        refused(DataException.class,
                () -> queue.enter(Var.of(held).copyIn(), Var.of(fresh).copyIn(), Var.of(partly).copyIn()));
        refused(IllegalArgumentException.class, () -> queue.enter(Var.of(held).copyIn(), absent.delete()));
        refused(DataException.class, () -> queue.exit(Var.of(held).copyOut(), Var.of(partly).delete()));
        refused(NullPointerException.class, () -> queue.exit(Var.of(held).copyOut(), null));
        refused(DataException.class, () -> queue.update(Var.of(held).toHost(), absent.toHost()));
        refused(DataException.class, () -> queue.update(Var.of(held).toDevice(), absent.toDevice()));
        refused(DataException.class, () -> queue.launch(BUMP_BOTH, Range.of(2), fresh, absent.present()));
        refused(DataException.class, () -> queue.launch(BUMP_BOTH, Range.of(2), held, absent.present()));

        assertInts(held, 1, 2);
        assertInts(fresh, 3, 4);
        assertFalse(device.isPresent(Var.of(fresh)));
        queue.exit(Var.of(held).copyOut(), Var.of(partly).section(0, 2).delete());
        assertInts(held, 11, 12);
    }

    @OnEveryDevice
    void aLaunchCopiesNothingOfPresentData(CommandQueue queue) {
        int[] a = {1, 2, 3};
        queue.enter(Var.of(a).copyIn());
        for (Object argument : List.of(a, Var.of(a).copyIn(), Var.of(a).copyOut(), Var.of(a).create())) {
            add(queue, 1, 3, argument);
        }
        queue.finish();
        assertEquals(12, queue.stats().bytesToDevice());
        assertEquals(0, queue.stats().bytesToHost());
        queue.exit(Var.of(a).copyOut());
        assertInts(a, 5, 6, 7);
    }

    @OnEveryDevice
    void aReadOnlyParameterIsNotCopiedBack(CommandQueue queue) {
        int[] source = {1, 2, 3};
        int[] target = {0, 0, 0};
        queue.launch(ACCUMULATE, Range.of(3), source, target);
        assertEquals(12, queue.stats().bytesToHost());
        queue.launch(ACCUMULATE, Range.of(3), Var.of(source).copyOut(), target);
        assertInts(source, 1, 2, 3);
        assertInts(target, 1, 2, 3);
    }

    @OnEveryDevice
    void theSameSectionTwiceInOneCallCountsOnce(CommandQueue queue) {
        int[] a = {1, 2, 3};
        queue.enter(Var.of(a).create(), Var.of(a).copyIn());
        queue.enter(Var.of(a).copyIn());
        add(queue, 1, 3, a);
        queue.exit(Var.of(a).delete(), Var.of(a).delete());
        queue.exit(Var.of(a).delete(), Var.of(a).copyOut());
        assertInts(a, 2, 3, 4);
    }

    @OnEveryDevice
    void storageOutlivesTheCommandsThatUseIt(Device device, CommandQueue queue, CommandQueue other) {
        int[] source = {1, 2, 3};
        try (DeviceBuffer target = device.allocate(int.class, 3)) {
            queue.enter(Var.of(source).copyIn());
            try (Gate gate = Gate.on(queue)) {
                queue.launch(ACCUMULATE, Range.of(3), source, target);
                other.exit(Var.of(source).delete());
                add(other, 1, 3, ints(70, 80, 90));
            }
            assertInts(onDevice(queue, target), 1, 2, 3);
        }
    }

    @OnEveryDevice
    void emptyDataIsAcceptedEverywhere(CommandQueue queue) {
        int[] a = {1, 2};
        for (Var empty : List.of(Var.of(new int[0]), Var.of(a).section(2, 0), Var.of(IntBuffer.allocate(0)),
                Var.of(ByteBuffer.allocateDirect(0).asIntBuffer()))) {
            try (DataRegion region = queue.data(empty)) {
                add(queue, 1, 0, empty.present());
                queue.update(empty.toHost());
                queue.update(empty.toDevice());
            }
            queue.enter(empty.copyIn());
            queue.exit(empty.copyOut());
            add(queue, 1, 0, empty);
        }
        queue.data().close();
        queue.enter();
        assertInts(a, 1, 2);
        assertEquals(0, queue.stats().bytesToDevice() + queue.stats().bytesToHost());
    }

    @OnEveryDevice
    void everyElementTypeWorksInSectionsAtEveryOffset(CommandQueue queue) {
        for (Element element : Element.on(queue)) {
            for (int offset : new int[] {0, 1, 3, 33}) {
                Object source = element.array(60, i -> i - 30);
                Object target = element.array(60, i -> 1);
                Var from = element.var(source).section(offset + 1, 13);
                Var to = element.var(target).section(offset, 13);
                queue.launch(element.addTwice, Range.of(13), from, to);
                try (DataRegion region = queue.data(element.var(source).copyIn(), element.var(target))) {
                    queue.launch(element.addTwice, Range.of(13), from, to);
                }
                Object expected = element.array(60, i -> i >= offset && i < offset + 13 ? 1 + 4 * (i - 29) : 1);
                element.assertSameValues(expected, target, "at " + offset);
            }
        }
    }

    @OnEveryDevice
    void largeTransfersKeepEveryValue(CommandQueue queue) {
        int length = TestDevices.size(5_000_011, 300_007);
        int[] a = count(length);
        try (DataRegion region = queue.data(Var.of(a).section(1, length - 2))) {
            Arrays.fill(a, 1, length - 1, -1);
        }
        assertArrayEquals(count(length), a);
    }
}
