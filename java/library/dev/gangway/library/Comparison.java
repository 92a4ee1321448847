package dev.gangway.library;

/** How a value must compare with a bound. Only {@link #NOT_EQUAL} holds for NaN. */
public enum Comparison {
    /** {@code value < bound}. */
    LESS,
    /** {@code value <= bound}. */
    LESS_OR_EQUAL,
    /** {@code value == bound}. */
    EQUAL,
    /** {@code value != bound}. */
    NOT_EQUAL,
    /** {@code value >= bound}. */
    GREATER_OR_EQUAL,
    /** {@code value > bound}. */
    GREATER
}
