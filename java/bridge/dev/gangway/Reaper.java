package dev.gangway;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Releases what has become unreachable, and does the runtime's housekeeping.
 *
 * <p>A {@code Cleaner} would keep our class loader alive for as long as a static field holds a {@link Kernel}. This
 * thread, and the shutdown hook with it, exist only while the runtime holds a queue or some memory.
 */
final class Reaper extends Attendant {
    /** Every reference that comes here is a {@link Runnable}. */
    static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();

    private static final long ROUND_MILLIS = 500;
    private static final Set<Watch> WATCHES = ConcurrentHashMap.newKeySet();
    private static final Reaper THREAD = new Reaper();

    private final ShutdownHook exitHook = new ShutdownHook(new ExitHook(), true);
    /** A release that has been taken from the queue, and not done yet. */
    private Reference<?> dead;

    private Reaper() {
        super("gangway-reaper");
    }

    /** Runs {@code release} once {@code owner} is unreachable, and again if it throws an {@link OutOfMemoryError}. */
    static Watch watch(Object owner, Runnable release) {
        // With no thread there is no queue either, so what waits here is quick to release.
        for (Reference<?> waiting; !THREAD.runs() && (waiting = QUEUE.poll()) != null;) {
            ((Runnable) waiting).run();
        }
        Watch watch = new Watch(owner, release);
        WATCHES.add(watch);
        return watch;
    }

    /** Makes sure that the thread runs, and the log's too. Call it after making a queue or a buffer. */
    static void start() {
        THREAD.wake();
        Log.wake();
    }

    @Override
    void attach(boolean starting) {
        exitHook.add();
    }

    @Override
    void detach() {
        exitHook.remove();
    }

    @Override
    void round() throws InterruptedException {
        long end = System.nanoTime() + ROUND_MILLIS * 1_000_000;
        for (long left = ROUND_MILLIS; left > 0; left = (end - System.nanoTime()) / 1_000_000) {
            dead = dead != null ? dead : QUEUE.remove(left);
            try {
                if (dead != null) {
                    ((Runnable) dead).run();
                }
            } catch (OutOfMemoryError passing) {
                throw passing;
            } catch (RuntimeException | Error ignored) {
                // One release that cannot be done must not leave all the others undone.
            }
            dead = null;
        }
        Native.tidy();
    }

    /** A pending release. */
    static final class Watch extends PhantomReference<Object> implements Runnable {
        private final Runnable release;

        private Watch(Object owner, Runnable release) {
            super(owner, QUEUE);
            this.release = release;
        }

        /** For an owner that has been closed. */
        void cancel() {
            WATCHES.remove(this);
            clear();
        }

        @Override
        public void run() {
            if (WATCHES.contains(this)) {
                release.run();
                WATCHES.remove(this);
            }
        }
    }

    /** A driver that is still compiling when the process exits would crash it. */
    private static final class ExitHook implements Runnable {
        @Override
        public void run() {
            Native.stopForExit();
        }
    }
}
