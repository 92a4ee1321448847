package dev.gangway;

/**
 * How much Gangway logs: a record passes if its level is at or before the set one. The constants are those of JCuda's
 * {@code LogLevel}.
 */
public enum LogLevel {
    /** Nothing. */
    LOG_QUIET,
    /** Failures that no caller is waiting for. */
    LOG_ERROR,
    /** Skipped drivers, fall-backs and leaks. */
    LOG_WARNING,
    /** Chosen devices and builds. */
    LOG_INFO,
    /** Mappings, transfers and changes of specialization. */
    LOG_DEBUG,
    /** Every call. */
    LOG_TRACE,
    /** Every value that crosses the bridge. */
    LOG_DEBUGTRACE;

    /**
     * Converts a constant of another enum, by its name.
     *
     * @param other a constant of any enum
     * @return the constant of the same name, letter case and underscores aside
     * @throws IllegalArgumentException if there is none
     */
    public static LogLevel from(Enum<?> other) {
        return Enums.from(LogLevel.class, other);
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
