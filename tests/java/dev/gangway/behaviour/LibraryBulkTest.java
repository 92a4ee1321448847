package dev.gangway.behaviour;

import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.library.Bulk;
import dev.gangway.library.Comparison;
import dev.gangway.library.Order;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The operations on whole arrays, against Java's own, on sections that are absent or present. */
class LibraryBulkTest {
    private static final int[] LENGTHS = {0, 1, TestDevices.size(67, 3), TestDevices.size(20_011, 150)};
    private static final double[] SPECIAL = {Double.NaN, -Double.NaN, 0.0, -0.0, Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY, 2, 2, 0.1};
    private static final int MARGIN = 3;

    /** Some numbers in the middle of an array. */
    private record Numbers(Object array, int length) {
        static Numbers of(Class<?> type, int length, IntFunction<Number> values) {
            Object array = Array.newInstance(type, length + 2 * MARGIN);
            for (int i = 0; i < length + 2 * MARGIN; i++) {
                Array.set(array, i, convert(type, values.apply(i)));
            }
            return new Numbers(array, length);
        }

        Var whole() {
            return array instanceof int[] ints ? Var.of(ints) : array instanceof long[] longs ? Var.of(longs)
                    : array instanceof float[] floats ? Var.of(floats) : Var.of((double[]) array);
        }

        Var section() {
            return whole().section(MARGIN, length);
        }

        List<Number> all() {
            return IntStream.range(0, length + 2 * MARGIN).mapToObj(i -> (Number) Array.get(array, i)).toList();
        }

        List<Number> inside() {
            return all().subList(MARGIN, MARGIN + length);
        }

        /** What the array should be with these numbers in its middle. */
        List<Number> with(Stream<Number> middle) {
            return Stream.of(all().stream().limit(MARGIN), middle, all().stream().skip(MARGIN + length))
                    .flatMap(part -> part).toList();
        }

        void use(CommandQueue queue, boolean isPresent, Runnable call) {
            DataRegion region = isPresent ? queue.data(whole().copy()) : queue.data();
            try (region) {
                call.run();
            }
        }
    }

    private static Number convert(Class<?> type, Number value) {
        return type == int.class ? (Number) value.intValue() : type == long.class ? (Number) value.longValue()
                : type == float.class ? (Number) value.floatValue() : (Number) value.doubleValue();
    }

    private static List<Class<?>> types(boolean withDoubles) {
        return List.<Class<?>>of(int.class, long.class, float.class, double.class).subList(0, withDoubles ? 4 : 3);
    }

    private static boolean isWhole(Number value) {
        return value instanceof Integer || value instanceof Long;
    }

    private static Numbers anything(Random random, Class<?> type, int length) {
        boolean isWhole = type == int.class || type == long.class;
        return Numbers.of(type, length, i -> random.nextInt(4) == 0 ? (Number) SPECIAL[random.nextInt(SPECIAL.length)]
                : isWhole ? (Number) (random.nextLong() >> random.nextInt(64)) : (Number) (random.nextGaussian() * 9));
    }

    private static Number combine(Class<?> type, Reduction operator, Number a, Number b) {
        long x = a.longValue();
        long y = b.longValue();
        return convert(type, switch (operator) {
            case SUM -> x + y;
            case PRODUCT -> x * y;
            case MIN -> Math.min(x, y);
            case MAX -> Math.max(x, y);
            case BIT_AND -> x & y;
            case BIT_OR -> x | y;
            case BIT_XOR -> x ^ y;
            case AND -> x != 0 && y != 0 ? 1 : 0;
            case OR -> x != 0 || y != 0 ? 1 : 0;
        });
    }

