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
final class Reaper implements Runnable {
    /** Every reference that comes here is a {@link Runnable}. */
    static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();

    private static final long ROUND_MILLIS = 500;
    private static final Set<Watch> WATCHES = ConcurrentHashMap.newKeySet();

    /** Whether the thread was asked for in its current round. If so, it runs, and will run another. */
    private static volatile boolean wanted;
    private static volatile boolean runs;

    private final Thread exitHook = daemon("gangway-exit", new ExitHook());

    private Reaper() {
    }

    /** Runs {@code release} once {@code owner} is unreachable. */
    static Watch watch(Object owner, Runnable release) {
        // With no thread there is no queue either, so what waits here is quick to release.
        for (Reference<?> dead = runs ? null : QUEUE.poll(); dead != null; dead = runs ? null : QUEUE.poll()) {
            ((Runnable) dead).run();
        }
        Watch watch = new Watch(owner, release);
        WATCHES.add(watch);
        return watch;
    }

    /** Makes sure that the thread runs. Call it after making a queue or a buffer. */
    static void start() {
        if (!wanted) {
            startThread();
        }
        Log.wake();
    }

    /** A thread that inherits nothing from the application's. */
    static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(Reaper.class.getClassLoader());
        return thread;
    }

    private static synchronized void startThread() {
        if (!runs) {
            Reaper reaper = new Reaper();
            daemon("gangway-reaper", reaper).start();
            runs = true;
            reaper.setHook(true);
        }
        wanted = true;
    }

    private static synchronized boolean continues(Reaper reaper) {
        boolean wasWanted = wanted;
        // A caller that has seen the flag still set had made its resource by then, so the check below finds it.
        wanted = false;
        runs = wasWanted || Native.holdsResources();
        if (!runs) {
            reaper.setHook(false);
        }
        return runs;
    }

    private void setHook(boolean on) {
        try {
            if (on) {
                Runtime.getRuntime().addShutdownHook(exitHook);
            } else {
                Runtime.getRuntime().removeShutdownHook(exitHook);
            }
        } catch (IllegalStateException shuttingDown) {
            // The hooks have been started already.
        }
    }

    @Override
    public void run() {
        boolean goesOn = true;
        while (goesOn) {
            try {
                reapOneRound();
                Native.tidy();
                goesOn = continues(this);
            } catch (InterruptedException | RuntimeException | VirtualMachineError ignored) {
                // One failed release, or a full heap, must not leave all the others undone.
            }
        }
    }

    private static void reapOneRound() throws InterruptedException {
        long end = System.nanoTime() + ROUND_MILLIS * 1_000_000;
        for (long left = ROUND_MILLIS; left > 0; left = (end - System.nanoTime()) / 1_000_000) {
            Reference<?> dead = QUEUE.remove(left);
            if (dead != null) {
                ((Runnable) dead).run();
            }
        }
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
            if (WATCHES.remove(this)) {
                release.run();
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
