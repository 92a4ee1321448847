package dev.gangway.pool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.Device;
import dev.gangway.FinishAction;
import dev.gangway.KernelException;
import dev.gangway.PoolStats;
import dev.gangway.QueueLocal;
import dev.gangway.QueuePool;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.FullHeap;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Errors at each place in the pool. Each test has a JVM of its own, because much allocates on first use only. */
class PoolErrorTest {
    private static final int MILLIS = 150;

    private static void assertWorksAndCloses(QueuePool pool) {
        assertEquals(42, pool.submit(queue -> 2 * pool.submit(inner -> 21).join()).join());
        pool.run(FinishAction.FINISH, Pools::enqueue).join();
        pool.finish();
        pool.close();
        PoolStats stats = pool.stats();
        assertEquals(stats.submitted(), stats.completed() + stats.failed() + stats.cancelled(), stats::toString);
    }

    @Test
    void tasksThatFillTheHeapFailAndTheOthersGoOn() {
        new ChildJvm().options("-Xmx24m", "-XX:-UseSerialGC", "-XX:+UseG1GC").timeout(90).passes(() -> {
            QueuePool pool = Pools.onHost(8).finishAction(FinishAction.FINISH).build();
            List<CompletableFuture<Void>> futures = new ArrayList<>();
            try (Blocker start = new Blocker(pool)) {
                CompletableFuture<Void> started = start.future();
                for (int i = 0; i < 300; i++) {
                    futures.add(pool.run(i % 50 == 25 ? queue -> {
                        while (!started.isDone()) {
                            Thread.sleep(1);
                        }
                        for (List<long[]> list = new LinkedList<>();;) {
                            list.add(new long[4]);
                        }
                    } : queue -> {
                        Thread.sleep(20);
                        Pools.enqueue(queue);
                    }));
                }
            }
            pool.finish();
            assertTrue(futures.stream().allMatch(CompletableFuture::isDone));
            Pools.failureOf(OutOfMemoryError.class, futures.get(25));
            assertWorksAndCloses(pool);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"returns", "throws", "is cancelled inside", "has a failed command", "has both"})
    void aTaskThatEndsInAFullHeapCompletesItsFuture(String how) {
        FullHeap.child().passes(() -> {
            QueuePool pool = Pools.onHost(1).finishAction(FinishAction.FINISH).build();
            RuntimeException thrown = how.equals("is cancelled inside") ? new CancellationException()
                    : how.equals("throws") || how.equals("has both") ? new ArithmeticException() : null;
            FullHeap heap = new FullHeap(MILLIS);
            CompletableFuture<String> future;
            try (Blocker blocker = new Blocker(pool)) {
                future = pool.submit(queue -> {
                    if (how.startsWith("has")) {
                        Pools.enqueueFailure(queue);
                    }
                    heap.fill();
                    if (thrown != null) {
                        throw thrown;
                    }
                    return how;
                });
                blocker.release();
            }
            heap.awaitEmptied();
            pool.finish();
            assertTrue(future.isDone());
            if (how.equals("returns")) {
                assertEquals(how, future.join());
            } else {
                Throwable cause = assertThrows(CompletionException.class, future::join).getCause();
                assertEquals(thrown == null ? KernelException.class : thrown.getClass(), cause.getClass());
                assertEquals(how.equals("has both") ? 1 : 0, cause.getSuppressed().length);
            }
            assertWorksAndCloses(pool);
        });
    }

    @Test
    void callbacksThatMeetAFullHeapStrandNoStage() {
        FullHeap.child().passes(() -> {
            QueuePool pool = Pools.onHost(1).build();
            FullHeap heap = new FullHeap(MILLIS);
            List<CompletableFuture<?>> stages = new ArrayList<>();
            try (Blocker blocker = new Blocker(pool)) {
                CompletableFuture<Void> task = pool.run(queue -> heap.fill());
                for (int i = 0; i < 3; i++) {
                    stages.add(task.thenApply(none -> new long[1000]).exceptionally(failure -> null));
                }
                blocker.release();
            }
            heap.awaitEmptied();
            pool.finish();
            assertTrue(stages.stream().allMatch(CompletableFuture::isDone), stages::toString);
            assertWorksAndCloses(pool);
        });
    }

    @Test
    void anExceptionThatCannotBePrintedCostsNoWorkerAndNoStage() throws Exception {
        QueuePool pool = Pools.onHost(1).build();
        CompletableFuture<Void> stage;
        try (Blocker blocker = new Blocker(pool)) {
            stage = pool.run(queue -> {
                throw new Unprintable();
            }).thenRun(() -> { });
            blocker.release();
        }
        assertInstanceOf(UnsupportedOperationException.class,
                stage.handle((none, failure) -> failure instanceof CompletionException ? failure.getCause() : failure)
                        .get(30, TimeUnit.SECONDS));
        assertWorksAndCloses(pool);
    }

    @Test
    void aLenderGetsItsQueueBackInAFullHeap() {
        FullHeap.child().passes(() -> {
            QueuePool pool = Pools.onHost(1).build();
            FullHeap heap = new FullHeap(MILLIS);
            CompletableFuture<Void> lender;
            try (Blocker blocker = new Blocker(pool)) {
                lender = pool.run(queue -> {
                    Thread self = Thread.currentThread();
                    pool.run(inner -> {
                        Pools.eventually("the wait", () -> self.getState() == Thread.State.TIMED_WAITING);
                        heap.fill();
                    }).join();
                });
                blocker.release();
            }
            heap.awaitEmptied();
            pool.finish();
            assertTrue(lender.isDone());
            assertWorksAndCloses(pool);
        });
    }

    @Test
    void threadsThatWaitAreWokenInAFullHeap() {
        FullHeap.child().passes(() -> {
            QueuePool pool = Pools.onHost(1).build();
            FullHeap heap = new FullHeap(MILLIS);
            List<Thread> waiters = new CopyOnWriteArrayList<>();
            CompletableFuture<Void> future = pool.run(queue -> {
                Pools.eventually("the waits", () -> waiters.stream()
                        .filter(waiter -> waiter.getState() == Thread.State.WAITING).count() == 3);
                heap.fill();
            });
            for (int i = 0; i < 3; i++) {
                waiters.add(new Thread(future::join));
                waiters.get(i).start();
            }
            heap.awaitFull();
            pool.finish();
            heap.awaitEmptied();
            for (Thread waiter : waiters) {
                waiter.join();
            }
            assertWorksAndCloses(pool);
        });
    }

    @Test
    void aLenderThatOverflowsItsStackAtAnyPointLosesNoQueue() {
        new ChildJvm().options("-Xss256k", "-Xint").timeout(40).passes(() -> {
            QueuePool pool = Pools.onHost(1).build();
            // The JDK's own initialisers must not overflow. This lends nothing, so lending still links its calls.
            try (Blocker blocker = new Blocker(pool)) {
                CompletableFuture<Void> done = blocker.future().whenComplete((none, failure) -> { });
                blocker.release();
                done.join();
            }
            assertEquals(7, pool.submit(queue -> joinAtEveryDepth(pool.submit(inner -> 7))).join());
            assertWorksAndCloses(pool);
        });
    }

    private static int joinAtEveryDepth(CompletableFuture<Integer> future) {
        try {
            return joinAtEveryDepth(future);
        } catch (StackOverflowError | InternalError e) {
            return future.join();
        }
    }

    @Test
    void aSubmitterThatWaitsForRoomInAFullHeapLosesNoTask() {
        FullHeap.child().passes(() -> {
            QueuePool pool = Pools.onHost(1).capacity(1).build();
            FullHeap heap = new FullHeap(MILLIS);
            AtomicInteger runs = new AtomicInteger();
            Thread main = Thread.currentThread();
            new Blocker(pool, Device.host(), queue -> {
                Pools.eventually("the wait", () -> main.getState() == Thread.State.TIMED_WAITING);
                heap.fill();
            }).release();
            pool.run(queue -> runs.incrementAndGet());
            int accepted = 2;
            try {
                pool.run(queue -> runs.incrementAndGet());
            } catch (OutOfMemoryError refused) {
                accepted = 1;
            }
            heap.awaitEmptied();
            pool.finish();
            assertEquals(List.of(accepted, accepted + 1L), List.of(runs.get(), pool.stats().submitted()));
            assertWorksAndCloses(pool);
        });
    }

    @Test
    void closingInAFullHeapDoesEverythingAndKeepsTheFailure() {
        FullHeap.child().options("-Dgangway.log=LOG_QUIET").passes(() -> {
            QueuePool pool = Pools.onHost(1).build();
            AtomicInteger closes = new AtomicInteger();
            QueueLocal<AutoCloseable> local = pool.local(queue -> closes::incrementAndGet);
            Thread worker = pool.submit(queue -> {
                local.get(queue);
                Pools.enqueueFailure(queue);
                return Thread.currentThread();
            }).join();
            FullHeap heap = new FullHeap(MILLIS);
            Throwable thrown = null;
            heap.fill();
            try {
                pool.close();
            } catch (RuntimeException | Error e) {
                thrown = e;
            }
            heap.awaitEmptied();
            assertInstanceOf(KernelException.class, thrown);
            assertEquals(List.of(1, false), List.of(closes.get(), worker.isAlive()));
        });
    }

    private static final class Unprintable extends RuntimeException {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            throw new UnsupportedOperationException();
        }
    }
}
