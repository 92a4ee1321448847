package dev.gangway.pool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.FinishAction;
import dev.gangway.KernelException;
import dev.gangway.LogLevel;
import dev.gangway.QueuePool;
import dev.gangway.QueueStats;
import dev.gangway.support.LogCapture;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PoolFailureTest {
    @ParameterizedTest
    @EnumSource
    void whateverATaskThrowsFailsItsFutureAfterItsAction(FinishAction action) {
        try (QueuePool pool = Pools.onHost(1).finishAction(action).build()) {
            for (Throwable thrown : List.of(new IOException(), new OutOfMemoryError(), new CancellationException())) {
                CompletableFuture<Void> future = pool.run(queue -> {
                    if (thrown instanceof Error error) {
                        throw error;
                    }
                    throw (Exception) thrown;
                });
                assertSame(thrown, Pools.failureOf(Throwable.class, future));
            }
            QueueStats stats = pool.stats().queues().get(0);
            assertEquals(action == FinishAction.DO_NOTHING ? 0 : 3, stats.flushes() + stats.finishes());
        }
    }

    private static int overflow(int depth) {
        return overflow(depth + 1) + 1;
    }

    @Test
    void errorsInTasksAndCallbacksLoseNoWorker() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(1).build()) {
            Thread worker = pool.submit(queue -> Thread.currentThread()).join();
            Blocker blocker = new Blocker(pool);
            CompletableFuture<Void> callback = blocker.future().thenRun(() -> overflow(0));
            blocker.release();
            Pools.failureOf(StackOverflowError.class, pool.submit(queue -> overflow(0)));
            Pools.failureOf(StackOverflowError.class, callback);
            assertSame(worker, pool.submit(queue -> Thread.currentThread()).join());
        }
    }

    @Test
    void underFinishAFailedCommandFailsItsOwnTaskOnly() {
        try (QueuePool pool = Pools.onHost(1).finishAction(FinishAction.FINISH).build()) {
            CompletableFuture<Void> failing = pool.run(Pools::enqueueFailure);
            CompletableFuture<Void> both = pool.run(queue -> {
                Pools.enqueueFailure(queue);
                throw new IOException();
            });
            pool.run(Pools::enqueue).join();
            Pools.failureOf(KernelException.class, failing);
            assertInstanceOf(KernelException.class, Pools.failureOf(IOException.class, both).getSuppressed()[0]);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DO_NOTHING", "FLUSH"})
    void aLateFailureIsLoggedAndThrownOnceByThePool(FinishAction action) {
        try (LogCapture log = LogCapture.at(LogLevel.LOG_ERROR); QueuePool pool = Pools.onHost(1).build()) {
            pool.run(action, Pools::enqueueFailure).join();
            pool.run(FinishAction.FINISH, CommandQueue::finish).join();
            assertThrows(KernelException.class, pool::finish);
            assertEquals(1, Pools.count(log, LogLevel.LOG_ERROR, Pools.FAILURE));
            pool.finish();
        }
    }

    @Test
    void closeThrowsALateFailureAndStillReleasesEverything() {
        try (LogCapture log = LogCapture.at(LogLevel.LOG_ERROR)) {
            QueuePool pool = Pools.onHost(1).build();
            CommandQueue used = pool.submit(queue -> queue).join();
            Thread worker = pool.submit(queue -> Thread.currentThread()).join();
            pool.run(Pools::enqueueFailure);
            assertThrows(KernelException.class, pool::close);
            assertEquals(1, Pools.count(log, LogLevel.LOG_ERROR, Pools.FAILURE));
            assertFalse(worker.isAlive());
            assertThrows(IllegalStateException.class, used::flush);
            pool.close();
        }
    }

    @Test
    void theFailureOfACancelledTaskGoesToThePool() throws InterruptedException {
        try (LogCapture log = LogCapture.at(LogLevel.LOG_ERROR);
                QueuePool pool = Pools.onHost(1).finishAction(FinishAction.FINISH).build();
                Blocker blocker = new Blocker(pool, Device.host(), Pools::enqueueFailure)) {
            blocker.future().cancel(false);
            blocker.release();
            assertThrows(KernelException.class, pool::finish);
            assertEquals(1, Pools.count(log, LogLevel.LOG_ERROR, Pools.FAILURE));
        }
    }

    @Test
    void aLenderAndItsBorrowerKeepTheirOwnFailures() {
        try (QueuePool pool = Pools.onHost(1).finishAction(FinishAction.FINISH).build()) {
            AtomicBoolean childPassed = new AtomicBoolean();
            Pools.failureOf(KernelException.class, pool.run(queue -> {
                Pools.enqueueFailure(queue);
                pool.run(Pools::enqueue).join();
                childPassed.set(true);
            }));
            assertTrue(childPassed.get());
            pool.run(queue -> Pools.failureOf(KernelException.class, pool.run(Pools::enqueueFailure))).join();
        }
    }
}
