// Written by `./dev generate` from rust/bridge and rust/jni. Do not edit.

package dev.gangway;

/** The library's operations. What can be a program's first call needs {@link NativeLibrary#ensureLoaded} first. */
final class Native {
    /** The library must have been built from the same declarations. */
    static final String FINGERPRINT = "8e5bd034";

    private Native() {
    }

    // gangway_bridge::buffer

    static native long allocate(long device, int element, long length);

    static native long bufferHandle(long buffer);

    static native long bufferOffset(long buffer);

    static native void closeBuffer(long buffer, boolean leaked);

    // gangway_bridge::call

    static native void checkRange(long[] words);

    // gangway_bridge::device

    static native void setDefaultDevice(String choice);

    static native long selectDevice(DeviceType[] types, String[] names, long[] kernels, long minMemory,
            boolean doubles);

    static native long[] listDevices(DeviceType[] types, String[] names, long[] kernels, long minMemory,
            boolean doubles);

    static native String explainDevices(DeviceType[] types, String[] names, long[] kernels, long minMemory,
            boolean doubles);

    static native long hostDevice();

    static native DeviceType deviceType(long device);

    static native String deviceName(long device);

    static native String deviceVendor(long device);

    static native long[] deviceFacts(long device);

    static native boolean hasExtension(long device, String name);

    static native long allocatedBytes(long device);

    static boolean isPresent(long device, Call call) {
        return isPresentNow(device, call.count, call.words, call.objects);
    }

    private static native boolean isPresentNow(long device, int count, long[] words, Object[] objects);

    // gangway_bridge::enums

    static native int attributeBits(java.util.Set<Attribute> set);

    static native java.util.Set<Attribute> attributeSet(int bits);

    static native int reductionCode(Reduction operator);

    /** Classes of the same shape share a handle, so that redeploying an application adds none. */
    static native long userEnum(String name, String[] constants);

    /** Undoes one <code>userEnum</code>, once its class has been unloaded. */
    static native void releaseEnum(long handle);

    // gangway_bridge::kernel

    /** A built-in, by the name that its constant in <code>Kernels</code> gives. */
    static native long builtinKernel(String name);

    static native long openClKernel(String source, String name);

    /** A handle that stays, as the plug-in does, so that the kernel can be made again after its file has gone. */
    static native long rustKernel(String path, String name);

    /** What <code>resumeKernel</code> needs, in words that Java only keeps. */
    static native long[] kernelHistory(long kernel);

    /** A copy of <code>kernel</code> that goes on from what <code>kernelHistory</code> gave. */
    static native long resumeKernel(long kernel, long[] history);

    static native long joinKernels(long kernel, long other);

    static native long withBuildOptions(long kernel, String more);

    static native long withEnums(long kernel, long[] types);

    static native long specializedOn(long kernel, String[] names);

    static native long withVariantLimit(long kernel, int limit);

    /** It builds the kernel, so it also serves <code>prepare</code>. */
    static long maxGroupSize(long kernel, long device) {
        if (Blocking.onVirtualThread()) {
            return Blocking.call(() -> maxGroupSizeNow(kernel, device));
        } else {
            return maxGroupSizeNow(kernel, device);
        }
    }

    private static native long maxGroupSizeNow(long kernel, long device);

    static native SpecializationKind specialization(long kernel, long device);

    static native String kernelName(long kernel);

    static native void releaseKernel(long kernel);

    // gangway_bridge::library

    static native void setLogLevel(int ordinal);

    static native LogLevel logLevel();

    static native String vectorLevel();

    /** An identity that no other array in this process has had, whatever its class loader. */
    static native long newIdentity();

    static native void forgetArray(long identity);

    static native void tidy();

    static native boolean holdsResources();

    static native void stopForExit();

    // gangway_bridge::log

    /** Waits for records from Rust's threads. The end of the call delivers them. */
    static native void pumpLog(int millis);

    /** Starts or stops Flight Recorder's events. The caller holds locks, Flight Recorder's among them. */
    static native void observe(boolean on);

    // gangway_bridge::pool

    /** The devices that a pool of this type uses. */
    static native long[] poolDevices(DeviceType deviceType, long[] kernels);

    /**
     * The words of <code>PoolHandles</code>, and then those of each seat's <code>SeatHandles</code>. A count of 0
     * stands for the default.
     */
    static native long[] openPool(long[] devices, int queuesPerDevice, FinishAction action, int capacity,
            boolean profiling);

    /** The task's number, or 0 if there is no room. A null action stands for the pool's. */
    static native long offerTask(long pool, int slot, long device, FinishAction action, int fromSeat);

    /** The slot of a task that will now never run, or <code>Slots.NONE</code> if it has started. */
    static native int withdrawTask(long pool, long number);

    /** Null after <code>forgetPool</code>. */
    static native FinishAction poolAction(long pool);

    static native void setPoolAction(long pool, FinishAction action);

    static native void flushPool(long pool);

    static native void finishPool(long pool);

    static native void refuseTasks(long pool, boolean leaked);

    /** As <code>finishPool</code>, but leaves a failure for <code>closePool</code> to throw. */
    static native void drainPool(long pool);

    /** Another call throws the same failure again. */
    static native void closePool(long pool);

    /** Invalidates the handles of a closed pool and of its queues. */
    static native void forgetPool(long pool);

    /**
     * The words of <code>PoolCounts</code>, and then those of each seat's <code>QueueCounts</code>. Null after
     * <code>forgetPool</code>.
     */
    static native long[] poolStats(long pool);

