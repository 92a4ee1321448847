package dev.gangway.behaviour;

import static dev.gangway.SpecializationKind.GENERIC;
import static dev.gangway.SpecializationKind.POLYMORPHIC;
import static dev.gangway.SpecializationKind.SPECIALIZED;
import static dev.gangway.SpecializationKind.UNINITIALIZED;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.SpecializationKind;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The four states, and that variants give the general body's results. */
class SpecializationTest {
    /** Launches with these values, checks the result against plain Java, and returns the state afterwards. */
    private static SpecializationKind run(CommandQueue queue, Kernel kernel, Twins.Outcome outcome, int divisor,
            int amount) {
        int[] values = new Random(amount).ints(9, -1_000_000, 1_000_000).toArray();
        int[] expected = Arrays.stream(values).map(value -> amount + switch (outcome) {
            case QUOTIENT -> value / divisor;
            case REMAINDER -> value % divisor;
            case ROUNDED_DOWN -> value / divisor * divisor;
        }).toArray();
        queue.launch(kernel, Range.of(values.length), outcome, divisor, amount, values);
        assertArrayEquals(expected, values, outcome + " by " + divisor);
        return kernel.specialization(queue.device());
    }

    private static SpecializationKind run(CommandQueue queue, Kernel kernel, int divisor) {
        return run(queue, kernel, Twins.Outcome.REMAINDER, divisor, 0);
    }

    @OnEveryDevice
    void theStateOnlyMovesForward(Device device, CommandQueue queue) {
        Kernel kernel = Twins.divide().specializeOn("divisor").variantLimit(2);
        kernel.prepare(device);
        assertEquals(UNINITIALIZED, kernel.specialization(device));
        assertEquals(List.of(SPECIALIZED, SPECIALIZED, POLYMORPHIC, POLYMORPHIC, GENERIC, GENERIC),
                Stream.of(2, 2, 3, 2, 5, 2).map(divisor -> run(queue, kernel, divisor)).toList());
    }

    @OnEveryDevice
    void theDefaultLimitIsThreeBuiltVariants(Device device, CommandQueue queue) {
        Kernel kernel = Twins.divide().specializeOn("divisor");
        run(queue, kernel, 2);
        run(queue, kernel, 3);
        assertEquals(POLYMORPHIC, run(queue, kernel, 5));
        assertEquals(device.isHost() ? POLYMORPHIC : GENERIC, run(queue, kernel, 7));
        assertEquals(GENERIC, run(queue, kernel, 11));
    }

    @OnEveryDevice
    void withoutSpecializingEveryLaunchIsGeneric(CommandQueue queue) {
        assertEquals(GENERIC, run(queue, Twins.openCl("constants", "divide").enums(Twins.Outcome.class)
                .or(Twins.rust("divide")), 2));
        assertEquals(GENERIC, run(queue, Twins.divide().specializeOn("divisor").specializeOn(), 2));
        assertEquals(GENERIC, run(queue, Twins.divide().specializeOn("divisor").variantLimit(0), 2));
    }

    @OnEveryDevice
    void theStateBelongsToOneDeviceAndOneKernelObject(Device device, CommandQueue queue, CommandQueue other) {
        Kernel base = Twins.divide();
        Kernel kernel = base.specializeOn("divisor");
        run(queue, kernel, 2);
        assertEquals(POLYMORPHIC, run(other, kernel, 3));
        for (Kernel relative : List.of(base, kernel.variantLimit(3), kernel.specializeOn("divisor"),
                kernel.buildOptions(""))) {
            assertEquals(UNINITIALIZED, relative.specialization(device));
        }
        for (Device each : Device.list(DeviceType.ALL)) {
            assertEquals(each.equals(device) ? POLYMORPHIC : UNINITIALIZED, kernel.specialization(each));
        }
    }

