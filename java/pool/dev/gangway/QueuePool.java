package dev.gangway;

import dev.gangway.Shared.HandleBits;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * Runs tasks on daemon threads, each task with a {@link CommandQueue} to itself. When a task returns or throws, the
 * {@link FinishAction} that was in force at its submission runs, and then its future completes.
 *
 * <p>When the pool is full, submitting waits for room, except in the pool's own tasks and callbacks. A cancelled task
 * that has not started never runs; one that has started is not interrupted.
 *
 * <p>A task that calls {@code join} or {@code get} on a future of its own pool lends its queue meanwhile, and goes on
 * when it has the queue back. Waiting for another task in any other way ({@code allOf}, a lock, a latch) keeps the
 * queue, and may deadlock.
 */
public final class QueuePool implements AutoCloseable {
    private final PoolCore core;
    private final Reaper.Watch watch;

    private QueuePool(long[] devices, int queuesPerDevice, FinishAction action, int capacity, boolean profiling) {
        NativeLibrary.ensureLoaded();
        core = new PoolCore(Native.openPool(devices, queuesPerDevice, action, capacity, profiling));
        try {
            Reaper.start();
            watch = Reaper.watch(this, core::closeInBackground);
        } catch (RuntimeException | Error e) {
            core.close(false);
            throw e;
        }
    }

    /**
     * Opens a pool with two queues on each device of a type. The CPU is used through its best device only.
     *
     * @param type which devices; {@link DeviceType#DEFAULT} means the best one
     * @param action what follows each task
     * @param needed kernels that every device must be able to run
     * @return the pool
     * @throws NoSuchDeviceException if no device qualifies
     */
    public static QueuePool create(DeviceType type, FinishAction action, Kernel... needed) {
        Objects.requireNonNull(type, "type");
        Objects.requireNonNull(action, "action");
        List<Kernel> kernels = List.of(Objects.requireNonNull(needed, "needed"));
        DeviceSelector.applyProperty();
        try (KernelHandles open = new KernelHandles(kernels)) {
            return new QueuePool(Native.poolDevices(type, open.handles), 0, action, 0, false);
        }
    }

    /** {@return a builder with the defaults} */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Submits a task.
     *
     * @param <R> the type of the result
     * @param task the work
     * @return its future
     * @throws RejectedExecutionException if the pool is closed, or the wait for room is interrupted
     */
    public <R> CompletableFuture<R> submit(QueueTask<R> task) {
        return enqueue(future(task), HandleBits.NONE, null);
    }

    /**
     * Submits a task to one device.
     *
     * @param <R> the type of the result
     * @param device one of the pool's devices
     * @param task the work
     * @return its future
     * @throws IllegalArgumentException if the device is not one of the pool's
     * @throws RejectedExecutionException if the pool is closed, or the wait for room is interrupted
     */
    public <R> CompletableFuture<R> submit(Device device, QueueTask<R> task) {
        return enqueue(future(task), handle(device), null);
    }

    /**
     * Submits a task with a finish action of its own.
     *
     * @param <R> the type of the result
     * @param finishAction replaces the pool's for this task
     * @param task the work
     * @return its future
     * @throws RejectedExecutionException if the pool is closed, or the wait for room is interrupted
     */
    public <R> CompletableFuture<R> submit(FinishAction finishAction, QueueTask<R> task) {
        return enqueue(future(task), HandleBits.NONE, Objects.requireNonNull(finishAction, "finishAction"));
    }

    /**
     * Submits a task to one device, with a finish action of its own.
     *
     * @param <R> the type of the result
     * @param device one of the pool's devices
     * @param finishAction replaces the pool's for this task
     * @param task the work
     * @return its future
     * @throws IllegalArgumentException if the device is not one of the pool's
     * @throws RejectedExecutionException if the pool is closed, or the wait for room is interrupted
     */
    public <R> CompletableFuture<R> submit(Device device, FinishAction finishAction, QueueTask<R> task) {
        return enqueue(future(task), handle(device), Objects.requireNonNull(finishAction, "finishAction"));
    }

    /**
     * Submits a task without a result.
     *
     * @param action the work
     * @return its future
     * @throws RejectedExecutionException if the pool is closed, or the wait for room is interrupted
     */
    public CompletableFuture<Void> run(QueueAction action) {
        return enqueue(voidFuture(action), HandleBits.NONE, null);
    }

    /**
     * Submits a task without a result to one device.
     *
     * @param device one of the pool's devices
     * @param action the work
     * @return its future
     * @throws IllegalArgumentException if the device is not one of the pool's
     * @throws RejectedExecutionException if the pool is closed, or the wait for room is interrupted
     */
    public CompletableFuture<Void> run(Device device, QueueAction action) {
        return enqueue(voidFuture(action), handle(device), null);
    }

    /**
     * Submits a task without a result with a finish action of its own.
     *
     * @param finishAction replaces the pool's for this task
     * @param action the work
     * @return its future
     * @throws RejectedExecutionException if the pool is closed, or the wait for room is interrupted
     */
    public CompletableFuture<Void> run(FinishAction finishAction, QueueAction action) {
        return enqueue(voidFuture(action), HandleBits.NONE, Objects.requireNonNull(finishAction, "finishAction"));
    }

