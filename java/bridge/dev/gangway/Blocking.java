package dev.gangway;

import dev.gangway.Shared.HandleBits;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/**
 * Keeps virtual threads out of native calls that may wait, which would pin their carriers.
 *
 * <p>The thread parks, and a few helpers make all such calls. Where one would wait for a device it gives up instead,
 * and is made again when the device is ready, so no helper is held by a wait.
 */
final class Blocking {
    private static final Class<?> VIRTUAL_THREAD = virtualThreadClass();

    private Blocking() {
    }

    static boolean onVirtualThread() {
        return Thread.currentThread().getClass() == VIRTUAL_THREAD;
    }

    static void run(LongConsumer attempt) {
        call(errand -> {
            attempt.accept(errand);
            return 0;
        });
    }

    /** It waits through an interrupt, and keeps the flag: the call may be writing the caller's arrays. */
    static long call(LongUnaryOperator attempt) {
        long handle = Native.newErrand();
        try {
            return new Errand(Helpers.FOR_DEVICES, handle, attempt).await();
        } finally {
            Native.releaseErrand(handle);
        }
    }

    /** For a call that waits for a pool's tasks. It takes none of the usual helpers, which the tasks may need. */
    static void runOutOfTurn(Runnable call) {
        new Errand(Helpers.FOR_POOLS, HandleBits.NONE, none -> {
            call.run();
            return 0;
        }).await();
    }

    /** Native code throws checked exceptions too, which the public method has declared. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> T asItIs(Throwable failure) throws T {
        throw (T) failure;
    }

    private static Class<?> virtualThreadClass() {
        try {
            return Class.forName("java.lang.VirtualThread", false, null);
        } catch (ClassNotFoundException beforeJava19) {
            return null;
        }
    }

    /** One call. Once a helper has it, no full heap can lose its outcome or end the wait. */
    private static final class Errand extends Crew.Job implements Waiters.Waiter {
        private final Thread caller = Thread.currentThread();
        private final Crew crew;
        private final Long handle;
        private final LongUnaryOperator attempt;
        private boolean attempted;
        private boolean deferred;
        private long result;
        private Throwable failure;
        private volatile boolean done;
        private boolean interrupted;

        Errand(Crew crew, long handle, LongUnaryOperator attempt) {
            this.crew = crew;
            this.handle = handle;
            this.attempt = attempt;
        }

        long await() {
            crew.execute(this);
            persist();
            if (interrupted) {
                caller.interrupt();
            }
            if (failure != null) {
                // The helper's stack says nothing about who called.
                failure.fillInStackTrace();
                throw Blocking.<RuntimeException>asItIs(failure);
            }
            return result;
        }

        @Override
        public void resume() {
            attempted = false;
            crew.execute(this);
        }

        /** The caller waits, and a helper works. */
        @Override
        public void proceed() {
            if (Thread.currentThread() != caller) {
                help();
                return;
            }
            while (!done) {
                LockSupport.park(this);
                interrupted |= Thread.interrupted();
            }
        }

        private void help() {
            if (!attempted) {
                if (deferred) {
                    Waiters.remove(handle);
                }
                attempted = true;
                try {
                    result = attempt.applyAsLong(handle);
                } catch (Throwable e) {
                    failure = e;
                }
            }
            if (!done && failure == null && handle != HandleBits.NONE && Native.isDeferred(handle)) {
                deferred = true;
                Waiters.add(handle, this);
                Native.watchErrand(handle);
            } else {
                done = true;
                LockSupport.unpark(caller);
            }
        }
    }

    private static final class Helpers {
        /** They copy, build and compute. Long builds and kernels in place add threads, up to a limit. */
        static final Crew FOR_DEVICES = new Crew("gangway-blocking", Runtime.getRuntime().availableProcessors(), 256,
                100);
        static final Crew FOR_POOLS = new Crew("gangway-blocking", Integer.MAX_VALUE, Integer.MAX_VALUE, 0);
    }
}
