package dev.gangway.drivers;

import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.DeviceException;
import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Kernel;
import dev.gangway.KernelException;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.drivers.MockDriver.Manner;
import dev.gangway.drivers.Sweep.Work;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A failure at each OpenCL call: the right exception, nothing leaked, and the next call works. */
class FailureInjectionTest {
    private static final String SOURCE = """
            kernel void add(global int* x, int amount) { x[get_global_id(0)] += amount; }
            kernel void total(global const int* x, local int* sum) { *sum += x[get_global_id(0)]; }
            """;
    /** A prime, which takes more than one of the driver's launches. */
    private static final int LENGTH = 1009;

    private static int edition;

    @Test
    void atEveryCall(@TempDir Path folder) {
        // Twins share the disk cache.
        Drivers.runningMock(folder, "name=A|name=Twin|name=Twin").passes(() -> {
            duringDiscovery();
            Device device = Device.list(DeviceType.GPU).get(0);
            Device twin = Device.list(DeviceType.GPU).get(1);
            whileStarting(device);
            whileStarting(twin);

            Kernel add = Kernel.openCl(SOURCE, "add");
            Kernel total = Kernel.openCl(SOURCE, "total");
            Sweep sweep = new Sweep(device);
            sweep.over("Small transfers", () -> transfers(LENGTH));
            sweep.over("Large transfers", () -> transfers(600_000));
            sweep.over("A launch that copies", () -> (queue, other) -> addOnce(queue, add));
            sweep.over("Launches on two queues", () -> chain(add));
            sweep.over("Futures", FailureInjectionTest::futures);
            sweep.over("A reduction", () -> reduction(total));
            sweep.over("A queue whose handle is out", () -> exposedQueue(device));
            sweep.over("A pool", () -> pool(device, add));
            sweep.over("A build", () -> building(newKernel("", "int")));
            sweep.over("A build that fails", () -> brokenBuild(newKernel("", "no_such_type")));
            sweep.over("A build from the disk cache", () -> {
                Kernel kernel = newKernel("", "int");
                kernel.prepare(twin);
                return building(kernel);
            });
            // Last, because old probes are released as new builds come, which could hide a leaked program.
            sweep.over("A build that probes a type", () -> building(newKernel("typedef int amount_t;", "amount_t")));

            // The mock ends the process at a function that it lacks, so this list has all that Gangway calls.
            Map<String, Integer> spared = MockDriver.takeFailures();
            spared.values().removeIf(failures -> failures > 0);
            assertEquals(Set.of("clReleaseContext"), spared.keySet(), "Only a context lasts as long as the process");
        });
    }

    /** Drivers are asked again for as long as one of them fails, so one process can try each call. */
    private static void duringDiscovery() {
        // The loader makes calls of its own at first.
        discoveryFails("clGetDeviceInfo", 1);
        MockDriver.takeCalls();
        discoveryFails("clGetDeviceInfo", 1);
        Map<String, Integer> calls = MockDriver.takeCalls();
        for (String function : List.of("clGetPlatformInfo", "clGetDeviceIDs")) {
            IntStream.rangeClosed(1, calls.get(function)).forEach(nth -> assertTrue(discoveryFails(function, nth)));
        }
        int nth = 1;
        while (discoveryFails("clGetDeviceInfo", nth)) {
            nth++;
        }
        assertEquals(2, Device.list(DeviceType.GPU).size());
    }

    private static boolean discoveryFails(String function, int nth) {
        MockDriver.fail(function, nth, Manner.FOR_GOOD);
        String explanation = Device.selector().explain();
        boolean struck = MockDriver.heal();
        assertEquals(struck, explanation.contains(function + " failed with CL_OUT_OF_RESOURCES"), explanation);
        return struck;
    }

    private static void whileStarting(Device device) {
        MockDriver.fail("clCreateContext", 1, Manner.ONCE);
        refused(DeviceException.class, device::newQueue, "clCreateContext", "CL_OUT_OF_RESOURCES", device.name());
        assertTrue(MockDriver.heal());
        device.newQueue().close();
    }