    // gangway_bridge::queue

    static native long newQueue(long device, boolean profiling);

    static void launch(long queue, long kernel, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(() -> launchNow(queue, kernel, call.count, call.words, call.objects));
        } else {
            launchNow(queue, kernel, call.count, call.words, call.objects);
        }
    }

    private static native void launchNow(long queue, long kernel, int count, long[] words, Object[] objects);

    static long openRegion(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            return Blocking.call(() -> openRegionNow(queue, call.count, call.words, call.objects));
        } else {
            return openRegionNow(queue, call.count, call.words, call.objects);
        }
    }

    private static native long openRegionNow(long queue, int count, long[] words, Object[] objects);

    static void closeRegion(long region, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(() -> closeRegionNow(region, call.count, call.words, call.objects));
        } else {
            closeRegionNow(region, call.count, call.words, call.objects);
        }
    }

    private static native void closeRegionNow(long region, int count, long[] words, Object[] objects);

    /** Ends a region without copying anything back. */
    static native void abandonRegion(long region, boolean leaked);

    static void enter(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(() -> enterNow(queue, call.count, call.words, call.objects));
        } else {
            enterNow(queue, call.count, call.words, call.objects);
        }
    }

    private static native void enterNow(long queue, int count, long[] words, Object[] objects);

    static void exit(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(() -> exitNow(queue, call.count, call.words, call.objects));
        } else {
            exitNow(queue, call.count, call.words, call.objects);
        }
    }

    private static native void exitNow(long queue, int count, long[] words, Object[] objects);

    static void forceExit(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(() -> forceExitNow(queue, call.count, call.words, call.objects));
        } else {
            forceExitNow(queue, call.count, call.words, call.objects);
        }
    }

    private static native void forceExitNow(long queue, int count, long[] words, Object[] objects);

    static void update(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(() -> updateNow(queue, call.count, call.words, call.objects));
        } else {
            updateNow(queue, call.count, call.words, call.objects);
        }
    }

    private static native void updateNow(long queue, int count, long[] words, Object[] objects);

    /** A buffer that stands for the call's one variable, which is mapped. */
    static long view(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            return Blocking.call(() -> viewNow(queue, call.count, call.words, call.objects));
        } else {
            return viewNow(queue, call.count, call.words, call.objects);
        }
    }

    private static native long viewNow(long queue, int count, long[] words, Object[] objects);

    static void write(long queue, long target, long offset, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(() -> writeNow(queue, target, offset, call.count, call.words, call.objects));
        } else {
            writeNow(queue, target, offset, call.count, call.words, call.objects);
        }
    }

    private static native void writeNow(long queue, long target, long offset, int count, long[] words,
            Object[] objects);

    static void read(long queue, long source, long offset, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(() -> readNow(queue, source, offset, call.count, call.words, call.objects));
        } else {
            readNow(queue, source, offset, call.count, call.words, call.objects);
        }
    }

    private static native void readNow(long queue, long source, long offset, int count, long[] words, Object[] objects);

    static native void flush(long queue);

    static void finish(long queue) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(() -> finishNow(queue));
        } else {
            finishNow(queue);
        }
    }

    private static native void finishNow(long queue);

    static native boolean isIdle(long queue);

    static native long[] queueStats(long queue);

    static native long queueHandle(long queue);

    static void closeQueue(long queue) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(() -> closeQueueNow(queue));
        } else {
            closeQueueNow(queue);
        }
    }

    private static native void closeQueueNow(long queue);

    /** As <code>closeQueue</code>, for a clean-up, which can load no class and may find the heap full. */
    static native void releaseQueue(long handle, boolean leaked);

    // gangway_bridge::worker

    /**
     * Enters a seat, and goes on as <code>nextTask</code> does. It is one call, so that no sink runs on a seat that has
     * no task to lend it.
     */
    static native int firstTask(long pool, int seat);

    /** The next task's slot, or <code>Slots.NONE</code> when the thread is to stop. */
    static native int nextTask();

    /** Counts the task as cancelled, in place of running it. */
    static native void skipTask();

    /**
     * Applies the task's action, and counts the task. If the action failed, <code>throwActionFailure</code> follows.
     */
    static native boolean concludeTask(boolean taskFailed);

    static native void throwActionFailure();

    /** Says that other code completed the future first, so that the task counts as cancelled after all. */
    static native void disownTask(boolean taskFailed, boolean actionFailed);

    /** Moves a task to the front. False if it has started. */
    static native boolean hurryTask(long number);

    /** A token for <code>reclaimSeat</code>, negated if the seat needs a new thread; or 0 if nothing was lent. */
    static native long lendSeat(long awaited);

    static native void reclaimSeat(long token);

    static native void leaveSeat();

    // gangway_jni::binding

    /** Ties the library to the calling class loader, and applies the system properties. A null one is not set. */
    static native void bind(String logLevel, String hostMemory, String cache, String pinning, String driverGuard);

    // gangway_jni::enums

    static native Object enumFrom(Class<?> ownClass, Object other);

    static native Object enumTo(Object own, Class<?> otherClass);

    // gangway_jni::java_data

    /** The array behind a heap buffer that does not show it: a read-only one, or a view of bytes. */
    static native Object backingArray(Object buffer);

    /** Where a heap buffer's first element lies, in bytes from some fixed point of its array. */
    static native long backingOffset(Object buffer);

    // gangway_jni::pinning

    static native boolean pinsArrays();

    static native String pinningReason();
}
