package dev.gangway.behaviour;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs parts of a test on other threads, and brings their failures back. */
final class Threads {
    private Threads() {
    }

    static CompletableFuture<Void> start(Runnable work) {
        return CompletableFuture.runAsync(work, runnable -> {
            Thread thread = new Thread(runnable, "behaviour");
            thread.setDaemon(true);
            thread.start();
        });
    }

    /** Lets work get as far as it can. On a slow machine it may not, which weakens a test but cannot fail it. */
    static void giveTime(CompletableFuture<Void> work) {
        work.copy().completeOnTimeout(null, 150, TimeUnit.MILLISECONDS).join();
    }

    /** Runs {@code work} with each number below {@code threads}, all starting together, and waits for the end. */
    static void together(int threads, IntConsumer work) {
        AtomicInteger missing = new AtomicInteger(threads);
        CompletableFuture.allOf(IntStream.range(0, threads).mapToObj(number -> start(() -> {
            missing.decrementAndGet();
            while (missing.get() > 0) {
                Thread.yield();
            }
            work.accept(number);
        })).toArray(CompletableFuture<?>[]::new)).join();
    }
}
