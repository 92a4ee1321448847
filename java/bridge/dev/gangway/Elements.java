package dev.gangway;

import dev.gangway.Shared.Element;
import java.util.Objects;

/** The class and the size of each {@link Element}. */
final class Elements {
    private Elements() {
    }

    static int code(Class<?> type) {
        Objects.requireNonNull(type, "elementType");
        for (int code = 0; code <= Element.DOUBLE; code++) {
            if (type(code) == type) {
                return code;
            }
        }
        throw new IllegalArgumentException(type.getTypeName()
                + " is not an element type; use byte.class, short.class, int.class, long.class, float.class or"
                + " double.class");
    }

    static Class<?> type(int code) {
        return switch (code) {
            case Element.BYTE -> byte.class;
            case Element.SHORT -> short.class;
            case Element.INT -> int.class;
            case Element.LONG -> long.class;
            case Element.FLOAT -> float.class;
            case Element.DOUBLE -> double.class;
            default -> throw new AssertionError(code);
        };
    }

    static int bytes(int code) {
        return switch (code) {
            case Element.BYTE -> Byte.BYTES;
            case Element.SHORT -> Short.BYTES;
            case Element.INT, Element.FLOAT -> Integer.BYTES;
            case Element.LONG, Element.DOUBLE -> Long.BYTES;
            default -> throw new AssertionError(code);
        };
    }
}
