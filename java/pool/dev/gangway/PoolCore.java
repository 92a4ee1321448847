package dev.gangway;

import dev.gangway.Shared.PoolCounts;
import dev.gangway.Shared.PoolHandles;
import dev.gangway.Shared.QueueCounts;
import dev.gangway.Shared.SeatHandles;
import dev.gangway.Shared.Seats;
import dev.gangway.Shared.Slots;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;

/**
 * What a pool's workers and futures share. It does not refer to its {@link QueuePool}, so that a pool that was dropped
 * without {@code close} becomes unreachable.
 */
final class PoolCore {
    private static final AtomicInteger POOLS_OPENED = new AtomicInteger();

    final long handle;
    final List<CommandQueue> queues;
    final TaskTable tasks = new TaskTable();
    /** How many tasks have lent their queues. */
    final AtomicInteger lenders = new AtomicInteger();

    private final int id = POOLS_OPENED.incrementAndGet();
    private final ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
    private final AtomicInteger waitingForRoom = new AtomicInteger();
    /** Each lets one submitter that waits offer its task again. */
    private final Semaphore retries = new Semaphore(0);
    private final List<PoolWorker> workers = new ArrayList<>();
    private final Set<QueueLocal<?>> locals = ConcurrentHashMap.newKeySet();
    private final Closing closing = new Closing();
    private volatile boolean refusing;
    /** What the pool still answers with once Rust has forgotten it. */
    private volatile FinishAction lastAction;
    private volatile PoolStats lastStats;

    /** Takes over what {@link Native#openPool} returned, and starts the workers. */
    PoolCore(long[] opened) {
        handle = opened[PoolHandles.POOL];
        try {
            CommandQueue[] all = new CommandQueue[(opened.length - PoolHandles.WORDS) / SeatHandles.WORDS];
            for (int seat = 0; seat < all.length; seat++) {
                int at = PoolHandles.WORDS + seat * SeatHandles.WORDS;
                Device device = Device.of(opened[at + SeatHandles.DEVICE]);
                all[seat] = CommandQueue.pooled(opened[at + SeatHandles.QUEUE], device);
            }
            queues = List.of(all);
        } catch (RuntimeException | Error e) {
            Native.closePool(handle);
            Native.forgetPool(handle);
            throw e;
        }
        try {
            rehearse();
            for (int seat = 0; seat < queues.size(); seat++) {
                startWorker(seat);
            }
        } catch (RuntimeException | Error e) {
            close(false);
            throw e;
        }
    }

    /** Does now what allocates on first use and cannot simply be repeated: a task may fill the heap at any time. */
    private void rehearse() {
        // A class whose initialiser has failed is unusable for good.
        try {
            for (Class<?> type : List.of(Blocking.class, Call.class, Elements.class, Enums.class, Identities.class,
                    KernelCache.class, KernelRecipe.class, Kernels.class, Release.Kind.class)) {
                MethodHandles.lookup().ensureInitialized(type);
            }
        } catch (IllegalAccessException e) {
            throw new AssertionError("they are all in this package", e);
        }
        // A future that fails to link its own code while it completes loses the wake-up of a thread that waits.
        CompletableFuture<Void> future = new PoolFuture<>(this, null, null);
        CompletableFuture<Void> stage = future.copy();
        for (CompletableFuture<Void> each : List.of(future, stage, stage)) {
            each.thenRun(Thread::onSpinWait);
        }
        future.complete(null);
        // From now on, an OutOfMemoryError out of this call can only stand for a command's failure.
        Native.finishPool(handle);
    }

    void startWorker(int seat) {
        // The first use of + on strings costs a JVM several milliseconds.
        String name = new StringBuilder("gangway-pool-").append(id).append('-').append(seat).toString();
        PoolWorker worker = new PoolWorker(this, seat, name);
        worker.setContextClassLoader(contextLoader);
        synchronized (workers) {
            // Spare threads come and go. Looking only at every doubling keeps this cheap.
            if (workers.size() > queues.size() && Integer.bitCount(workers.size()) == 1) {
                workers.removeIf(earlier -> !earlier.isAlive());
            }
            workers.add(worker);
            worker.start();
        }
    }

    /** The calling thread, if it is one of this pool's. */
    PoolWorker currentWorker() {
        return Thread.currentThread() instanceof PoolWorker worker && worker.pool == this ? worker : null;
    }

    /** Hands a task to Rust. False if there was no room in time. */
    boolean admit(PoolFuture<?> task, long device, FinishAction action, long nanos) throws InterruptedException {
        PoolWorker worker = currentWorker();
        int slot = tasks.put(task);
        long number = 0;
        try {
            number = Native.offerTask(handle, slot, device, action, worker == null ? Seats.NONE : worker.seat);
            if (number == 0 && nanos > 0) {
                number = awaitRoom(slot, device, action, nanos);
            }
        } finally {
            if (number == 0) {
                tasks.take(slot);
            }
        }
        task.accepted(number);
        return number != 0;
    }

