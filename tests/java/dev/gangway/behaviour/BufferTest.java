package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.FOLD;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.afterCollection;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.io.TempDir;

/** Every kind of java.nio buffer, as data. */
@SuppressWarnings("try")
class BufferTest {
    private static final int LENGTH = 24;

    /** Ways to make a buffer of LENGTH elements. */
    private static Map<String, Supplier<Buffer>> kinds(Element element) {
        int bytes = LENGTH * element.bytes;
        Map<String, Supplier<Buffer>> kinds = new LinkedHashMap<>();
        kinds.put("wrapped", () -> element.wrap(element.array(LENGTH, i -> 0)));
        kinds.put("wrapped and sliced", () -> element.wrap(element.array(LENGTH + 9, i -> 0)).slice(5, LENGTH));
        for (ByteOrder order : List.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN)) {
            kinds.put("direct, " + order, () -> element.view(ByteBuffer.allocateDirect(bytes).order(order)));
            kinds.put("direct and sliced, " + order,
                    () -> element.view(ByteBuffer.allocateDirect(2 * bytes).order(order)).slice(3, LENGTH));
            kinds.put("direct at an odd address, " + order,
                    () -> element.view(ByteBuffer.allocateDirect(bytes + 1).slice(1, bytes).order(order)));
            kinds.put("a view of heap bytes, " + order, () -> element.view(ByteBuffer.allocate(bytes).order(order)));
            kinds.put("a sliced view of heap bytes at an odd offset, " + order, () -> element
                    .view(ByteBuffer.allocate(2 * bytes + 3).position(3).slice().order(order)).slice(2, LENGTH));
        }
        return kinds;
    }

    private static IntBuffer direct(int... values) {
        return ByteBuffer.allocateDirect(4 * values.length).order(ByteOrder.nativeOrder()).asIntBuffer().put(0, values);
    }

    @OnEveryDevice
    void everyKindIsReadFromPositionToLimit(CommandQueue queue) {
        for (Element element : Element.on(queue)) {
            kinds(element).forEach((kind, maker) -> {
                Buffer buffer = element.put(maker.get(), element.array(LENGTH, i -> i + 1)).position(3).limit(10);
                for (Buffer source : List.of(buffer, element.readOnly(buffer))) {
                    Object target = element.array(7, i -> 0);
                    queue.launch(element.addTwice, Range.of(7), Var.of(source), target);
                    element.assertSameValues(element.array(7, i -> 2 * (i + 4)), target, kind + " " + source);
                    assertInts(ints(source.position(), source.limit()), 3, 10);
                }
            });
        }
    }

    @OnEveryDevice
    void everyKindIsWrittenFromPositionToLimit(CommandQueue queue) {
        for (Element element : Element.on(queue)) {
            kinds(element).forEach((kind, maker) -> {
                Buffer target = element.put(maker.get(), element.array(LENGTH, i -> i)).position(3).limit(10);
                queue.launch(element.addTwice, Range.of(7), element.array(7, i -> 20), Var.of(target));
                assertInts(ints(target.position(), target.limit()), 3, 10);
                Object expected = element.array(LENGTH, i -> i >= 3 && i < 10 ? i + 40 : i);
                assertEquals(element.wrap(expected), target.clear(), element + " " + kind);
            });
        }
    }

    @OnEveryDevice
    void everyKindStaysMappedAndIsFoundThroughItsSlices(CommandQueue queue) {
        for (Element element : Element.on(queue)) {
            kinds(element).forEach((kind, maker) -> {
                Buffer buffer = element.put(maker.get(), element.array(LENGTH, i -> i));
                try (DataRegion region = queue.data(Var.of(buffer))) {
                    assertTrue(queue.device().isPresent(Var.of(buffer.duplicate())), element + " " + kind);
                    Var inner = Var.of(buffer.slice(2, 10).position(1)).section(2, 4).present();
                    queue.launch(element.addTwice, Range.of(4), element.array(4, i -> 20), inner);
                }
                Object expected = element.array(LENGTH, i -> i >= 5 && i < 9 ? i + 40 : i);
                assertEquals(element.wrap(expected), buffer, element + " " + kind);
            });
        }
    }

    @OnEveryDevice
    void aLargeBigEndianBufferKeepsItsValues(CommandQueue queue) {
        int length = TestDevices.size(700_001, 1009);
        for (ByteBuffer bytes : List.of(ByteBuffer.allocate(4 * length), ByteBuffer.allocateDirect(4 * length))) {
            IntBuffer buffer = bytes.asIntBuffer().put(0, count(length));
            add(queue, 1, length, Var.of(buffer));
            assertEquals(IntBuffer.wrap(count(length + 1), 1, length), buffer);
        }
    }

    @OnEveryDevice
    void aHeapBufferAndItsArrayAreTheSameData(CommandQueue queue) {
        int[] array = count(6);
        try (DataRegion region = queue.data(Var.of(array))) {
            add(queue, 10, 2, Var.of(IntBuffer.wrap(array, 1, 4).slice().position(2)).present());
        }
        assertInts(array, 0, 1, 2, 13, 14, 5);
    }

    @OnEveryDevice
    void aRegionCopiesBackToWhereTheBufferStoodAtItsStart(CommandQueue queue) {
        for (IntBuffer buffer : List.of(direct(1, 2, 3, 4), IntBuffer.wrap(ints(1, 2, 3, 4)))) {
            Var middle = Var.of(buffer.position(1).limit(3));
            try (DataRegion region = queue.data(middle)) {
                add(queue, 10, 2, middle);
                buffer.clear().limit(1);
            }
            assertEquals(1, buffer.limit());
            assertEquals(IntBuffer.wrap(ints(1, 12, 13, 4)), buffer.clear());
        }
    }

    @OnEveryDevice
    void aSectionCannotReachPastTheLimit(CommandQueue queue) {
        IntBuffer buffer = direct(1, 2, 3, 4).position(1).limit(3);
        refused(IndexOutOfBoundsException.class, () -> add(queue, 1, 3, Var.of(buffer).section(0, 3)));
    }

    @OnEveryDevice
    void bytesInNativeOrderFitAWiderPointer(CommandQueue queue) {
        for (ByteBuffer bytes : List.of(ByteBuffer.allocate(8), ByteBuffer.allocateDirect(8))) {
            bytes.order(ByteOrder.nativeOrder()).putInt(0, 255).putInt(4, -1);
            add(queue, 1, 2, Var.of(bytes));
            assertInts(ints(bytes.getInt(0), bytes.getInt(4)), 256, 0);
        }
    }

    @OnEveryDevice
    void bytesInTheOtherOrderAreRefusedForAWiderPointer(CommandQueue queue) {
        for (ByteBuffer bytes : List.of(ByteBuffer.allocate(8), ByteBuffer.allocateDirect(8))) {
            assertNotEquals(ByteOrder.nativeOrder(), bytes.order());
            refused(IllegalArgumentException.class, () -> add(queue, 1, 2, Var.of(bytes)), "order");
            assertEquals(0, bytes.getLong(0));
        }
    }

    @OnEveryDevice
    void mappedDataCannotBeViewedAsAnotherType(CommandQueue queue) {
        for (ByteBuffer bytes : List.of(ByteBuffer.allocate(16), ByteBuffer.allocateDirect(16))) {
            bytes.order(ByteOrder.nativeOrder());
            try (DataRegion region = queue.data(Var.of(bytes.asFloatBuffer()))) {
                refused(DataException.class, () -> add(queue, 1, 4, Var.of(bytes.asIntBuffer())));
                refused(DataException.class, () -> queue.enter(Var.of(bytes.asDoubleBuffer()).copyIn()));
                FloatBuffer shifted = bytes.slice(1, 8).order(ByteOrder.nativeOrder()).asFloatBuffer();
                refused(DataException.class, () -> queue.update(Var.of(shifted).toHost()));
            }
        }
    }

    @OnEveryDevice
    void aReadOnlyBufferThatWouldBeWrittenIsRefused(Device device, CommandQueue queue) {
        for (IntBuffer buffer : List.of(direct(1, 2), IntBuffer.wrap(ints(1, 2)))) {
            Var var = Var.of(buffer.asReadOnlyBuffer());
            assertThrows(ReadOnlyBufferException.class, () -> add(queue, 1, 2, var));
            assertThrows(ReadOnlyBufferException.class, () -> add(queue, 1, 2, var.copyOut()));
            assertThrows(ReadOnlyBufferException.class, () -> queue.data(var.copy()));
            assertThrows(ReadOnlyBufferException.class,
                    () -> queue.launch(FOLD, Range.of(1), ints(1), var.section(0, 1).reduce(Reduction.SUM)));
            queue.enter(var.copyIn());
            add(queue, 1, 2, var.present());
            assertThrows(ReadOnlyBufferException.class, () -> queue.update(var.toHost()));
            assertThrows(ReadOnlyBufferException.class, () -> queue.exit(var.copyOut()));
            try (DeviceBuffer view = queue.buffer(var.useDevice())) {
                assertThrows(ReadOnlyBufferException.class, () -> queue.read(view, 0, var));
                assertInts(onDevice(queue, view), 2, 3);
            }
            queue.exit(var.delete());
            assertFalse(device.isPresent(var));
            assertEquals(IntBuffer.wrap(ints(1, 2)), buffer);
        }
    }

    @OnEveryDevice
    void aMappedFileIsData(CommandQueue queue, @TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("values"), ByteBuffer.allocate(8).putInt(5).putInt(6).array());
        int[] target = new int[2];
        try (FileChannel channel = FileChannel.open(file)) {
            queue.launch(ACCUMULATE, Range.of(2), channel.map(FileChannel.MapMode.READ_ONLY, 0, 8).asIntBuffer(),
                    target);
        }
        assertInts(target, 5, 6);
        // Windows keeps a file for as long as it is mapped.
        afterCollection("the file is gone", () -> !file.toFile().delete() && folder.toFile().list().length == 0);
    }

    @OnEveryDevice
    void charactersAreRefused(CommandQueue queue) {
        refused(IllegalArgumentException.class, () -> queue.data(Var.of(CharBuffer.wrap("text")).copyIn()));
    }
}
