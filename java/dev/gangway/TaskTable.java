package dev.gangway;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Keeps the Java objects of waiting tasks, so that Rust needs only a number for each.
 *
 * <p>Slots come in order from small chunks, each used once. So a task costs one atomic step at either end, and its
 * store goes to a young array, where the collector's write barrier is cheap. The scheduler's locks order each
 * {@link #put} before its {@link #take}.
 */
final class TaskTable {
    private static final int CHUNK_BITS = 8;
    private static final int CHUNK_SIZE = 1 << CHUNK_BITS;
    private static final int STRIPES = 16;

    private final ArrayDeque<Integer> freeIndices = new ArrayDeque<>();
    private int indicesUsed;
    private volatile Chunk[] chunks = new Chunk[8];
    /** Threads fill different chunks, as far as their ids allow. */
    private final AtomicReferenceArray<Chunk> current = new AtomicReferenceArray<>(STRIPES);

    int put(PoolFuture<?> task) {
        int stripe = (int) Thread.currentThread().getId() & (STRIPES - 1);
        while (true) {
            Chunk chunk = current.get(stripe);
            int offset = chunk == null ? CHUNK_SIZE : chunk.claimed.getAndIncrement();
            if (offset < CHUNK_SIZE) {
                chunk.tasks[offset] = task;
                return chunk.index << CHUNK_BITS | offset;
            }
            replace(stripe, chunk);
        }
    }

    PoolFuture<?> take(int slot) {
        Chunk chunk = chunks[slot >>> CHUNK_BITS];
        int offset = slot & (CHUNK_SIZE - 1);
        PoolFuture<?> task = chunk.tasks[offset];
        chunk.tasks[offset] = null;
        if (chunk.taken.incrementAndGet() == CHUNK_SIZE) {
            free(chunk);
        }
        return task;
    }

    private synchronized void replace(int stripe, Chunk full) {
        if (current.get(stripe) == full) {
            if (freeIndices.isEmpty() && indicesUsed == chunks.length) {
                chunks = Arrays.copyOf(chunks, 2 * indicesUsed);
            }
            Chunk fresh = new Chunk(freeIndices.isEmpty() ? indicesUsed++ : freeIndices.pop());
            chunks[fresh.index] = fresh;
            current.set(stripe, fresh);
        }
    }

    private synchronized void free(Chunk chunk) {
        chunks[chunk.index] = null;
        freeIndices.push(chunk.index);
    }

    private static final class Chunk {
        final int index;
        // In this order, the array lies between the submitters' counter and the workers'.
        final AtomicInteger claimed = new AtomicInteger();
        final PoolFuture<?>[] tasks = new PoolFuture<?>[CHUNK_SIZE];
        final AtomicInteger taken = new AtomicInteger();

        Chunk(int index) {
            this.index = index;
        }
    }
}