    @OnEveryDevice
    void emptyAndRefusedLaunchesDoNotCount(Device device, CommandQueue queue) {
        Kernel kernel = Twins.divide().specializeOn("divisor").variantLimit(1);
        Twins.Outcome outcome = Twins.Outcome.QUOTIENT;
        Consumer<SpecializationKind> tryInVain = expected -> {
            queue.launch(kernel, Range.of(0), outcome, 3, 0, new int[1]);
            refused(IllegalArgumentException.class,
                    () -> queue.launch(kernel, Range.of(1), outcome, 3, 0, new float[1]));
            refused(DataException.class,
                    () -> queue.launch(kernel, Range.of(1), outcome, 3, 0, Var.of(new int[1]).present()));
            assertEquals(expected, kernel.specialization(device));
        };
        tryInVain.accept(UNINITIALIZED);
        assertEquals(SPECIALIZED, run(queue, kernel, 2));
        tryInVain.accept(SPECIALIZED);
    }

    @OnEveryDevice
    void launchesRefusedForTheirDataDoNotCountEither(CommandQueue queue) {
        Kernel kernel = Twins.divide().specializeOn("divisor").variantLimit(1);
        Var readOnly = Var.of(IntBuffer.allocate(1).asReadOnlyBuffer());
        assertThrows(ReadOnlyBufferException.class,
                () -> queue.launch(kernel, Range.of(1), Twins.Outcome.QUOTIENT, 3, 0, readOnly));
        assertEquals(SPECIALIZED, run(queue, kernel, 2));
    }

    @OnEveryDevice
    void aValueIsOneVariantWhateverItsJavaType(Device device, CommandQueue queue) {
        Kernel kernel = Twins.divide().specializeOn("divisor");
        for (Object two : List.<Object>of(2, 2L, (byte) 2)) {
            queue.launch(kernel, Range.of(1), Twins.Outcome.QUOTIENT, two, 0, new int[1]);
        }
        assertEquals(SPECIALIZED, kernel.specialization(device));
    }

    @OnEveryDevice
    void ordinaryScalarsMakeNoVariants(CommandQueue queue) {
        Kernel kernel = Twins.divide().specializeOn("outcome");
        Random random = new Random(4);
        for (int i = 0; i < TestDevices.size(1000, 30); i++) {
            SpecializationKind state = run(queue, kernel, Twins.Outcome.values()[i % 3], 1 + random.nextInt(99), i);
            assertEquals(i == 0 ? SPECIALIZED : POLYMORPHIC, state);
        }
    }

    @OnEveryDevice
    void threadsThatWantOneVariantShareIt(Device device) {
        Kernel kernel = Twins.divide().specializeOn("outcome", "divisor").variantLimit(1);
        Threads.together(4, number -> {
            try (CommandQueue queue = device.newQueue()) {
                assertEquals(SPECIALIZED, run(queue, kernel, Twins.Outcome.ROUNDED_DOWN, 7, number));
            }
        });
    }

    @OnEveryDevice
    void constantsKeepEveryBit(Device device, CommandQueue queue) {
        assumeTrue(device.supportsDoubles(), "Needs doubles");
        Kernel kernel = Twins.twin("constants", "bits").enums(Twins.Outcome.class)
                .specializeOn("narrow", "wide", "integer");
        float[] narrow = {Float.intBitsToFloat(0x7fc0_1234), -0f, 0f, Float.intBitsToFloat(0x7fc0_1234)};
        double[] wide = {-0.0, Double.NaN, Double.NaN, -0.0};
        for (int i = 0; i < narrow.length; i++) {
            long[] seen = new long[3];
            queue.launch(kernel, Range.of(1), narrow[i], wide[i], Long.MIN_VALUE, seen);
            long[] given = {Float.floatToRawIntBits(narrow[i]), Double.doubleToRawLongBits(wide[i]), Long.MIN_VALUE};
            assertArrayEquals(given, seen);
        }
        assertEquals(POLYMORPHIC, kernel.specialization(device));
    }

    @OnEveryDevice
    void onlyNumbersAndEnumsThatExistCanBeConstants(CommandQueue queue) {
        for (String name : List.of("missing", "values")) {
            refused(IllegalArgumentException.class, () -> run(queue, Twins.divide().specializeOn(name), 2), name);
        }
        refused(IllegalArgumentException.class, () -> Twins.divide().variantLimit(-1), -1);
    }
}
