package dev.gangway.drivers;

import static dev.gangway.support.Checks.eventually;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.DeviceException;
import dev.gangway.DeviceType;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.drivers.MockDriver.Manner;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** While one thread is held inside a slow call of the driver's, the device goes on serving the others. */
class DeviceLockTest {
    private static final String SOURCE = """
            kernel void add(global int* x, int amount) { x[get_global_id(0)] += amount; }
            kernel void both(global int* x, global int* y) { *x += 1; *y += 2; }
            """;

    @TempDir
    Path folder;

    /** Runs {@code work} until it is held in the function, and then uses another queue. */
    private static void othersGoOnDuring(String function, Device device, Runnable work) throws Exception {
        try (CommandQueue other = device.newQueue()) {
            MockDriver.hold(function);
            CompletableFuture<Void> held = CompletableFuture.runAsync(work, task -> new Thread(task).start());
            try {
                eventually(function + " is called", () -> MockDriver.heldCalls() > 0);
                assertTrue(CompletableFuture.supplyAsync(other::isIdle).get(20, TimeUnit.SECONDS));
            } finally {
                MockDriver.proceed();
            }
            held.join();
        }
    }

    @Test
    void theAdapterForOverlappingAbsentSectionsIsBuiltOutsideIt() {
        Drivers.runningMock(folder, "name=A|name=Card").passes(() -> {
            Device gpu = Device.select(DeviceType.GPU);
            Kernel both = Kernel.openCl(SOURCE, "both");
            both.prepare(gpu);
            int[] x = new int[3];
            try (CommandQueue queue = gpu.newQueue()) {
                othersGoOnDuring("clBuildProgram", gpu,
                        () -> queue.launch(both, Range.of(1), Var.of(x).section(0, 2), Var.of(x).section(1, 2)));
            }
            assertArrayEquals(new int[] {1, 2, 0}, x);
        });
    }

    @Test
    void aFailedQueueIsDrainedOutsideIt() {
        Drivers.runningMock(folder, "name=A|name=Card").passes(() -> {
            Device gpu = Device.select(DeviceType.GPU);
            try (CommandQueue queue = gpu.newQueue(); DeviceBuffer x = gpu.allocate(int.class, 1)) {
                MockDriver.fail("clEnqueueNDRangeKernel", 1, Manner.LATE);
                queue.launch(Kernel.openCl(SOURCE, "add"), Range.of(1), x, 1);
                queue.flush();
                othersGoOnDuring("clFinish", gpu, () -> eventually("the failure is complete", queue::isIdle));
                refused(DeviceException.class, queue::finish);
            }
        });
    }
}
