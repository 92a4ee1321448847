package dev.gangway.log;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.FinishAction;
import dev.gangway.Gangway;
import dev.gangway.KernelException;
import dev.gangway.Kernels;
import dev.gangway.LogLevel;
import dev.gangway.QueuePool;
import dev.gangway.QueueTask;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.pool.Pools;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.LogCapture;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LogBridgeTest {
    private static void work(Device device) {
        try (QueuePool pool = QueuePool.builder().devices(List.of(device)).build()) {
            pool.run(queue -> queue.launch(Kernels.SAXPY, Range.of(4), 2f, new float[4], new float[4])).join();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"host", "opencl"})
    void eachLevelShowsItsOwnRecordsAndNoLaterOnes(String backEnd) {
        Device device = Pools.device(backEnd);
        for (LogLevel level : LogLevel.values()) {
            try (LogCapture log = LogCapture.at(level)) {
                work(device);
                QueuePool failing = Pools.onHost(1).build();
                failing.run(Pools::enqueueFailure);
                assertThrows(KernelException.class, failing::close);
                Set<LogLevel> expected = EnumSet.range(LogLevel.LOG_QUIET, level);
                Set<LogLevel> seen = new HashSet<>(log.entries().stream().map(LogCapture.Entry::level).toList());
                assertTrue(expected.containsAll(seen), () -> log.entries().toString());
                assertFalse(seen.contains(LogLevel.LOG_QUIET));
                // Warnings are for leaks and fall-backs, and this work has neither.
                seen.addAll(List.of(LogLevel.LOG_QUIET, LogLevel.LOG_WARNING));
                assertTrue(seen.containsAll(expected), () -> log.entries().toString());
            }
        }
    }

    @Test
    void aCallsRecordsArriveOnItsThreadBeforeItReturnsOrThrows() throws Exception {
        ThreadLocal<int[]> arrived = ThreadLocal.withInitial(() -> new int[1]);
        try (LogCapture log = LogCapture.at(LogLevel.LOG_TRACE); QueuePool pool = Pools.onHost(4).build()) {
            Gangway.setLogSink((level, text) -> arrived.get()[0]++);
            QueueTask<Boolean> task = queue -> {
                int before = arrived.get()[0];
                queue.flush();
                int between = arrived.get()[0];
                assertThrows(DataException.class, () -> queue.update(Var.of(new int[1]).toHost()));
                return before < between && between < arrived.get()[0];
            };
            assertTrue(pool.invokeAll(Collections.nCopies(500, task)).stream().allMatch(CompletableFuture::join),
                    () -> log.entries().toString());
        }
    }

    @Test
    void aFailureThatNobodyWaitsForArrivesWithNoFurtherCall() throws InterruptedException {
        try (LogCapture log = LogCapture.at(LogLevel.LOG_ERROR); QueuePool pool = Pools.onHost(1).build()) {
            pool.run(FinishAction.FLUSH, Pools::enqueueFailure);
            Pools.eventually("the record", () -> Pools.count(log, LogLevel.LOG_ERROR, Pools.FAILURE) == 1);
            assertThrows(KernelException.class, pool::finish);
        }
    }

    @Test
    void aSinkThatThrowsOrCallsGangwayDoesNoHarm() {
        AtomicInteger calls = new AtomicInteger();
        float[] y = {1};
        try (LogCapture log = LogCapture.at(LogLevel.LOG_DEBUGTRACE); CommandQueue queue = Device.host().newQueue();
                QueuePool pool = Pools.onHost(1).build()) {
            Gangway.setLogSink((level, text) -> {
                Pools.enqueue(queue);
                queue.finish();
                pool.run(own -> { }).join();
                calls.incrementAndGet();
                throw new AssertionError(text);
            });
            queue.launch(Kernels.SAXPY, Range.of(1), 2f, new float[] {3}, y);
            pool.run(FinishAction.FINISH, Pools::enqueue).join();
            assertThrows(DataException.class, () -> queue.update(Var.of(y).toHost()), () -> log.entries().toString());
            Gangway.setLogLevel(LogLevel.LOG_QUIET);
        }
        assertArrayEquals(new float[] {7}, y);
        assertTrue(calls.get() > 0);
    }

    @Test
    void aFloodIsBoundedAndCounted() {
        Var[] many = Stream.generate(() -> Var.of(new int[1]).create()).limit(10_000).toArray(Var[]::new);
        try (CommandQueue queue = Device.host().newQueue(); LogCapture log = LogCapture.at(LogLevel.LOG_DEBUG)) {
            DataRegion region = queue.data(many);
            assertEquals(8192, Pools.count(log, LogLevel.LOG_DEBUG, ""));
            assertEquals(1, Pools.count(log, LogLevel.LOG_WARNING, "dropped 1808 records"));
            Gangway.setLogLevel(LogLevel.LOG_QUIET);
            region.close();
        }
    }

    @Test
    void recordsReachTheSystemLoggerAsTheyAre() {
        String hostile = "{0} {} %s %n '' \u00e9\ud83d\ude00";
        Logger logger = Logger.getLogger("dev.gangway");
        List<String> lines = new CopyOnWriteArrayList<>();
        logger.setLevel(Level.ALL);
        logger.setFilter(record -> !lines.add(record.getLevel() + " " + new SimpleFormatter().formatMessage(record)));
        try (LogCapture log = LogCapture.at(LogLevel.LOG_DEBUGTRACE)) {
            Gangway.setLogSink(null);
            Device.selector().named(hostile).list();
            work(Device.host());
            assertEquals(List.of(), log.entries());
        } finally {
            logger.setFilter(null);
            logger.setLevel(null);
        }
        assertTrue(lines.stream().anyMatch(line -> line.contains(hostile)), lines::toString);
        assertEquals(Set.of("INFO", "FINE", "FINER"),
                lines.stream().map(line -> line.split(" ")[0]).collect(Collectors.toSet()));
    }

    @Test
    void withNoLoggingConfiguredARaisedLevelShowsOnStandardError(@TempDir Path folder) throws Exception {
        ChildJvm child = new ChildJvm().options("-Dgangway.log=LOG_DEBUG", "-Duser.language=en");
        child.passes(() -> work(Device.host())).says("INFO: a pool uses", "gangway LOG_DEBUG: ");
        Path config = Files.writeString(folder.resolve("logging.properties"), "handlers=\n");
        child.options("-Djava.util.logging.config.file=" + config);
        assertEquals("", child.passes(() -> work(Device.host())).output());
    }

    @Test
    void theLogNeedsNoModuleButTheBase() {
        new ChildJvm().options("--limit-modules=java.base", "-Dgangway.log=LOG_DEBUG").passes(new BaseOnly())
                .says("gangway LOG_DEBUG: ").neverSays("Exception");
    }

    /** Not a lambda: that would need this class, and so the module java.logging. */
    private static final class BaseOnly implements ChildJvm.Body {
        private static final long serialVersionUID = 1;

        @Override
        public void run() throws InterruptedException {
            try (CommandQueue queue = Device.host().newQueue()) {
                Pools.enqueue(queue);
                // Long enough for the log's thread to look for Flight Recorder.
                Thread.sleep(300);
            }
        }
    }
}
