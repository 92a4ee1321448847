package dev.gangway.bench;

import java.io.Serializable;

/**
 * What a row measured. Times are medians, in nanoseconds for one operation.
 *
 * @param lowest the least of the speedups that single rounds gave
 * @param worstCase the case that the figures are of; empty if the row has only one
 */
record Outcome(String name, String work, String worstCase, String peer, double nanos, double peerNanos, double lowest,
        double highest, double target) implements Serializable {
    double speedup() {
        return peerNanos / nanos;
    }

    boolean missed() {
        return speedup() < target;
    }
}