    private static Work transfers(int length) {
        return (queue, other) -> {
            try (DeviceBuffer buffer = queue.device().allocate(int.class, length + 1)) {
                int[] back = new int[length + 1];
                queue.write(buffer, 1, Var.of(countingFrom(1, length)));
                other.read(buffer, 0, Var.of(back));
                assertArrayEquals(countingFrom(0, length + 1), back);
            }
        };
    }

    private static void addOnce(CommandQueue queue, Kernel add) {
        int[] x = countingFrom(0, LENGTH);
        try {
            queue.launch(add, Range.of(LENGTH), x, 5);
        } catch (DeviceException e) {
            assertArrayEquals(countingFrom(0, LENGTH), x, "A launch that fails copies nothing back");
            throw e;
        }
        assertArrayEquals(countingFrom(5, LENGTH), x);
    }

    /** Nothing waits until the end, so a failure must find its way there from the middle of a queue. */
    @SuppressWarnings("try")
    private static Work chain(Kernel add) {
        return (queue, other) -> {
            int[] x = new int[LENGTH];
            try (DataRegion region = queue.data(Var.of(x).copy())) {
                queue.launch(add, Range.of(LENGTH), x, 1000);
                Arrays.setAll(x, i -> i);
                queue.update(Var.of(x).toDevice());
                queue.launch(add, Range.of(LENGTH), x, 1);
                queue.launch(add, Range.of(LENGTH), x, 2);
                other.launch(add, Range.of(LENGTH), x, 4);
                other.flush();
                other.isIdle();
                queue.launch(add, Range.of(LENGTH), x, 8);
            }
            assertArrayEquals(countingFrom(15, LENGTH), x);
        };
    }

    private static Work futures() {
        return (queue, other) -> {
            int[] back = new int[2];
            try (DeviceBuffer buffer = queue.device().allocate(int.class, 4)) {
                queue.fill(buffer, 3);
                queue.copy(buffer, 0, buffer, 1, 2);
                queue.readAsync(buffer, 1, Var.of(back)).join();
            } catch (CompletionException e) {
                throw (RuntimeException) e.getCause();
            }
            assertArrayEquals(new int[] {3, 3}, back);
        };
    }

    private static Work reduction(Kernel total) {
        return (queue, other) -> {
            int[] sum = {0};
            queue.launch(total, Range.of(LENGTH), countingFrom(1, LENGTH), Var.of(sum).reduce(Reduction.SUM));
            assertEquals(LENGTH * (LENGTH + 1) / 2, sum[0]);
        };
    }

    private static Work exposedQueue(Device device) {
        return (queue, other) -> {
            try (CommandQueue own = device.newQueue()) {
                assertFalse(own.nativeHandle() == 0);
                own.finish();
            }
        };
    }

    private static Work pool(Device device, Kernel add) {
        return (queue, other) -> {
            Var input = Var.of(new int[LENGTH]).copyIn();
            try (QueuePool pool = QueuePool.builder().devices(List.of(device)).build()) {
                pool.run(FinishAction.FINISH, own -> own.launch(add, Range.of(LENGTH), input, 1)).join();
            } catch (CompletionException e) {
                throw (RuntimeException) e.getCause();
            }
        };
    }

    private static Work building(Kernel kernel) {
        return (queue, other) -> kernel.prepare(queue.device());
    }

    private static Work brokenBuild(Kernel kernel) {
        return (queue, other) -> {
            try {
                kernel.prepare(queue.device());
                fail("It was built");
            } catch (KernelException e) {
                assertTrue(e.getMessage().matches("(?s).*(no_such_type|CL_OUT_OF_RESOURCES).*"), e::getMessage);
            }
        };
    }

    /** The comment makes it new to Gangway, but not to PoCL's cache. */
    private static Kernel newKernel(String preamble, String type) {
        return Kernel.openCl(preamble + "kernel void take(" + type + " amount) {} // " + edition++, "take");
    }

    private static int[] countingFrom(int first, int length) {
        return IntStream.range(first, first + length).toArray();
    }
}
