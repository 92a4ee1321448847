package dev.gangway.pool;

import dev.gangway.Device;
import dev.gangway.QueueAction;
import dev.gangway.QueuePool;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** A task that has started, and keeps its queue until it is released. */
final class Blocker implements AutoCloseable {
    private final CountDownLatch started = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);
    private final CompletableFuture<Void> future;

    Blocker(QueuePool pool) throws InterruptedException {
        this(pool, Device.host(), queue -> { });
    }

    Blocker(QueuePool pool, Device device, QueueAction afterwards) throws InterruptedException {
        future = pool.run(device, queue -> {
            started.countDown();
            released.await();
            afterwards.run(queue);
        });
        started.await();
    }

    CompletableFuture<Void> future() {
        return future;
    }

    void release() {
        released.countDown();
    }

    @Override
    public void close() {
        release();
    }
}
