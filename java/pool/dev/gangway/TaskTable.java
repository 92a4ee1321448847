package dev.gangway;

import java.util.Arrays;

/** Keeps the Java objects of waiting tasks, so that Rust needs only a number for each. */
final class TaskTable {
    private static final int FIRST_SIZE = 64;

    private PoolFuture<?>[] tasks = {};
    /** A stack of the empty slots. */
    private int[] vacant = {};
    private int vacancies;

    synchronized int put(PoolFuture<?> task) {
        if (vacancies == 0) {
            grow();
        }
        int slot = vacant[--vacancies];
        tasks[slot] = task;
        return slot;
    }

    /** It allocates nothing, so a full heap cannot lose the task. */
    synchronized PoolFuture<?> take(int slot) {
        PoolFuture<?> task = tasks[slot];
        tasks[slot] = null;
        vacant[vacancies++] = slot;
        return task;
    }

    /** For a pool that has no tasks left. Its futures may keep it, but need not keep the room that a flood took. */
    synchronized void shrink() {
        if (vacancies == tasks.length) {
            int[] none = {};
            tasks = new PoolFuture<?>[0];
            vacant = none;
            vacancies = 0;
        }
    }

    private void grow() {
        int used = tasks.length;
        int size = Math.max(FIRST_SIZE, 2 * used);
        // Both are allocated before anything changes.
        int[] stack = new int[size];
        tasks = Arrays.copyOf(tasks, size);
        vacant = stack;
        for (int slot = size - 1; slot >= used; slot--) {
            vacant[vacancies++] = slot;
        }
    }
}
