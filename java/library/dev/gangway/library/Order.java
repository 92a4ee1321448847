package dev.gangway.library;

/** Which keys come first. */
public enum Order {
    /** The lowest, as in {@code Arrays.sort}: -0 is below 0, and NaN is above everything. */
    ASCENDING,
    /** The highest. */
    DESCENDING
}
