package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.AFFINE;
import static dev.gangway.behaviour.Twins.SCALARS;
import static dev.gangway.behaviour.Twins.TRANSLATE;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.function.Executable;

/** How arguments are converted to parameters, and which are refused. */
class ArgumentTest {
    private static final List<String> SCALAR_NAMES =
            List.of("i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64");

    /** The constants of {@link Twins.Outcome} in another order, with one that no kernel knows. */
    private enum Reordered {
        REMAINDER,
        LOGARITHM,
        ROUNDED_DOWN {
            @Override
            public String toString() {
                return "QUOTIENT";
            }
        },
        QUOTIENT
    }

    /** What the kernel sees in the parameter of this name: a Long or a Double. */
    private static Number seen(CommandQueue queue, String parameter, Object argument) {
        long[] integers = new long[8];
        boolean doubles = queue.device().supportsDoubles();
        Object reals = doubles ? new double[2] : new float[2];
        Object[] arguments = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, integers, reals};
        int index = SCALAR_NAMES.indexOf(parameter);
        arguments[index] = argument;
        queue.launch(doubles ? SCALARS : Twins.NARROW_SCALARS, Range.of(1), arguments);
        if (index < 8) {
            return integers[index];
        }
        return Array.getDouble(reals, index - 8);
    }

    private static void assertRefused(CommandQueue queue, String parameter, Object argument, Object... parts) {
        String message =
                refused(IllegalArgumentException.class, () -> seen(queue, parameter, argument), parts).getMessage();
        assertTrue(message.contains(parameter), message);
    }

    @OnEveryDevice
    void anIntegerOfAnyJavaTypeMustFit(CommandQueue queue) {
        for (int bits = 8; bits <= 32; bits *= 2) {
            long half = 1L << bits - 1;
            for (long value : new long[] {-half, -1, 0, half - 1}) {
                assertEquals(value, seen(queue, "i" + bits, value));
            }
            assertEquals(2 * half - 1, seen(queue, "u" + bits, 2 * half - 1));
            assertRefused(queue, "i" + bits, half, half);
            assertRefused(queue, "i" + bits, -half - 1, -half - 1);
            assertRefused(queue, "u" + bits, 2 * half, 2 * half);
            assertRefused(queue, "u" + bits, -1L, -1);
        }
        assertEquals(Long.MIN_VALUE, seen(queue, "i64", Long.MIN_VALUE));
        for (Object narrow : List.<Object>of((byte) -3, (short) -3, -3)) {
            assertEquals(-3L, seen(queue, "i64", narrow));
            assertEquals(-3L, seen(queue, "i8", narrow));
        }
    }

    @OnEveryDevice
    void anUnsignedParameterTakesTheBitsOfItsOwnWidthOnly(CommandQueue queue) {
        assertEquals(0xFFL, seen(queue, "u8", (byte) -1));
        assertEquals(0xFFFEL, seen(queue, "u16", (short) -2));
        assertEquals(0x8000_0000L, seen(queue, "u32", Integer.MIN_VALUE));
        assertEquals(-4L, seen(queue, "u64", -4L));
        assertRefused(queue, "u8", -1);
        assertRefused(queue, "u16", (byte) -1);
        assertRefused(queue, "u64", -1);
    }

    @OnEveryDevice
    void anyNumberConvertsToAReal(CommandQueue queue) {
        for (Number value : List.<Number>of((byte) -3, (short) 300, 16_777_217, Long.MIN_VALUE, 0.1f, 0.1, -0.0,
                (1L << 60) + (1L << 36) + 1, Double.NaN, Float.NEGATIVE_INFINITY, Double.MIN_NORMAL)) {
            assertEquals((double) value.floatValue(), seen(queue, "f32", value), value + " as a float");
            if (queue.device().supportsDoubles()) {
                assertEquals(value.doubleValue(), seen(queue, "f64", value), value + " as a double");
            }
        }
    }

    @OnEveryDevice
    void aRealNeverConvertsToAnInteger(CommandQueue queue) {
        for (String parameter : SCALAR_NAMES.subList(0, 8)) {
            assertRefused(queue, parameter, 1f, "float");
            assertRefused(queue, parameter, 0.0, "double");
        }
    }

    @OnEveryDevice
    void aBooleanIsZeroOrOne(CommandQueue queue) {
        for (String parameter : SCALAR_NAMES.subList(0, 8)) {
            assertEquals(1L, seen(queue, parameter, true));
            assertEquals(0L, seen(queue, parameter, false));
        }
    }

    @OnEveryDevice
    void aScalarParameterTakesNoData(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(long.class, 1)) {
            for (Object argument : List.of(buffer, new long[1], Var.of(new long[1]), Twins.Outcome.QUOTIENT)) {
                assertRefused(queue, "i64", argument);
            }
        }
    }

    @OnEveryDevice
    void whatIsNeitherNumberNorDataIsRefusedByItsType(CommandQueue queue) {
        refused(IllegalArgumentException.class, () -> seen(queue, "i32", "7"), "String");
        refused(IllegalArgumentException.class, () -> add(queue, 1, 1, new int[1][1]), "int[][]");
        refused(IllegalArgumentException.class, () -> add(queue, 1, 1, new String[2]), "String[]");
        refused(IllegalArgumentException.class, () -> add(queue, 1, 1, new Integer[2]), "Integer[]");
        refused(IllegalArgumentException.class, () -> add(queue, 1, 1, 42L), "values");
    }

    @OnEveryDevice
    void aWrongNumberOfArgumentsIsRefused(CommandQueue queue) {
        int[] a = {1};
        refused(IllegalArgumentException.class, () -> queue.launch(AFFINE, Range.of(1)), "affine", 3, 0);
        refused(IllegalArgumentException.class, () -> queue.launch(AFFINE, Range.of(1), 2, a), "affine", 3, 2);
        refused(IllegalArgumentException.class, () -> queue.launch(AFFINE, Range.of(1), 2, 2, a, a), "affine", 3, 4);
        Object[] crowd = Collections.nCopies(100_000, a).toArray();
        refused(IllegalArgumentException.class, () -> queue.launch(AFFINE, Range.of(1), crowd), 100_000);
        assertInts(a, 1);
        assertEquals(0, queue.stats().launches());
    }

    @OnEveryDevice
    void anArrayMustHaveTheParametersElementTypeOrBeBytes(CommandQueue queue) {
        for (Element parameter : Element.on(queue)) {
            for (Element given : Element.on(queue)) {
                Object source = given.array(8, i -> 0);
                Executable launch = () -> queue.launch(parameter.addTwice, Range.of(1), source, new byte[8]);
                if (given == parameter || given == Element.BYTE) {
                    assertDoesNotThrow(launch);
                } else {
                    refused(IllegalArgumentException.class, launch, "source", given.type);
                }
            }
        }
    }

    @OnEveryDevice
    void bytesReachAWiderPointerUnswapped(CommandQueue queue) {
        byte[] bytes = new byte[9];
        ByteBuffer view = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).putInt(1, 255).putInt(5, 1 << 20);
        add(queue, 1, 2, Var.of(bytes).section(1, 8));
        assertInts(ints(bytes[0], view.getInt(1), view.getInt(5)), 0, 256, (1 << 20) + 1);
    }

    @OnEveryDevice
    void aMisalignedSectionOfPresentDataIsRefusedOrRight(CommandQueue queue) {
        float[] points = {0, 1, 2, 3, 4, 5};
        float[] expected = {0, 2, 3, 4, 5, 5};
        queue.enter(Var.of(points).copyIn());
        try {
            queue.launch(TRANSLATE, Range.of(1), new float[] {1, 1, 1, 1}, Var.of(points).section(1, 4));
        } catch (IllegalArgumentException e) {
            assertTrue(e.getMessage().contains("16"), e.getMessage());
            expected = points.clone();
        }
        queue.exit(Var.of(points).copyOut());
        assertArrayEquals(expected, points);
    }

    @OnEveryDevice
    void vectorsGoByValueAndThroughPointers(CommandQueue queue) {
        float[] points = {-1, 1, 2, 3, 4, 5, 6, 7, 8};
        queue.launch(TRANSLATE, Range.of(2), new float[] {10, 20, 30, 40}, Var.of(points).section(1, 8));
        float[] expected = {-1, 11, 22, 33, 44, 15, 26, 37, 48};
        assertArrayEquals(expected, points);
        for (Object wrong : List.of(new float[3], new float[5], new int[4], 1f)) {
            refused(IllegalArgumentException.class,
                    () -> queue.launch(TRANSLATE, Range.of(2), wrong, points), "offset");
        }
        assertArrayEquals(expected, points);
    }

    private static int divided(CommandQueue queue, Kernel kernel, Object outcome) {
        int[] values = {47};
        queue.launch(kernel, Range.of(1), outcome, 10, 0, values);
        return values[0];
    }

    @OnEveryDevice
    void anEnumConstantArrivesByName(CommandQueue queue) {
        Kernel kernel = Twins.divide();
        Map<String, Integer> expected = Map.of("QUOTIENT", 4, "REMAINDER", 7, "ROUNDED_DOWN", 40);
        expected.forEach((name, value) -> {
            assertEquals(value, divided(queue, kernel, Twins.Outcome.valueOf(name)));
            assertEquals(value, divided(queue, kernel, Reordered.valueOf(name)));
        });
    }

    @OnEveryDevice
    void aConstantThatTheKernelLacksIsNamed(CommandQueue queue) {
        Kernel kernel = Twins.divide();
        refused(IllegalArgumentException.class, () -> divided(queue, kernel, Reordered.LOGARITHM), "LOGARITHM");
        refused(IllegalArgumentException.class, () -> divided(queue, kernel, Thread.State.NEW), "NEW");
        refused(IllegalArgumentException.class, () -> divided(queue, kernel, 1), "outcome");
        assertEquals(4, divided(queue, kernel, Reordered.QUOTIENT));
    }
}