    @OnEveryDevice
    void reduceAndScanWithEveryOperator(CommandQueue queue) {
        Random random = new Random(8);
        for (Class<?> type : types(queue.device().supportsDoubles())) {
            boolean isWhole = type == int.class || type == long.class;
            for (Reduction operator : TestDevices.small() ? List.of(Reduction.SUM) : List.of(Reduction.values())) {
                if (!isWhole && operator.name().startsWith("BIT")) {
                    continue;
                }
                // Floats hold these sums and products exactly, in any order.
                Numbers data = Numbers.of(type, LENGTHS[3], i -> operator == Reduction.OR ? i / 9000
                        : isWhole ? random.nextLong() | 1 : operator == Reduction.PRODUCT ? random.nextInt(2) * 2 - 1
                        : random.nextInt(200) - 99L);
                Number[] running = data.inside().toArray(Number[]::new);
                boolean isLogical = operator == Reduction.AND || operator == Reduction.OR;
                running[0] = isLogical ? combine(type, operator, running[0], running[0]) : running[0];
                for (int i = 1; i < running.length; i++) {
                    running[i] = combine(type, operator, running[i - 1], running[i]);
                }
                List<Number> expected = data.with(Arrays.stream(running));
                data.use(queue, random.nextBoolean(), () -> {
                    assertEquals(running[running.length - 1], Bulk.reduce(queue, operator, data.section()));
                    Bulk.scan(queue, operator, data.section());
                });
                assertEquals(expected, data.all(), operator + " of " + type);
            }
        }
    }

    @OnEveryDevice
    void aScanGoesOnFromSlabToSlab(CommandQueue queue) {
        int slabs = TestDevices.size(3, 0) * Math.min(queue.device().computeUnits(), 16) << 18;
        int[] values = new Random(9).ints(slabs + 1301).toArray();
        int[] expected = values.clone();
        Arrays.parallelPrefix(expected, Integer::sum);
        Bulk.scan(queue, Reduction.SUM, Var.of(values));
        assertArrayEquals(expected, values);
    }

    @OnEveryDevice
    void noValuesOneValueAndNan(CommandQueue queue) {
        assertEquals(Integer.MAX_VALUE, Bulk.reduce(queue, Reduction.MIN, Var.of(new int[0])));
        assertEquals(1f, Bulk.reduce(queue, Reduction.PRODUCT, Var.of(new float[0])));
        assertEquals(5L, Bulk.reduce(queue, Reduction.SUM, Var.of(new long[] {5})));
        Bulk.scan(queue, Reduction.SUM, Var.of(new int[0]));
        float[] values = {2, Float.NaN, 1, Float.NEGATIVE_INFINITY};
        assertEquals(Float.NaN, Bulk.reduce(queue, Reduction.SUM, Var.of(values)));
        Bulk.scan(queue, Reduction.MIN, Var.of(values));
        assertArrayEquals(new float[] {2, 2, 1, Float.NEGATIVE_INFINITY}, values);
    }

    @OnEveryDevice
    void sortIsStableAndHasJavasOrder(CommandQueue queue) {
        Random random = new Random(10);
        for (Class<?> type : types(true)) {
            for (int length : TestDevices.small() ? new int[] {type == int.class ? 150 : 3} : LENGTHS) {
                Order order = Order.values()[random.nextInt(2)];
                Numbers keys = anything(random, type, length);
                Numbers values = Numbers.of(types(true).get(random.nextInt(4)), length, i -> i);
                List<Number> old = keys.inside();
                Comparator<Number> ascending = (a, b) -> isWhole(a) ? Long.compare(a.longValue(), b.longValue())
                        : Double.compare(a.doubleValue(), b.doubleValue());
                List<Integer> places = IntStream.range(0, length).boxed().sorted(Comparator.comparing(old::get,
                        order == Order.ASCENDING ? ascending : ascending.reversed())).toList();
                List<Number> sorted = keys.with(places.stream().map(old::get));
                List<Number> moved = values.with(places.stream().map(values.inside()::get));
                Numbers alone = Numbers.of(type, length, keys.all()::get);
                keys.use(queue, random.nextBoolean(), () -> Bulk.sort(queue, order, keys.section(), values.section()));
                Bulk.sort(queue, order, alone.section());
                assertEquals(List.of(sorted, moved, sorted), List.of(keys.all(), values.all(), alone.all()));
            }
        }
    }

    private static boolean holds(Number value, Comparison test, Number bound) {
        double x = value.doubleValue();
        double y = bound.doubleValue();
        if (Double.isNaN(x) || Double.isNaN(y)) {
            return test == Comparison.NOT_EQUAL;
        }
        int sign = x != y || Double.isInfinite(x) ? Double.compare(x, y) : exact(value).compareTo(exact(bound));
        return switch (test) {
            case LESS -> sign < 0;
            case LESS_OR_EQUAL -> sign <= 0;
            case EQUAL -> sign == 0;
            case NOT_EQUAL -> sign != 0;
            case GREATER_OR_EQUAL -> sign >= 0;
            case GREATER -> sign > 0;
        };
    }

