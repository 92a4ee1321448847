package dev.gangway;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Lends a worker's queue while its task waits for another. Resuming it takes the queue back, if that is lent. */
final class PoolLender implements Resumable {
    /** With more tasks than this waiting for others, a new thread is started only after the delay below. */
    private static final int MANY_LENDERS = 64;
    private static final long CROWDED_DELAY_NANOS = 10_000_000;
    /** A callback that meets a full heap is dropped, so the wait does not rely on its own. */
    private static final long LONGEST_SLEEP_NANOS = 200_000_000;

    private final PoolWorker worker;
    /** What {@link Native#lendSeat} gave, or 0 while the worker has its queue. */
    private long token;

    PoolLender(PoolWorker worker) {
        this.worker = worker;
    }

    /**
     * Lets other tasks use the queue until {@code future} is done, and then waits to get the queue back. An interrupt
     * keeps its flag.
     *
     * @param number the task that the future is, or depends on
     * @return false if the time ran out
     */
    boolean lendUntil(CompletableFuture<?> future, long number, boolean isTask, long nanos, boolean interruptible) {
        long start = System.nanoTime();
        proceed();
        // The future's own join would run other callbacks on this thread, at a time when it has no queue.
        future.whenComplete((result, failure) -> LockSupport.unpark(worker));
        if (!Native.hurryTask(number) && worker.pool.lenders.get() > MANY_LENDERS) {
            await(future, start, Math.min(nanos, CROWDED_DELAY_NANOS), interruptible);
        }
        token = future.isDone() ? 0 : Native.lendSeat(isTask ? number : 0);
        if (token == 0) {
            return true;
        }
        try {
            worker.pool.lenders.incrementAndGet();
            if (token < 0) {
                worker.pool.startWorker(worker.seat);
            }
            return await(future, start, nanos, interruptible);
        } finally {
            persist();
        }
    }

    @Override
    public void proceed() {
        if (token != 0) {
            Native.reclaimSeat(token < 0 ? -token : token);
            token = 0;
            worker.pool.lenders.decrementAndGet();
        }
    }

    private boolean await(CompletableFuture<?> future, long start, long nanos, boolean interruptible) {
        boolean wasInterrupted = false;
        long left = nanos - (System.nanoTime() - start);
        while (!future.isDone() && left > 0 && !(interruptible && wasInterrupted)) {
            LockSupport.parkNanos(future, left < LONGEST_SLEEP_NANOS ? left : LONGEST_SLEEP_NANOS);
            wasInterrupted |= Thread.interrupted();
            left = nanos - (System.nanoTime() - start);
        }
        if (wasInterrupted) {
            worker.interrupt();
        }
        return left > 0 || future.isDone();
    }
}
