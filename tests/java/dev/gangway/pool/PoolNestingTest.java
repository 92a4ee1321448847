package dev.gangway.pool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.QueueAction;
import dev.gangway.QueuePool;
import dev.gangway.QueueTask;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PoolNestingTest {
    private static CompletableFuture<Integer> fibonacci(QueuePool pool, int n) {
        return pool.submit(queue -> {
            if (n < 2) {
                return n;
            }
            CompletableFuture<Integer> first = fibonacci(pool, n - 1);
            CompletableFuture<Integer> second = fibonacci(pool, n - 2);
            return first.join() + (n % 2 == 0 ? second.get() : second.get(1, TimeUnit.MINUTES));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void tasksWaitForTheirChildren(int queues) {
        try (QueuePool pool = Pools.onHost(queues).capacity(1).build()) {
            assertEquals(89, fibonacci(pool, 11).join());
        }
    }

    @Test
    void aStageOfAFutureLendsToo() {
        try (QueuePool pool = Pools.onHost(1).build()) {
            assertEquals(42, pool.submit(queue -> pool.submit(inner -> 21).thenApply(n -> 2 * n).join()).join());
        }
    }

    @Test
    void manyParentsNeedFewThreads() throws InterruptedException {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        try (QueuePool pool = Pools.onHost(1).build()) {
            QueueTask<Boolean> parent = queue -> threads.add(Thread.currentThread())
                    | pool.submit(inner -> threads.add(Thread.currentThread())).join();
            pool.invokeAll(Collections.nCopies(100, parent));
        }
        assertTrue(threads.size() < 10, threads.size() + " threads");
    }

    @Test
    void aTaskMayWaitForOneThatIsWaitingItself() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(2).build(); Blocker blocker = new Blocker(pool)) {
            CompletableFuture<Void> first = pool.run(queue -> blocker.future().join());
            CompletableFuture<Void> second = pool.run(queue -> first.join());
            // Both must have lent the one free queue for this to run.
            pool.run(queue -> blocker.release());
            second.join();
            assertTrue(first.isDone());
        }
    }

    @Test
    void aNestedWaitTimesOutAndCanBeInterrupted() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(2).build(); Blocker blocker = new Blocker(pool)) {
            Pools.failureOf(TimeoutException.class, pool.run(queue -> blocker.future().get(20, TimeUnit.MILLISECONDS)));
            Pools.failureOf(InterruptedException.class, pool.run(queue -> {
                Thread.currentThread().interrupt();
                blocker.future().get();
            }));
            CompletableFuture<Boolean> keptFlag = pool.submit(queue -> {
                Thread.currentThread().interrupt();
                blocker.future().join();
                return Thread.interrupted();
            });
            pool.run(queue -> blocker.release());
            assertTrue(keptFlag.join());
        }
    }

    @Test
    void aTaskCannotWaitForItsWholePoolOrCloseItsQueue() {
        try (QueuePool pool = Pools.onHost(1).build()) {
            Runnable close = pool::close;
            for (QueueAction action : List.<QueueAction>of(queue -> pool.finish(), queue -> close.run(),
                    queue -> pool.invokeAll(List.of()), CommandQueue::close)) {
                Pools.failureOf(IllegalStateException.class, pool.run(action));
            }
            assertFalse(pool.isClosed());
            pool.run(queue -> Pools.onHost(1).build().close()).join();
        }
    }
}