    private static BigDecimal exact(Number value) {
        return isWhole(value) ? new BigDecimal(value.longValue()) : new BigDecimal(value.doubleValue());
    }

    @OnEveryDevice
    void selectComparesExactly(CommandQueue queue) {
        Random random = new Random(11);
        List<Number> bounds = List.of(2, 2.5, -0.0, 0.1, 0.1f, Double.NaN, Double.POSITIVE_INFINITY, -1e30,
                Long.MAX_VALUE, Long.MAX_VALUE - 1, 0x1p63, Integer.MIN_VALUE);
        for (int round = 0; round < TestDevices.size(288, 8); round++) {
            int length = LENGTHS[round % 29 == 0 ? 3 : Math.min(2, random.nextInt(9))];
            Numbers values = anything(random, types(true).get(round % 4), length);
            Comparison test = Comparison.values()[round / 4 % 6];
            Number bound = bounds.get(round / 24);
            List<Number> all = values.inside();
            int[] passing = IntStream.range(0, length).filter(i -> holds(all.get(i), test, bound)).toArray();
            int[] indices = Ints.filled(passing.length + 2, -7);
            int[] expected = indices.clone();
            System.arraycopy(passing, 0, expected, 0, passing.length);
            values.use(queue, random.nextBoolean(), () -> assertEquals(passing.length,
                    Bulk.select(queue, values.section(), test, bound, Var.of(indices)), test + " " + bound));
            assertArrayEquals(expected, indices, test + " " + bound);
        }
    }

    @OnEveryDevice
    void histogram(CommandQueue queue) {
        assumeTrue(queue.device().supportsDoubles(), "the device has no doubles");
        Random random = new Random(12);
        for (Class<?> type : types(true)) {
            for (int length : LENGTHS) {
                Numbers values = Numbers.of(type, length, i -> i % 9 == 0 ? SPECIAL[i / 9 % 9] : i % 240 / 2.0 - 10);
                int[] expected = new int[100];
                values.inside().stream().mapToDouble(Number::doubleValue).filter(value -> value >= 0 && value < 100)
                        .forEach(value -> expected[(int) value]++);
                int[] counts = Ints.filled(100, 7);
                values.use(queue, random.nextBoolean(),
                        () -> Bulk.histogram(queue, values.section(), 0, 100, Var.of(counts)));
                assertArrayEquals(expected, counts);
            }
        }
    }

    @OnEveryDevice
    void badInputIsRefusedAndChangesNothing(CommandQueue queue) {
        int[] ints = {3, 1, 2};
        Var all = Var.of(ints);
        Var floats = Var.of(new float[4]);
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        refused(bad, () -> Bulk.reduce(queue, Reduction.BIT_OR, floats), "integers");
        refused(bad, () -> Bulk.scan(queue, Reduction.SUM, Var.of(new short[2])), "int or long or float or double");
        refused(bad, () -> Bulk.sort(queue, Order.ASCENDING, all, floats), "3 keys, but 4 values");
        refused(bad, () -> Bulk.sort(queue, Order.ASCENDING, all.section(0, 2), all.section(1, 2)), "overlaps");
        refused(bad, () -> Bulk.select(queue, floats, Comparison.EQUAL, 0, all), "room for 3");
        refused(bad, () -> Bulk.select(queue, all, Comparison.EQUAL, 0, all), "overlaps");
        refused(bad, () -> Bulk.select(queue, all, Comparison.EQUAL, 0, floats), "must hold int");
        refused(bad, () -> Bulk.histogram(queue, floats, 1, 1, all), "below");
        refused(bad, () -> Bulk.histogram(queue, floats, 0, Double.NaN, all), "finite");
        refused(bad, () -> Bulk.histogram(queue, floats, 0, 1, all.section(0, 0)), "needs a bin");
        assertArrayEquals(new int[] {3, 1, 2}, ints);
    }
}
