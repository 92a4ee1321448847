package dev.gangway.pool;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.PoolStats;
import dev.gangway.QueuePool;
import dev.gangway.QueueStats;
import dev.gangway.QueueTask;
import dev.gangway.Range;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PoolTest {
    @Test
    void aTaskComputesOnADaemonThread() {
        float[] y = {10, 20, 30};
        try (QueuePool pool = QueuePool.create(DeviceType.CPU, FinishAction.FINISH)) {
            assertEquals(2, pool.size());
            Thread worker = pool.submit(queue -> {
                queue.launch(Kernels.SAXPY, Range.of(3), 2f, new float[] {1, 2, 3}, y);
                return Thread.currentThread();
            }).join();
            assertTrue(worker.isDaemon());
        }
        assertArrayEquals(new float[] {12, 24, 36}, y);
    }

    @ParameterizedTest
    @ValueSource(strings = {"host", "opencl"})
    void theThreeActionsDiffer(String backEnd) throws InterruptedException {
        Device device = Pools.device(backEnd);
        for (FinishAction action : FinishAction.values()) {
            try (QueuePool pool = QueuePool.builder().devices(List.of(device)).finishAction(action).build()) {
                CommandQueue used = pool.submit(queue -> {
                    Pools.enqueue(queue);
                    return queue;
                }).join();
                if (action == FinishAction.FINISH) {
                    assertTrue(used.isIdle());
                } else if (action == FinishAction.FLUSH) {
                    Pools.eventually("completion with no further call", used::isIdle);
                } else if (device.isHost()) {
                    assertFalse(used.isIdle());
                }
                pool.finish();
                assertTrue(used.isIdle());
                assertEquals(action == FinishAction.FLUSH ? 1 : 0, used.stats().flushes());
                assertEquals(action == FinishAction.FINISH ? 1 : 0, used.stats().finishes());
            }
        }
    }

    @Test
    void aTaskGetsTheActionInForceAtItsSubmissionOrItsOwn() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(1).build(); Blocker blocker = new Blocker(pool)) {
            assertEquals(FinishAction.DO_NOTHING, pool.finishAction());
            pool.setFinishAction(FinishAction.FLUSH);
            pool.run(queue -> { });
            pool.run(FinishAction.FINISH, queue -> { });
            pool.submit(Device.host(), FinishAction.FINISH, queue -> 0);
            pool.run(Device.host(), FinishAction.DO_NOTHING, queue -> { });
            pool.setFinishAction(FinishAction.FINISH);
            blocker.release();
            pool.finish();
            QueueStats stats = pool.stats().queues().get(0);
            assertEquals(List.of(1L, 2L), List.of(stats.flushes(), stats.finishes()));
            assertEquals(FinishAction.FINISH, pool.finishAction());
        }
    }

    @Test
    void flushStartsWhatTasksLeft() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(2).build()) {
            CommandQueue used = pool.submit(queue -> {
                Pools.enqueue(queue);
                return queue;
            }).join();
            pool.flush();
            Pools.eventually("completion", used::isIdle);
        }
    }

    @Test
    void everyQueueRunsATaskAtOnceAndNeverTwo() throws InterruptedException {
        CyclicBarrier together = new CyclicBarrier(4);
        Set<CommandQueue> inUse = ConcurrentHashMap.newKeySet();
        QueueTask<Boolean> task = queue -> {
            boolean alone = inUse.add(queue);
            together.await();
            return alone && inUse.remove(queue);
        };
        try (QueuePool pool = Pools.onHost(4).build()) {
            assertTrue(pool.invokeAll(Collections.nCopies(200, task)).stream().allMatch(CompletableFuture::join));
        }
    }

    @Test
    void oneQueueRunsTasksInOrder() {
        AtomicInteger next = new AtomicInteger();
        QueueTask<Integer> task = queue -> next.getAndIncrement();
        try (QueuePool pool = Pools.onHost(1).capacity(700).build()) {
            assertEquals(IntStream.range(0, 5000).boxed().toList(),
                    pool.submitAll(Collections.nCopies(5000, task)).stream().map(CompletableFuture::join).toList());
        }
    }

    @Test
    void statisticsCountEachOutcome() throws InterruptedException {
        QueuePool pool = Pools.onHost(1).profiling(true).build();
        try (pool; Blocker blocker = new Blocker(pool)) {
            pool.run(Pools::enqueue);
            pool.run(queue -> { }).cancel(false);
            CompletableFuture<?> last = pool.run(queue -> {
                throw new IOException();
            });
            assertEquals(List.of(4L, 0L, 0L, 1L, 2L), counts(pool.stats()));
            blocker.release();
            Pools.failureOf(IOException.class, last);
            assertEquals(List.of(4L, 2L, 1L, 1L, 0L), counts(pool.stats()));
        }
        assertEquals(List.of(4L, 2L, 1L, 1L, 0L), counts(pool.stats()));
        assertEquals(1, pool.stats().queues().get(0).launches());
        assertTrue(pool.stats().queues().get(0).kernelNanos() > 0);
    }

    private static List<Long> counts(PoolStats stats) {
        return List.of(stats.submitted(), stats.completed(), stats.failed(), stats.cancelled(), stats.waiting());
    }

    @Test
    void aCancelledTaskNeverStartsAndARunningOneIsNotInterrupted() throws InterruptedException {
        List<String> ran = new CopyOnWriteArrayList<>();
        try (QueuePool pool = Pools.onHost(1).build();
                Blocker running = new Blocker(pool, Device.host(), queue -> ran.add("running"))) {
            assertTrue(pool.run(queue -> ran.add("cancelled")).cancel(true));
            assertTrue(pool.run(queue -> ran.add("completed from outside")).complete(null));
            assertTrue(pool.run(queue -> ran.add("with a cancelled stage")).thenRun(() -> { }).cancel(true));
            assertTrue(running.future().cancel(true));
            running.release();
            pool.finish();
            assertEquals(List.of("running", "with a cancelled stage"), ran);
            assertEquals(List.of(4L, 1L, 0L, 3L, 0L), counts(pool.stats()));
        }
    }

    @Test
    void invokeAllCancelsWhatIsLeftAtItsLimit() throws InterruptedException {
        AtomicInteger runs = new AtomicInteger();
        QueueTask<Integer> task = queue -> runs.incrementAndGet();
        try (QueuePool pool = Pools.onHost(1).capacity(2).build(); Blocker blocker = new Blocker(pool)) {
            List<CompletableFuture<Integer>> late = pool.invokeAll(Collections.nCopies(5, task), Duration.ofMillis(30));
            assertEquals(5, late.stream().filter(CompletableFuture::isCancelled).count());
            Thread.currentThread().interrupt();
            assertThrows(InterruptedException.class, () -> pool.invokeAll(List.of(task)));
            blocker.release();
            assertEquals(1, pool.invokeAll(List.of(task), Duration.ofSeconds(Long.MAX_VALUE)).get(0).join());
        }
    }

    @Test
    void anInterruptDoesNotReachTheNextTask() {
        try (QueuePool pool = Pools.onHost(1).build()) {
            pool.run(queue -> Thread.currentThread().interrupt());
            assertFalse(pool.submit(queue -> Thread.currentThread().isInterrupted()).join());
        }
    }

    @Test
    void idleWorkersUseNoCpu() throws InterruptedException {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        try (QueuePool pool = Pools.onHost(1).build()) {
            long id = pool.submit(queue -> Thread.currentThread().getId()).join();
            for (int tries = 0; true; tries++) {
                long before = threads.getThreadCpuTime(id);
                Thread.sleep(200);
                if (threads.getThreadCpuTime(id) == before) {
                    break;
                }
                assertTrue(tries < 20, "the worker keeps running");
            }
        }
    }

    @Test
    void aKeptFutureDoesNotKeepItsTask() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(1).build()) {
            List<WeakReference<Object>> captured = new ArrayList<>();
            CompletableFuture<Integer> future = pool.submit(capturing(captured));
            pool.finish();
            Pools.eventually("collection", () -> {
                System.gc();
                return captured.get(0).get() == null;
            });
            assertEquals(7, future.join());
        }
    }

    private static QueueTask<Integer> capturing(List<WeakReference<Object>> captured) {
        int[] data = new int[7];
        captured.add(new WeakReference<>(data));
        return queue -> data.length;
    }

    @Test
    void badArgumentsAreRefusedAndSubmitNothing() {
        try (QueuePool pool = Pools.onHost(1).build()) {
            QueueTask<Integer> task = queue -> 0;
            for (Executable call : List.<Executable>of(() -> pool.submit(null), () -> pool.run(null),
                    () -> pool.submit((Device) null, task), () -> pool.submit((FinishAction) null, task),
                    () -> pool.trySubmit(task, null), () -> pool.submitAll(Arrays.asList(task, null)),
                    () -> pool.invokeAll(List.of(task), null), () -> pool.local(null), () -> pool.setFinishAction(null),
                    () -> QueuePool.create(null, FinishAction.FLUSH), () -> QueuePool.create(DeviceType.CPU, null),
                    () -> QueuePool.create(DeviceType.CPU, FinishAction.FLUSH, (Kernel) null))) {
                assertThrows(NullPointerException.class, call);
            }
            assertEquals(0, pool.stats().submitted());
        }
        for (Executable call : List.<Executable>of(() -> Pools.onHost(0), () -> Pools.onHost(1).capacity(0),
                () -> Pools.onHost(Integer.MAX_VALUE).build(), () -> QueuePool.builder().devices(List.of()))) {
            assertThrows(IllegalArgumentException.class, call);
        }
    }
}
