package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.filled;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.EXPLODE;
import static dev.gangway.behaviour.Twins.FOLD;
import static dev.gangway.behaviour.Twins.LOOK_UP;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.KernelException;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.OnHost;

/** A kernel that fails as it runs. Only a Rust body can be made to, by a panic. */
@SuppressWarnings("try")
class FailureTest {
    private static final String PANIC = "the fuse burnt down at 1";

    private static void explode(CommandQueue queue, Object source, Object target) {
        queue.launch(EXPLODE, Range.of(3), 1, source, target);
    }

    /** Leaves the target spoiled and the queue with no failure to report. */
    private static void spoil(CommandQueue queue, Object target) {
        explode(queue, count(3), target);
        refused(KernelException.class, queue::finish, PANIC);
    }

    @OnHost
    void aLaunchThatWaitsThrowsThePanicAndCopiesNothingBack(CommandQueue queue) {
        int[] target = filled(100_000, 7);
        refused(KernelException.class, () -> queue.launch(EXPLODE, Range.of(target.length), 99_999,
                count(target.length), target), "explode", "the fuse burnt down at 99999", "control.rs");
        refused(KernelException.class, () -> explode(queue, count(3), Var.of(target).copyOut()), PANIC);
        assertArrayEquals(filled(target.length, 7), target);
        queue.finish();
        add(queue, 1, 1, target);
        assertEquals(8, target[0]);
    }

    @OnHost
    void aBodyThatGoesOutOfBoundsLeavesItsReductionAlone(CommandQueue queue) {
        int[] sum = {10};
        refused(KernelException.class, () -> queue.launch(FOLD, Range.of(100_000), filled(99_999, 1),
                Var.of(sum).reduce(Reduction.SUM)), "fold");
        assertInts(sum, 10);
    }

    @OnHost
    void aLaterFailureIsThrownOnceByItsOwnQueuesFinish(Device device, CommandQueue queue, CommandQueue other) {
        try (DeviceBuffer buffer = device.allocate(int.class, 1)) {
            explode(queue, count(3), Var.of(new int[3]).create());
            add(queue, 1, 1, buffer);
            int[] unrelated = {1};
            add(queue, 1, 1, unrelated);
            assertInts(unrelated, 2);
            other.finish();
            refused(KernelException.class, queue::finish, PANIC);
            queue.finish();
            assertInts(onDevice(queue, buffer), 1);
        }
    }

    @OnHost
    void closeReportsAFailureAndStillCloses(CommandQueue queue) {
        explode(queue, count(3), Var.of(new int[3]).create());
        refused(KernelException.class, queue::close, PANIC);
        queue.close();
        refused(IllegalStateException.class, queue::finish);
    }

    @OnHost
    void whateverReadsSpoiledStorageThrows(CommandQueue queue, CommandQueue other) {
        int[] source = {4, 5, 6};
        int[] target = {7, 7, 7};
        int[] copy = {0, 0, 0};
        try (DataRegion region = queue.data(Var.of(source).copyIn(), Var.of(target).copyIn())) {
            explode(queue, source, target);
            refused(KernelException.class, () -> other.update(Var.of(target).toHost()), PANIC);
            refused(KernelException.class, queue::finish, PANIC);
            refused(KernelException.class, () -> queue.update(Var.of(target).toHost()), PANIC);
            refused(KernelException.class, () -> onDevice(other, target), PANIC);
            refused(KernelException.class, () -> other.launch(ACCUMULATE, Range.of(3), target, copy), PANIC);
            refused(KernelException.class,
                    () -> other.launch(LOOK_UP, Range.of(3), 3, Var.of(target).cache(), copy), PANIC);
            refused(KernelException.class, () -> {
                add(other, 1, 3, target);
                other.finish();
            }, PANIC);
            assertInts(onDevice(other, source), 4, 5, 6);
        }
        assertInts(target, 7, 7, 7);
        assertInts(copy, 0, 0, 0);
    }

    @OnHost
    void aFailureSpreadsToWhatWasComputedFromIt(CommandQueue queue, CommandQueue other) {
        int[] first = {7, 7, 7};
        int[] second = {8, 8, 8};
        try (DataRegion region = queue.data(Var.of(first).copyIn(), Var.of(second).copyIn())) {
            try (Gate gate = Gate.on(queue)) {
                explode(queue, count(3), first);
                other.launch(ACCUMULATE, Range.of(3), first, second);
            }
            refused(KernelException.class, () -> other.update(Var.of(second).toHost()), PANIC);
            refused(KernelException.class, other::finish, PANIC);
            refused(KernelException.class, queue::finish, PANIC);
        }
        assertInts(second, 8, 8, 8);
    }

    @OnHost
    void overwritingHealsExactlyWhatItCovers(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, 5)) {
            spoil(queue, Var.of(buffer).section(1, 3));
            int[] values = filled(5, -1);
            queue.read(buffer, 4, Var.of(values).section(4, 1));
            queue.write(buffer, 1, Var.of(ints(1, 2)));
            queue.read(buffer, 0, Var.of(values).section(0, 3));
            assertInts(values, 0, 1, 2, -1, 0);
            refused(KernelException.class, () -> onDevice(queue, buffer), PANIC);
            queue.write(buffer, 3, Var.of(ints(3)));
            assertInts(onDevice(queue, buffer), 0, 1, 2, 3, 0);
        }
    }

    @OnHost
    void anUploadThatIsEnqueuedBehindTheFailureHealsToo(CommandQueue queue) {
        int[] a = {1, 2, 3};
        try (DataRegion region = queue.data(Var.of(a))) {
            try (Gate gate = Gate.on(queue)) {
                explode(queue, count(3), a);
                queue.update(Var.of(a).toDevice());
                add(queue, 1, 3, a);
            }
            refused(KernelException.class, queue::finish, PANIC);
        }
        assertInts(a, 2, 3, 4);
    }

    @OnHost
    void endingASpoiledMappingThrowsButUnmaps(Device device, CommandQueue queue) {
        int[] a = {7, 7, 7};
        DataRegion region = queue.data(Var.of(a));
        spoil(queue, a);
        refused(KernelException.class, region::close, PANIC);
        region.close();
        assertFalse(device.isPresent(Var.of(a)));

        queue.enter(Var.of(a).copyIn());
        spoil(queue, a);
        refused(KernelException.class, () -> queue.exit(Var.of(a).copyOut()), PANIC);
        assertFalse(device.isPresent(Var.of(a)));

        try (DataRegion again = queue.data(Var.of(a))) {
            add(queue, 1, 3, a);
        }
        assertInts(a, 8, 8, 8);
    }
}
