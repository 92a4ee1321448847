package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.AFFINE;
import static dev.gangway.behaviour.Twins.BUMP_FIRST;
import static dev.gangway.behaviour.Twins.FOLD;
import static dev.gangway.behaviour.Twins.LOOK_UP;
import static dev.gangway.behaviour.Twins.PRIVATE_SUM;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.multiply;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.DeviceBuffer;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import java.util.Arrays;

/** Small programs with known answers, one for each of OpenACC's main data rules. */
@SuppressWarnings("try")
class DataCasesTest {
    @OnEveryDevice
    void aRegionCopiesItsSectionBackAtItsEnd(CommandQueue queue) {
        int[] a = {1, 2, 3, 4};
        int[] c = {10, 20, 30, 40};
        try (DataRegion region = queue.data(Var.of(a).copyIn(), Var.of(c).section(0, 3).copy())) {
            queue.launch(ACCUMULATE, Range.of(3), a, Var.of(c).section(0, 3));
            queue.finish();
            assertInts(c, 10, 20, 30, 40);
        }
        assertInts(c, 11, 22, 33, 40);
    }

    @OnEveryDevice
    void copyInKeepsTheKernelsWritesFromJava(CommandQueue queue) {
        int[] a = {5, 6, 7};
        multiply(queue, 0, 3, Var.of(a).copyIn());
        queue.finish();
        assertInts(a, 5, 6, 7);
        assertFalse(queue.device().isPresent(Var.of(a)));
    }

    @OnEveryDevice
    void createdDataCarriesValuesBetweenLaunches(CommandQueue queue) {
        int[] a = {3, 1, 4};
        int[] t = {9, 9, 9};
        int[] c = {0, 0, 0};
        try (DataRegion region = queue.data(Var.of(t).create())) {
            queue.launch(ACCUMULATE, Range.of(3), a, t);
            queue.launch(ACCUMULATE, Range.of(3), t, c);
        }
        assertInts(c, 3, 1, 4);
        assertInts(t, 9, 9, 9);
    }

    @OnEveryDevice
    void copyOutStartsFromZerosUnlessTheDataIsPresent(CommandQueue queue) {
        int[] a = {1, 2, 3};
        int[] absent = {7, 7, 7};
        queue.launch(ACCUMULATE, Range.of(3), a, Var.of(absent).copyOut());
        assertInts(absent, 1, 2, 3);

        int[] present = {7, 7, 7};
        try (DataRegion region = queue.data(Var.of(present).copy())) {
            queue.launch(ACCUMULATE, Range.of(3), a, Var.of(present).copyOut());
            assertInts(present, 7, 7, 7);
        }
        assertInts(present, 8, 9, 10);
    }

    @OnEveryDevice
    void copyInAndCopyOutInOneRegionMakeACopy(CommandQueue queue) {
        int[] a = {1, 2, 3};
        try (DataRegion region = queue.data(Var.of(a).copyIn(), Var.of(a).copyOut())) {
            add(queue, 10, 3, a);
        }
        assertInts(a, 11, 12, 13);
        try (DataRegion region = queue.data(Var.of(a).copyOut(), Var.of(a).copyIn())) {
            add(queue, 10, 3, a);
        }
        assertInts(a, 21, 22, 23);
        assertFalse(queue.device().isPresent(Var.of(a)));
    }

    @OnEveryDevice
    void exitDeletesOrCopiesOut(CommandQueue queue) {
        int[] a = {4, 5, 6};
        queue.enter(Var.of(a).copyIn());
        add(queue, 1, 3, Var.of(a).present());
        queue.exit(Var.of(a).delete());
        assertInts(a, 4, 5, 6);
        assertFalse(queue.device().isPresent(Var.of(a)));

        queue.enter(Var.of(a).copyIn());
        add(queue, 1, 3, Var.of(a).present());
        queue.exit(Var.of(a).copyOut());
        assertInts(a, 5, 6, 7);
        assertFalse(queue.device().isPresent(Var.of(a)));
    }

    @OnEveryDevice
    void aSecondEnterOnlyCounts(CommandQueue queue) {
        int[] a = {1, 2, 3};
        queue.enter(Var.of(a).copyIn());
        Arrays.fill(a, 0);
        queue.enter(Var.of(a).copyIn());
        assertEquals(12, queue.stats().bytesToDevice());
        int[] c = new int[3];
        queue.launch(ACCUMULATE, Range.of(3), a, c);
        assertInts(c, 1, 2, 3);
        queue.exit(Var.of(a).delete());
        assertTrue(queue.device().isPresent(Var.of(a)));
        queue.exit(Var.of(a).delete());
        assertFalse(queue.device().isPresent(Var.of(a)));
    }

    @OnEveryDevice
    void aViewReachesMappedStorageUntilItIsUnmapped(CommandQueue queue) {
        int[] a = {5, 5, 5, 5};
        queue.enter(Var.of(a).copyIn());
        try (DeviceBuffer p = queue.buffer(Var.of(a).section(2, 2).useDevice())) {
            queue.launch(AFFINE, Range.of(2), 0, 1, p);
            queue.finish();
            assertInts(a, 5, 5, 5, 5);
            queue.exit(Var.of(a).copyOut());
            assertInts(a, 5, 5, 1, 1);
            refused(IllegalStateException.class, () -> add(queue, 1, 2, p));
        }
    }

    @OnEveryDevice
    void eachGroupHasItsOwnPrivateData(CommandQueue queue) {
        int[] t = {9, 9, 9};
        int[] d = {0, 0, 0};
        queue.launch(PRIVATE_SUM, Range.of(3).group(1), 3, ints(1, 2, 3), Var.of(t).asPrivate(), d);
        assertInts(d, 6, 12, 18);
        assertInts(t, 9, 9, 9);
    }

    @OnEveryDevice
    void eachGroupHasItsOwnCopyOfFirstPrivateData(CommandQueue queue) {
        int[] c = {10, 20, 30};
        int[] d = {0, 0};
        queue.launch(BUMP_FIRST, Range.of(2).group(1), Var.of(c).firstPrivate(), d);
        assertInts(d, 11, 12);
        assertInts(c, 10, 20, 30);
    }

    @OnEveryDevice
    void aReductionIncludesTheJavaValue(CommandQueue queue) {
        int[] sum = {10};
        queue.launch(FOLD, Range.of(0), ints(3, 1, 4, 2), Var.of(sum).reduce(Reduction.SUM));
        assertInts(sum, 10);
        queue.launch(FOLD, Range.of(4), ints(3, 1, 4, 2), Var.of(sum).reduce(Reduction.SUM));
        assertInts(sum, 20);
    }

    @OnEveryDevice
    void aCacheHoldsTheDevicesValues(CommandQueue queue) {
        int[] w = {1, 2, 3};
        int[] d = new int[7];
        queue.enter(Var.of(w).copyIn());
        multiply(queue, 2, 3, w);
        queue.launch(LOOK_UP, Range.of(7), 3, Var.of(w).cache(), d);
        queue.exit(Var.of(w).delete());
        assertInts(d, 2, 4, 6, 2, 4, 6, 2);
        assertInts(w, 1, 2, 3);
    }
}
