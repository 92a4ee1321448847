package dev.gangway;

import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** Moves native calls that may wait off virtual threads, whose carriers they would pin. */
final class Blocking {
    private static final Class<?> VIRTUAL_THREAD = virtualThreadClass();

    private Blocking() {
    }

    static boolean onVirtualThread() {
        return Thread.currentThread().getClass() == VIRTUAL_THREAD;
    }

    static void run(Runnable call) {
        call(returningZero(call));
    }

    /** It waits through an interrupt, and keeps the flag: the call may be writing the caller's arrays. */
    static long call(LongSupplier call) {
        if (!onVirtualThread()) {
            return call.getAsLong();
        }
        Helpers.TURNS.acquireUninterruptibly();
        try {
            return new Errand(call).await();
        } finally {
            Helpers.TURNS.release();
        }
    }

    /** For a call that waits for a pool's tasks. It takes no turn, because they may be waiting for one. */
    static void runOutOfTurn(Runnable call) {
        new Errand(returningZero(call)).await();
    }

    private static LongSupplier returningZero(Runnable call) {
        return () -> {
            call.run();
            return 0;
        };
    }

    private static Class<?> virtualThreadClass() {
        try {
            return Class.forName("java.lang.VirtualThread", false, null);
        } catch (ClassNotFoundException beforeJava19) {
            return null;
        }
    }

    /** One call on a helper thread. Once that has it, no full heap can lose its outcome or end the wait. */
    private static final class Errand implements Runnable, Resumable {
        private final Thread caller = Thread.currentThread();
        private final LongSupplier call;
        private long result;
        private Throwable failure;
        private volatile boolean done;
        private boolean interrupted;

        Errand(LongSupplier call) {
            this.call = call;
        }

        long await() {
            Helpers.THREADS.execute(this);
            persist();
            if (interrupted) {
                caller.interrupt();
            }
            if (failure != null) {
                // The helper's stack says nothing about who called.
                failure.fillInStackTrace();
                throw Failures.unchecked(failure);
            }
            return result;
        }

        @Override
        public void run() {
            try {
                result = call.getAsLong();
            } catch (Throwable e) {
                failure = e;
            }
            done = true;
            persist();
        }

        /** The caller waits, and the helper wakes it. */
        @Override
        public void proceed() {
            if (Thread.currentThread() != caller) {
                LockSupport.unpark(caller);
            }
            while (!done) {
                LockSupport.park(this);
                interrupted |= Thread.interrupted();
            }
        }
    }

    private static final class Helpers {
        /** Further calls wait their turn. That cannot deadlock, because no native call waits for a later one. */
        static final Semaphore TURNS = new Semaphore(256, true);
        /** It has no queue, in which a call could be stranded by a thread that an error ends. */
        static final Executor THREADS = new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS,
                new SynchronousQueue<>(), work -> Attendant.daemon("gangway-blocking", work));
    }
}
