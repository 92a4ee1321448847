package dev.gangway;

import java.util.concurrent.CompletionException;

/** Lets every step of a clean-up run, and then throws the first failure with the others suppressed. */
final class Failures {
    private Throwable first;

    void attempt(AutoCloseable step) {
        try {
            step.close();
        } catch (Throwable e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            if (first == null) {
                first = e;
            } else if (first != e) {
                first.addSuppressed(e);
            }
        }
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
