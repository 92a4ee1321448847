package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.BUMP_BOTH;
import static dev.gangway.behaviour.Twins.LOOK_UP;
import static dev.gangway.behaviour.Twins.PAIR_SUM;
import static dev.gangway.behaviour.Twins.REVERSE;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import dev.gangway.support.OnOpenCl;
import dev.gangway.support.TestDevices;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** Arguments of one launch that share data. */
@SuppressWarnings("try")
class AliasingTest {
    private static final int LENGTH = TestDevices.size(100_003, 101);

    private static int[] backwards() {
        return IntStream.range(0, LENGTH).map(i -> LENGTH - 1 - i).toArray();
    }

    @OnEveryDevice
    void aReaderOfAbsentDataSeesItAsItWas(CommandQueue queue) {
        int[] a = count(LENGTH);
        queue.launch(REVERSE, Range.of(LENGTH), a, a);
        assertArrayEquals(backwards(), a);
    }

    @OnEveryDevice
    void aReaderOfPresentDataSeesItAsItWas(CommandQueue queue) {
        int[] a = count(LENGTH);
        try (DataRegion region = queue.data(Var.of(a))) {
            for (int i = 0; i < 3; i++) {
                queue.launch(REVERSE, Range.of(LENGTH), a, a);
            }
        }
        assertArrayEquals(backwards(), a);
    }

    @OnEveryDevice
    void aReaderOfABufferSeesItAsItWas(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, LENGTH)) {
            queue.write(buffer, 0, Var.of(count(LENGTH)));
            queue.launch(REVERSE, Range.of(LENGTH), buffer, buffer);
            assertArrayEquals(backwards(), onDevice(queue, buffer));
        }
    }

    @OnEveryDevice
    void aViewAndItsArrayAreTheSameStorage(CommandQueue queue) {
        int[] a = count(LENGTH);
        try (DataRegion region = queue.data(Var.of(a)); DeviceBuffer view = queue.buffer(Var.of(a).useDevice())) {
            queue.launch(REVERSE, Range.of(LENGTH), view, a);
        }
        assertArrayEquals(backwards(), a);
    }

    @OnEveryDevice
    void shiftedSectionsReadASnapshot(CommandQueue queue) {
        int[] expected = IntStream.range(0, LENGTH).map(i -> i == 0 ? 0 : 2 * i - 1).toArray();
        for (boolean present : new boolean[] {false, true}) {
            int[] a = count(LENGTH);
            try (DataRegion region = present ? queue.data(Var.of(a)) : null) {
                queue.launch(ACCUMULATE, Range.of(LENGTH - 1),
                        Var.of(a).section(0, LENGTH - 1), Var.of(a).section(1, LENGTH - 1));
            }
            assertArrayEquals(expected, a, "present: " + present);
        }
    }

    @OnEveryDevice
    void twoBuffersOverOneMemoryReadASnapshot(CommandQueue queue) {
        ByteBuffer bytes = ByteBuffer.allocateDirect(4 * LENGTH).order(ByteOrder.nativeOrder());
        IntBuffer first = bytes.asIntBuffer().put(0, count(LENGTH));
        queue.launch(REVERSE, Range.of(LENGTH), Var.of(first.asReadOnlyBuffer()), Var.of(bytes.asIntBuffer()));
        assertEquals(IntBuffer.wrap(backwards()), first);
    }

    @OnEveryDevice
    void theSameSectionTwiceHasTheAttributesOfBoth(CommandQueue queue) {
        int[] a = {1, 2, 3};
        queue.launch(ACCUMULATE, Range.of(3), Var.of(a).copyIn(), Var.of(a).copyOut());
        assertInts(a, 2, 4, 6);
        queue.launch(ACCUMULATE, Range.of(3), Var.of(a).copyOut(), Var.of(a).copyIn());
        assertInts(a, 4, 8, 12);
        assertEquals(24, queue.stats().bytesToDevice());
    }

    /** Other threads may be storing into the rest of the array. */
    @OnEveryDevice
    void onlyTheWrittenSectionIsCopiedBack(CommandQueue queue) {
        int[] a = {1, 2, 3, 4};
        Var end = Var.of(a).section(2, 2);
        queue.launch(ACCUMULATE, Range.of(2), a, end);
        assertEquals(8, queue.stats().bytesToHost());
        queue.launch(ACCUMULATE, Range.of(2), a, end.copyIn());
        assertInts(a, 1, 2, 4, 6);
        queue.launch(ACCUMULATE, Range.of(2), Var.of(IntBuffer.wrap(a).asReadOnlyBuffer()), end);
        assertInts(a, 1, 2, 5, 8);
    }

    @OnEveryDevice
    void readersMayOverlapFreely(CommandQueue queue) {
        int[] a = {1, 2, 3, 4};
        int[] sums = new int[3];
        queue.launch(PAIR_SUM, Range.of(3), Var.of(a).section(0, 3), Var.of(a).section(1, 3), sums);
        assertInts(sums, 3, 5, 7);
        queue.launch(PAIR_SUM, Range.of(4), a, a, a);
        assertInts(a, 2, 4, 6, 8);
    }

    @OnEveryDevice
    void writersOfSeparateSectionsMayShareAnArray(CommandQueue queue) {
        int[] a = new int[4];
        queue.launch(BUMP_BOTH, Range.of(2), Var.of(a).section(0, 2), Var.of(a).section(2, 2));
        try (DataRegion region = queue.data(Var.of(a))) {
            queue.launch(BUMP_BOTH, Range.of(2), Var.of(a).section(0, 2), Var.of(a).section(2, 2));
        }
        assertInts(a, 2, 2, 20, 20);
    }

    @OnEveryDevice
    void aCacheOfWhatTheKernelWritesHoldsTheOldValues(CommandQueue queue) {
        int[] a = count(LENGTH);
        try (DataRegion region = queue.data(Var.of(a))) {
            queue.launch(LOOK_UP, Range.of(LENGTH), 3, Var.of(a).section(1, 3).cache(), a);
        }
        assertArrayEquals(IntStream.range(0, LENGTH).map(i -> 1 + i % 3).toArray(), a);
    }

    @OnOpenCl
    void twoWritersOfOneStorageGoToOpenClAsTheyAre(CommandQueue queue) {
        int[] a = {0, 100, 200};
        queue.launch(BUMP_BOTH, Range.of(3), a, a);
        assertInts(a, 11, 111, 211);
        queue.launch(BUMP_BOTH, Range.of(1), Var.of(a).section(0, 2), Var.of(a).section(1, 2));
        assertInts(a, 12, 121, 211);
    }

    @OnHost
    void twoWritersOfOneStorageAreRefusedForRust(CommandQueue queue) {
        int[] a = {0, 100, 200};
        Executable same = () -> queue.launch(BUMP_BOTH, Range.of(3), a, a);
        Executable shifted =
                () -> queue.launch(BUMP_BOTH, Range.of(2), Var.of(a).section(0, 2), Var.of(a).section(1, 2));
        refused(IllegalArgumentException.class, same, "ones", "tens");
        refused(IllegalArgumentException.class, shifted, "ones", "tens");
        try (DataRegion region = queue.data(Var.of(a))) {
            refused(IllegalArgumentException.class, same, "ones", "tens");
            refused(IllegalArgumentException.class, shifted, "ones", "tens");
        }
        assertInts(a, 0, 100, 200);
    }
}
