package search;

/** Its order differs from the Rust enum's: constants are matched by name, and the build checks them. */
public enum Metric { EUCLIDEAN, MANHATTAN, DOT }