    /**
     * Submits a task without a result to one device, with a finish action of its own.
     *
     * @param device one of the pool's devices
     * @param finishAction replaces the pool's for this task
     * @param action the work
     * @return its future
     * @throws IllegalArgumentException if the device is not one of the pool's
     * @throws RejectedExecutionException if the pool is closed, or the wait for room is interrupted
     */
    public CompletableFuture<Void> run(Device device, FinishAction finishAction, QueueAction action) {
        return enqueue(voidFuture(action), handle(device), Objects.requireNonNull(finishAction, "finishAction"));
    }

    /**
     * Submits a task if there is room for it in time.
     *
     * @param <R> the type of the result
     * @param task the work
     * @param wait how long to wait for room; zero or less means not at all
     * @return its future, or empty if the pool stayed full
     * @throws RejectedExecutionException if the pool is closed, or the wait for room is interrupted
     */
    public <R> Optional<CompletableFuture<R>> trySubmit(QueueTask<R> task, Duration wait) {
        PoolFuture<R> future = future(task);
        // Made first, so that a full heap cannot keep an accepted task's future from the caller.
        Optional<CompletableFuture<R>> accepted = Optional.of(future);
        return offer(future, HandleBits.NONE, null, nanos(wait)) ? accepted : Optional.empty();
    }

    /**
     * Submits tasks in order. If one is rejected, those before it are cancelled.
     *
     * @param <R> the type of the results
     * @param tasks the work
     * @return their futures, in the same order
     * @throws RejectedExecutionException if the pool is closed, or the wait for room is interrupted
     */
    public <R> List<CompletableFuture<R>> submitAll(Collection<? extends QueueTask<R>> tasks) {
        PoolBatch<R> batch = new PoolBatch<>(core, tasks, PoolFuture.FOR_EVER);
        try {
            batch.submit();
            return batch.keep();
        } catch (InterruptedException e) {
            throw rejection(e);
        } finally {
            batch.cancel();
            Reference.reachabilityFence(this);
        }
    }

    /**
     * Submits tasks and waits for them all. A failure stays in its task's future.
     *
     * @param <R> the type of the results
     * @param tasks the work
     * @return their futures, all done, in the same order
     * @throws InterruptedException if interrupted; the unfinished tasks are cancelled
     * @throws IllegalStateException if called from one of the pool's tasks
     * @throws RejectedExecutionException if the pool is closed
     */
    public <R> List<CompletableFuture<R>> invokeAll(Collection<? extends QueueTask<R>> tasks)
            throws InterruptedException {
        return invokeAll(tasks, Duration.ofNanos(PoolFuture.FOR_EVER));
    }

    /**
     * Submits tasks, waits for them until a time limit, and cancels the rest.
     *
     * @param <R> the type of the results
     * @param tasks the work
     * @param limit how long to wait in all, for room too
     * @return their futures, all done, in the same order
     * @throws InterruptedException if interrupted; the unfinished tasks are cancelled
     * @throws IllegalStateException if called from one of the pool's tasks
     * @throws RejectedExecutionException if the pool is closed
     */
    public <R> List<CompletableFuture<R>> invokeAll(Collection<? extends QueueTask<R>> tasks, Duration limit)
            throws InterruptedException {
        if (core.currentWorker() != null) {
            throw onOwnThread("invokeAll");
        }
        PoolBatch<R> batch = new PoolBatch<>(core, tasks, nanos(limit));
        try {
            batch.submit();
            return batch.await();
        } finally {
            batch.cancel();
            Reference.reachabilityFence(this);
        }
    }

    /**
     * Makes per-queue state. Closing the pool closes it.
     *
     * @param <C> the type of the values
     * @param factory makes a queue's value, on the thread that first asks for it
     * @return the state
     * @throws IllegalStateException if the pool is closed
     */
    public <C> QueueLocal<C> local(QueueTask<C> factory) {
        QueueLocal<C> local = new QueueLocal<>(core, Objects.requireNonNull(factory, "factory"));
        core.register(local);
        Reference.reachabilityFence(this);
        return local;
    }

    /** {@return the action for tasks that name none} */
    public FinishAction finishAction() {
        return core.action();
    }

    /**
     * Sets the action for tasks submitted from now on.
     *
     * @param action the action
     */
    public void setFinishAction(FinishAction action) {
        Native.setPoolAction(core.handle, Objects.requireNonNull(action, "action"));
    }

    /**
     * Starts the commands that are in the queues now. It waits for no task.
     *
     * @throws IllegalStateException if the pool has been closed
     */
    public void flush() {
        Native.flushPool(core.handle);
        Reference.reachabilityFence(this);
    }

