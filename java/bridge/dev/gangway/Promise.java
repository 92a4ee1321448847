package dev.gangway;

import java.util.concurrent.CompletableFuture;

/** Completes one of a queue's futures, after it has copied the results to Java. */
final class Promise extends Crew.Job implements Waiters.Waiter {
    /** Its threads run the dependent stages, which may block. */
    static final Crew CREW = new Crew("gangway-future", Runtime.getRuntime().availableProcessors(),
            Integer.MAX_VALUE, 5);

    private final CompletableFuture<Void> future = new CompletableFuture<>();
    private final Var[] targets;
    private Long handle;
    private boolean resumed;
    private boolean delivered;
    private Throwable failure;

    /** Make it before the call, so that a full heap cannot lose what that has enqueued. */
    Promise(Var... targets) {
        this.targets = targets;
    }

    /** Takes over the handle of a completion. */
    CompletableFuture<Void> of(long completion) {
        boolean isDone;
        try {
            handle = completion;
            Waiters.add(handle, this);
            isDone = Native.watchCompletion(completion);
        } catch (RuntimeException | Error e) {
            Native.releaseCompletion(completion);
            Waiters.remove(completion);
            throw e;
        }
        if (isDone && claim()) {
            persist();
        }
        return future;
    }

    boolean isOpen() {
        return !future.isDone();
    }

    /** Fails it, unless its commands are complete. */
    synchronized void abandon() {
        if (!resumed) {
            failure = new IllegalStateException("the JVM is exiting, and the commands are not complete");
            delivered = true;
            resume();
        }
    }

    @Override
    public synchronized void resume() {
        if (!resumed) {
            CREW.execute(this);
            resumed = true;
        }
    }

    private synchronized boolean claim() {
        boolean isFirst = !resumed;
        resumed = true;
        return isFirst;
    }

    @Override
    public void proceed() {
        // The data of a future that has been cancelled is its owner's again.
        if (!delivered && !future.isDone()) {
            try (Call call = Call.of(targets)) {
                Native.deliverCompletion(handle, call);
            } catch (RuntimeException | LinkageError e) {
                failure = e;
            }
        }
        delivered = true;
        Native.releaseCompletion(handle);
        // After an error among its stages, completing it again runs those that are left.
        if (failure == null) {
            future.complete(null);
        } else {
            future.completeExceptionally(failure);
        }
        Waiters.remove(handle);
    }
}
