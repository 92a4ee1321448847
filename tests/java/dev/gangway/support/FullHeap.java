package dev.gangway.support;

import java.util.concurrent.locks.LockSupport;

/** Fills a child JVM's heap to the last byte, for a while. Once it has been made, it allocates nothing of its own. */
public final class FullHeap {
    private final Thread emptier = new Thread(this::empty);
    private final long millis;
    private volatile Object[] filling;
    private volatile boolean full;

    public FullHeap(long millis) {
        this.millis = millis;
        LockSupport.parkNanos(1);
        emptier.setDaemon(true);
        emptier.start();
    }

    /** A JVM that is quick to fill. */
    public static ChildJvm child() {
        return new ChildJvm().options("-Xmx16m", "-XX:-UseTLAB").timeout(40);
    }

    /** Returns when no object fits any more. Another thread empties the heap after the time that was given. */
    public void fill() {
        for (int length = 1 << 16; length > 0; length /= 16) {
            try {
                while (true) {
                    Object[] more = new Object[length];
                    more[0] = filling;
                    filling = more;
                }
            } catch (OutOfMemoryError expected) {
                // A smaller one may still fit.
            }
        }
        full = true;
    }

    public void awaitFull() {
        while (!full) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    public void awaitEmptied() throws InterruptedException {
        emptier.join();
    }

    private void empty() {
        awaitFull();
        for (long left = millis; left > 0; left--) {
            LockSupport.parkNanos(1_000_000);
        }
        filling = null;
    }
}
