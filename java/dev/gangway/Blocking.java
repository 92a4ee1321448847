package dev.gangway;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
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
        call(() -> {
            call.run();
            return 0;
        });
    }

    /** It waits through an interrupt, and keeps the flag: the call may be writing the caller's arrays. */
    static long call(LongSupplier call) {
        if (!onVirtualThread()) {
            return call.getAsLong();
        }
        CompletableFuture<Object> outcome = new CompletableFuture<>();
        Helpers.POOL.execute(() -> {
            try {
                outcome.complete(call.getAsLong());
            } catch (RuntimeException | Error failure) {
                outcome.complete(failure);
            }
        });
        Object result = outcome.join();
        if (result instanceof Throwable failure) {
            // The helper's stack says nothing about who called.
            failure.fillInStackTrace();
            if (failure instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) failure;
        }
        return (Long) result;
    }

    private static Class<?> virtualThreadClass() {
        try {
            return Class.forName("java.lang.VirtualThread", false, null);
        } catch (ClassNotFoundException beforeJava19) {
            return null;
        }
    }

    private static final class Helpers {
        /** Further calls wait their turn. That cannot deadlock, because no native call waits for a later one. */
        private static final int MAX_THREADS = 256;
        private static final Executor POOL = newPool();

        private static Executor newPool() {
            ThreadPoolExecutor pool = new ThreadPoolExecutor(MAX_THREADS, MAX_THREADS, 1, TimeUnit.SECONDS,
                    new LinkedBlockingQueue<>(), work -> Reaper.daemon("gangway-blocking", work));
            pool.allowCoreThreadTimeOut(true);
            return pool;
        }
    }
}
