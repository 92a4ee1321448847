package dev.gangway;

import java.lang.ref.Reference;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * Runs commands on one device, in order.
 *
 * <p>A command is enqueued, then started, then complete. A call has read its Java data when it returns. A call that
 * copies to Java waits until the data is there; no other waits for a kernel, unless the backlog is full. Commands of
 * different queues on the same storage take effect in the order of the calls. A call that is refused changes nothing.
 *
 * <p>The calls that return a future never wait for the device, and start the queue. Cancelling one stops no command.
 * Its dependent stages may call Gangway, and may block. Other calls wait through an interrupt, so {@code get} on a
 * future is the wait that can be interrupted or timed.
 */
public final class CommandQueue implements AutoCloseable {
    private final long handle;
    private final Device device;
    /** Null if a pool owns the queue. */
    private final Reaper.Watch watch;

    private CommandQueue(long handle, Device device, boolean owned) {
        this.handle = handle;
        this.device = device;
        watch = owned ? Release.when(this, Release.Kind.QUEUE, handle) : null;
        Reaper.start();
    }

    static CommandQueue owned(long handle, Device device) {
        return new CommandQueue(handle, device, true);
    }

    static CommandQueue pooled(long handle, Device device) {
        return new CommandQueue(handle, device, false);
    }

    /** The caller keeps the queue reachable while it uses the handle. */
    long handle() {
        return handle;
    }

    /** {@return the device that it runs on} */
    public Device device() {
        return device;
    }

    /**
     * Runs a kernel once for each index of a range. Data that is present is used as it is; other data is mapped for
     * this launch alone.
     *
     * @param kernel what to run
     * @param range the indices
     * @param args one for each parameter: a number, a boolean, an enum constant, a {@link Var}, or a bare array,
     *     {@code Buffer} or {@link DeviceBuffer}
     * @throws IllegalArgumentException if the arguments do not fit the parameters
     * @throws DataException if data is absent that must be present, or the other way round
     * @throws KernelException if the kernel cannot be built, or fails while this call waits for it
     */
    public void launch(Kernel kernel, Range range, Object... args) {
        try (KernelCache.Entry own = Objects.requireNonNull(kernel, "kernel").open()) {
            own.expectBuilds();
            Call.launch(handle, own.handle, Objects.requireNonNull(range, "range"),
                    Objects.requireNonNull(args, "args"));
        }
        // They keep the classes of their enums.
        Reference.reachabilityFence(args);
        Reference.reachabilityFence(this);
    }

    /**
     * Maps data for a block of code.
     *
     * @param vars the data, each as copy, copyIn, copyOut, create or present
     * @return the region, to be closed
     */
    public DataRegion data(Var... vars) {
        DataRegion region = new DataRegion(handle, Objects.requireNonNull(vars, "vars").clone());
        Reference.reachabilityFence(this);
        return region;
    }

    /**
     * Maps data until a matching {@link #exit}.
     *
     * @param vars the data, each as copyIn or create
     */
    public void enter(Var... vars) {
        try (Call call = Call.mapping(vars)) {
            Native.enter(handle, call);
        }
        Reference.reachabilityFence(this);
    }

    /**
     * Undoes one {@link #enter}. Data that nothing else keeps mapped is released; absent data is left alone.
     *
     * @param vars the data, each as copyOut or delete
     */
    public void exit(Var... vars) {
        try (Call call = Call.of(vars)) {
            Native.exit(handle, call);
        }
        Reference.reachabilityFence(this);
    }

    /**
     * Undoes every {@link #enter} of some data.
     *
     * @param vars the data, each as copyOut or delete
     */
    public void forceExit(Var... vars) {
        try (Call call = Call.of(vars)) {
            Native.forceExit(handle, call);
        }
        Reference.reachabilityFence(this);
    }

    /**
     * Copies mapped data now.
     *
     * @param vars the data, each as toDevice or toHost
     */
    public void update(Var... vars) {
        try (Call call = Call.of(vars)) {
            Native.update(handle, call);
        }
        Reference.reachabilityFence(this);
    }

    /**
     * {@return a view of the storage behind mapped data} It is stale once the data has been unmapped.
     *
     * @param var the data, as useDevice
     */
    public DeviceBuffer buffer(Var var) {
        long view;
        try (Call call = Call.of(var)) {
            view = Native.view(handle, call);
        }
        Reference.reachabilityFence(this);
        return new DeviceBuffer(view, Release.Kind.VIEW, device, var.element(), var.length);
    }

    /**
     * Copies Java data into a buffer.
     *
     * @param target the buffer
     * @param offset the first of its elements to write
     * @param source all that is copied, of the buffer's element type
     */
    public void write(DeviceBuffer target, long offset, Var source) {
        Objects.requireNonNull(target, "target");
        try (Call call = Call.of(Objects.requireNonNull(source, "source"))) {
            Native.write(handle, target.handle(), offset, call);
        }
        Reference.reachabilityFence(target);
        Reference.reachabilityFence(this);
    }

