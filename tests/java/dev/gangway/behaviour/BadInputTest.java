package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Twins.AFFINE;
import static dev.gangway.behaviour.Twins.BUMP_BOTH;
import static dev.gangway.behaviour.Twins.MIRROR;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gangway.Attribute;
import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.DeviceException;
import dev.gangway.DeviceSelector;
import dev.gangway.DeviceType;
import dev.gangway.GangwayException;
import dev.gangway.Kernel;
import dev.gangway.KernelException;
import dev.gangway.Kernels.Edge;
import dev.gangway.NoSuchDeviceException;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import java.nio.Buffer;
import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Null, bad sections and use after close. */
class BadInputTest {
    private static void assertEachThrows(Class<? extends Throwable> type, Executable... calls) {
        for (int i = 0; i < calls.length; i++) {
            assertThrows(type, calls[i], "call " + i);
        }
    }

    @OnEveryDevice
    void nullGivenToAQueueOrADevice(Device device, CommandQueue queue) {
        int[] a = {1};
        Range one = Range.of(1);
        try (DeviceBuffer buffer = device.allocate(int.class, 1)) {
            assertEachThrows(NullPointerException.class,
                    () -> queue.launch(null, one, 2, 2, a), () -> queue.launch(AFFINE, null, 2, 2, a),
                    () -> queue.launch(AFFINE, one, (Object[]) null), () -> queue.launch(AFFINE, one, 2, null, a),
                    () -> queue.launch(BUMP_BOTH, one, a, null),
                    () -> queue.data((Var[]) null), () -> queue.data(Var.of(a), null),
                    () -> queue.enter((Var[]) null), () -> queue.enter(Var.of(a).copyIn(), null),
                    () -> queue.exit((Var) null), () -> queue.forceExit((Var) null), () -> queue.update((Var) null),
                    () -> queue.buffer(null),
                    () -> queue.write(null, 0, Var.of(a)), () -> queue.write(buffer, 0, null),
                    () -> queue.read(null, 0, Var.of(a)), () -> queue.read(buffer, 0, null),
                    () -> device.isPresent(null), () -> device.hasExtension(null), () -> device.allocate(null, 1));
        }
        assertFalse(device.isPresent(Var.of(a)));
        add(queue, 1, 1, a);
        assertInts(a, 2);
    }

    @Test
    void nullGivenToAnythingElse() {
        Var var = Var.of(new int[1]);
        DeviceSelector selector = Device.selector();
        assertEachThrows(NullPointerException.class,
                () -> Var.of((byte[]) null), () -> Var.of((short[]) null), () -> Var.of((int[]) null),
                () -> Var.of((long[]) null), () -> Var.of((float[]) null), () -> Var.of((double[]) null),
                () -> Var.of((Buffer) null), () -> Var.of((DeviceBuffer) null), () -> Var.local(null, 1),
                () -> var.with((Set<Attribute>) null), () -> var.with((Attribute[]) null),
                () -> var.with(Attribute.create, null), () -> var.with(Collections.singleton(null)),
                () -> var.reduce(null), () -> Range.of(1).group((int[]) null),
                () -> Device.select(null), () -> Device.list(null),
                () -> selector.prefer((DeviceType[]) null), () -> selector.prefer(DeviceType.CPU, null),
                () -> selector.named(null), () -> selector.supporting(null),
                () -> Kernel.openCl(null, "name"), () -> Kernel.openCl("", null),
                () -> Kernel.rust((Path) null, "name"), () -> Kernel.rust(Path.of("absent"), null),
                () -> Kernel.rust(null, "library", "name"),
                () -> AFFINE.or(null), () -> AFFINE.buildOptions(null),
                () -> AFFINE.enums((Class<?>[]) null), () -> AFFINE.enums(Edge.class, null),
                () -> AFFINE.specializeOn((String[]) null), () -> AFFINE.specializeOn("factor", null),
                () -> AFFINE.prepare(null), () -> AFFINE.maxGroupSize(null), () -> AFFINE.specialization(null));
    }

    @OnEveryDevice
    void aSectionMustLieInsideItsData(Device device, CommandQueue queue) {
        long[][] sections = {{-1, 2}, {0, -1}, {0, 5}, {3, 2}, {5, 0}, {1L << 32, 1}, {0, (1L << 32) + 1},
            {Long.MAX_VALUE, 1}, {1, Long.MAX_VALUE}, {Long.MAX_VALUE, Long.MAX_VALUE}, {1L << 62, 1}};
        try (DeviceBuffer buffer = device.allocate(int.class, 4)) {
            for (Var four : List.of(Var.of(new int[4]), Var.of(new int[9]).section(2, 4), Var.of(buffer),
                    Var.of(IntBuffer.allocate(9).position(1).limit(5)))) {
                for (long[] section : sections) {
                    refused(IndexOutOfBoundsException.class,
                            () -> queue.data(four.section(section[0], section[1])), section[0], section[1]);
                }
            }
        }
    }

    @OnEveryDevice
    void storageNeedsAnElementTypeAndALength(Device device, CommandQueue queue) {
        for (Class<?> type : List.of(char.class, boolean.class, void.class, Float.class, float[].class)) {
            refused(IllegalArgumentException.class, () -> device.allocate(type, 1));
            refused(IllegalArgumentException.class, () -> Var.local(type, 1));
        }
        refused(IllegalArgumentException.class, () -> device.allocate(int.class, -7), -7);
        for (long length : new long[] {-7, 1L << 62, Long.MAX_VALUE}) {
            refused(IllegalArgumentException.class, () -> queue.launch(MIRROR, Range.of(16).group(16),
                    new int[16], Var.local(int.class, length), new int[16]));
        }
    }

    @OnEveryDevice
    void aClosedQueueIsRefused(Device device, CommandQueue queue) {
        int[] a = {1};
        queue.close();
        // A new queue may take the closed one's place in the native table.
        try (CommandQueue successor = device.newQueue(); DeviceBuffer buffer = device.allocate(int.class, 1)) {
            queue.close();
            assertEachThrows(IllegalStateException.class,
                    () -> add(queue, 1, 1, a), () -> queue.data(Var.of(a)), () -> queue.enter(Var.of(a).copyIn()),
                    () -> queue.exit(Var.of(a).delete()), () -> queue.forceExit(Var.of(a).delete()),
                    () -> queue.update(Var.of(a).toHost()), () -> queue.buffer(Var.of(a).useDevice()),
                    () -> queue.write(buffer, 0, Var.of(a)), () -> queue.read(buffer, 0, Var.of(a)),
                    queue::flush, queue::finish, queue::nativeHandle);
            add(successor, 1, 1, a);
        }
        assertInts(a, 2);
    }

    @Test
    void gangwaysOwnExceptionsAreUncheckedAndShareOneBase() {
        assertEquals(RuntimeException.class, GangwayException.class.getSuperclass());
        for (Class<?> type : List.of(NoSuchDeviceException.class, DataException.class, KernelException.class,
                DeviceException.class)) {
            assertEquals(GangwayException.class, type.getSuperclass());
        }
    }
}
