package dev.gangway;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * What a pool's workers and futures share. It does not refer to its {@link QueuePool}, so that a pool that was dropped
 * without {@code close} becomes unreachable.
 */
final class PoolCore {
    private static final AtomicInteger POOLS_OPENED = new AtomicInteger();

    final long handle;
    final List<CommandQueue> queues;
    final PoolOutcomes outcomes;
    /** How many tasks have lent their queues. */
    final AtomicInteger loans = new AtomicInteger();

    private final int id = POOLS_OPENED.incrementAndGet();
    private final ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
    private final TaskTable tasks = new TaskTable();
    private final Queue<Thread> waitingForRoom = new ConcurrentLinkedQueue<>();
    private final List<PoolWorker> workers = new ArrayList<>();
    private final Set<QueueLocal<?>> locals = ConcurrentHashMap.newKeySet();
    private final ReentrantLock closing = new ReentrantLock();
    private volatile boolean refusing;
    /** What the pool still answers with once Rust has forgotten it. */
    private volatile FinishAction lastAction;
    private volatile PoolStats lastStats;

    /** Takes over what {@link PoolNative#open} returned, and starts the workers. */
    PoolCore(long[] opened) {
        handle = opened[0];
        CommandQueue[] all = new CommandQueue[opened.length / 2];
        for (int seat = 0; seat < all.length; seat++) {
            all[seat] = CommandQueue.pooled(opened[1 + 2 * seat], Device.of(opened[2 + 2 * seat]));
        }
        queues = List.of(all);
        outcomes = new PoolOutcomes(all.length);
        try {
            for (int seat = 0; seat < all.length; seat++) {
                startWorker(seat);
            }
        } catch (RuntimeException | Error e) {
            close(false);
            throw e;
        }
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

    void refuseOwnThread(String call) {
        if (currentWorker() != null) {
            throw new IllegalStateException(call + " was called from one of the pool's own tasks or callbacks, "
                    + "and would wait for itself; call it from another thread");
        }
    }

    /** Hands a task to Rust. False if there was no room in time. */
    boolean admit(PoolFuture<?> task, long device, FinishAction action, long nanos) throws InterruptedException {
        PoolWorker worker = currentWorker();
        int slot = tasks.put(task);
        long number = 0;
        try {
            number = PoolNative.offer(handle, slot, device, action, worker == null ? PoolNative.NO_SEAT : worker.seat);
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
        Thread self = Thread.currentThread();
        long start = System.nanoTime();
        waitingForRoom.add(self);
        try {
            while (true) {
                long number = PoolNative.offer(handle, slot, device, action, PoolNative.NO_SEAT);
                long left = nanos - (System.nanoTime() - start);
                if (number != 0 || left <= 0) {
                    return number;
                }
                if (waitingForRoom.contains(self)) {
                    LockSupport.parkNanos(this, left);
                } else {
                    // A wake-up took this thread off the list, and another submitter took the room.
                    waitingForRoom.add(self);
                }
                if (Thread.interrupted()) {
                    throw new InterruptedException("interrupted while waiting for room in the pool");
                }
            }
        } finally {
            // The wake-up may have been for room that this thread did not use.
            if (!waitingForRoom.remove(self)) {
                announceRoom();
            }
        }
    }

    private void announceRoom() {
        if (!waitingForRoom.isEmpty()) {
            LockSupport.unpark(waitingForRoom.poll());
        }
    }

    /** The task that Rust has just let go of. */
    PoolFuture<?> take(int slot) {
        announceRoom();
        return tasks.take(slot);
    }

    void withdraw(long number) {
        int slot = PoolNative.withdraw(handle, number);
        if (slot >= 0) {
            take(slot).forgetWork();
        }
    }

    void finish() {
        if (!Blocking.onVirtualThread()) {
            PoolNative.finish(handle);
            return;
        }
        // Not on one of the few shared helpers: the tasks that this waits for may be waiting for one of those.
        Failures failures = new Failures();
        CompletableFuture.runAsync(() -> failures.attempt(() -> PoolNative.finish(handle)),
                wait -> Reaper.daemon("gangway-pool-finish", wait).start()).join();
        failures.rethrow();
    }

    boolean isClosed() {
        return refusing;
    }

    FinishAction action() {
        FinishAction action = PoolNative.action(handle);
        return action != null ? action : lastAction;
    }

    PoolStats stats() {
        // Outcomes first, so that they never add up to more than was submitted.
        long completed = outcomes.sum(PoolOutcomes.COMPLETED);
        long failed = outcomes.sum(PoolOutcomes.FAILED);
        long cancelled = outcomes.sum(PoolOutcomes.CANCELLED);
        long[] values = PoolNative.stats(handle);
        if (values == null) {
            return lastStats;
        }
        QueueStats[] perQueue = new QueueStats[queues.size()];
        int width = (values.length - PoolNative.QUEUE_STATS_OFFSET) / perQueue.length;
        for (int seat = 0; seat < perQueue.length; seat++) {
            int from = PoolNative.QUEUE_STATS_OFFSET + seat * width;
            perQueue[seat] = new QueueStats(Arrays.copyOfRange(values, from, from + width));
        }
        return new PoolStats(values[0], completed, failed, cancelled + values[1], values[2], List.of(perQueue));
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
        Reaper.daemon("gangway-pool-closer", () -> {
            try {
                close(true);
            } catch (GangwayException ignored) {
                // Rust has logged each of these failures.
            }
        }).start();
    }

    void close(boolean leaked) {
        if (closing.isHeldByCurrentThread()) {
            return;
        }
        closing.lock();
        try {
            if (lastStats == null) {
                release(leaked).rethrow();
            }
        } finally {
            closing.unlock();
        }
    }

    private Failures release(boolean leaked) {
        PoolNative.refuse(handle, leaked);
        refusing = true;
        while (!waitingForRoom.isEmpty()) {
            announceRoom();
        }
        Failures failures = new Failures();
        failures.attempt(this::finish);
        // The values may need their queues to close. Those of a leaked pool must not copy anything back.
        for (QueueLocal<?> local : locals) {
            failures.attempt(leaked ? local::abandon : local::close);
        }
        failures.attempt(() -> Blocking.run(() -> PoolNative.close(handle)));
        joinWorkers();
        lastAction = action();
        lastStats = stats();
        PoolNative.forget(handle);
        return failures;
    }

    private void joinWorkers() {
        List<PoolWorker> ending;
        synchronized (workers) {
            ending = List.copyOf(workers);
            workers.clear();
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
    }
}