    /**
     * Waits for the tasks accepted so far, the tasks that they submit, and their commands.
     *
     * @throws GangwayException once, if a command failed and its task's future could not report that
     * @throws IllegalStateException if called from one of the pool's tasks, or if the pool has been closed
     */
    public void finish() {
        if (core.currentWorker() != null) {
            throw onOwnThread("finish");
        }
        core.finish();
        Reference.reachabilityFence(this);
    }

    /** {@return the number of queues} */
    public int size() {
        return core.queues.size();
    }

    /** {@return whether the pool refuses new tasks} */
    public boolean isClosed() {
        return core.isClosed();
    }

    /** {@return the counts so far, or the final ones once the pool is closed} */
    public PoolStats stats() {
        return core.stats();
    }

    /**
     * Refuses new tasks, finishes, closes each {@link QueueLocal}, and releases the queues and threads. It does all of
     * that even if it throws. A second call only waits for the first.
     *
     * @throws GangwayException as {@link #finish()} does
     * @throws IllegalStateException if called from one of the pool's tasks
     */
    @Override
    public void close() {
        if (core.currentWorker() != null) {
            throw onOwnThread("close");
        }
        core.close(false);
        // If that threw, the watch stays, and does nothing unless the pool is still open.
        watch.cancel();
        Reference.reachabilityFence(this);
    }

    @Override
    public String toString() {
        return "QueuePool[" + size() + " queues, " + finishAction() + (isClosed() ? ", closed]" : "]");
    }

    private <R> PoolFuture<R> future(QueueTask<R> task) {
        return new PoolFuture<>(core, Objects.requireNonNull(task, "task"), null);
    }

    private PoolFuture<Void> voidFuture(QueueAction action) {
        return new PoolFuture<>(core, null, Objects.requireNonNull(action, "action"));
    }

    private <R> PoolFuture<R> enqueue(PoolFuture<R> future, long device, FinishAction action) {
        offer(future, device, action, PoolFuture.FOR_EVER);
        return future;
    }

    private boolean offer(PoolFuture<?> future, long device, FinishAction action, long nanos) {
        try {
            return core.admit(future, device, action, nanos);
        } catch (InterruptedException e) {
            throw rejection(e);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** The callers make the test themselves, because even naming a call allocates the first time. */
    private static IllegalStateException onOwnThread(String call) {
        return new IllegalStateException(call + " was called from one of the pool's own tasks or callbacks, "
                + "and would wait for itself; call it from another thread");
    }

    private static RejectedExecutionException rejection(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new RejectedExecutionException(cause.getMessage(), cause);
    }

    private static long handle(Device device) {
        return Objects.requireNonNull(device, "device").handle();
    }

    private static long nanos(Duration duration) {
        return Math.max(0, TimeUnit.NANOSECONDS.convert(Objects.requireNonNull(duration, "duration")));
    }

    /** The devices and limits of a new pool. Each setter changes this builder and returns it. */
    public static final class Builder {
        private volatile List<Device> devices;
        private volatile int queuesPerDevice;
        private volatile FinishAction action = FinishAction.DO_NOTHING;
        private volatile int capacity;
        private volatile boolean profiling;

        private Builder() {
        }

        /**
         * Sets the devices. The default is the one that {@link DeviceType#DEFAULT} selects.
         *
         * @param list at least one device; one that is named twice counts once
         * @return this builder
         */
        public Builder devices(List<Device> list) {
            List<Device> copy = List.copyOf(Objects.requireNonNull(list, "devices"));
            positive(copy.size(), "the number of devices");
            devices = copy;
            return this;
        }

        /**
         * Sets how many tasks run at once on each device. The default is 2.
         *
         * @param count at least 1; a pool has at most 4,096 queues in all
         * @return this builder
         */
        public Builder queuesPerDevice(int count) {
            queuesPerDevice = positive(count, "queuesPerDevice");
            return this;
        }

        /**
         * Sets what follows each task. The default is {@link FinishAction#DO_NOTHING}.
         *
         * @param finishAction the action
         * @return this builder
         */
        public Builder finishAction(FinishAction finishAction) {
            action = Objects.requireNonNull(finishAction, "finishAction");
            return this;
        }

        /**
         * Sets how many tasks may wait, besides those that run. The default is 65,536.
         *
         * @param count at least 1
         * @return this builder
         */
        public Builder capacity(int count) {
            capacity = positive(count, "capacity");
            return this;
        }

        /**
         * Sets whether the queues measure time, for {@link PoolStats#queues()}. By default they do not.
         *
         * @param on whether they do
         * @return this builder
         */
        public Builder profiling(boolean on) {
            profiling = on;
            return this;
        }

        /** {@return a new pool} */
        public QueuePool build() {
            List<Device> chosen = devices == null ? List.of(Device.select(DeviceType.DEFAULT)) : devices;
            long[] handles = new long[chosen.size()];
            for (int i = 0; i < handles.length; i++) {
                handles[i] = chosen.get(i).handle();
            }
            return new QueuePool(handles, queuesPerDevice, action, capacity, profiling);
        }

        private static int positive(int value, String name) {
            if (value < 1) {
                throw new IllegalArgumentException(name + " must be at least 1, but is " + value);
            }
            return value;
        }
    }
}
