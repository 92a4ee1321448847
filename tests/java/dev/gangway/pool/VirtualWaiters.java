package dev.gangway.pool;

import dev.gangway.FinishAction;
import dev.gangway.QueuePool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** A thousand virtual threads wait for a pool that cannot go on until one more virtual thread has run. */
final class VirtualWaiters {
    private VirtualWaiters() {
    }

    private static Thread start(Callable<?> work) throws ReflectiveOperationException {
        Runnable runnable = () -> {
            try {
                work.call();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        };
        return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, runnable);
    }

    private static void awaitParked(Thread thread) throws InterruptedException {
        Pools.eventually("parking", () -> thread.getState().name().endsWith("WAITING"));
    }

    static void run() throws Exception {
        AtomicInteger results = new AtomicInteger();
        AtomicInteger interrupted = new AtomicInteger();
        try (QueuePool pool = Pools.onHost(1).capacity(500).finishAction(FinishAction.FINISH).build();
                Blocker blocker = new Blocker(pool)) {
            Callable<Integer> waiter = () -> {
                try {
                    pool.run(Pools::enqueue).get();
                    return results.incrementAndGet();
                } catch (InterruptedException | RejectedExecutionException e) {
                    return interrupted.incrementAndGet();
                }
            };
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < 1000; i++) {
                threads.add(start(waiter));
                if (i == 0 || i == 998) {
                    for (Thread thread : threads) {
                        awaitParked(thread);
                    }
                }
            }
            for (int i = 0; i < 4; i++) {
                threads.add(start(() -> {
                    pool.finish();
                    return null;
                }));
            }
            for (Thread thread : threads) {
                awaitParked(thread);
            }
            // One waits for its result, and one for room.
            for (Thread thread : List.of(threads.get(0), threads.get(999))) {
                thread.interrupt();
                thread.join();
            }
            start(() -> {
                blocker.release();
                return null;
            });
            for (Thread thread : threads) {
                thread.join();
            }
        }
        System.out.println(results + " results, " + interrupted + " interrupted");
    }
}
