package dev.gangway;

import java.util.concurrent.atomic.AtomicLongArray;

/** How the tasks that reached a worker ended. Each seat has its own cache line, and one writer at a time. */
final class PoolOutcomes {
    static final int COMPLETED = 0;
    static final int FAILED = 1;
    static final int CANCELLED = 2;

    private static final int STRIDE = 16;

    private final AtomicLongArray counts;

    PoolOutcomes(int seats) {
        counts = new AtomicLongArray((seats + 1) * STRIDE);
    }

    void add(int seat, int outcome, int change) {
        int index = (seat + 1) * STRIDE + outcome;
        counts.setRelease(index, counts.getPlain(index) + change);
    }

    long sum(int outcome) {
        long sum = 0;
        for (int index = STRIDE + outcome; index < counts.length(); index += STRIDE) {
            sum += counts.get(index);
        }
        return sum;
    }
}
