package dev.gangway;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * One value for each queue of a pool, made when a task first asks for it: scratch buffers, for example.
 *
 * <p>A task that waits for another lends its queue, and with it the queue's value.
 *
 * @param <C> the type of the values
 * @see QueuePool#local
 */
public final class QueueLocal<C> implements AutoCloseable {
    private final PoolCore pool;
    private final QueueTask<C> factory;
    private final AtomicReferenceArray<Slot> slots;
    private final Closing closing;
    private volatile boolean closed;

    QueueLocal(PoolCore pool, QueueTask<C> factory) {
        this.pool = pool;
        this.factory = factory;
        slots = new AtomicReferenceArray<>(pool.queues.size());
        closing = new Closing();
    }

    /**
     * Returns the queue's value, and makes it if there is none. If the factory throws, so does this, and the next call
     * tries again. A checked exception is wrapped in a {@link java.util.concurrent.CompletionException}.
     *
     * @param queue the queue that the task was given
     * @return its value
     * @throws IllegalArgumentException if the queue is not one of the pool's
     * @throws IllegalStateException if this is closed, or if the factory asks for the value that it is making
     */
    public C get(CommandQueue queue) {
        Objects.requireNonNull(queue, "queue");
        PoolWorker worker = pool.currentWorker();
        int seat = worker != null && pool.queues.get(worker.seat) == queue ? worker.seat : pool.queues.indexOf(queue);
        if (seat < 0) {
            throw new IllegalArgumentException("the queue is not one of this pool's; pass the one the task was given");
        }
        while (true) {
            requireOpen();
            Slot slot = slots.get(seat);
            if (slot == null) {
                slot = new Slot(seat);
                if (slots.compareAndSet(seat, null, slot)) {
                    return make(slot);
                }
            } else if (!slot.made.isDone() && slot.maker == Thread.currentThread()) {
                throw new IllegalStateException("the factory of a QueueLocal asked for the value that it is making");
            } else if (slot.made.join()) {
                return slot.value;
            }
        }
    }

    private C make(Slot slot) {
        try {
            slot.value = factory.call(pool.queues.get(slot.seat));
            slot.hasValue = true;
        } catch (Exception e) {
            throw Failures.unchecked(e);
        } finally {
            slot.persist();
        }
        if (closed) {
            // The value may have been too late for close(), so it is closed here.
            Failures failures = new Failures();
            closeValue(slot.seat, failures);
            failures.rethrow();
            requireOpen();
        }
        return slot.value;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the QueueLocal is closed");
        }
    }

    /**
     * Closes each value that is {@link AutoCloseable}, once, and throws the first failure after trying them all. It
     * does not wait for tasks that use the values; the pool's {@code close()} does, and then calls this. A second call
     * only waits for the first.
     */
    @Override
    public void close() {
        closing.close();
    }

    private void closeValue(int seat, Failures failures) {
        Slot slot = slots.get(seat);
        boolean taken = slot != null && slot.made.isDone() && slots.compareAndSet(seat, slot, null);
        if (taken && slot.value instanceof AutoCloseable value) {
            failures.attempt(value);
        }
    }

    /** Lets go of the values without closing them. */
    void abandon() {
        for (int seat = 0; seat < slots.length(); seat++) {
            slots.set(seat, null);
        }
    }

    private final class Slot implements Resumable {
        final int seat;
        final Thread maker = Thread.currentThread();
        /** Whether the factory succeeded. Waiting for it lends the queue, which the maker may need back. */
        final PoolFuture<Boolean> made = new PoolFuture<>(pool, null, null);
        boolean hasValue;
        C value;

        Slot(int seat) {
            this.seat = seat;
        }

        /** Tells those who wait that the factory has ended. */
        @Override
        public void proceed() {
            if (!hasValue) {
                slots.compareAndSet(seat, this, null);
            }
            made.complete(hasValue);
        }
    }

    private final class Closing implements Resumable {
        /** Not a lock: a task that waits for it must lend its queue, which the closer may need back. */
        private final PoolFuture<Void> done = new PoolFuture<>(pool, null, null);
        private final Failures failures = new Failures();
        private Thread closer;

        void close() {
            Thread earlier = claim();
            if (earlier == null) {
                persist();
                failures.rethrow();
            } else if (earlier != Thread.currentThread()) {
                done.join();
            }
        }

        private synchronized Thread claim() {
            Thread earlier = closer;
            closer = earlier == null ? Thread.currentThread() : earlier;
            closed = true;
            return earlier;
        }

        @Override
        public void proceed() {
            for (int seat = 0; seat < slots.length(); seat++) {
                closeValue(seat, failures);
            }
            pool.unregister(QueueLocal.this);
            done.complete(null);
        }
    }
}
