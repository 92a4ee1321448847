package dev.gangway.pool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.Device;
import dev.gangway.FinishAction;
import dev.gangway.LogLevel;
import dev.gangway.QueuePool;
import dev.gangway.QueueTask;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.LogCapture;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PoolCloseTest {
    private static final QueueTask<Integer> TASK = queue -> 1;

    @Test
    void closeRefusesNewTasksAndThenRunsTheAcceptedOnes() throws InterruptedException {
        QueuePool pool = Pools.onHost(1).build();
        Blocker blocker = new Blocker(pool, Device.host(), Pools::enqueue);
        CompletableFuture<Integer> accepted = pool.submit(TASK);
        List<Thread> closers = List.of(new Thread(pool::close), new Thread(pool::close));
        closers.forEach(Thread::start);
        Pools.eventually("refusal", pool::isClosed);
        assertThrows(RejectedExecutionException.class, () -> pool.submit(TASK));
        assertTrue(closers.stream().allMatch(Thread::isAlive));
        blocker.release();
        for (Thread closer : closers) {
            closer.join();
            assertEquals(1, accepted.getNow(0));
        }
        assertEquals(1, pool.stats().queues().get(0).launches());
    }

    @Test
    void aClosedPoolAnswersQuestionsAndRefusesWork() {
        QueuePool pool = Pools.onHost(2).finishAction(FinishAction.FLUSH).build();
        Thread.currentThread().interrupt();
        pool.close();
        assertTrue(Thread.interrupted());
        for (Executable call : List.<Executable>of(() -> pool.submit(TASK), () -> pool.trySubmit(TASK, Duration.ZERO),
                () -> pool.submitAll(List.of(TASK)), () -> pool.invokeAll(List.of(TASK), Duration.ZERO))) {
            assertThrows(RejectedExecutionException.class, call);
        }
        for (Executable call : List.<Executable>of(pool::flush, pool::finish, () -> pool.local(TASK))) {
            assertThrows(IllegalStateException.class, call);
        }
        assertEquals("QueuePool[2 queues, FLUSH, closed]", pool.toString());
    }

    @Test
    void finishDoesNotWaitForLaterTasks() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(1).build()) {
            Thread finisher = new Thread(pool::finish);
            Blocker current = new Blocker(pool);
            finisher.start();
            // The pool is never empty: each task is submitted before the one ahead of it ends.
            Semaphore permits = new Semaphore(0);
            pool.run(queue -> permits.acquire());
            current.release();
            while (finisher.isAlive()) {
                pool.run(queue -> permits.acquire());
                permits.release();
                finisher.join(5);
            }
            assertTrue(pool.stats().completed() < pool.stats().submitted());
            permits.release();
        }
    }

    @Test
    void aDroppedPoolRunsItsTasksAndIsReleasedWithAWarning() throws InterruptedException {
        try (LogCapture log = LogCapture.at(LogLevel.LOG_WARNING)) {
            CountDownLatch warned = new CountDownLatch(1);
            CompletableFuture<Thread> task = Pools.onHost(1).build().submit(queue -> {
                warned.await();
                Pools.enqueue(queue);
                return Thread.currentThread();
            });
            Pools.eventually("the warning", () -> {
                System.gc();
                return Pools.count(log, LogLevel.LOG_WARNING, "a QueuePool was") > 0;
            });
            warned.countDown();
            task.join().join();
        }
    }

    @Test
    void anOpenPoolLetsTheJvmExit() {
        new ChildJvm().passes(() -> {
            QueuePool pool = Pools.onHost(2).build();
            pool.run(queue -> new CountDownLatch(1).await());
            System.out.println("leaving " + pool.submit(queue -> 1).join());
        }).says("leaving 1");
    }
}
