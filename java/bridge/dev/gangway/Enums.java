package dev.gangway;

import java.util.Objects;

/** Hands enums of any class to Rust. */
final class Enums {
    /** The values are of a JDK class, so that an entry on a longer-lived enum keeps none of our classes alive. */
    private static final ClassValue<Long> HANDLES = new ClassValue<>() {
        @Override
        protected Long computeValue(Class<?> type) {
            Object[] constants = type.getEnumConstants();
            if (constants == null) {
                throw new IllegalArgumentException(type.getTypeName() + " is not an enum");
            }
            String[] names = new String[constants.length];
            for (int i = 0; i < names.length; i++) {
                names[i] = ((Enum<?>) constants[i]).name();
            }
            long handle = Native.userEnum(ownName(type), names);
            Release.when(type, Release.Kind.ENUM, handle);
            return handle;
        }
    };

    private Enums() {
    }

    /** An obfuscator drops the record of a class's nesting, which makes its simple name {@code Outer$Shape}. */
    private static String ownName(Class<?> type) {
        return type.getSimpleName().replaceFirst("^.+\\$\\d*(?=\\D)", "");
    }

    static <E extends Enum<E>> E from(Class<E> own, Enum<?> other) {
        NativeLibrary.ensureLoaded();
        return own.cast(Native.enumFrom(own, Objects.requireNonNull(other, "other")));
    }

    static <E extends Enum<E>> E to(Enum<?> own, Class<E> type) {
        NativeLibrary.ensureLoaded();
        return Objects.requireNonNull(type, "type").cast(Native.enumTo(own, type));
    }

    /**
     * The handle by which Rust knows the names of this enum's constants, so that only an ordinal need cross. The caller
     * keeps the class reachable while it uses the handle.
     */
    static long handle(Class<?> type) {
        return HANDLES.get(type);
    }
}
