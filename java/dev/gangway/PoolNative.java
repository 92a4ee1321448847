package dev.gangway;

/** The pool's entry points in Rust. A seat is the index of a queue, and a slot is a place in the {@link TaskTable}. */
final class PoolNative {
    static final int NO_SEAT = -1;
    static final long ANY_DEVICE = 0;
    static final int STOP = -1;
    /** Where the queues start in {@link #stats}, after the counts of tasks, in {@link PoolStats}'s order. */
    static final int QUEUE_STATS_OFFSET = 5;

    static {
        Native.ensureLoaded();
    }

    private PoolNative() {
    }

    /** The handles of the devices that a pool of this type uses. */
    static native long[] select(DeviceType type, long[] kernels);

    /** The pool's handle, then each queue's handle and its device's. A count of 0 stands for the default. */
    static native long[] open(long[] devices, int queuesPerDevice, FinishAction action, int capacity,
            boolean profiling);

    /** The task's number, or 0 if there is no room. A null action stands for the pool's. */
    static native long offer(long pool, int slot, long device, FinishAction action, int fromSeat);

    /** The slot of a task that will now never run, or -1 if it has started. */
    static native int withdraw(long pool, long number);

    /** Null after {@link #forget}. */
    static native FinishAction action(long pool);

    static native void setAction(long pool, FinishAction action);

    static native void flush(long pool);

    static native void finish(long pool);

    static native void refuse(long pool, boolean leaked);

    /** As {@link #finish}, but leaves a failure for {@link #close} to throw. */
    static native void drain(long pool);

    /** Another call throws the same failure again. */
    static native void close(long pool);

    /** Invalidates the handles of a closed pool and of its queues. */
    static native void forget(long pool);

    /** Null after {@link #forget}. */
    static native long[] stats(long pool);

    // The rest act on the seat that the calling thread entered.

    /** Enters a seat, and goes on as {@link #next} does. */
    static native int first(long pool, int seat);

    /** The next task's slot, or {@link #STOP}. */
    static native int next();

    /** Counts the task as cancelled, in place of running it. */
    static native void skip();

    /** Applies the task's action, and counts the task. If the action failed, {@link #throwActionFailure} follows. */
    static native boolean conclude(boolean taskFailed);

    static native void throwActionFailure();

    /** Says that other code completed the future first, so that the task counts as cancelled after all. */
    static native void disown(boolean taskFailed, boolean actionFailed);

    /** Moves a task to the front. False if it has started. */
    static native boolean hurry(long number);

    /** A token for {@link #reclaim}, negated if the seat needs a new thread; or 0 if nothing was lent. */
    static native long lend(long awaited);

    static native void reclaim(long token);

    static native void leave();
}
