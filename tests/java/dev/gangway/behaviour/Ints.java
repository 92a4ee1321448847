package dev.gangway.behaviour;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Short ways to make and check integer arrays. */
final class Ints {
    private Ints() {
    }

    static int[] ints(int... values) {
        return values;
    }

    /** 0, 1, 2 and so on. */
    static int[] count(int length) {
        return IntStream.range(0, length).toArray();
    }

    static int[] filled(int length, int value) {
        int[] values = new int[length];
        Arrays.fill(values, value);
        return values;
    }

    static void assertInts(int[] actual, int... expected) {
        assertEquals(Arrays.toString(expected), Arrays.toString(actual));
    }
}
