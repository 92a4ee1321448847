package dev.gangway;

/** How {@link Var#reduce} combines accumulators. The order in which it does is unspecified. */
public enum Reduction {
    /** Adds. Integers wrap around. */
    SUM,
    /** Multiplies. Integers wrap around. */
    PRODUCT,
    /** Takes the smallest, ignoring NaN. */
    MIN,
    /** Takes the largest, ignoring NaN. */
    MAX,
    /** Bitwise and, for integers only. */
    BIT_AND,
    /** Bitwise or, for integers only. */
    BIT_OR,
    /** Bitwise exclusive or, for integers only. */
    BIT_XOR,
    /** 1 if no value is zero, else 0. */
    AND,
    /** 1 if any value is not zero, else 0. */
    OR
}
