package dev.gangway.drivers;

import static dev.gangway.support.Checks.eventually;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.DeviceException;
import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Kernel;
import dev.gangway.KernelException;
import dev.gangway.Kernels;
import dev.gangway.LogLevel;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.drivers.MockDriver.Manner;
import dev.gangway.support.LogCapture;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Work on devices with a GPU's limits, under a driver that is strict where PoCL is lenient. */
class MockGpuTest {
    private static final String SOURCE = """
            kernel void add(global int* x, int amount) { x[get_global_id(0)] += amount; }
            kernel void first(constant int* table, global int* x) { *x = *table; }
            """;
    private static final int INVALID_BINARY = -42;
    private static final int NVIDIA_FAULT = -9999;

    @TempDir
    Path folder;

    @Test
    void theBuiltInsSuitASmallAccelerator() {
        String accelerator = "name=Fabric,type=8,group=128,kernelGroup=48,local=2048,bits=32";
        Drivers.runningMock(folder, "name=A|" + accelerator).passes(() -> {
            try (QueuePool pool = QueuePool.create(DeviceType.ACCELERATOR, FinishAction.FINISH);
                    CommandQueue host = Device.host().newQueue()) {
                assertArrayEquals(useEveryBuiltIn(host), pool.submit(MockGpuTest::useEveryBuiltIn).join());
            }
            MockDriver.assertNoViolations();
        });
    }

    @Test
    void aGpuWithoutDoublesAndWithLittleMemory() {
        Drivers.runningMock(folder, "name=A|name=Onboard,unified=1,extensions=,memory=4000000,allocation=3000000")
                .passes(() -> {
                    try (CommandQueue queue = Device.select(DeviceType.GPU).newQueue()) {
                        refusesDoubles(queue.device());
                        refusesWhatDoesNotFit(queue);
                        keepsToTheConstantLimit(queue);
                        showsTheLogOfAnAssemblersError(queue.device());
                    }
                    MockDriver.assertNoViolations();
                });
    }

    @Test
    void queuesAreFlushedWhenTheyMustBeAndNoSooner() {
        Drivers.runningMock(folder, "name=A|name=Card").passes(() -> {
            Device gpu = Device.select(DeviceType.GPU);
            Kernel add = Kernel.openCl(SOURCE, "add");
            int[] result = new int[1];
            try (DeviceBuffer counter = gpu.allocate(int.class, 1);
                    CommandQueue first = gpu.newQueue();
                    CommandQueue second = gpu.newQueue()) {
                first.launch(add, Range.of(1), counter, 1);
                assertFalse(first.isIdle());
                second.launch(add, Range.of(1), counter, 1);
                second.flush();
                eventually("both are idle", () -> first.isIdle() && second.isIdle());

                try (QueuePool pool = QueuePool.builder().devices(List.of(gpu)).queuesPerDevice(4).build()) {
                    CommandQueue flushed = pool.submit(FinishAction.FLUSH, queue -> {
                        queue.launch(add, Range.of(1), counter, 1);
                        return queue;
                    }).join();
                    eventually("the flushed queue is idle", flushed::isIdle);

                    List<CompletableFuture<Void>> tasks = new ArrayList<>();
                    for (int i = 0; i < 1000; i++) {
                        tasks.add(pool.run(queue -> queue.launch(add, Range.of(1), counter, 1)));
                    }
                    tasks.forEach(CompletableFuture::join);
                    first.read(counter, 0, Var.of(result));
                }
            }
            assertEquals(1003, result[0]);
            assertEquals(0, MockDriver.objects().get("events"));
            MockDriver.assertNoViolations();
        });
    }

    @Test
    void aFaultIsExplainedInTheDriversOwnWordsToo() {
        Drivers.runningMock(folder, "name=A|name=Card").passes(() -> {
            Kernel add = Kernel.openCl(SOURCE, "add");
            try (CommandQueue queue = Device.select(DeviceType.GPU).newQueue();
                    LogCapture log = LogCapture.at(LogLevel.LOG_WARNING)) {
                MockDriver.fail("clEnqueueNDRangeKernel", 1, Manner.LATE, NVIDIA_FAULT);
                MockDriver.remark("Illegal address on Card");
                refused(DeviceException.class, () -> queue.launch(add, Range.of(1), new int[1], 1), NVIDIA_FAULT,
                        "a fault in a kernel", "restart", "Illegal address on Card");
                eventually("the remark is logged", () -> log.messages(LogLevel.LOG_WARNING)
                        .contains("the OpenCL driver says: Illegal address on Card"));
            }
        });
    }

