package dev.gangway;

import dev.gangway.Shared.HandleBits;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Tasks that are submitted together under one time limit. */
final class PoolBatch<R> {
    private final PoolCore pool;
    private final List<PoolFuture<R>> futures = new ArrayList<>();
    private final long start = System.nanoTime();
    private final long nanos;

    PoolBatch(PoolCore pool, Collection<? extends QueueTask<R>> tasks, long nanos) {
        this.pool = pool;
        this.nanos = nanos;
        for (QueueTask<R> task : Objects.requireNonNull(tasks, "tasks")) {
            futures.add(new PoolFuture<>(pool, Objects.requireNonNull(task, "a task in the collection"), null));
        }
    }

    /** Submits as many as there is time for. */
    void submit() throws InterruptedException {
        if (pool.isClosed()) {
            throw new RejectedExecutionException("the pool is closed and takes no more tasks");
        }
        for (PoolFuture<R> future : futures) {
            long left = nanosLeft();
            if (left <= 0 || !pool.admit(future, HandleBits.NONE, null, left)) {
                return;
            }
        }
    }

    /** Waits until all are done or the time is up. */
    List<CompletableFuture<R>> await() throws InterruptedException {
        for (PoolFuture<R> future : futures) {
            try {
                future.get(nanosLeft(), TimeUnit.NANOSECONDS);
            } catch (ExecutionException | CancellationException ignored) {
                // The caller finds it in the future.
            } catch (TimeoutException e) {
                break;
            }
        }
        return List.copyOf(futures);
    }

    /** Hands the futures over, so that {@link #cancel} leaves them alone. */
    List<CompletableFuture<R>> keep() {
        List<CompletableFuture<R>> kept = List.copyOf(futures);
        futures.clear();
        return kept;
    }

    private long nanosLeft() {
        return nanos == PoolFuture.FOR_EVER ? nanos : nanos - (System.nanoTime() - start);
    }

    /** Cancels those that are not done. */
    void cancel() {
        // From the back, so that the workers do not start the tasks just ahead of this loop.
        for (int i = futures.size() - 1; i >= 0; i--) {
            futures.get(i).cancel(false);
        }
    }
}