    /**
     * Copies from a buffer into Java data.
     *
     * @param source the buffer
     * @param offset the first of its elements to read
     * @param target all that is filled, of the buffer's element type
     */
    public void read(DeviceBuffer source, long offset, Var target) {
        Objects.requireNonNull(source, "source");
        try (Call call = Call.of(Objects.requireNonNull(target, "target"))) {
            Native.read(handle, source.handle(), offset, call);
        }
        Reference.reachabilityFence(source);
        Reference.reachabilityFence(this);
    }

    /**
     * As {@link #update}, at this place in the queue. It has read what goes to the device when it returns.
     *
     * @param vars the data, each as toDevice or toHost; that which goes to the host is unspecified until the end
     * @return the end of the copies, or the failure of a command that could have written their data
     */
    public CompletableFuture<Void> updateAsync(Var... vars) {
        Var[] own = Objects.requireNonNull(vars, "vars").clone();
        try (Call call = Call.of(own)) {
            for (int i = 0; i < own.length; i++) {
                // What has gone to the device is the caller's again, to close or to drop.
                if ((Call.attributes(own[i].head) & Shorthand.TO_HOST.bits()) == 0) {
                    own[i] = Var.local(byte.class, 0);
                }
                Arenas.refuseCloseable(own[i]);
            }
            return new Promise(own).of(Native.updateAsync(handle, call));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /**
     * As {@link #read}, at this place in the queue.
     *
     * @param source the buffer
     * @param offset the first of its elements to read
     * @param target all that is filled, of the buffer's element type; it is unspecified until the end
     * @return the end of the copy, or the failure of a command that could have written its data
     */
    public CompletableFuture<Void> readAsync(DeviceBuffer source, long offset, Var target) {
        Objects.requireNonNull(source, "source");
        Arenas.refuseCloseable(Objects.requireNonNull(target, "target"));
        try (Call call = Call.of(target)) {
            return new Promise(target).of(Native.readAsync(handle, source.handle(), offset, call));
        } finally {
            Reference.reachabilityFence(source);
            Reference.reachabilityFence(this);
        }
    }

    /**
     * Copies between buffers of one element type, as {@link System#arraycopy} does. It is a command, and does not wait.
     *
     * @param source the buffer to read
     * @param sourceOffset the first of its elements to read
     * @param target the buffer to write, which may be the same
     * @param targetOffset the first of its elements to write
     * @param length the number of elements
     */
    public void copy(DeviceBuffer source, long sourceOffset, DeviceBuffer target, long targetOffset, long length) {
        Native.copy(handle, Objects.requireNonNull(source, "source").handle(), sourceOffset,
                Objects.requireNonNull(target, "target").handle(), targetOffset, length);
        Reference.reachabilityFence(source);
        Reference.reachabilityFence(target);
        Reference.reachabilityFence(this);
    }

    /**
     * Sets every element of a buffer. It is a command, and does not wait.
     *
     * @param target the buffer
     * @param value a whole number in the range of an integer type; any in that of a floating-point type, to be rounded
     */
    public void fill(DeviceBuffer target, Number value) {
        Objects.requireNonNull(target, "target");
        try (Call call = Call.ofArguments(Objects.requireNonNull(value, "value"))) {
            Native.fill(handle, target.handle(), call);
        }
        Reference.reachabilityFence(target);
        Reference.reachabilityFence(this);
    }

    /**
     * {@return the end of every command that has been enqueued so far} It has the failure that {@link #finish} would
     * throw, which the next {@code finish} still does.
     */
    public CompletableFuture<Void> completion() {
        CompletableFuture<Void> future = new Promise().of(Native.completion(handle));
        Reference.reachabilityFence(this);
        return future;
    }

    /** Starts every enqueued command: they will complete with no further call. */
    public void flush() {
        Native.flush(handle);
        Reference.reachabilityFence(this);
    }

    /**
     * Waits for every enqueued command.
     *
     * @throws GangwayException if one has failed since the last call; the queue stays usable
     */
    public void finish() {
        Native.finish(handle);
        Reference.reachabilityFence(this);
    }

    /** {@return whether every enqueued command is complete} It neither waits nor flushes. */
    public boolean isIdle() {
        boolean idle = Native.isIdle(handle);
        Reference.reachabilityFence(this);
        return idle;
    }

    /** {@return its totals so far} */
    public QueueStats stats() {
        long[] values = Native.queueStats(handle);
        Reference.reachabilityFence(this);
        return new QueueStats(values);
    }

    /**
     * {@return the {@code cl_command_queue}, or 0 on the host} Do not release it. From now on, {@link #finish} and
     * transfers on this queue also wait for the commands that others put on it.
     */
    public long nativeHandle() {
        long value = Native.queueHandle(handle);
        Reference.reachabilityFence(this);
        return value;
    }

    /**
     * Finishes the queue and frees it. Mappings belong to the device, and stay. A second call only waits for the first.
     *
     * @throws GangwayException as {@link #finish} does; the queue is freed all the same
     * @throws IllegalStateException if it belongs to an open pool
     */
    @Override
    public void close() {
        Native.closeQueue(handle);
        // If that threw, the watch stays, and does nothing unless the queue is still open.
        if (watch != null) {
            watch.cancel();
        }
        Reference.reachabilityFence(this);
    }

    @Override
    public String toString() {
        return "a queue on " + device;
    }
}
