package dev.gangway.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.FinishAction;
import dev.gangway.KernelException;
import dev.gangway.LogLevel;
import dev.gangway.PoolStats;
import dev.gangway.QueuePool;
import dev.gangway.QueueTask;
import dev.gangway.pool.Pools;
import dev.gangway.support.LogCapture;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Sixteen threads submit, cancel and change the action, while tasks fail and one of the threads closes the pool. */
@Timeout(value = 30, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TaskStormTest {
    private static final int THREADS = 16;

    @Test
    void briefly() {
        storms(8, 4000);
    }

    @Test
    @Tag("slow")
    void aMillionTasks() {
        storms(1, 1_000_000);
        storms(500, 2000);
    }

    private static void storms(int count, int tasks) {
        long start = System.nanoTime();
        long[] totals = new long[4];
        try (LogCapture log = LogCapture.at(LogLevel.LOG_QUIET)) {
            for (int round = 0; round < count; round++) {
                PoolStats stats = new Storm(Stress.SEED + round, tasks).run();
                totals[0] += stats.submitted();
                totals[1] += stats.completed();
                totals[2] += stats.failed();
                totals[3] += stats.cancelled();
            }
            assertEquals(List.of(), log.entries());
        }
        assertTrue(Arrays.stream(totals).allMatch(total -> total > 0));
        Stress.report("%d pools: %,d tasks accepted, %,d completed, %,d failed, %,d cancelled, in %.1f s", count,
                totals[0], totals[1], totals[2], totals[3], (System.nanoTime() - start) / 1e9);
    }

    private enum Kind { RETURNS, THROWS, LAUNCHES, LAUNCH_FAILS, JOINS }

    private record Accepted(int id, Kind kind, FinishAction action, CompletableFuture<Integer> future) {
    }

    private static final class Storm {
        private final long seed;
        private final int closeAt;
        private final QueuePool pool;
        private final AtomicIntegerArray runs;
        private final AtomicInteger nextId = new AtomicInteger();
        private final LongAdder children = new LongAdder();
        private final ConcurrentLinkedQueue<Accepted> accepted = new ConcurrentLinkedQueue<>();

        Storm(long seed, int tasks) {
            Random random = new Random(seed);
            this.seed = seed;
            closeAt = tasks + THREADS;
            runs = new AtomicIntegerArray(2 * closeAt);
            pool = Pools.onHost(1 + (int) (seed % 4)).capacity(List.of(8, 1000, 65_536).get(random.nextInt(3))).build();
        }

        PoolStats run() {
            Stress.onThreads(THREADS, thread -> submitUntilRefused(new SplittableRandom(seed * THREADS + thread)));
            accepted.forEach(this::check);
            PoolStats stats = pool.stats();
            assertEquals(accepted.size() + children.sum(), stats.submitted());
            assertEquals(stats.submitted(), stats.completed() + stats.failed() + stats.cancelled());
            assertEquals(accepted.stream().filter(task -> task.future.isCancelled()).count(), stats.cancelled());
            assertEquals(accepted.size(), accepted.stream().filter(task -> runs.get(task.id) == 0).count()
                    + IntStream.range(0, runs.length()).map(runs::get).sum(), "a refused task ran");
            return stats;
        }

        private void submitUntilRefused(SplittableRandom random) {
            for (int id = nextId.getAndIncrement(); id < runs.length(); id = nextId.getAndIncrement()) {
                try {
                    if (id == closeAt) {
                        pool.close();
                    } else if (random.nextInt(5000) == 0) {
                        pool.finish();
                    } else {
                        submit(id, random);
                    }
                } catch (KernelException late) {
                    assertTrue(late.getMessage().contains(Pools.FAILURE), late::getMessage);
                } catch (RejectedExecutionException | IllegalStateException e) {
                    assertTrue(nextId.get() > closeAt, e::toString);
                    return;
                }
            }
        }

        private void submit(int id, SplittableRandom random) {
            int dice = random.nextInt(400);
            Kind kind = dice < 40 ? Kind.THROWS : dice < 48 ? Kind.LAUNCHES : dice == 48 ? Kind.LAUNCH_FAILS
                    : dice == 49 ? Kind.JOINS : Kind.RETURNS;
            QueueTask<Integer> task = queue -> execute(id, kind, queue);
            FinishAction action = FinishAction.values()[random.nextInt(3)];
            boolean ownAction = random.nextBoolean();
            if (random.nextInt(50) == 0) {
                pool.setFinishAction(action);
            }
            CompletableFuture<Integer> future = ownAction ? pool.submit(action, task) : pool.submit(task);
            accepted.add(new Accepted(id, kind, ownAction ? action : null, future));
            if (random.nextInt(10) == 0) {
                future.cancel(true);
            }
        }

        private int execute(int id, Kind kind, CommandQueue queue) throws IOException {
            runs.incrementAndGet(id);
            switch (kind) {
                case THROWS -> throw new IOException(Integer.toString(id));
                case LAUNCHES -> Pools.enqueue(queue);
                case LAUNCH_FAILS -> Pools.enqueueFailure(queue);
                case JOINS -> joinChild(id);
                default -> { }
            }
            return id;
        }

        private void joinChild(int id) {
            try {
                CompletableFuture<Integer> child = pool.submit(queue -> -id);
                children.increment();
                assertEquals(-id, child.join());
            } catch (RejectedExecutionException e) {
                assertTrue(nextId.get() > closeAt);
            }
        }

        private void check(Accepted task) {
            Supplier<String> which = () -> "seed " + seed + ": " + task;
            assertTrue(task.future.isDone(), which);
            if (task.future.isCancelled()) {
                assertTrue(runs.get(task.id) <= 1, which);
                return;
            }
            assertEquals(1, runs.get(task.id), which);
            boolean finished = task.action == null ? task.future.isCompletedExceptionally()
                    : task.action == FinishAction.FINISH;
            if (task.kind == Kind.THROWS) {
                IOException thrown = Pools.failureOf(IOException.class, task.future);
                assertEquals(Integer.toString(task.id), thrown.getMessage(), which);
                assertEquals(0, thrown.getSuppressed().length, which);
            } else if (task.kind == Kind.LAUNCH_FAILS && finished) {
                Pools.failureOf(KernelException.class, task.future);
            } else {
                assertEquals(task.id, task.future.join(), which);
            }
        }
    }
}
