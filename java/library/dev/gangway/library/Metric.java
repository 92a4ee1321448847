package dev.gangway.library;

/** How near two vectors are. */
public enum Metric {
    /** Their dot product. The highest is best. */
    DOT,
    /** The cosine of their angle, or 0 if one is zero. The highest is best. */
    COSINE,
    /** Their distance. The lowest is best. */
    EUCLIDEAN
}