    private long awaitRoom(int slot, long device, FinishAction action, long nanos) throws InterruptedException {
        long start = System.nanoTime();
        long number = 0;
        waitingForRoom.incrementAndGet();
        try {
            do {
                number = Native.offerTask(handle, slot, device, action, Seats.NONE);
            } while (number == 0 && retries.tryAcquire(nanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS));
            return number;
        } catch (InterruptedException e) {
            throw new InterruptedException("interrupted while waiting for room in the pool");
        } finally {
            waitingForRoom.decrementAndGet();
            // This thread may have been woken for room that it did not use.
            if (number == 0) {
                announceRoom();
            }
        }
    }

    /** Call it after Rust has let go of a task. It allocates nothing. */
    void announceRoom() {
        if (waitingForRoom.get() > retries.availablePermits()) {
            retries.release();
        }
    }

    void withdraw(long number) {
        int slot = Native.withdrawTask(handle, number);
        if (slot != Slots.NONE) {
            announceRoom();
            tasks.take(slot).forget();
        }
    }

    void finish() {
        if (Blocking.onVirtualThread()) {
            Blocking.runOutOfTurn(() -> Native.finishPool(handle));
        } else {
            Native.finishPool(handle);
        }
    }

    boolean isClosed() {
        return refusing;
    }

    FinishAction action() {
        FinishAction action = Native.poolAction(handle);
        return action != null ? action : lastAction;
    }

    PoolStats stats() {
        long[] values = Native.poolStats(handle);
        if (values == null) {
            return lastStats;
        }
        QueueStats[] perQueue = new QueueStats[queues.size()];
        for (int seat = 0; seat < perQueue.length; seat++) {
            int from = PoolCounts.WORDS + seat * QueueCounts.WORDS;
            perQueue[seat] = new QueueStats(Arrays.copyOfRange(values, from, from + QueueCounts.WORDS));
        }
        return new PoolStats(values[PoolCounts.SUBMITTED], values[PoolCounts.COMPLETED], values[PoolCounts.FAILED],
                values[PoolCounts.CANCELLED], values[PoolCounts.WAITING], List.of(perQueue));
    }

    void register(QueueLocal<?> local) {
        locals.add(local);
        if (refusing) {
            locals.remove(local);
            throw new IllegalStateException("the pool is closed");
        }
    }

    void unregister(QueueLocal<?> local) {
        locals.remove(local);
    }

    /** Closes a pool that nobody can reach. Its tasks may take long, and the caller has other things to release. */
    void closeInBackground() {
        Attendant.daemon("gangway-pool-closer", () -> {
            try {
                close(true);
            } catch (GangwayException ignored) {
                // Rust has logged each of these failures.
            }
        }).start();
    }

    void close(boolean leaked) {
        closing.close(leaked);
    }

    private void joinWorkers() {
        List<PoolWorker> ending;
        synchronized (workers) {
            ending = List.copyOf(workers);
        }
        boolean interrupted = false;
        for (PoolWorker worker : ending) {
            while (worker.isAlive()) {
                try {
                    worker.join();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        synchronized (workers) {
            workers.clear();
        }
    }

    /** The steps of closing. Each can be repeated, and a failure in one stops no other. */
    private final class Closing implements Resumable {
        private final ReentrantLock lock = new ReentrantLock();
        private final Failures failures = new Failures();
        private boolean leaked;
        private boolean released;
        private boolean done;

        void close(boolean wasLeaked) {
            // The value of a QueueLocal, or a log sink, may close the pool that is closing.
            if (lock.isHeldByCurrentThread()) {
                return;
            }
            lock.lock();
            try {
                if (!done) {
                    leaked = wasLeaked;
                    persist();
                    done = true;
                    failures.rethrow();
                }
            } finally {
                lock.unlock();
            }
        }

        @Override
        public void proceed() {
            if (!refusing) {
                Native.refuseTasks(handle, leaked);
                refusing = true;
            }
            // Each submitter that this turns away wakes the next.
            announceRoom();
            if (!released) {
                release();
                released = true;
            }
            joinWorkers();
            tasks.shrink();
            lastAction = action();
            lastStats = stats();
            Native.forgetPool(handle);
        }

        private void release() {
            boolean virtual = Blocking.onVirtualThread();
            if (virtual) {
                Blocking.runOutOfTurn(() -> Native.drainPool(handle));
            } else {
                Native.drainPool(handle);
            }
            // The values may need their queues to close. Those of a leaked pool must not copy anything back.
            for (QueueLocal<?> local : locals) {
                if (leaked) {
                    local.abandon();
                }
                failures.attempt(local);
            }
            try {
                if (virtual) {
                    Blocking.runOutOfTurn(() -> Native.closePool(handle));
                } else {
                    Native.closePool(handle);
                }
            } catch (RuntimeException e) {
                failures.addFirst(e);
            }
        }
    }
}
