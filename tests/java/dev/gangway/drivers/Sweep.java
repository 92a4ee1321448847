package dev.gangway.drivers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceException;
import dev.gangway.drivers.MockDriver.Manner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Runs a piece of work again and again, and each time makes another of its OpenCL calls fail. */
final class Sweep {
    /** Gangway can do without these: it asks again, builds anew, or does not cache. Releases are ignored too. */
    private static final Set<String> DISPENSABLE = Set.of("clGetEventInfo", "clGetEventProfilingInfo", "clCreateBuffer",
            "clGetProgramInfo", "clGetProgramBuildInfo", "clCreateProgramWithBinary", "clBuildProgram");

    private final Device device;
    /** So that the collector releases no kernel while objects are being counted. */
    private final List<Work> kept = new ArrayList<>();

    /** It checks its own results, and closes what it opens. */
    interface Work {
        void run(CommandQueue queue, CommandQueue profilingQueue);
    }

    /** The new objects that a kernel holds, or that are kept for the next one. */
    private record Growth(int programs, int kernels) { }

    Sweep(Device device) {
        this.device = device;
    }

    /** Fails each call that the work makes, in each manner. {@code fresh} gives the work for one such trial. */
    void over(String name, Supplier<Work> fresh) {
        Trial warmUp = new Trial(fresh.get());
        warmUp.succeed();
        warmUp.end();

        Trial rehearsal = new Trial(fresh.get());
        MockDriver.takeCalls();
        rehearsal.succeed();
        Map<String, Integer> calls = MockDriver.takeCalls();
        Growth usual = rehearsal.end();
        boolean builds = calls.get("clBuildProgram") > 0;

        calls.forEach((function, count) -> {
            for (Manner manner : Manner.values()) {
                // Builds are slow, and one loss of the device for each of their functions says enough.
                int last = manner == Manner.FOR_GOOD && builds ? Math.min(count, 1) : count;
                for (int nth = 1; nth <= last && (manner != Manner.LATE || function.startsWith("clEnqueue")); nth++) {
                    Trial trial = new Trial(fresh.get());
                    try {
                        trial.fail(function, nth, manner);
                        trial.succeed();
                        Growth growth = trial.end();
                        assertTrue(growth.programs <= usual.programs && growth.kernels <= usual.kernels,
                                () -> "Leaked: " + growth + ", not " + usual);
                    } catch (AssertionError | RuntimeException e) {
                        throw new AssertionError(name + ": call " + nth + " of " + function + " failed " + manner, e);
                    }
                }
            }
        });
    }

    /** Gangway keeps freed buffers for reuse, until the device runs out of memory. */
    private void freeSpareBuffers() {
        MockDriver.fail("clCreateBuffer", 1, Manner.FOR_GOOD);
        assertThrows(DeviceException.class, () -> device.allocate(byte.class, 7));
        MockDriver.heal();
    }

    private final class Trial {
        private final Work work;
        private final Map<String, Integer> before = MockDriver.objects();
        private final CommandQueue queue = device.newQueue();
        private final CommandQueue profilingQueue = device.newProfilingQueue();

        Trial(Work work) {
            this.work = work;
            kept.add(work);
        }

        void succeed() {
            work.run(queue, profilingQueue);
            queue.finish();
            profilingQueue.finish();
        }

        void fail(String function, int nth, Manner manner) {
            MockDriver.takeCalls();
            MockDriver.fail(function, nth, manner);
            boolean threw = throwsDeviceException(this::succeed);
            boolean struck = MockDriver.heal();
            assertTrue(struck || !threw, "It failed of itself");
            Map<String, Integer> calls = MockDriver.takeCalls();
            // A binary that fails gives way to its source.
            boolean rebuilt = calls.get("clCreateProgramWithBinary") > 0 && calls.get("clCreateProgramWithSource") > 0;
            boolean mayPass = rebuilt || DISPENSABLE.contains(function) || function.startsWith("clRelease");
            assertFalse(struck && !threw && !mayPass, "The failure went unnoticed");
            // The work may have thrown before it came to ask a queue for its failures.
            throwsDeviceException(queue::finish);
            throwsDeviceException(profilingQueue::finish);
        }

        /** Checks for leaks of all that the work may not keep. */
        Growth end() {
            queue.close();
            profilingQueue.close();
            freeSpareBuffers();
            MockDriver.assertNoViolations();
            assertEquals(0, device.allocatedBytes());
            Map<String, Integer> after = MockDriver.objects();
            // One queue for transfers is kept, and one for mappings.
            assertTrue(after.get("buffers") == 0 && after.get("events") == 0 && after.get("queues") <= 2
                    && after.get("contexts").equals(before.get("contexts")), () -> "Leaked: " + after);
            return new Growth(after.get("programs") - before.get("programs"),
                    after.get("kernels") - before.get("kernels"));
        }
    }

    private static boolean throwsDeviceException(Runnable action) {
        try {
            action.run();
            return false;
        } catch (DeviceException e) {
            // The second is what a command gets that waits for a failed one.
            String message = e.getMessage();
            if (!message.contains("CL_OUT_OF_RESOURCES") && !message.contains("ERROR_FOR_EVENTS_IN_WAIT_LIST")) {
                throw new AssertionError("The message lacks the driver's error", e);
            }
            return true;
        }
    }
}
