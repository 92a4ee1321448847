package dev.gangway;

import java.util.Objects;

/** The codes of the six element types. */
final class Elements {
    static final int BYTE = 0;
    static final int SHORT = 1;
    static final int INT = 2;
    static final int LONG = 3;
    static final int FLOAT = 4;
    static final int DOUBLE = 5;

    private static final Class<?>[] TYPES = {byte.class, short.class, int.class, long.class, float.class, double.class};
    private static final int[] BYTES = {1, 2, 4, 8, 4, 8};

    private Elements() {
    }

    static int code(Class<?> type) {
        Objects.requireNonNull(type, "elementType");
        for (int code = 0; code < TYPES.length; code++) {
            if (TYPES[code] == type) {
                return code;
            }
        }
        throw new IllegalArgumentException(type.getTypeName()
                + " is not an element type; use byte.class, short.class, int.class, long.class, float.class or"
                + " double.class");
    }

    static Class<?> type(int code) {
        return TYPES[code];
    }

    static int bytes(int code) {
        return BYTES[code];
    }
}
