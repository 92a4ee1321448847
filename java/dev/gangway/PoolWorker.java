package dev.gangway;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;

/** A thread that calls down to Rust for the tasks of one queue, and runs them. */
final class PoolWorker extends Thread {
    /** With more tasks than this waiting for others, a new thread is started only after the delay below. */
    private static final int MANY_LOANS = 64;
    private static final long CROWDED_DELAY_NANOS = 10_000_000;

    final PoolCore pool;
    final int seat;
    private final CommandQueue queue;
    private final PoolOutcomes outcomes;

    PoolWorker(PoolCore pool, int seat, String name) {
        super(null, null, name, 0, false);
        this.pool = pool;
        this.seat = seat;
        queue = pool.queues.get(seat);
        outcomes = pool.outcomes;
        setDaemon(true);
    }

    @Override
    public void run() {
        try {
            long ticket = PoolNative.first(pool.handle, seat);
            for (; ticket != PoolNative.STOP; ticket = PoolNative.next()) {
                try {
                    execute(pool.take((int) (ticket >>> 1)), (ticket & 1) != 0);
                } catch (OutOfMemoryError e) {
                    // Even completing a future allocates. The other tasks still need this thread.
                    getUncaughtExceptionHandler().uncaughtException(this, e);
                }
            }
        } finally {
            PoolNative.leave();
        }
    }

    private <T> void execute(PoolFuture<T> future, boolean hasAction) {
        if (future.isDone()) {
            future.forgetWork();
            outcomes.add(seat, PoolOutcomes.CANCELLED, 1);
            return;
        }
        // An interrupt that was meant for an earlier task is not this one's.
        interrupted();
        T result = null;
        Throwable failure = null;
        try {
            result = future.run(queue);
        } catch (CancellationException e) {
            // Bare, it would make this task look cancelled.
            failure = new CompletionException(e);
        } catch (Throwable e) {
            failure = e;
        }
        Throwable commandFailure = hasAction ? applyAction() : null;
        if (failure == null) {
            failure = commandFailure;
        } else if (commandFailure != null) {
            failure.addSuppressed(commandFailure);
        }
        // Counted first, so that whoever sees the result also sees the count.
        int outcome = failure == null ? PoolOutcomes.COMPLETED : PoolOutcomes.FAILED;
        outcomes.add(seat, outcome, 1);
        if (!(failure == null ? future.complete(result) : future.completeExceptionally(failure))) {
            outcomes.add(seat, outcome, -1);
            outcomes.add(seat, PoolOutcomes.CANCELLED, 1);
            if (commandFailure != null) {
                PoolNative.keepFailure();
            }
        }
    }

    private static Throwable applyAction() {
        try {
            PoolNative.applyAction();
            return null;
        } catch (RuntimeException | Error e) {
            return e;
        }
    }

    /**
     * Lets other tasks use this thread's queue until {@code future} is done, and then waits to get the queue back.
     * An interrupt keeps its flag.
     *
     * @param number the task that the future is, or depends on
     * @return false if the time ran out
     */
    boolean lendUntil(CompletableFuture<?> future, long number, boolean isTask, long nanos, boolean interruptible) {
        long start = System.nanoTime();
        // The future's own join would run other callbacks on this thread, at a time when it has no queue.
        future.whenComplete((result, failure) -> LockSupport.unpark(this));
        if (!PoolNative.hurry(number) && pool.loans.get() > MANY_LOANS) {
            await(future, start, Math.min(nanos, CROWDED_DELAY_NANOS), interruptible);
        }
        long token = future.isDone() ? 0 : PoolNative.lend(isTask ? number : 0);
        if (token == 0) {
            return true;
        }
        pool.loans.incrementAndGet();
        try {
            if (token < 0) {
                pool.startWorker(seat);
            }
            return await(future, start, nanos, interruptible);
        } finally {
            PoolNative.reclaim(Math.abs(token));
            pool.loans.decrementAndGet();
        }
    }

    private boolean await(CompletableFuture<?> future, long start, long nanos, boolean interruptible) {
        boolean wasInterrupted = false;
        long left = nanos - (System.nanoTime() - start);
        while (!future.isDone() && left > 0 && !(interruptible && wasInterrupted)) {
            LockSupport.parkNanos(future, left);
            wasInterrupted |= interrupted();
            left = nanos - (System.nanoTime() - start);
        }
        if (wasInterrupted) {
            interrupt();
        }
        return left > 0 || future.isDone();
    }
}
