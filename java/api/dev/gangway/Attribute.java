package dev.gangway;

/**
 * One property of a {@link Var}. The constants are those of the Omni OpenACC compiler's {@code ACCvar.Attribute}. The
 * shorthands of {@code Var} make the sets that have a meaning.
 */
public enum Attribute {
    /** The data must be mapped already. */
    isPresent,
    /** Data that is mapped already is used as it is, and is no error. */
    isPresentOr,
    /** Maps the data. */
    create,
    /** Unmaps the data without copying it back. */
    delete,
    /** Copies to the device. */
    copyHostToDevice,
    /** Copies from the device. */
    copyDeviceToHost,
    /** Each work-group gets its own copy of the Java values. */
    isFirstprivate,
    /** Each work-group gets scratch of this length. */
    isPrivate,
    /** Each work-group gets the device's values in its fast memory. */
    isCache,
    /** Asks for the device storage behind mapped data. */
    isUseDevice,
    /** The kernel's accumulators are combined into the data. */
    isReduction,
    /** The data is device storage already. */
    isDeviceptr;

    /**
     * Converts a constant of another enum, by its name.
     *
     * @param other a constant of any enum
     * @return the constant of the same name, letter case and underscores aside
     * @throws IllegalArgumentException if there is none
     */
    public static Attribute from(Enum<?> other) {
        return Enums.from(Attribute.class, other);
    }

    /**
     * Converts this constant to another enum, by its name.
     *
     * @param <E> the other enum
     * @param type its class
     * @return its constant of the same name, letter case and underscores aside
     * @throws IllegalArgumentException if there is none
     */
    public <E extends Enum<E>> E to(Class<E> type) {
        return Enums.to(this, type);
    }
}
