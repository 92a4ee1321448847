package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.filled;
import static dev.gangway.behaviour.Twins.BUMP_FIRST;
import static dev.gangway.behaviour.Twins.EVERY_CLAUSE;
import static dev.gangway.behaviour.Twins.HISTOGRAM;
import static dev.gangway.behaviour.Twins.LOOK_UP;
import static dev.gangway.behaviour.Twins.MIRROR;
import static dev.gangway.behaviour.Twins.PRIVATE_SUM;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Private, first-private, cached and local data. */
@SuppressWarnings("try")
class GroupDataTest {
    private static final int GROUPS = TestDevices.size(1009, 13);

    @OnEveryDevice
    void privateDataIsZeroedForEveryGroup(CommandQueue queue) {
        int[] sums = new int[GROUPS];
        queue.launch(PRIVATE_SUM, Range.of(GROUPS).group(1), 101, count(101), Var.of(filled(101, 9)).asPrivate(), sums);
        assertArrayEquals(IntStream.rangeClosed(1, GROUPS).map(group -> 5050 * group).toArray(), sums);
    }

    @OnEveryDevice
    void firstPrivateDataComesFromJavaEvenWhenItIsPresent(CommandQueue queue) {
        int[] values = {1, 2, 3};
        int[] target = new int[GROUPS];
        try (DataRegion region = queue.data(Var.of(values).copyIn(), Var.of(target).copyOut())) {
            values[1] = 500;
            queue.launch(BUMP_FIRST, Range.of(GROUPS).group(1), Var.of(values).section(1, 2).firstPrivate(), target);
            values[1] = -1;
            assertInts(onDevice(queue, values), 1, 2, 3);
        }
        assertArrayEquals(IntStream.range(501, 501 + GROUPS).toArray(), target);
    }

    @OnEveryDevice
    void aCacheMayBeLargerOrSmallerThanAGroup(CommandQueue queue) {
        for (int length : new int[] {1, 3, 1031}) {
            int[] target = new int[1201];
            queue.launch(LOOK_UP, Range.of(1201), length, Var.of(count(2000)).section(5, length).cache(), target);
            assertArrayEquals(IntStream.range(0, 1201).map(i -> 5 + i % length).toArray(), target);
        }
    }

    @OnEveryDevice
    void localScratchIsSharedWithinAGroup(CommandQueue queue) {
        int length = 16 * GROUPS;
        int[] target = new int[length];
        queue.launch(MIRROR, Range.of(length).group(16), count(length), Var.local(int.class, 16), target);
        assertArrayEquals(IntStream.range(0, length).map(i -> i ^ 15).toArray(), target);
    }

    @OnEveryDevice
    void allClausesAndSectionsWorkBesideBarriersAndLocalVariables(CommandQueue queue) {
        int length = 8 * GROUPS;
        int[] source = count(length + 3);
        int[] cached = IntStream.range(0, 9).map(i -> 1000 * i).toArray();
        int[] own = IntStream.range(0, 10).map(i -> 100 * i).toArray();
        int[] total = {-1, 5};
        int[] target = filled(length + 1, -1);
        try (DataRegion region = queue.data(Var.of(source).copyIn(), Var.of(cached).copyIn(), Var.of(target))) {
            queue.launch(EVERY_CLAUSE, Range.of(length).group(8), Var.of(source).section(3, length),
                    Var.of(cached).section(1, 8).present().cache(), Var.of(own).section(2, 8).firstPrivate(),
                    Var.of(filled(8, 9)).asPrivate(), Var.of(total).section(1, 1).reduce(Reduction.SUM),
                    Var.of(target).section(1, length));
        }
        int[] expected = IntStream.range(0, length)
                .map(i -> 3 * source[3 + (i ^ 7)] + own[2 + 7 - i % 8] + cached[1 + i % 8]).toArray();
        assertEquals(-1, target[0]);
        assertArrayEquals(expected, Arrays.copyOfRange(target, 1, length + 1));
        assertInts(total, -1, 5 + IntStream.of(expected).sum());
    }

    @OnEveryDevice
    void moreGroupMemoryThanTheDeviceHasIsRefused(Device device, CommandQueue queue) {
        long limit = device.localMemoryBytes();
        int[] target = filled(16, 4);
        for (long length : new long[] {limit / 4 + 1, 1L << 40}) {
            refused(IllegalArgumentException.class, () -> queue.launch(MIRROR, Range.of(16).group(16),
                    count(16), Var.local(int.class, length), target), limit);
        }
        Var half = Var.of(new int[(int) (limit / 8) + 1]);
        refused(IllegalArgumentException.class, () -> queue.launch(EVERY_CLAUSE, Range.of(8).group(8), count(8),
                half.cache(), half.firstPrivate(), Var.of(new int[8]).asPrivate(),
                Var.of(new int[1]).reduce(Reduction.SUM), target), limit);
        assertArrayEquals(filled(16, 4), target);
    }

    @OnEveryDevice
    void groupDataAndGlobalDataDoNotStandInForEachOther(CommandQueue queue) {
        Var var = Var.of(new int[1]);
        for (Var own : List.of(var.asPrivate(), var.firstPrivate(), var.cache(), var.reduce(Reduction.SUM),
                Var.local(int.class, 1))) {
            refused(IllegalArgumentException.class, () -> add(queue, 1, 1, own), "values");
        }
        Range one = Range.of(1).group(1);
        refused(IllegalArgumentException.class, () -> queue.launch(BUMP_FIRST, one, var.copy(), new int[1]), "own");
        refused(IllegalArgumentException.class,
                () -> queue.launch(BUMP_FIRST, one, Var.local(float.class, 1), new int[1]), "own", "float");
        refused(IllegalArgumentException.class, () -> queue.data(Var.local(int.class, 1)));
    }

    @OnEveryDevice
    void atomicsScatter(CommandQueue queue) {
        int[] values = new Random(1).ints(TestDevices.size(200_003, 503), 0, 5).toArray();
        int[] expected = filled(5, 1);
        Arrays.stream(values).forEach(value -> expected[value]++);
        int[] counts = filled(5, 1);
        queue.launch(HISTOGRAM, Range.of(values.length), values, counts);
        assertArrayEquals(expected, counts);
    }
}
