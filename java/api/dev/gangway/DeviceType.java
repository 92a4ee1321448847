package dev.gangway;

/** Which devices a caller wants. The constants are those of jMonkeyEngine's {@code Device.DeviceType}. */
public enum DeviceType {
    /** The best device, or the one that {@code gangway.device} or {@code GANGWAY_DEVICE} names. */
    DEFAULT,
    /** The host device, and OpenCL devices that run on the CPU. */
    CPU,
    /** Discrete and integrated GPUs. */
    GPU,
    /** Dedicated accelerators, in the original's spelling. */
    ACCELEARTOR,
    /** Every device. */
    ALL;

    /** {@link #ACCELEARTOR}, spelled as usual. */
    public static final DeviceType ACCELERATOR = ACCELEARTOR;

    /**
     * Converts a constant of another enum, by its name.
     *
     * @param other a constant of any enum
     * @return the constant of the same name, letter case and underscores aside
     * @throws IllegalArgumentException if there is none
     */
    public static DeviceType from(Enum<?> other) {
        return Enums.from(DeviceType.class, other);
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
