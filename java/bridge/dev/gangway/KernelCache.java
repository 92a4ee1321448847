package dev.gangway;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the native memory of kernels, which have no {@code close} and are too small to prompt a collection.
 *
 * <p>Past a budget, the native side of a kernel that has not been used lately is released, whether or not the kernel
 * is still reachable. If it is used again, it is made again from its {@link KernelRecipe} and its history. Such a
 * kernel has shown that it lives long, so the budget then grows to hold it. One that includes files would see
 * them anew, so some of those are outside the budget for as long as they are reachable.
 */
final class KernelCache {
    private static final long FIRST_BUDGET = 64L << 20;
    private static final long MAX_BUDGET = 1L << 30;
    private static final long MAX_EXEMPT = 64L << 20;

    /** The next to be looked at comes first. Its lock guards the numbers too; no call to Rust is made under it. */
    private static final Set<Entry> ENTRIES = new LinkedHashSet<>();
    private static long budget = FIRST_BUDGET;
    private static long total;
    private static long exemptTotal;

    private KernelCache() {
    }

    /** Takes over a new handle. The entry is in use until the caller closes it. */
    static Entry add(Kernel kernel, KernelRecipe recipe, long handle) {
        Entry entry = null;
        try {
            entry = new Entry(handle, recipe.buildBytes());
            entry.watch = Reaper.watch(kernel, entry);
            if (recipe.readsFiles()) {
                exempt(entry, recipe.bytes() + recipe.buildBytes());
            }
            charge(entry, recipe.bytes());
            return entry;
        } catch (RuntimeException | Error e) {
            if (entry != null && entry.watch != null) {
                entry.close();
            } else {
                Native.releaseKernel(handle);
            }
            throw e;
        }
    }

    /** Makes room for a kernel that was released and then used again. */
    static void widen(KernelRecipe recipe) {
        synchronized (ENTRIES) {
            budget = Math.min(MAX_BUDGET, budget + recipe.bytes() + recipe.buildBytes());
        }
    }

    private static void exempt(Entry entry, long bytes) {
        synchronized (ENTRIES) {
            if (exemptTotal + bytes <= MAX_EXEMPT) {
                exemptTotal += bytes;
                entry.exemptBytes = bytes;
            }
        }
    }

    private static void charge(Entry entry, long bytes) {
        int looks;
        synchronized (ENTRIES) {
            entry.bytes += bytes;
            if (entry.exemptBytes > 0) {
                return;
            }
            ENTRIES.add(entry);
            total += bytes;
            // The first look at an entry may only note that it has been used.
            looks = 2 * ENTRIES.size();
        }
        for (Entry oldest; looks > 0 && (oldest = nextOverBudget()) != null; looks--) {
            oldest.releaseIfIdle();
        }
    }

    private static Entry nextOverBudget() {
        synchronized (ENTRIES) {
            if (total <= budget || ENTRIES.isEmpty()) {
                return null;
            }
            Entry oldest = ENTRIES.iterator().next();
            ENTRIES.remove(oldest);
            ENTRIES.add(oldest);
            return oldest;
        }
    }

    /** A kernel's handle, which is valid from {@link #open} to {@link #close}. It does not refer to the kernel. */
    static final class Entry implements AutoCloseable, Runnable {
        private static final long RELEASED = 1;
        private static final long USER = 2;
        private static final long USE = 1L << 32;

        final long handle;
        /**
         * From the lowest bit: whether it has been released, the calls that use it now, and all uses so far. It is null
         * for a built-in, which stays.
         */
        private final AtomicLong state;
        private final long buildBytes;
        private volatile boolean mayBuild;
        private volatile long stateAtLastLook;
        private volatile long[] history;
        private Reaper.Watch watch;
        private long bytes;
        private long exemptBytes;

        /** An entry that is never released. */
        Entry(long handle) {
            this.handle = handle;
            state = null;
            buildBytes = 0;
        }

        private Entry(long handle, long buildBytes) {
            this.handle = handle;
            state = new AtomicLong(USER);
            this.buildBytes = buildBytes;
        }

        /** False if it has been released. */
        boolean open() {
            return state == null || (state.getAndAdd(USE + USER) & RELEASED) == 0;
        }

        /** Counts the builds that the caller, who has it open, is about to cause. */
        void expectBuilds() {
            if (!mayBuild && buildBytes > 0) {
                mayBuild = true;
                charge(this, buildBytes);
            }
        }

        @Override
        public void close() {
            if (state != null) {
                state.getAndAdd(-USER);
            }
        }

        /** The specialization of a kernel whose entry has been released. */
        long[] history() {
            return history;
        }

        private void releaseIfIdle() {
            long seen = state.get();
            if (seen != stateAtLastLook || (int) seen != 0) {
                stateAtLastLook = seen;
            } else if (state.compareAndSet(seen, seen + USER)) {
                // As its only user, this thread alone writes the history. Any use meanwhile keeps the entry.
                try {
                    history = Native.kernelHistory(handle);
                } finally {
                    close();
                }
                release(seen);
            }
        }

        /** The reaper runs it once the kernel is unreachable. A call that still uses it leaves it to the budget. */
        @Override
        public void run() {
            synchronized (ENTRIES) {
                if (exemptBytes > 0) {
                    exemptTotal -= exemptBytes;
                    exemptBytes = 0;
                    ENTRIES.add(this);
                    total += bytes;
                }
            }
            release(state.get() & -USE);
        }

        private void release(long idleState) {
            if (state.compareAndSet(idleState, idleState | RELEASED)) {
                synchronized (ENTRIES) {
                    ENTRIES.remove(this);
                    total -= bytes;
                }
                watch.cancel();
                Native.releaseKernel(handle);
            }
        }
    }
}
