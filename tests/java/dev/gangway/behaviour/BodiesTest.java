package dev.gangway.behaviour;

import static dev.gangway.SpecializationKind.UNINITIALIZED;
import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.AFFINE;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.KernelException;
import dev.gangway.LogLevel;
import dev.gangway.Range;
import dev.gangway.support.LogCapture;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnOpenCl;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which body a device runs. */
class BodiesTest {
    @OnEveryDevice
    void aKernelWithoutABodyForTheDeviceSaysHowToPickOne(Device device, CommandQueue queue) {
        Kernel foreign = device.isHost() ? Twins.openCl("data", "affine") : Twins.rust("affine");
        int[] a = {1};
        refused(KernelException.class, () -> foreign.prepare(device), "affine", "supporting");
        refused(KernelException.class, () -> foreign.maxGroupSize(device));
        refused(KernelException.class, () -> queue.launch(foreign, Range.of(1), 2, 2, a), device.name());
        assertInts(a, 1);
        assertEquals(UNINITIALIZED, foreign.specialization(device));
        assertFalse(Device.selector().supporting(foreign).list().contains(device));
        assertTrue(Device.selector().supporting(AFFINE).list().contains(device));
    }

    @OnEveryDevice
    void eachDeviceRunsItsOwnBodyWithItsOwnOptions(Device device, CommandQueue queue) {
        Kernel kernel = Twins.rust("affine").or(Kernel.openCl("""
                __kernel void affine(uint factor, uint amount, __global uint* values) { values[0] = TENS + ONES; }
                """, "affine").buildOptions("-DTENS=40")).buildOptions("-DONES=2");
        int[] a = {1};
        queue.launch(kernel, Range.of(1), 2, 3, a);
        assertInts(a, device.isHost() ? 5 : 42);
    }

    @OnOpenCl
    void bodiesWhoseParametersDifferAreRefused(CommandQueue queue) {
        int[] a = {1};
        refused(IllegalArgumentException.class, () -> queue.launch(
                Twins.rust("accumulate").or(Twins.openCl("data", "affine")), Range.of(1), 2, 2, a));
        refused(IllegalArgumentException.class, () -> queue.launch(
                Twins.rust("accumulate").or(Twins.openCl("data", "bump_both")), Range.of(1), new int[1], a));
        refused(IllegalArgumentException.class, () -> queue.launch(
                Twins.rust("add_twice_float").or(Twins.openCl("types", "add_twice_int")), Range.of(1), ints(1), a));
        assertInts(a, 1);
    }

    @OnEveryDevice
    void theRustBodysSharesGuardEveryBody(CommandQueue queue) {
        int[] small = new int[1280 * 720];
        refused(IllegalArgumentException.class, () -> queue.launch(AFFINE, Range.of(1920, 1080), 1, 1, small),
                "`values`", small.length, 1920 * 1080);
        refused(IllegalArgumentException.class, () -> queue.launch(Twins.LOCATE, Range.of(2), new int[13]), "needs 7");
        assertInts(small, new int[small.length]);
    }

    @OnOpenCl
    void theSameNamesInAnotherOrderGetOneWarning(Device device) {
        // With the typedef, only a build can tell the parameters.
        for (String type : List.of("uint", "number")) {
            for (String names : List.of("T amount, T factor", "T scale, T factor")) {
                try (LogCapture log = LogCapture.at(LogLevel.LOG_WARNING)) {
                    Twins.rust("affine").or(Kernel.openCl("typedef uint number; __kernel void affine("
                            + names.replace("T", type) + ", __global uint* values) {}", "affine")).prepare(device);
                    assertEquals(names.contains("amount") ? 1 : 0, log.messages(LogLevel.LOG_WARNING).stream()
                            .filter(text -> text.contains("another order")).count(), type + ": " + names);
                }
            }
        }
    }

    @Test
    void aKernelHasOneBodyOfEachKind() {
        refused(IllegalArgumentException.class, () -> Twins.rust("affine").or(Twins.rust("affine")));
        refused(IllegalArgumentException.class, () -> AFFINE.or(Twins.openCl("data", "affine")));
    }

    @OnOpenCl
    void aLaunchThatCannotBeBuiltRunsNowhereElse(CommandQueue queue) {
        Kernel kernel = Twins.rust("affine").or(Kernel.openCl("""
                __kernel void affine(uint factor, uint amount, __global uint* values) {
                    values[0] = 7;
                    nonsense;
                }
                """, "affine"));
        int[] a = {1};
        refused(KernelException.class, () -> queue.launch(kernel, Range.of(1), 2, 2, a), "nonsense", ":3:");
        assertInts(a, 1);
        add(queue, 1, 1, a);
        queue.finish();
        assertInts(a, 2);
    }
}
