package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.KernelException;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.Jdks;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import dev.gangway.support.TestDevices;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Buffers of the caller's memory, and of files. */
@SuppressWarnings("try")
class WrapTest {
    @TempDir
    Path folder;

    static IntBuffer direct(int... values) {
        return ByteBuffer.allocateDirect(4 * values.length).order(ByteOrder.nativeOrder()).asIntBuffer().put(0, values);
    }

    static int[] contents(IntBuffer buffer) {
        int[] values = new int[buffer.capacity()];
        buffer.duplicate().clear().get(values);
        return values;
    }

    private Path fileOf(int... values) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(values);
        return Files.write(Files.createTempFile(folder, "some data ", ".bin"), bytes.array());
    }

    @OnEveryDevice
    void closeStartsTheCommandsAndTheMemoryThenHasTheirResults(Device device, CommandQueue queue) {
        for (int length : ints(0, 3, TestDevices.size(700_001, 300))) {
            IntBuffer memory = direct(count(length + 2));
            try (DeviceBuffer wrapped = device.wrap(memory.position(1).limit(length + 1))) {
                assertEquals(List.of(int.class, (long) length), List.of(wrapped.elementType(), wrapped.length()));
                assertEquals(device.sharesMemory() ? 0 : 4L * length, device.allocatedBytes());
                add(queue, 10, length, wrapped);
            }
            int[] expected = count(length + 2);
            IntStream.rangeClosed(1, length).forEach(i -> expected[i] += 10);
            assertArrayEquals(expected, contents(memory));
        }
        assertEquals(device.isHost(), device.sharesMemory());
    }

    @OnEveryDevice
    void everyWayToWriteItComesBack(Device device, CommandQueue queue) {
        try (DeviceBuffer sevens = device.allocate(int.class, 2)) {
            queue.fill(sevens, 7);
            for (Consumer<DeviceBuffer> write : List.<Consumer<DeviceBuffer>>of(buffer -> queue.fill(buffer, 7),
                    buffer -> queue.write(buffer, 0, Var.of(ints(7, 7))),
                    buffer -> queue.copy(sevens, 0, buffer, 0, 2))) {
                IntBuffer memory = direct(1, 2);
                try (DeviceBuffer wrapped = device.wrap(memory)) {
                    write.accept(wrapped);
                }
                assertInts(contents(memory), 7, 7);
            }
        }
    }

    @OnEveryDevice
    void itKeepsItsMemoryAliveUntilItIsClosed(Device device, CommandQueue queue) {
        DeviceBuffer wrapped = device.wrap(direct(4, 5));
        System.gc();
        IntStream.range(0, 100).forEach(i -> direct(9, 9));
        assertInts(onDevice(queue, wrapped), 4, 5);
        wrapped.close();
        wrapped.close();
        refused(IllegalStateException.class, () -> onDevice(queue, wrapped), "closed");
    }

    @OnEveryDevice
    void nothingWritesAReadOnlyBuffer(Device device, CommandQueue queue) throws IOException {
        try (DeviceBuffer wrapped = device.wrap(direct(1, 2).asReadOnlyBuffer());
                DeviceBuffer mapped = device.map(fileOf(1, 2), int.class, 0, 2)) {
            for (DeviceBuffer buffer : List.of(wrapped, mapped)) {
                refused(ReadOnlyBufferException.class, () -> add(queue, 1, 2, buffer));
                refused(ReadOnlyBufferException.class, () -> queue.fill(buffer, 0));
                refused(ReadOnlyBufferException.class, () -> queue.write(buffer, 0, Var.of(ints(0))));
                refused(ReadOnlyBufferException.class, () -> queue.copy(mapped, 0, buffer, 1, 1));
                refused(ReadOnlyBufferException.class, () -> queue.launch(Twins.FOLD, Range.of(1), ints(1),
                        Var.of(buffer).section(0, 1).reduce(Reduction.SUM)));
                int[] sums = {10, 10};
                queue.launch(Twins.ACCUMULATE, Range.of(2), buffer, sums);
                assertInts(sums, 11, 12);
            }
        }
    }

    @OnEveryDevice
    void wrappedMemoryHasNoOtherWayIn(Device device, CommandQueue queue) {
        IntBuffer memory = direct(1, 2, 3, 4);
        IntBuffer readOnly = memory.asReadOnlyBuffer();
        try (DeviceBuffer middle = device.wrap(memory.slice(1, 2));
                DeviceBuffer other = device.allocate(int.class, 4)) {
            refused(DataException.class, () -> Device.host().wrap(memory), "overlaps");
            refused(DataException.class, () -> device.wrap(readOnly.slice(2, 2)));
            refused(DataException.class, () -> add(queue, 1, 4, memory));
            refused(DataException.class, () -> queue.enter(Var.of(readOnly).copyIn()));
            refused(DataException.class, () -> queue.write(other, 0, Var.of(memory)));
            refused(DataException.class, () -> queue.readAsync(other, 0, Var.of(memory)));
            add(queue, 10, 1, memory.slice(3, 1));
        }
        try (DeviceBuffer first = device.wrap(readOnly); DeviceBuffer second = device.wrap(readOnly.slice(1, 3))) {
            int[] sums = new int[3];
            queue.launch(Twins.PAIR_SUM, Range.of(3), readOnly, second, sums);
            assertInts(sums, 3, 5, 17);
            refused(DataException.class, () -> device.wrap(memory));
        }
        device.wrap(memory).close();
    }

    @OnEveryDevice
    void memoryThatMovesOrIsOutOfStepIsRefused(Device device) {
        ByteBuffer bytes = ByteBuffer.allocateDirect(64).order(ByteOrder.BIG_ENDIAN);
        refused(IllegalArgumentException.class, () -> device.wrap(IntBuffer.allocate(4)), "direct");
        refused(IllegalArgumentException.class, () -> device.wrap(bytes.asIntBuffer()), "order");
        refused(IllegalArgumentException.class,
                () -> device.wrap(bytes.slice(1, 8).order(ByteOrder.nativeOrder()).asIntBuffer()), "multiple of 4");
        refused(NullPointerException.class, () -> device.wrap(null));
        device.wrap(bytes).close();
    }

    @OnHost
    void bytesAtAnOddAddressReachNoWiderSlice(Device device, CommandQueue queue) {
        try (DeviceBuffer odd = device.wrap(ByteBuffer.allocateDirect(64).slice(1, 16))) {
            refused(IllegalArgumentException.class, () -> add(queue, 1, 1, odd), "multiple of 4");
            add(queue, 1, 1, Var.of(odd).section(3, 4));
        }
    }

    @OnHost
    void closeThrowsAWritersFailureOnce(Device device, CommandQueue queue) {
        IntBuffer memory = direct(1, 2);
        DeviceBuffer wrapped = device.wrap(memory);
        queue.launch(Twins.EXPLODE, Range.of(2), 1, Var.of(ints(5, 6)).copyIn(), wrapped);
        refused(KernelException.class, wrapped::close, "fuse");
        wrapped.close();
        refused(KernelException.class, queue::finish);
        device.wrap(memory).close();
    }

    @Test
    void anArenaThatCanBeClosedIsRefused() {
        new ChildJvm().jdk(Jdks.home(25)).passes(() -> {
            Class<?> arenas = Class.forName("java.lang.foreign.Arena");
            try (CommandQueue queue = Device.host().newQueue();
                    DeviceBuffer source = Device.host().allocate(byte.class, 8)) {
                for (String kind : List.of("ofConfined", "ofShared", "ofAuto", "global")) {
                    Object segment = arenas.getMethod("allocate", long.class)
                            .invoke(arenas.getMethod(kind).invoke(null), 8);
                    Buffer memory = (Buffer) Class.forName("java.lang.foreign.MemorySegment").getMethod("asByteBuffer")
                            .invoke(segment);
                    if (List.of("ofAuto", "global").contains(kind)) {
                        Device.host().wrap(memory).close();
                    } else {
                        refused(IllegalArgumentException.class, () -> Device.host().wrap(memory), "Arena");
                        refused(IllegalArgumentException.class, () -> queue.readAsync(source, 0, Var.of(memory)));
                    }
                }
                Device.host().wrap(ByteBuffer.allocateDirect(8)).close();
            }
        });
    }

    @OnEveryDevice
    void aPartOfAFileIsABuffer(Device device, CommandQueue queue) throws IOException {
        Path file = fileOf(count(3000));
        for (int[] part : List.of(ints(0, 3000), ints(1025, 1100), ints(3000, 0))) {
            try (DeviceBuffer mapped = device.map(file, int.class, 4L * part[0], part[1])) {
                assertEquals(device.sharesMemory() ? 0 : 4L * part[1], device.allocatedBytes());
                assertArrayEquals(IntStream.range(part[0], part[0] + part[1]).toArray(), onDevice(queue, mapped));
            }
        }
        device.map(fileOf(), byte.class, 0, 0).close();
    }

    @OnHost
    void aFileMayBeLargerThanTheDevice(Device device, CommandQueue queue) throws IOException {
        long length = device.memoryBytes() / 4 + (1L << 30);
        Path file = folder.resolve("sparse");
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE,
                StandardOpenOption.SPARSE)) {
            channel.write(ByteBuffer.wrap(new byte[] {42, 0, 0, 0}), 4 * (length - 1));
        }
        int[] last = {0};
        try (DeviceBuffer mapped = device.map(file, int.class, 0, length)) {
            queue.launch(Twins.ACCUMULATE, Range.of(1), Var.of(mapped).section(length - 1, 1), last);
        }
        assertInts(last, 42);
    }

    @OnEveryDevice
    void aFileThatCannotServeIsNamed(Device device) throws IOException {
        Path file = fileOf(1, 2, 3);
        refused(NoSuchFileException.class, () -> device.map(folder.resolve("lost"), int.class, 0, 1), "lost");
        refused(IOException.class, () -> device.map(file, int.class, 4, 3), file, "12 bytes", "16");
        refused(IOException.class, () -> device.map(folder, int.class, 0, 0), "regular file");
        refused(IllegalArgumentException.class, () -> device.map(file, int.class, 2, 1), "multiple");
        refused(IllegalArgumentException.class, () -> device.map(file, int.class, -4, 1));
        refused(IllegalArgumentException.class, () -> device.map(file, int.class, 0, -1));
        refused(IllegalArgumentException.class, () -> device.map(file, long.class, 8, Long.MAX_VALUE), "overflows");
        assertEquals(0, device.allocatedBytes());
    }
}
