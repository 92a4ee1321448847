// Written by `./dev generate` from rust/bridge and rust/jni. Do not edit.

package dev.gangway;

/** The library's operations. What can be a program's first call needs {@link NativeLibrary#ensureLoaded} first. */
final class Native {
    /** The library must have been built from the same declarations. */
    static final String FINGERPRINT = "2f116e92";

    private Native() {
    }

    // gangway_bridge::buffer

    static native long allocate(long device, int element, long length);

    static native long bufferHandle(long buffer);

    static native long bufferOffset(long buffer);

    static native void closeBuffer(long buffer, boolean leaked);

    static long wrap(long device, Call call) {
        if (Blocking.onVirtualThread()) {
            return Blocking.call(errand -> wrapNow(errand, device, call.count, call.words, call.objects));
        } else {
            return wrapNow(Shared.HandleBits.NONE, device, call.count, call.words, call.objects);
        }
    }

    private static native long wrapNow(long errand, long device, int count, long[] words, Object[] objects);

    static void closeWrap(long buffer) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> closeWrapNow(errand, buffer));
        } else {
            closeWrapNow(Shared.HandleBits.NONE, buffer);
        }
    }

    private static native void closeWrapNow(long errand, long buffer);

    static long mapFile(long device, String file, int element, long byteOffset, long length) {
        if (Blocking.onVirtualThread()) {
            return Blocking.call(errand -> mapFileNow(errand, device, file, element, byteOffset, length));
        } else {
            return mapFileNow(Shared.HandleBits.NONE, device, file, element, byteOffset, length);
        }
    }

    private static native long mapFileNow(long errand, long device, String file, int element, long byteOffset,
            long length);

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

    /** <code>java -jar gangway.jar bind</code>. It returns what to tell the user. */
    static native String writeBindings(String[] arguments);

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
            return Blocking.call(errand -> maxGroupSizeNow(errand, kernel, device));
        } else {
            return maxGroupSizeNow(Shared.HandleBits.NONE, kernel, device);
        }
    }

    private static native long maxGroupSizeNow(long errand, long kernel, long device);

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

    // gangway_bridge::matrix

    static native long[] denseLayout(long length, long rows, long columns);

    static native long[] transposedLayout(long[] layout);

    static native long[] blockLayout(long[] layout, long row, long column, long rows, long columns);

    static native long[] batchLayout(long[] layout, long count, long step);

    // gangway_bridge::numeric

    static void gemm(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> gemmNow(errand, queue, call.count, call.words, call.objects));
        } else {
            gemmNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void gemmNow(long errand, long queue, int count, long[] words, Object[] objects);

    /** The last two arguments are the arrays for the indices and the scores. */
    static void nearest(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> nearestNow(errand, queue, call.count, call.words, call.objects));
        } else {
            nearestNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void nearestNow(long errand, long queue, int count, long[] words, Object[] objects);

    /** The bias comes last. */
    static void linear(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> linearNow(errand, queue, call.count, call.words, call.objects));
        } else {
            linearNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void linearNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void add(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> addNow(errand, queue, call.count, call.words, call.objects));
        } else {
            addNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void addNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void softmax(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> softmaxNow(errand, queue, call.count, call.words, call.objects));
        } else {
            softmaxNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void softmaxNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void normalize(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> normalizeNow(errand, queue, call.count, call.words, call.objects));
        } else {
            normalizeNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void normalizeNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void layerNorm(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> layerNormNow(errand, queue, call.count, call.words, call.objects));
        } else {
            layerNormNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void layerNormNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void gather(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> gatherNow(errand, queue, call.count, call.words, call.objects));
        } else {
            gatherNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void gatherNow(long errand, long queue, int count, long[] words, Object[] objects);

    /** An integer as it is, or a float's bits. */
    static long reduce(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            return Blocking.call(errand -> reduceNow(errand, queue, call.count, call.words, call.objects));
        } else {
            return reduceNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native long reduceNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void scan(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> scanNow(errand, queue, call.count, call.words, call.objects));
        } else {
            scanNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void scanNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void sort(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> sortNow(errand, queue, call.count, call.words, call.objects));
        } else {
            sortNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void sortNow(long errand, long queue, int count, long[] words, Object[] objects);

    static long select(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            return Blocking.call(errand -> selectNow(errand, queue, call.count, call.words, call.objects));
        } else {
            return selectNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native long selectNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void histogram(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> histogramNow(errand, queue, call.count, call.words, call.objects));
        } else {
            histogramNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void histogramNow(long errand, long queue, int count, long[] words, Object[] objects);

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
            Blocking.run(errand -> launchNow(errand, queue, kernel, call.count, call.words, call.objects));
        } else {
            launchNow(Shared.HandleBits.NONE, queue, kernel, call.count, call.words, call.objects);
        }
    }

    private static native void launchNow(long errand, long queue, long kernel, int count, long[] words,
            Object[] objects);

    static long openRegion(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            return Blocking.call(errand -> openRegionNow(errand, queue, call.count, call.words, call.objects));
        } else {
            return openRegionNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native long openRegionNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void closeRegion(long region, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> closeRegionNow(errand, region, call.count, call.words, call.objects));
        } else {
            closeRegionNow(Shared.HandleBits.NONE, region, call.count, call.words, call.objects);
        }
    }

    private static native void closeRegionNow(long errand, long region, int count, long[] words, Object[] objects);

    /** Ends a region without copying anything back. */
    static native void abandonRegion(long region, boolean leaked);

    static void enter(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> enterNow(errand, queue, call.count, call.words, call.objects));
        } else {
            enterNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void enterNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void exit(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> exitNow(errand, queue, call.count, call.words, call.objects));
        } else {
            exitNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void exitNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void forceExit(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> forceExitNow(errand, queue, call.count, call.words, call.objects));
        } else {
            forceExitNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void forceExitNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void update(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> updateNow(errand, queue, call.count, call.words, call.objects));
        } else {
            updateNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native void updateNow(long errand, long queue, int count, long[] words, Object[] objects);

    /** A buffer that stands for the call's one variable, which is mapped. */
    static long view(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            return Blocking.call(errand -> viewNow(errand, queue, call.count, call.words, call.objects));
        } else {
            return viewNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native long viewNow(long errand, long queue, int count, long[] words, Object[] objects);

    static void write(long queue, long target, long offset, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> writeNow(errand, queue, target, offset, call.count, call.words, call.objects));
        } else {
            writeNow(Shared.HandleBits.NONE, queue, target, offset, call.count, call.words, call.objects);
        }
    }

    private static native void writeNow(long errand, long queue, long target, long offset, int count, long[] words,
            Object[] objects);

    static void read(long queue, long source, long offset, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> readNow(errand, queue, source, offset, call.count, call.words, call.objects));
        } else {
            readNow(Shared.HandleBits.NONE, queue, source, offset, call.count, call.words, call.objects);
        }
    }

    private static native void readNow(long errand, long queue, long source, long offset, int count, long[] words,
            Object[] objects);

    static void copy(long queue, long source, long sourceOffset, long target, long targetOffset, long length) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> copyNow(errand, queue, source, sourceOffset, target, targetOffset, length));
        } else {
            copyNow(Shared.HandleBits.NONE, queue, source, sourceOffset, target, targetOffset, length);
        }
    }

    private static native void copyNow(long errand, long queue, long source, long sourceOffset, long target,
            long targetOffset, long length);

    /** The call's one argument is the value. */
    static void fill(long queue, long target, Call call) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> fillNow(errand, queue, target, call.count, call.words, call.objects));
        } else {
            fillNow(Shared.HandleBits.NONE, queue, target, call.count, call.words, call.objects);
        }
    }

    private static native void fillNow(long errand, long queue, long target, int count, long[] words, Object[] objects);

    static native void flush(long queue);

    static void finish(long queue) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> finishNow(errand, queue));
        } else {
            finishNow(Shared.HandleBits.NONE, queue);
        }
    }

    private static native void finishNow(long errand, long queue);

    static native boolean isIdle(long queue);

    static native long[] queueStats(long queue);

    static native long queueHandle(long queue);

    static void closeQueue(long queue) {
        if (Blocking.onVirtualThread()) {
            Blocking.run(errand -> closeQueueNow(errand, queue));
        } else {
            closeQueueNow(Shared.HandleBits.NONE, queue);
        }
    }

    private static native void closeQueueNow(long errand, long queue);

    /** As <code>closeQueue</code>, for a clean-up, which can load no class and may find the heap full. */
    static native void releaseQueue(long handle, boolean leaked);

    // gangway_bridge::waiting

    /** The next handle that may go on, or <code>HandleBits.NONE</code> after half a second. */
    static native long nextReady();

    static native long completion(long queue);

    static long updateAsync(long queue, Call call) {
        if (Blocking.onVirtualThread()) {
            return Blocking.call(errand -> updateAsyncNow(errand, queue, call.count, call.words, call.objects));
        } else {
            return updateAsyncNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);
        }
    }

    private static native long updateAsyncNow(long errand, long queue, int count, long[] words, Object[] objects);

    static long readAsync(long queue, long source, long offset, Call call) {
        if (Blocking.onVirtualThread()) {
            return Blocking.call(errand -> readAsyncNow(errand, queue, source, offset, call.count, call.words,
                    call.objects));
        } else {
            return readAsyncNow(Shared.HandleBits.NONE, queue, source, offset, call.count, call.words, call.objects);
        }
    }

    private static native long readAsyncNow(long errand, long queue, long source, long offset, int count, long[] words,
            Object[] objects);

    /** Has the handle come out of <code>nextReady</code>, unless the completion is done already, which it tells. */
    static native boolean watchCompletion(long handle);

    /** Copies the results to the variables of its call, or throws the failure. It can be repeated. */
    static void deliverCompletion(long completion, Call call) {
        deliverCompletionNow(completion, call.count, call.words, call.objects);
    }

    private static native void deliverCompletionNow(long completion, int count, long[] words, Object[] objects);

    static native void releaseCompletion(long completion);

    static native long newErrand();

    /** Whether the errand's last attempt was deferred. */
    static native boolean isDeferred(long errand);

    /** Has the handle of a deferred errand come out of <code>nextReady</code> when another attempt is worth making. */
    static native void watchErrand(long errand);

    static native void releaseErrand(long errand);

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

    // gangway_jni::flavour

    /** The licence of this build of the library. */
    static native String licence();

    // gangway_jni::java_data

    /** The array behind a heap buffer that does not show it: a read-only one, or a view of bytes. */
    static native Object backingArray(Object buffer);

    /** Whether the scope of a <code>MemorySegment</code> can be closed, which no public method tells. */
    static native boolean isCloseable(Object scope);

    /** Where a heap buffer's first element lies, in bytes from some fixed point of its array. */
    static native long backingOffset(Object buffer);

    // gangway_jni::pinning

    static native boolean pinsArrays();

    static native String pinningReason();
}
