package dev.gangway.pool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Kernel;
import dev.gangway.NoSuchDeviceException;
import dev.gangway.QueuePool;
import dev.gangway.QueueTask;
import dev.gangway.support.TestDevices;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PoolDevicesTest {
    private static QueuePool onBoth() {
        return QueuePool.builder().devices(List.of(Device.host(), TestDevices.requireOpenCl(), Device.host()))
                .queuesPerDevice(1).build();
    }

    @Test
    void createUsesTheCpuThroughOneDeviceThatHasTheKernels() {
        Kernel openClOnly = Kernel.openCl("__kernel void idle(__global int* a) { }", "idle");
        TestDevices.requireOpenCl();
        long others = Device.list(DeviceType.ALL).stream().filter(device -> device.type() != DeviceType.CPU).count();
        try (QueuePool all = QueuePool.create(DeviceType.ALL, FinishAction.FLUSH);
                QueuePool best = QueuePool.create(DeviceType.DEFAULT, FinishAction.FLUSH, openClOnly)) {
            assertEquals(2 * (others + 1), all.size());
            assertEquals(2, best.size());
            assertFalse(best.submit(CommandQueue::device).join().isHost());
        }
        if (Device.list(DeviceType.ACCELERATOR).isEmpty()) {
            assertThrows(NoSuchDeviceException.class,
                    () -> QueuePool.create(DeviceType.ACCELERATOR, FinishAction.FLUSH));
        }
    }

    @Test
    void aTaskRunsOnTheDeviceThatItNames() {
        Device openCl = TestDevices.requireOpenCl();
        try (QueuePool pool = onBoth(); QueuePool hostOnly = Pools.onHost(1).build()) {
            assertEquals(2, pool.size());
            for (Device device : List.of(openCl, Device.host(), Device.host(), openCl)) {
                assertEquals(device, pool.submit(device, CommandQueue::device).join());
            }
            assertTrue(assertThrows(IllegalArgumentException.class, () -> hostOnly.run(openCl, queue -> { }))
                    .getMessage().contains(openCl.name()));
        }
    }

    @Test
    void aBusyDeviceHoldsUpNobodyAndTheOtherTakesItsShare() throws InterruptedException {
        try (QueuePool pool = onBoth(); Blocker blocker = new Blocker(pool)) {
            CompletableFuture<Void> forTheBusyOne = pool.run(Device.host(), queue -> { });
            QueueTask<Device> task = CommandQueue::device;
            assertEquals(Set.of(TestDevices.requireOpenCl()), pool.invokeAll(Collections.nCopies(50, task)).stream()
                    .map(CompletableFuture::join).collect(Collectors.toSet()));
            assertFalse(forTheBusyOne.isDone());
            blocker.release();
        }
    }

    @Test
    void tasksOnTwoDevicesCanWaitForEachOthersDevice() {
        CyclicBarrier together = new CyclicBarrier(2);
        try (QueuePool pool = onBoth()) {
            List<Device> devices = List.of(Device.host(), TestDevices.requireOpenCl());
            var parents = Stream.of(0, 1).map(own -> pool.submit(devices.get(own), queue -> {
                together.await();
                return pool.submit(devices.get(1 - own), CommandQueue::device).join();
            })).toList();
            assertEquals(devices, List.of(parents.get(1).join(), parents.get(0).join()));
        }
    }
}
