package dev.gangway;

/**
 * What a pool does with a task's queue before the task's future completes. The constants are those of
 * JogAmp's {@code CLCommandQueuePool.FinishAction}.
 */
public enum FinishAction {
    /** The task's commands are enqueued, and perhaps not started. */
    DO_NOTHING,
    /** They are started, and will complete with no further call. */
    FLUSH,
    /** They are complete; if one failed, so does the future. */
    FINISH;

    /**
     * Converts a constant of another enum, by its name.
     *
     * @param other a constant of any enum
     * @return the constant of the same name, letter case and underscores aside
     * @throws IllegalArgumentException if there is none
     */
    public static FinishAction from(Enum<?> other) {
        return Enums.from(FinishAction.class, other);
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
