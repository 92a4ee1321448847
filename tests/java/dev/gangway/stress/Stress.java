package dev.gangway.stress;

import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** What the stress tests share. */
final class Stress {
    static final long SEED = Long.getLong("gangway.test.seed", 1);

    private Stress() {
    }

    /** Runs {@code body} on that many threads at once, and throws what any of them threw. */
    static void onThreads(int count, IntConsumer body) {
        CompletableFuture.allOf(IntStream.range(0, count)
                .mapToObj(index -> CompletableFuture.runAsync(() -> body.accept(index), run -> new Thread(run).start()))
                .toArray(CompletableFuture<?>[]::new)).join();
    }

    static void report(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }
}
