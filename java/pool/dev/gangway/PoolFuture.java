package dev.gangway;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A pool's task and its future in one object, or a stage that depends on one. A worker that waits for it lends. */
final class PoolFuture<T> extends CompletableFuture<T> implements Resumable {
    static final long FOR_EVER = Long.MAX_VALUE;

    /** About what it costs to sleep and be woken, so spinning wastes no more than it can save. */
    private static final long SPIN_NANOS = 50_000;
    private static final int PAUSES_BEFORE_YIELD = 32;

    private final PoolCore pool;
    private final boolean isTask;
    /** Those of this task, or of the one that this depends on. Null if there is no such task. */
    private PoolStages stages;
    private QueueTask<T> task;
    private QueueAction action;
    /** The scheduler's number for this task or the one it depends on, or 0. Set before any user sees the future. */
    private long number;
    /** Whether {@link #publish} completed it. */
    private boolean published;
    /** What was thrown while its callbacks ran. */
    private volatile Throwable escaped;

    /** A task, given as one of {@code task} and {@code action}; with neither, a stage that others complete. */
    PoolFuture(PoolCore pool, QueueTask<T> task, QueueAction action) {
        this.pool = pool;
        this.task = task;
        this.action = action;
        isTask = task != null || action != null;
        stages = isTask ? new PoolStages() : null;
    }

    void accepted(long schedulerNumber) {
        number = schedulerNumber;
    }

    /** Runs the task, and forgets it so that a kept future does not keep what the task captured. */
    T run(CommandQueue queue) throws Exception {
        QueueTask<T> toCall = task;
        QueueAction toRun = action;
        task = null;
        action = null;
        if (toCall != null) {
            return toCall.call(queue);
        }
        toRun.run(queue);
        return null;
    }

    /** Completes it and runs its callbacks. False if other code was first. If this throws, call it again. */
    boolean publish(T result, Throwable failure) {
        if (escaped == null) {
            boolean wasOpen = !isDone();
            try {
                published = failure == null ? complete(result) : completeExceptionally(failure);
                return published;
            } catch (RuntimeException | Error e) {
                if (!isDone()) {
                    throw e;
                }
                escaped = e;
                published = wasOpen && !isCancelled();
            }
        }
        proceed();
        return published;
    }

    /** Goes on with the callbacks of a complete future, after an error has cut them short. */
    @Override
    public void proceed() {
        // Completing it again changes nothing, but runs those that are left, and wakes the threads that wait.
        complete(null);
        stages.fail(escaped);
    }

    /** For a task that has ended or will never run. */
    void forget() {
        task = null;
        action = null;
        stages.end();
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        PoolFuture<U> stage = new PoolFuture<>(pool, null, null);
        stage.number = number;
        stage.stages = stages;
        if (stages != null) {
            stages.add(stage);
        }
        return stage;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (!isTask || isDone()) {
            return super.cancel(mayInterruptIfRunning);
        }
        // The future completes first, so that one which is still open is always one that finish() waits for.
        try {
            super.cancel(mayInterruptIfRunning);
        } catch (OutOfMemoryError e) {
            if (!isDone()) {
                throw e;
            }
            escaped = e;
            persist();
        }
        if (isCancelled()) {
            pool.withdraw(number);
        }
        return isCancelled();
    }

    @Override
    public T join() {
        if (!isDone() && !spin()) {
            PoolWorker worker = pool.currentWorker();
            if (worker != null) {
                worker.lender.lendUntil(this, number, isTask, FOR_EVER, false);
            }
        }
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        if (!isDone() && !spin()) {
            PoolWorker worker = pool.currentWorker();
            if (worker != null) {
                worker.lender.lendUntil(this, number, isTask, FOR_EVER, true);
            }
        }
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        long nanos = Objects.requireNonNull(unit, "unit").toNanos(timeout);
        if (!isDone() && nanos > SPIN_NANOS && !spin()) {
            PoolWorker worker = pool.currentWorker();
            if (worker != null && !worker.lender.lendUntil(this, number, isTask, nanos, true)) {
                throw new TimeoutException();
            }
        }
        return super.get(nanos, TimeUnit.NANOSECONDS);
    }

    /** Waits a short while, leaving the core to any thread that wants it. */
    private boolean spin() {
        long start = System.nanoTime();
        do {
            // Looking seldom lets the worker get ahead, instead of losing each future's cache line to this thread.
            for (int i = 0; i < PAUSES_BEFORE_YIELD; i++) {
                Thread.onSpinWait();
            }
            if (isDone()) {
                return true;
            }
            Thread.yield();
        } while (!isDone() && System.nanoTime() - start < SPIN_NANOS);
        return isDone();
    }
}
