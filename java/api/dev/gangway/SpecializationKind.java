package dev.gangway;

/**
 * Which bodies of a {@link Kernel} have run on a device. It only moves forward. The constants are those of Truffle's
 * {@code SpecializationData.SpecializationKind}.
 */
public enum SpecializationKind {
    /** Nothing has run. */
    UNINITIALIZED,
    /** Every launch ran the same variant. */
    SPECIALIZED,
    /** Several variants have run. */
    POLYMORPHIC,
    /** The general body has run. No further variant is built, and those that exist stay in use. */
    GENERIC;

    /**
     * Converts a constant of another enum, by its name.
     *
     * @param other a constant of any enum
     * @return the constant of the same name, letter case and underscores aside
     * @throws IllegalArgumentException if there is none
     */
    public static SpecializationKind from(Enum<?> other) {
        return Enums.from(SpecializationKind.class, other);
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
