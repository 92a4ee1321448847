package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.count;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.FOLD;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.DeviceBuffer;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** The nine operators, on each element type that they suit. */
@SuppressWarnings("try")
class ReductionTest {
    /** In the order of the kernels' parameters. The first six suit reals too. */
    private static final List<Reduction> OPERATORS = List.of(Reduction.SUM, Reduction.PRODUCT, Reduction.MIN,
            Reduction.MAX, Reduction.AND, Reduction.OR, Reduction.BIT_AND, Reduction.BIT_OR, Reduction.BIT_XOR);

    /** Not tiny, or PoCL would compile each of these large kernels again for another group size. */
    private static final int LENGTH = TestDevices.size(10_007, 263);

    static long apply(Reduction operator, long a, long b) {
        return switch (operator) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case BIT_AND -> a & b;
            case BIT_OR -> a | b;
            case BIT_XOR -> a ^ b;
            case AND -> a != 0 && b != 0 ? 1 : 0;
            case OR -> a != 0 || b != 0 ? 1 : 0;
        };
    }

    /** Reduces with every operator at once. The values must keep a real's sum and product exact in any order. */
    private static void check(CommandQueue queue, Element element, long start, int length, IntToLongFunction values) {
        List<Reduction> operators = OPERATORS.subList(0, element.isReal() ? 6 : 9);
        Object results = element.array(operators.size(), i -> start);
        List<Object> arguments = new ArrayList<>(List.of(element.array(length, values)));
        for (int i = 0; i < operators.size(); i++) {
            arguments.add(element.var(results).section(i, 1).reduce(operators.get(i)));
        }
        queue.launch(element.reduce, Range.of(length), arguments.toArray());
        Object expected = element.array(operators.size(), i -> IntStream.range(0, length).mapToLong(values)
                .map(element::narrow).reduce(start, (a, b) -> apply(operators.get(i), a, b)));
        element.assertSameValues(expected, results, operators + " over " + length + " from " + start);
    }

    @OnEveryDevice
    void everyOperatorOnEveryType(CommandQueue queue) {
        for (Element element : Element.on(queue)) {
            boolean everySize = queue.device().isHost() || element == Element.INT;
            for (int length : everySize ? ints(0, 1, 67, LENGTH, TestDevices.size(100_003, 521)) : ints(0, LENGTH)) {
                // A wrong identity, or a work-item past the end, shows in one of these.
                check(queue, element, 3, length, i -> i == length - 1 ? 7 : i == length / 2 ? 5 : 1);
                check(queue, element, -3, length, i -> i == length - 1 ? -7 : -1);
                check(queue, element, 2, length, i -> i == length - 1 ? 0 : 1);
                check(queue, element, 0, length, i -> i == length - 1 ? 6 : 0);
                check(queue, element, 0, length, i -> 0);
            }
        }
    }

    @OnEveryDevice
    void integersUseTheirWholeWidth(CommandQueue queue) {
        long[] values = new Random(2).longs(LENGTH).map(value -> value | 1).toArray();
        for (Element element : EnumSet.range(Element.BYTE, Element.LONG)) {
            long least = 1L << 8 * element.bytes - 1;
            check(queue, element, 1, values.length, i -> values[i]);
            check(queue, element, element.narrow(least), LENGTH, i -> least);
            check(queue, element, least - 1, LENGTH, i -> least - 1);
        }
    }

    @OnEveryDevice
    void theIdentitiesOfMinAndMaxAreTheInfinities(CommandQueue queue) {
        for (float infinity : new float[] {Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY}) {
            float[] results = {0, 0, infinity, infinity, 0, 0};
            float[] values = new float[LENGTH];
            Arrays.fill(values, infinity);
            List<Object> arguments = new ArrayList<>(List.of(Var.of(values)));
            for (int i = 0; i < results.length; i++) {
                arguments.add(Var.of(results).section(i, 1).reduce(OPERATORS.get(i)));
            }
            queue.launch(Element.FLOAT.reduce, Range.of(LENGTH), arguments.toArray());
            assertArrayEquals(new float[] {infinity, infinity}, Arrays.copyOfRange(results, 2, 4));
        }
    }

    @OnEveryDevice
    void theCallerChoosesTheOperator(CommandQueue queue) {
        for (Reduction operator : List.of(Reduction.SUM, Reduction.MAX, Reduction.OR)) {
            int[] result = {0};
            queue.launch(FOLD, Range.of(3), ints(5, 9, 2), Var.of(result).reduce(operator));
            assertInts(result, (int) apply(operator, apply(operator, 5, 9), 2));
        }
    }

    @OnEveryDevice
    void aReductionCoversGroupsAndTwoDimensions(CommandQueue queue) {
        for (Range range : List.of(Range.of(21, 10), Range.of(21, 10).group(3, 5), Range.of(210).group(3))) {
            int[] sum = {1};
            queue.launch(FOLD, range, count(210), Var.of(sum).reduce(Reduction.SUM));
            assertInts(sum, 1 + 209 * 105);
        }
    }

    @OnEveryDevice
    void veryManyGroupsAreAllCounted(CommandQueue queue) {
        int length = TestDevices.size(1_100_003, 4099);
        int[] values = new Random(4).ints(length).toArray();
        int[] sum = {1};
        queue.launch(FOLD, Range.of(length).group(1), values, Var.of(sum).reduce(Reduction.SUM));
        assertInts(sum, 1 + IntStream.of(values).sum());
    }

    @OnEveryDevice
    void aReductionUsesTheJavaValueEvenOfPresentData(CommandQueue queue) {
        int[] sum = {1};
        try (DataRegion region = queue.data(Var.of(sum).copyIn())) {
            sum[0] = 100;
            queue.launch(FOLD, Range.of(2), ints(3, 4), Var.of(sum).reduce(Reduction.SUM));
            assertInts(sum, 107);
        }
    }

    @OnEveryDevice
    void aMappingOfTheElementGetsTheResultToo(CommandQueue queue) {
        // The longer vectors run in place on the host.
        for (int length : ints(3, 4099)) {
            float[] x = new float[length];
            System.arraycopy(new float[] {1, 2, 3}, 0, x, 0, 3);
            float[] sums = {7, 0, 9};
            try (DataRegion region = queue.data(Var.of(sums).copy())) {
                queue.launch(Kernels.SDOT, Range.of(length), x, x.clone(),
                        Var.of(sums).section(1, 1).reduce(Reduction.SUM));
                assertEquals(14, sums[1]);
            }
            assertArrayEquals(new float[] {7, 14, 9}, sums);
        }
    }

    @OnEveryDevice
    void aReductionOnTheDeviceCombinesIntoItsValueThereAndDoesNotWait(CommandQueue queue) {
        int[] sums = {1, 100};
        try (DataRegion region = queue.data(Var.of(sums).copy());
                DeviceBuffer most = queue.device().allocate(int.class, 3)) {
            sums[1] = -1;
            try (Gate gate = TestDevices.small() ? null : Gate.on(queue)) {
                for (int round = 0; round < 2; round++) {
                    Var values = Var.of(ints(3, 4 + round)).copyIn();
                    queue.launch(FOLD, Range.of(2), values, Var.of(sums).section(1, 1).present().reduce(Reduction.SUM));
                    queue.launch(FOLD, Range.of(2), values, Var.of(most).section(2, 1).reduce(Reduction.MAX));
                }
                assertInts(sums, 1, -1);
            }
            assertInts(Twins.onDevice(queue, most), 0, 0, 5);
        }
        assertInts(sums, 1, 115);
        refused(DataException.class,
                () -> queue.launch(FOLD, Range.of(1), ints(1), Var.of(ints(0)).present().reduce(Reduction.SUM)));
    }

    @OnEveryDevice
    void theResultMayBeAnElementOfTheInput(CommandQueue queue) {
        int[] values = {1, 2, 3};
        queue.launch(FOLD, Range.of(3), values, Var.of(values).section(1, 1).reduce(Reduction.SUM));
        assertInts(values, 1, 8, 3);
    }

    @OnEveryDevice
    void aReductionHasExactlyOneElementOfTheRightType(CommandQueue queue) {
        for (Var result : List.of(Var.of(new int[0]), Var.of(new int[2]), Var.of(new long[1]), Var.of(new byte[1]))) {
            refused(IllegalArgumentException.class,
                    () -> queue.launch(FOLD, Range.of(1), ints(1), result.reduce(Reduction.SUM)));
        }
    }

    @OnEveryDevice
    void twoReductionsIntoOneElementAreRefused(CommandQueue queue) {
        float[] results = new float[6];
        Object[] arguments = new Object[7];
        Arrays.setAll(arguments, i -> Var.of(results).section(i % 5, 1).reduce(Reduction.SUM));
        arguments[0] = new float[] {1};
        refused(IllegalArgumentException.class, () -> queue.launch(Element.FLOAT.reduce, Range.of(1), arguments));
        assertArrayEquals(new float[6], results);
    }

    @OnEveryDevice
    void bitOperatorsAreRefusedOnReals(CommandQueue queue) {
        for (Element element : Element.on(queue).stream().filter(Element::isReal).toList()) {
            for (Reduction operator : OPERATORS.subList(6, 9)) {
                refused(IllegalArgumentException.class, () -> {
                    Object[] arguments = new Object[7];
                    Arrays.setAll(arguments, i -> element.var(element.array(1, j -> 1)).reduce(operator));
                    arguments[0] = element.array(1, i -> 1);
                    queue.launch(element.reduce, Range.of(1), arguments);
                }, operator);
            }
        }
    }
}
