package dev.gangway;

import java.util.concurrent.CompletionException;

/** Lets every step of a clean-up run, and then throws the first failure with the others suppressed. */
final class Failures {
    private Throwable first;

    void attempt(AutoCloseable step) {
        try {
            step.close();
        } catch (Throwable e) {
            add(e);
        }
    }

    private void add(Throwable failure) {
        try {
            first = join(first, failure);
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
        } catch (OutOfMemoryError ignored) {
            // The caller still gets the first.
        }
    }

    /** Adds a failure that came about before those that have been added. */
    void addFirst(Throwable failure) {
        first = first == null ? failure : join(failure, first);
    }

    /** {@code first} with {@code later} suppressed, or {@code later} if {@code first} is null. */
    static Throwable join(Throwable first, Throwable later) {
        if (first == null) {
            return later;
        }
        // When the heap is full, the JVM throws the same error again and again.
        if (first != later) {
            first.addSuppressed(later);
        }
        return first;
    }

    void rethrow() {
        if (first != null) {
            throw unchecked(first);
        }
    }

    /** The exception itself if it is unchecked, or else a wrapper. An {@link Error} is thrown at once. */
    static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException runtime ? runtime : new CompletionException(failure);
    }
}
