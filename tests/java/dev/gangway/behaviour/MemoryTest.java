package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.filled;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.DeviceException;
import dev.gangway.DeviceType;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import dev.gangway.support.TestDevices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Accounting, limits and sizes past 32 bits. */
@SuppressWarnings("try")
class MemoryTest {
    private static final int MIB = 1 << 20;

    @OnEveryDevice
    void anAllocationPastTheLimitIsRefusedWithBothNumbers(Device device, CommandQueue queue) {
        int[] kept = {1, 2};
        long limit = device.maxAllocationBytes();
        try (DataRegion region = queue.data(Var.of(kept))) {
            refused(DeviceException.class, () -> device.allocate(byte.class, limit + 1), limit + 1, limit);
            refused(DeviceException.class, () -> device.allocate(float.class, 1L << 50), 1L << 52, limit);
            for (long overflowing : new long[] {1L << 61, Long.MAX_VALUE}) {
                RuntimeException e = refused(RuntimeException.class, () -> device.allocate(long.class, overflowing));
                assertTrue(e instanceof DeviceException || e instanceof IllegalArgumentException, e::toString);
            }
            add(queue, 1, 2, kept);
        }
        assertInts(kept, 2, 3);
    }

    @OnHost
    void offsetsAndLengthsHave64Bits(Device device, CommandQueue queue) {
        long far = (1L << 32) + 8;
        assumeTrue(device.maxAllocationBytes() > far + MIB, "Needs a machine with more than 4 GiB");
        // The pages that nothing touches cost nothing.
        try (DeviceBuffer buffer = device.allocate(byte.class, far + 4)) {
            assertEquals(far + 4, buffer.length());
            assertTrue(device.allocatedBytes() >= far + 4);
            queue.write(buffer, far, Var.of(new byte[] {1, 2, 3, 4}));
            queue.launch(Element.BYTE.addTwice, Range.of(2), new byte[] {10, 20}, Var.of(buffer).section(far + 1, 2));
            byte[] values = new byte[4];
            queue.read(buffer, far, Var.of(values));
            assertArrayEquals(new byte[] {1, 22, 43, 4}, values);
            queue.read(buffer, 8, Var.of(values));
            assertArrayEquals(new byte[4], values);
        }
    }

    @Test
    void thePropertyLimitsTheHostAndKeptStorageGivesWay() {
        new ChildJvm().options("-Dgangway.hostMemory=" + 16 * MIB).passes(() -> {
            Device host = Device.host();
            assertEquals(16 * MIB, host.memoryBytes());
            int[] kept = {1, 2};
            int[] large = filled(2 * MIB, 3);
            try (CommandQueue queue = host.newQueue(); DataRegion region = queue.data(Var.of(kept))) {
                try (DeviceBuffer most = host.allocate(byte.class, 10 * MIB)) {
                    long before = host.allocatedBytes();
                    refused(DeviceException.class, () -> host.allocate(byte.class, 7 * MIB), 7 * MIB, 16 * MIB);
                    Var small = Var.of(new int[4]).copyIn();
                    refused(DeviceException.class, () -> queue.enter(Var.of(kept).copyIn(), small,
                            Var.of(large).copyIn()), 8 * MIB);
                    refused(DeviceException.class, () -> add(queue, 1, large.length, Var.of(large).copyIn()));
                    assertFalse(host.isPresent(small));
                    assertEquals(before, host.allocatedBytes());
                }
                for (int mebibytes : new int[] {1, 2, 3, 4, 15, 5, 14}) {
                    host.allocate(byte.class, mebibytes * MIB).close();
                }
                // Together these are far past the limit, but the storage of each is free once it has run.
                for (int i = 0; i < 10; i++) {
                    queue.launch(ACCUMULATE, Range.of(2), large, kept);
                }
            }
            assertInts(kept, 31, 32);
            assertEquals(0, host.allocatedBytes());
        });
    }

    @Test
    void manyRoundsLeaveTheHostsMemoryFlat() {
        assertFlat("host");
    }

    @Test
    void manyRoundsLeaveOpenClsMemoryFlat() {
        TestDevices.requireOpenCl();
        assertFlat("opencl");
    }

    private static void assertFlat(String backEnd) {
        assumeTrue(Files.exists(Path.of("/proc/self/status")), "Needs Linux's account of resident memory");
        ChildJvm fixedHeap = new ChildJvm().options("-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch");
        fixedHeap.options("-Dgangway.device=" + backEnd).passes(() -> {
            Device device = Device.select(DeviceType.DEFAULT);
            try (CommandQueue queue = device.newQueue()) {
                int[] a = new int[1000];
                try (DataRegion region = queue.data(Var.of(a)); DeviceBuffer buffer = device.allocate(long.class, 3)) {
                    assertEquals(4024, device.allocatedBytes());
                }
                rounds(queue, 25_000);
                long before = residentKibibytes();
                rounds(queue, 75_000);
                long growth = residentKibibytes() - before;
                assertTrue(growth < 4096, "The process grew by " + growth + " KiB");
                assertEquals(0, device.allocatedBytes());
            }
        });
    }

    /** Maps, launches and unmaps. Few rounds wait, as a wait for OpenCL takes far longer than the rest. */
    private static void rounds(CommandQueue queue, int rounds) {
        for (int i = 1; i <= rounds; i++) {
            int[] a = filled(1 + i % 200, i);
            boolean checked = i % 50 == 0;
            try (DataRegion region = queue.data(checked ? Var.of(a).copy() : Var.of(a).copyIn())) {
                add(queue, 1, 1, a);
            }
            assertEquals(checked ? i + 1 : i, a[0]);
        }
        queue.finish();
    }

    private static long residentKibibytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream().filter(line -> line.startsWith("VmRSS"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", ""))).sum();
    }
}
