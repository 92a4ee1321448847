package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.filled;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.onDevice;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Var;
import dev.gangway.support.OnHost;
import dev.gangway.support.OnOpenCl;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.concurrent.CompletableFuture;
import org.lwjgl.BufferUtils;
import org.lwjgl.opencl.CL10;
import org.lwjgl.opencl.CL12;
import org.lwjgl.system.MemoryUtil;

/** Hands Gangway's queues and storage to LWJGL. */
@SuppressWarnings("try")
class NativeHandleTest {
    @OnOpenCl
    void anotherBindingReadsAndWritesAPresentArrayInTheQueuesOrder(CommandQueue queue) {
        int[] a = count(8);
        try (DataRegion region = queue.data(Var.of(a));
                DeviceBuffer view = queue.buffer(Var.of(a).section(3, 4).useDevice())) {
            add(queue, 10, 8, a);
            IntBuffer values = BufferUtils.createIntBuffer(4);
            assertEquals(0, CL10.clEnqueueReadBuffer(queue.nativeHandle(), view.nativeHandle(), true,
                    view.nativeOffset(), values, null, null));
            assertEquals(IntBuffer.wrap(ints(13, 14, 15, 16)), values);

            fill(queue, view, 500);
            add(queue, 1, 8, a);
        }
        assertInts(a, 11, 12, 13, 501, 501, 501, 501, 18);
    }

    @OnOpenCl
    void aDownloadSeesWhatAnotherBindingHasOnlyEnqueued(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, 2)) {
            assertInts(onDevice(queue, buffer), 0, 0);
            CompletableFuture<Void> download;
            try (Gate gate = Gate.on(queue)) {
                fill(queue, buffer, 9);
                download = Threads.start(() -> assertInts(onDevice(queue, buffer), 9, 9));
                Threads.giveTime(download);
            }
            download.join();
        }
    }

    @OnOpenCl
    void aNewBufferHoldsZerosForAnotherBindingToo(Device device, CommandQueue queue) {
        add(queue, 1, 4, count(4));
        try (DeviceBuffer buffer = device.allocate(int.class, 4)) {
            IntBuffer values = BufferUtils.createIntBuffer(4).put(0, filled(4, -1));
            assertEquals(0, CL10.clEnqueueReadBuffer(queue.nativeHandle(), buffer.nativeHandle(), true,
                    buffer.nativeOffset(), values, null, null));
            assertEquals(IntBuffer.allocate(4), values);
        }
    }

    private static void fill(CommandQueue queue, DeviceBuffer buffer, int value) {
        ByteBuffer pattern = BufferUtils.createByteBuffer(4).putInt(0, value);
        assertEquals(0, CL12.clEnqueueFillBuffer(queue.nativeHandle(), buffer.nativeHandle(), pattern,
                buffer.nativeOffset(), 4 * buffer.length(), null, null));
    }

    @OnHost
    void onTheHostStorageIsAnAddress(CommandQueue queue) {
        assertEquals(0, queue.nativeHandle());
        int[] a = count(4);
        try (DataRegion region = queue.data(Var.of(a));
                DeviceBuffer view = queue.buffer(Var.of(a).section(1, 2).useDevice())) {
            add(queue, 10, 4, a);
            queue.finish();
            IntBuffer storage = MemoryUtil.memIntBuffer(view.nativeHandle() + view.nativeOffset(), 2);
            assertEquals(IntBuffer.wrap(ints(11, 12)), storage);
            storage.put(1, 99);
        }
        assertInts(a, 10, 11, 99, 13);
    }
}
