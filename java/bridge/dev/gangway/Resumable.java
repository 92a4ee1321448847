package dev.gangway;

import java.util.concurrent.locks.LockSupport;

/**
 * Work that others wait for, and that must therefore get done though the heap is full for a while.
 *
 * <p>Nearly any call can throw an {@link OutOfMemoryError}: the first use of a class, a lambda or a native method
 * allocates. So the work notes its progress in fields, and the handlers here do nothing but call it again. It is an
 * interface so that it has been loaded by the time it is needed.
 */
interface Resumable {
    long PAUSE_NANOS = 5_000_000;

    /** Does what is left of the work. */
    void proceed();

    /** Resumes until the work ends in any other way than a full heap. An interrupt keeps its flag. */
    default void persist() {
        for (boolean again = false;; again = true) {
            try {
                if (again) {
                    pause();
                }
                proceed();
                return;
            } catch (OutOfMemoryError passing) {
                // The code that filled the heap gets this error too, and lets go.
            }
        }
    }

    /** Resumes until the work returns, whatever it throws. It is for our own threads, which have no caller to tell. */
    default void survive() {
        for (boolean again = false;; again = true) {
            try {
                if (again) {
                    pause();
                }
                proceed();
                return;
            } catch (Throwable ignored) {
                // Ending the thread would strand all who depend on it.
            }
        }
    }

    static void pause() {
        boolean interrupted = Thread.interrupted();
        try {
            LockSupport.parkNanos(PAUSE_NANOS);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
