package dev.gangway.pool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.QueuePool;
import dev.gangway.QueueTask;
import dev.gangway.support.ChildJvm;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PoolRoomTest {
    private static final QueueTask<Integer> TASK = queue -> 1;

    @Test
    void aPoolHolds65536WaitingTasksByDefault() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(1).build(); Blocker blocker = new Blocker(pool)) {
            List<CompletableFuture<Integer>> futures = pool.submitAll(Collections.nCopies(65_536, TASK));
            assertEquals(Optional.empty(), pool.trySubmit(TASK, Duration.ZERO));
            assertEquals(Optional.empty(), pool.trySubmit(TASK, Duration.ofMillis(5)));
            futures.get(30_000).cancel(false);
            assertTrue(pool.trySubmit(TASK, Duration.ofSeconds(Long.MIN_VALUE)).isPresent());
            blocker.release();
            pool.finish();
            assertEquals(65_537, pool.stats().completed());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"start", "cancel", "interrupt", "close"})
    void aFullPoolMakesSubmitWaitInJava(String relief) throws Exception {
        CompletableFuture<String> outcome = new CompletableFuture<>();
        try (QueuePool pool = Pools.onHost(1).capacity(1).build(); Blocker blocker = new Blocker(pool)) {
            CompletableFuture<Integer> waiting = pool.submit(TASK);
            Thread submitter = new Thread(() -> {
                try {
                    pool.submit(TASK);
                    outcome.complete("accepted");
                } catch (RejectedExecutionException e) {
                    outcome.complete(Thread.interrupted() ? "interrupted" : "rejected");
                }
            });
            submitter.start();
            Pools.eventually("the wait", () -> submitter.getState() == Thread.State.TIMED_WAITING);
            assertFalse(outcome.isDone());
            switch (relief) {
                case "start" -> blocker.release();
                case "cancel" -> waiting.cancel(false);
                case "interrupt" -> submitter.interrupt();
                default -> new Thread(pool::close).start();
            }
            assertEquals(Map.of("interrupt", "interrupted", "close", "rejected").getOrDefault(relief, "accepted"),
                    outcome.get());
        }
    }

    @Test
    void ownTasksAndCallbacksNeverWaitForRoom() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(1).capacity(1).build(); Blocker blocker = new Blocker(pool)) {
            pool.run(queue -> pool.submitAll(Collections.nCopies(10, TASK)))
                    .thenRun(() -> pool.submitAll(Collections.nCopies(10, TASK)));
            blocker.release();
            pool.finish();
            assertEquals(22, pool.stats().completed());
        }
    }

    @Test
    void aRejectedBatchCancelsItsAcceptedPart() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(1).capacity(3).build(); Blocker blocker = new Blocker(pool)) {
            Thread.currentThread().interrupt();
            assertThrows(RejectedExecutionException.class, () -> pool.submitAll(Collections.nCopies(5, TASK)));
            assertTrue(Thread.interrupted());
            assertEquals(3, pool.stats().cancelled());
            blocker.release();
        }
    }

    @Test
    void manySubmittersShareOnePlaceWithoutLosingAWakeUp() throws InterruptedException {
        try (QueuePool pool = Pools.onHost(2).capacity(1).build()) {
            List<Thread> submitters = Stream.generate(() -> new Thread(() -> {
                for (int i = 0; i < 500; i++) {
                    pool.submit(TASK);
                }
            })).limit(8).toList();
            submitters.forEach(Thread::start);
            for (Thread submitter : submitters) {
                submitter.join();
            }
            pool.finish();
            assertEquals(4000, pool.stats().completed());
        }
    }

    @Test
    void virtualThreadsWaitWithoutTheirCarriers() throws Exception {
        String jdk = System.getProperty("gangway.test.jdk25");
        Pools.require(jdk != null, "JDK 25");
        new ChildJvm().jdk(Path.of(jdk))
                .options("-Djdk.virtualThreadScheduler.parallelism=2", "-Djdk.virtualThreadScheduler.maxPoolSize=2")
                .passes(VirtualWaiters::run).says("998 results, 2 interrupted");
    }
}
