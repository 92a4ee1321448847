package dev.gangway.enums;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Every shape in both directions, through each version of jni, with and without the JDK's private fields. */
@ParameterizedClass
@CsvSource({
    "JNI_21, strict", "JNI_22, strict", "JNI_22_UNOWNED, strict", "JNI_21, no_fields", "JNI_22, no_fields"
})
class CrossingTest {
    private static final Map<Color, String> RUST_NAMES =
            Map.of(Color.RED, "Red", Color.DARK_GREEN, "DarkGreen", Color.BLUE, "Blue");
    private static final Map<List<String>, Class<?>> WIDE = new ConcurrentHashMap<>();

    @Parameter(0)
    private Via via;
    @Parameter(1)
    private String binding;

    private Object call(String operation, Object argument) {
        return via.call("Color " + binding + " " + operation, Color.class, argument);
    }

    private String failure(Class<? extends Throwable> expected, String operation, Object argument) {
        return via.failure(expected, "Color " + binding + " " + operation, Color.class, argument);
    }

    private String expectedFields() {
        return binding.equals("strict") ? "(true, true)" : "(false, false)";
    }

    @Test
    void takesThePathUnderTest() {
        assertEquals(expectedFields(), call("uses_fields", null));
    }

    @Test
    void constantsCrossByName() {
        RUST_NAMES.forEach((constant, variant) -> {
            for (String read : List.of("read", "read_nullable", "read_unchecked")) {
                assertEquals(variant, call(read, constant));
            }
            assertSame(constant, call("constant " + variant, null));
            assertSame(constant, call("nullable_constant " + variant, null));
        });
    }

    @Test
    void ordinalsAreThoseOfJava() {
        String none = "dev.gangway.enums.Color has no constant with the ordinal ";
        assertEquals(none + "-1; Blue; Red; DarkGreen; " + none + "3", call("read_ordinals", null));
    }

    @Test
    void nullCrossesOnlyWhereItIsAllowed() {
        assertEquals("None", call("read_nullable", null));
        assertNull(call("nullable_constant", null));
        assertEquals("expected a constant for Color, but got null", failure(NullPointerException.class, "read", null));
        for (String read : List.of("read_unchecked", "read_array", "read_set", "read_set_unchecked")) {
            failure(NullPointerException.class, read, null);
        }
    }

    @Test
    void anObjectOfAnotherClassIsRefused() {
        for (Object other : List.of(TimeUnit.NANOSECONDS, TimeUnit.DAYS, "RED", 1, new int[1], Color.class)) {
            for (String read : List.of("read", "read_nullable")) {
                assertEquals("expected a dev.gangway.enums.Color, but got a " + other.getClass().getName(),
                        failure(IllegalArgumentException.class, read, other));
            }
        }
    }

    @Test
    void arraysKeepTheirOrder() {
        Color[] colors = {Color.RED, Color.BLUE, Color.RED, Color.DARK_GREEN};
        assertEquals("[Red, Blue, Red, DarkGreen]", call("read_array", colors));
        assertEquals("[Red, Blue, Red, DarkGreen]", call("read_array", Arrays.copyOf(colors, 4, Object[].class)));
        assertArrayEquals(colors, (Color[]) call("new_array Red Blue Red DarkGreen", null));
        assertEquals("[]", call("read_array", new Color[0]));
        assertEquals(0, ((Color[]) call("new_array", null)).length);
    }

    @Test
    void aBadArrayIsRefusedWithTheIndex() {
        assertEquals("element 1: expected a constant for Color, but got null",
                failure(NullPointerException.class, "read_array", new Color[] {Color.RED, null}));
        assertEquals("element 1: expected a dev.gangway.enums.Color, but got a java.util.concurrent.TimeUnit",
                failure(IllegalArgumentException.class, "read_array", new Object[] {Color.RED, TimeUnit.NANOSECONDS}));
        assertEquals("expected an array of dev.gangway.enums.Color, but got a [I",
                failure(IllegalArgumentException.class, "read_array", new int[3]));
    }

    @Test
    void anyKindOfSetIsRead() {
        EnumSet<Color> colors = EnumSet.of(Color.BLUE, Color.DARK_GREEN);
        for (Set<Color> set : List.of(colors, new HashSet<>(colors), Set.copyOf(colors),
                Collections.unmodifiableSet(colors))) {
            assertEquals("[DarkGreen, Blue]", call("read_set", set));
        }
        assertEquals("[DarkGreen, Blue]", call("read_set_unchecked", colors));
        assertEquals("[]", call("read_set", Set.of()));
        assertEquals(colors, assertInstanceOf(EnumSet.class, call("new_set Blue DarkGreen", null)));
    }

    @Test
    void aBadSetIsRefused() {
        assertEquals("in the set: expected a dev.gangway.enums.Color, but got a java.util.concurrent.TimeUnit",
                failure(IllegalArgumentException.class, "read_set", EnumSet.of(TimeUnit.NANOSECONDS)));
        failure(IllegalArgumentException.class, "read_set", EnumSet.of(Character.UnicodeScript.COMMON));
        failure(NullPointerException.class, "read_set", Collections.singleton(null));
        assertEquals("expected a java.util.Set, but got a java.util.ArrayList",
                failure(IllegalArgumentException.class, "read_set", new ArrayList<>(List.of(Color.RED))));
    }

    @Test
    void anExceptionFromASetGoesOnUnchanged() {
        assertEquals("its own", failure(ArithmeticException.class, "read_set", new ArraySet(null)));
    }

    @Test
    void wideSetsAgreeWithJava() {
        for (int size : new int[] {64, 130}) {
            List<String> names = IntStream.range(0, size).mapToObj(i -> "C" + i).toList();
            List<String> shuffled = new ArrayList<>(names);
            Random random = new Random(size);
            Collections.shuffle(shuffled, random);
            for (List<String> order : List.of(names, shuffled)) {
                Class<?> type = WIDE.computeIfAbsent(order, key -> Generated.color(String.join(", ", key)));
                String prefix = "Wide" + size + " " + binding + " ";
                assertEquals(expectedFields(), via.call(prefix + "uses_fields", type, null));
                for (double density : new double[] {0, 0.05, 0.5, 1}) {
                    checkSet(prefix, type, names.stream().filter(name -> random.nextDouble() < density).toList());
                }
            }
        }
    }

    private void checkSet(String prefix, Class<?> type, List<String> members) {
        Set<Enum<?>> expected = new HashSet<>();
        members.forEach(name -> expected.add(Generated.constant(type, name)));
        Object set = assertInstanceOf(EnumSet.class,
                via.call(prefix + "new_set " + String.join(" ", members), type, null));
        assertEquals(expected, set);
        assertEquals(members.toString(), via.call(prefix + "read_set", type, set));
        assertEquals(members.toString(), via.call(prefix + "read_set_unchecked", type, set));
        assertEquals(members.toString(), via.call(prefix + "read_set", type, expected));
    }

    /** A set whose {@code toArray} gives these members, repeats and all, or throws if they are null. */
    static final class ArraySet extends AbstractSet<Object> {
        private final Object[] members;

        ArraySet(Object[] members) {
            this.members = members;
        }

        @Override
        public Iterator<Object> iterator() {
            return Arrays.asList(members).iterator();
        }

        @Override
        public int size() {
            if (members == null) {
                throw new ArithmeticException("its own");
            }
            return members.length;
        }
    }
}
