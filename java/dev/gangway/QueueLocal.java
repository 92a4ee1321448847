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
    private final AtomicReferenceArray<Slot<C>> slots;
    private volatile boolean closed;

    QueueLocal(PoolCore pool, QueueTask<C> factory) {
        this.pool = pool;
        this.factory = factory;
        slots = new AtomicReferenceArray<>(pool.queues.size());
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
        int seat = pool.queues.indexOf(Objects.requireNonNull(queue, "queue"));
        if (seat < 0) {
            throw new IllegalArgumentException("the queue is not one of this pool's; pass the one the task was given");
        }
        while (true) {
            requireOpen();
            Slot<C> slot = slots.get(seat);
            if (slot == null) {
                slot = new Slot<>(pool);
                if (slots.compareAndSet(seat, null, slot)) {
                    return make(seat, slot);
                }
            } else if (!slot.made.isDone() && slot.maker == Thread.currentThread()) {
                throw new IllegalStateException("the factory of a QueueLocal asked for the value that it is making");
            } else if (slot.made.join()) {
                return slot.value;
            }
        }
    }

    private C make(int seat, Slot<C> slot) {
        boolean made = false;
        try {
            slot.value = factory.call(pool.queues.get(seat));
            made = true;
        } catch (Exception e) {
            throw Failures.unchecked(e);
        } finally {
            if (!made) {
                slots.set(seat, null);
            }
            slot.made.complete(made);
        }
        if (closed) {
            // The value was too late for close(), so it is closed here.
            close();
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
     * does not wait for tasks that use the values; the pool's {@code close()} does, and then calls this.
     */
    @Override
    public void close() {
        closed = true;
        Failures failures = new Failures();
        for (int seat = 0; seat < slots.length(); seat++) {
            Slot<C> slot = slots.get(seat);
            boolean taken = slot != null && slot.made.isDone() && slots.compareAndSet(seat, slot, null);
            if (taken && slot.value instanceof AutoCloseable value) {
                failures.attempt(value);
            }
        }
        pool.unregister(this);
        failures.rethrow();
    }

    /** Lets go of the values without closing them. */
    void abandon() {
        for (int seat = 0; seat < slots.length(); seat++) {
            slots.set(seat, null);
        }
        close();
    }

    private static final class Slot<C> {
        final Thread maker = Thread.currentThread();
        /** Whether the factory succeeded. Waiting for it lends the queue, which the maker may need back. */
        final PoolFuture<Boolean> made;
        C value;

        Slot(PoolCore pool) {
            made = new PoolFuture<>(pool, null, null);
        }
    }
}
