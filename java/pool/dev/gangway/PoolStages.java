package dev.gangway;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The stages that depend on one task, until that has ended. A {@link CompletableFuture} that meets an error while it
 * completes a stage drops that stage for good, and does not say which it was.
 */
final class PoolStages {
    private List<CompletableFuture<?>> stages;
    private int failed;
    private boolean ended;

    synchronized void add(CompletableFuture<?> stage) {
        if (!ended) {
            stages = stages == null ? new ArrayList<>() : stages;
            stages.add(stage);
        }
    }

    /** Fails those that are not complete, oldest first, so that later ones can handle that. It can be resumed. */
    void fail(Throwable failure) {
        for (CompletableFuture<?> stage = get(failed); stage != null; stage = get(++failed)) {
            stage.completeExceptionally(failure);
        }
    }

    private synchronized CompletableFuture<?> get(int index) {
        return stages != null && index < stages.size() ? stages.get(index) : null;
    }

    synchronized void end() {
        ended = true;
        stages = null;
    }
}
