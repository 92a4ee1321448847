package dev.gangway.pool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.QueueLocal;
import dev.gangway.QueuePool;
import dev.gangway.QueueTask;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class QueueLocalTest {
    @Test
    void eachQueueGetsOneValueAndThePoolClosesItWhileTheQueueIsOpen() throws InterruptedException {
        List<CommandQueue> closed = new CopyOnWriteArrayList<>();
        CyclicBarrier together = new CyclicBarrier(3);
        try (QueuePool pool = Pools.onHost(3).build()) {
            QueueLocal<AutoCloseable> local = pool.local(queue -> () -> {
                queue.finish();
                closed.add(queue);
            });
            QueueTask<Object> task = queue -> {
                together.await();
                return local.get(queue);
            };
            assertEquals(3, pool.invokeAll(Collections.nCopies(30, task)).stream().map(CompletableFuture::join)
                    .distinct().count());
            assertEquals(List.of(), closed);
        }
        assertEquals(3, closed.size());
        assertEquals(3, Set.copyOf(closed).size());
    }

    @Test
    void closingItClosesEachValueOnceEvenIfOneThrows() {
        AtomicInteger closes = new AtomicInteger();
        try (QueuePool pool = Pools.onHost(1).build()) {
            QueueLocal<AutoCloseable> local = pool.local(queue -> () -> {
                closes.incrementAndGet();
                throw new IOException();
            });
            pool.run(local::get).join();
            assertInstanceOf(IOException.class, assertThrows(CompletionException.class, local::close).getCause());
            local.close();
            Pools.failureOf(IllegalStateException.class, pool.run(local::get));
        }
        assertEquals(1, closes.get());
    }

    @Test
    void aSecondCloseWaitsForTheFirstAndLendsItsQueueMeanwhile() throws InterruptedException {
        CountDownLatch closing = new CountDownLatch(1);
        CountDownLatch secondCalls = new CountDownLatch(1);
        AtomicInteger closes = new AtomicInteger();
        try (QueuePool pool = Pools.onHost(1).build()) {
            QueueLocal<AutoCloseable> local = pool.local(queue -> () -> {
                closing.countDown();
                secondCalls.await();
                pool.run(needsTheQueue -> closes.incrementAndGet()).join();
            });
            pool.run(local::get).join();
            CompletableFuture<Void> first = CompletableFuture.runAsync(local::close);
            closing.await();
            assertEquals(1, pool.submit(queue -> {
                secondCalls.countDown();
                local.close();
                return closes.get();
            }).join());
            first.join();
        }
    }

    @Test
    void aFailedFactoryIsTriedAgainAndNullIsAValue() {
        AtomicInteger calls = new AtomicInteger();
        try (QueuePool pool = Pools.onHost(1).build(); CommandQueue other = Device.host().newQueue()) {
            QueueLocal<Object> local = pool.local(queue -> {
                if (calls.incrementAndGet() == 1) {
                    throw new IOException();
                }
                return null;
            });
            Pools.failureOf(IOException.class, pool.run(local::get));
            assertNull(pool.submit(local::get).join());
            assertNull(pool.submit(local::get).join());
            assertEquals(2, calls.get());
            assertThrows(IllegalArgumentException.class, () -> local.get(other));
        }
    }

    @Test
    void aFactoryThatLendsItsQueueStillRunsOnce() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(2).build(); Blocker blocker = new Blocker(pool)) {
            QueueLocal<Object> local = pool.local(queue -> blocker.future().thenApply(done -> new Object()).join());
            CompletableFuture<Object> first = pool.submit(local::get);
            CompletableFuture<Object> second = pool.submit(local::get);
            pool.run(queue -> blocker.release());
            assertSame(first.join(), second.join());
        }
    }

    @Test
    void aFactoryCannotAskForItsOwnValue() {
        try (QueuePool pool = Pools.onHost(1).build()) {
            AtomicReference<QueueLocal<Object>> local = new AtomicReference<>();
            local.set(pool.local(queue -> local.get().get(queue)));
            Pools.failureOf(IllegalStateException.class, pool.run(local.get()::get));
        }
    }
}
