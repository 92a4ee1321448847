package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.filled;
import static dev.gangway.behaviour.Twins.AFFINE;
import static dev.gangway.behaviour.Twins.LOCATE;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.Device;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import dev.gangway.support.OnOpenCl;
import dev.gangway.support.TestDevices;
import java.util.List;
import java.util.function.Consumer;

/** The body runs once for each index, and never beyond. */
class RangeTest {
    private static final int SPARE = 64;

    private static void assertVisits(CommandQueue queue, Range range, int width, int height, int depth) {
        int indices = width * height * depth;
        int[] places = new int[7 * (indices + SPARE)];
        queue.launch(LOCATE, range, places);
        int[] expected = new int[places.length];
        for (int i = 0; i < indices; i++) {
            int[] place = {1, i % width, i / width % height, i / width / height, width, height, depth};
            System.arraycopy(place, 0, expected, 7 * i, 7);
        }
        assertArrayEquals(expected, places, width + " x " + height + " x " + depth);
    }

    @OnEveryDevice
    void oneDimensionOfAnySize(CommandQueue queue) {
        for (int size : new int[] {1, 2, 63, 64, 65, 256, 1009, TestDevices.size(100_003, 1025)}) {
            assertVisits(queue, Range.of(size), size, 1, 1);
        }
    }

    @OnEveryDevice
    void twoAndThreeDimensionsOfAnySize(CommandQueue queue) {
        int large = TestDevices.size(307, 19);
        for (int[] size : new int[][] {{1, 1}, {1, 67}, {67, 1}, {large, 31}, {16, 16}}) {
            assertVisits(queue, Range.of(size[0], size[1]), size[0], size[1], 1);
        }
        for (int[] size : new int[][] {{1, 1, 1}, {1, 1, 37}, {3, 5, 7}, {13, large, 3}}) {
            assertVisits(queue, Range.of(size[0], size[1], size[2]), size[0], size[1], size[2]);
        }
    }

    @OnEveryDevice
    void groupsChangeNoIndex(CommandQueue queue) {
        assertVisits(queue, Range.of(35).group(7), 35, 1, 1);
        assertVisits(queue, Range.of(6, 10, 4).group(3, 2, 2), 6, 10, 4);
    }

    @OnEveryDevice
    void anEmptyRangeRunsNothingButItsClausesApply(CommandQueue queue) {
        for (Range empty : List.of(Range.of(0), Range.of(0).group(4), Range.of(5, 0), Range.of(1L << 40, 3, 0))) {
            int[] a = {1, 2, 3};
            queue.launch(AFFINE, empty, 1, 1, a);
            assertInts(a, 1, 2, 3);
            queue.launch(AFFINE, empty, 1, 1, Var.of(a).section(1, 2).copyOut());
            assertInts(a, 1, 0, 0);
            refused(DataException.class, () -> queue.launch(AFFINE, empty, 1, 1, Var.of(a).present()));
            refused(IllegalArgumentException.class, () -> queue.launch(AFFINE, empty, 1, 1.5, a));
        }
    }

    @OnEveryDevice
    void aBadRangeIsRefusedWithItsNumbers(CommandQueue queue) {
        int[] a = new int[1009];
        Consumer<Range> launch = range -> queue.launch(AFFINE, range, 1, 1, a);
        refused(IllegalArgumentException.class, () -> launch.accept(Range.of(-5)), -5);
        refused(IllegalArgumentException.class, () -> launch.accept(Range.of(1, 1, Long.MIN_VALUE)));
        refused(IllegalArgumentException.class, () -> launch.accept(Range.of(1L << 32, 1L << 32)), 1L << 32);
        refused(IllegalArgumentException.class, () -> launch.accept(Range.of(1 << 21, 1 << 21, 1 << 21)));
        refused(IllegalArgumentException.class, () -> launch.accept(Range.of(1009).group(64)), 1009, 64);
        refused(IllegalArgumentException.class, () -> launch.accept(Range.of(8, 9).group(4, 2)), 9, 2);
        refused(IllegalArgumentException.class, () -> launch.accept(Range.of(8).group(0)));
        refused(IllegalArgumentException.class, () -> launch.accept(Range.of(8).group(-4)), -4);
        refused(IllegalArgumentException.class, () -> launch.accept(Range.of(8, 8).group(4)));
        refused(IllegalArgumentException.class, () -> launch.accept(Range.of(8).group(4, 1)));
        refused(IllegalArgumentException.class, () -> launch.accept(Range.of(8).group()));
        assertArrayEquals(new int[1009], a);
    }

    @OnOpenCl
    void theLargestGroupRunsAndALargerOneIsRefused(Device device, CommandQueue queue) {
        int most = AFFINE.maxGroupSize(device);
        int[] a = new int[2 * most];
        queue.launch(AFFINE, Range.of(2L * most).group(most), 1, 1, a);
        refused(IllegalArgumentException.class,
                () -> queue.launch(AFFINE, Range.of(most + 1).group(most + 1), 1, 1, a), most, most + 1);
        refused(IllegalArgumentException.class,
                () -> queue.launch(AFFINE, Range.of(most, 2).group(most, 2), 1, 1, a), most);
        assertArrayEquals(filled(2 * most, 1), a);
    }

    @OnHost
    void aRangeMayHaveMoreIndicesThanAnIntCounts(CommandQueue queue) {
        long indices = 70_001L * 100_003;
        for (Range range : List.of(Range.of(indices), Range.of(70_001, 100_003))) {
            long[] visited = {0};
            long[] last = {0};
            queue.launch(Twins.rust("extent"), range,
                    Var.of(visited).reduce(Reduction.SUM), Var.of(last).reduce(Reduction.MAX));
            assertEquals(List.of(indices, indices - 1), List.of(visited[0], last[0]));
        }
    }

    @OnHost
    void aRustBodyIsNeverGivenTooShortAnArrayToWrite(CommandQueue queue) {
        int[] a = new int[1008];
        refused(IllegalArgumentException.class, () -> add(queue, 1, 1009, a), "values", 1008, 1009);
        assertArrayEquals(new int[1008], a);
    }
}
