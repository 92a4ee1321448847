package dev.gangway.drivers;

import static dev.gangway.support.Checks.eventually;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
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
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Transfers and waits under drivers that behave as the vendors' do. */
@SuppressWarnings("try")
class GpuTransfersTest {
    private static final String SOURCE = "kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }";
    private static final int ALLOCATION_FAILURE = -4;

    @TempDir
    Path folder;

    /** The mock counts it as a violation to map a discrete device's own memory. */
    @Test
    void aDiscreteDeviceStreamsThroughAFewPinnedBuffers() {
        Drivers.runningMock(folder, "name=A|name=Card").passes(() -> {
            int[] values = IntStream.range(0, 20_000_003).toArray();
            int[] back = new int[values.length];
            try (CommandQueue queue = Device.select(DeviceType.GPU).newQueue();
                    DeviceBuffer buffer = queue.device().allocate(int.class, values.length)) {
                MockDriver.takeCalls();
                queue.write(buffer, 0, Var.of(values));
                queue.read(buffer, 0, Var.of(back));
            }
            assertArrayEquals(values, back);
            Map<String, Integer> calls = MockDriver.takeCalls();
            assertEquals(List.of(10, 10), List.of(calls.get("clEnqueueWriteBuffer"), calls.get("clEnqueueReadBuffer")));
            assertTrue(calls.get("clEnqueueMapBuffer") <= 6, calls::toString);
            MockDriver.assertNoViolations();
        });
    }

    @Test
    void aSmallLaunchWithCopiesWaitsOnce() {
        Drivers.runningMock(folder, "name=A|name=Card").passes(() -> {
            Kernel add = Kernel.openCl(SOURCE, "add");
            int[] x = {1};
            try (CommandQueue queue = Device.select(DeviceType.GPU).newQueue()) {
                for (int round = 0; round < 2; round++) {
                    MockDriver.takeCalls();
                    queue.launch(add, Range.of(1), x, 1);
                }
                assertEquals(List.of(3, 1), List.of(x[0], MockDriver.takeCalls().get("clWaitForEvents")));
            }
        });
    }

    @Test
    void aDeviceThatIsFullAtFirstUseGetsItsSpareStorageBack() {
        Drivers.runningMock(folder, "name=A|name=Card").passes(() -> {
            Device gpu = Device.select(DeviceType.GPU);
            Kernel add = Kernel.openCl(SOURCE, "add");
            add.prepare(gpu);
            for (String function : List.of("clEnqueueFillBuffer", "clEnqueueWriteBuffer", "clEnqueueNDRangeKernel")) {
                gpu.allocate(byte.class, 1000).close();
                MockDriver.fail(function, 1, Manner.ONCE, ALLOCATION_FAILURE);
                int[] x = {5};
                try (CommandQueue queue = gpu.newQueue(); DeviceBuffer buffer = gpu.allocate(int.class, 1)) {
                    queue.write(buffer, 0, Var.of(x));
                    queue.launch(add, Range.of(1), buffer, 1);
                    queue.read(buffer, 0, Var.of(x));
                }
                assertTrue(MockDriver.heal() && x[0] == 6, function);
            }
            MockDriver.fail("clEnqueueFillBuffer", 1, Manner.FOR_GOOD, ALLOCATION_FAILURE);
            refused(DeviceException.class, () -> gpu.allocate(int.class, 1), "out of memory");
        });
    }

    @Test
    void onlyOneThreadWaitsInADriverThatSpins() {
        Drivers.runningMock(folder, "name=A|name=Card,vendor=NVIDIA Corporation").passes(() -> {
            Device gpu = Device.select(DeviceType.GPU);
            Kernel add = Kernel.openCl(SOURCE, "add");
            List<CommandQueue> queues = Stream.generate(gpu::newQueue).limit(8).toList();
            queues.forEach(queue -> queue.launch(add, Range.of(1), gpu.allocate(int.class, 1), 1));
            MockDriver.takeCalls();
            MockDriver.hold("clWaitForEvents");
            List<CompletableFuture<Void>> waits = queues.stream()
                    .map(queue -> CompletableFuture.runAsync(queue::close, task -> new Thread(task).start())).toList();
            // The other seven come to the driver's wait too, but only once their commands have called back.
            eventually("all are held", () -> MockDriver.heldCalls() >= 8);
            int callbacks = MockDriver.takeCalls().get("clSetEventCallback");
            MockDriver.proceed();
            waits.forEach(CompletableFuture::join);
            assertEquals(7, callbacks);
        });
    }

    /** The mock's fill does nothing on a platform of that name. */
    @Test
    void applesFillIsNotUsed() {
        Drivers.runningMock(folder, "name=Apple|name=M1,unified=1").passes(() -> {
            for (int length : new int[] {1, 100_003}) {
                short[] values = new short[length];
                try (CommandQueue queue = Device.select(DeviceType.GPU).newQueue();
                        DeviceBuffer buffer = queue.device().allocate(short.class, length)) {
                    queue.read(buffer, 0, Var.of(values));
                    assertArrayEquals(new short[length], values);
                    queue.fill(buffer, 258);
                    queue.read(buffer, 0, Var.of(values));
                    assertTrue(IntStream.range(0, length).allMatch(i -> values[i] == 258));
                }
            }
            MockDriver.assertNoViolations();
        });
    }
}
