package dev.gangway;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the native memory of kernels, which have no {@code close} and are too small to prompt a collection.
 *
 * <p>Past a budget, the native side of a kernel that has not been used lately is released, whether or not the kernel
 * is still reachable. If it is used again, it is made again from its {@link KernelRecipe} and its history. Such a
 * kernel has shown that it lives long, and one that includes files would see them anew. So each sort has an allowance
 * outside the budget, in which they stay for as long as they are reachable.
 */
final class KernelCache {
    private static final long BUDGET = 64L << 20;
    private static final Allowance REMADE = new Allowance((1L << 30) - BUDGET);
    private static final Allowance INCLUDING = new Allowance(64L << 20);

    /** The next to be looked at comes first. Its lock guards the numbers too; no call to Rust is made under it. */
    private static final Set<Entry> ENTRIES = new LinkedHashSet<>();
    private static long total;

    private KernelCache() {
    }

    /** Takes over a new handle. The entry is in use until the caller closes it. */
    static Entry add(Kernel kernel, KernelRecipe recipe, long handle, boolean isRemade) {
        Entry entry = null;
        try {
            entry = new Entry(handle, recipe.buildBytes());
            entry.watch = Reaper.watch(kernel, entry);
            if (isRemade || recipe.readsFiles()) {
                (isRemade ? REMADE : INCLUDING).admit(entry, recipe.bytes() + recipe.buildBytes());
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
            if (total <= BUDGET || ENTRIES.isEmpty()) {
                return null;
            }
            Entry oldest = ENTRIES.iterator().next();
            ENTRIES.remove(oldest);
            ENTRIES.add(oldest);
            return oldest;
        }
    }

    private static final class Allowance {
        private long free;

        Allowance(long bytes) {
            free = bytes;
        }

        /** Takes the entry out of the budget, if there is room for it. */
        void admit(Entry entry, long bytes) {
            synchronized (ENTRIES) {
                if (bytes <= free) {
                    free -= bytes;
                    entry.allowance = this;
                    entry.exemptBytes = bytes;
                }
            }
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
        private Allowance allowance;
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

        @Override
        public void run() {
            discard();
        }

        /** For when its kernel is unreachable, or has another. A call that still uses it leaves it to the budget. */
        void discard() {
            synchronized (ENTRIES) {
                if (exemptBytes > 0) {
                    allowance.free += exemptBytes;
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