    @Test
    void partialResultsCountAsMemoryAndRocmsRangesHave32Bits() {
        String gpu = "name=gfx1100,extensions=cl_amd_device_attribute_query,range=4294967295,memory=4000000";
        Drivers.runningMock(folder, "name=A|" + gpu).passes(() -> {
            Kernel count = Kernel.openCl("kernel void count(local int* sum) { *sum += 1; }", "count");
            int[] sum = {0};
            Var reduced = Var.of(sum).reduce(Reduction.SUM);
            Range range = Range.of(300_000).group(1);
            try (CommandQueue queue = Device.select(DeviceType.GPU).newQueue()) {
                try (DeviceBuffer half = queue.device().allocate(byte.class, 2_000_000)) {
                    refused(DeviceException.class, () -> queue.launch(count, range, reduced), "partial results",
                            half.length());
                }
                queue.launch(count, range, reduced);
                assertEquals(List.of(300_000, 0L), List.of(sum[0], queue.device().allocatedBytes()));
                refused(IllegalArgumentException.class, () -> queue.launch(count, Range.of(1L << 32), reduced),
                        (1L << 32) - 1);
            }
            MockDriver.assertNoViolations();
        });
    }

    private static void refusesDoubles(Device gpu) {
        Kernel plain = Kernel.openCl("kernel void store(global double* x) { *x = 1; }", "store");
        refused(KernelException.class, () -> plain.prepare(gpu), "Onboard", "doubles", "requireDoubles()");

        Kernel generic = Kernel.openCl("kernel void store(global REAL* x) { *x = 1; }", "store");
        refused(KernelException.class, () -> generic.buildOptions("-DREAL=double").prepare(gpu), "requireDoubles()");

        Kernel adaptable = Kernel.openCl("""
                #ifdef cl_khr_fp64
                typedef double real;
                #else
                typedef float real;
                #endif
                kernel void store(global real* x) { *x = 1; } // Not double here.
                """, "store");
        float[] x = {0};
        try (CommandQueue queue = Device.selector().supporting(adaptable).select().newQueue()) {
            queue.launch(adaptable, Range.of(1), x);
        }
        assertEquals(1, x[0]);
    }

    private static void refusesWhatDoesNotFit(CommandQueue queue) {
        Device gpu = queue.device();
        Kernel add = Kernel.openCl(SOURCE, "add");
        assertEquals(256, add.maxGroupSize(gpu));
        refused(IllegalArgumentException.class,
                () -> queue.launch(add, Range.of(512).group(512), new int[512], 1), 512, 256);
        refused(IllegalArgumentException.class,
                () -> queue.launch(add, Range.of(1, 1, 128).group(1, 1, 128), new int[1], 1), 128, 64);
        refused(DeviceException.class, () -> gpu.allocate(byte.class, 3_000_001), 3_000_001, 3_000_000);
        try (DeviceBuffer most = gpu.allocate(byte.class, 3_000_000)) {
            refused(DeviceException.class, () -> gpu.allocate(byte.class, 1_000_001), most.length(), 4_000_000);
        }
        // Freed buffers that are kept for reuse must give way.
        for (int i = 1; i <= 20; i++) {
            gpu.allocate(byte.class, 140_000 * i).close();
        }
    }

    /** The driver's limit is on the whole buffer, however small the section. */
    private static void keepsToTheConstantLimit(CommandQueue queue) {
        Kernel first = Kernel.openCl(SOURCE, "first");
        int[] table = IntStream.range(0, 16_385).toArray();
        int[] x = {0};
        refused(IllegalArgumentException.class, () -> queue.launch(first, Range.of(1), table, x), 65_540, 65_536);
        queue.enter(Var.of(table).copyIn());
        queue.launch(first, Range.of(1), Var.of(table).section(7, 1).present(), x);
        queue.exit(Var.of(table).delete());
        assertEquals(7, x[0]);
    }

    private static void showsTheLogOfAnAssemblersError(Device gpu) {
        MockDriver.fail("clBuildProgram", 1, Manner.ONCE, INVALID_BINARY);
        MockDriver.takeCalls();
        refused(KernelException.class, () -> Kernel.openCl("kernel void large() {}", "large").prepare(gpu), "Onboard");
        assertTrue(MockDriver.heal() && MockDriver.takeCalls().get("clGetProgramBuildInfo") > 0);
    }

    /** Small whole numbers keep every sum exact. */
    private static float[][] useEveryBuiltIn(CommandQueue queue) {
        Random random = new Random(1);
        int side = 67;
        float[][] data = new float[5][side * side];
        for (float[] array : data) {
            IntStream.range(0, array.length).forEach(i -> array[i] = random.nextInt(7) - 3);
        }
        float[] sum = {0};
        queue.launch(Kernels.SAXPY, Range.of(side * side), 2f, data[0], data[1]);
        queue.launch(Kernels.SDOT, Range.of(side * side), data[0], data[1], Var.of(sum).reduce(Reduction.SUM));
        queue.launch(Kernels.SGEMM, Range.of(side, side), side, 2f, data[0], data[1], 3f, data[2]);
        queue.launch(Kernels.CONVOLVE, Range.of(side, side), 1, Kernels.Edge.WRAP,
                Var.of(data[3]).section(0, 9).copyIn(), data[0], data[4]);
        return new float[][] {data[1], sum, data[2], data[4]};
    }
}
