package dev.gangway;

import java.nio.Buffer;
import java.util.Set;

/** The library's entry points. Whatever can be a program's first call must call {@link #ensureLoaded} first. */
final class Native {
    private static volatile boolean bound;
    private static boolean binding;

    private Native() {
    }

    static void ensureLoaded() {
        if (!bound) {
            load();
        }
    }

    private static synchronized void load() {
        // A log sink may call Gangway from within `bind`, which by then has done its work.
        if (bound || binding) {
            return;
        }
        Loader.load();
        binding = true;
        try {
            bind(System.getProperty("gangway.log"), System.getProperty("gangway.hostMemory"),
                    System.getProperty("gangway.cache"), System.getProperty("gangway.pinning"),
                    System.getProperty("gangway.driverGuard"));
            bound = true;
        } finally {
            binding = false;
        }
    }

    private static native void bind(String logLevel, String hostMemory, String cache, String pinning, String guard);

    static native void setLogLevel(int ordinal);

    static native LogLevel logLevel();

    static native String vectorLevel();

    static native boolean pinsArrays();

    static native String pinningReason();

    static native long newIdentity();

    static native void forgetArray(long identity);

    static native void tidy();

    static native boolean holdsResources();

    static native void stopForExit();

    static native Object enumFrom(Class<?> own, Enum<?> other);

    static native Object enumTo(Enum<?> own, Class<?> type);

    static native int attributeBits(Set<Attribute> set);

    static native Set<Attribute> attributeSet(int bits);

    static native int reductionCode(Reduction operator);

    static native long userEnum(String name, String[] constants);

    static native void releaseEnum(long type);

    static native Object backingArray(Buffer buffer);

    static native long backingOffset(Buffer buffer);

    static native void setDefaultDevice(String choice);

    static native long selectDevice(DeviceType[] types, String[] names, long[] numbers);

    static native long[] listDevices(DeviceType[] types, String[] names, long[] numbers);

    static native String explainDevices(DeviceType[] types, String[] names, long[] numbers);

    static native long hostDevice();

    static native DeviceType deviceType(long device);

    static native String deviceName(long device);

    static native String deviceVendor(long device);

    static native long[] deviceLimits(long device);

    static native boolean hasExtension(long device, String name);

    static native long allocatedBytes(long device);

    static native long allocate(long device, int element, long length);

    static native long bufferHandle(long buffer);

    static native long bufferOffset(long buffer);

    static native void closeBuffer(long buffer, boolean leaked);

    static native long builtinKernel(int index);

    static native long openClKernel(String source, String name);

    static native long rustKernel(String path, String name);

    static native long joinKernels(long kernel, long other);

    static native long withBuildOptions(long kernel, String more);

    static native long withEnums(long kernel, long[] types);

    static native long specializedOn(long kernel, String[] names);

    static native long withVariantLimit(long kernel, int limit);

    static native long maxGroupSize(long kernel, long device);

    static native SpecializationKind specialization(long kernel, long device);

    static native String kernelName(long kernel);

    static native long[] kernelHistory(long kernel);

    static native long resumeKernel(long kernel, long[] history);

    static native void releaseKernel(long kernel);

    static native long newQueue(long device, boolean profiling);

    static native void checkRange(long[] words);

    static native void launch(long queue, long kernel, int count, long[] words, Object[] objects);

    static native long withVars(int code, long target, int count, long[] words, Object[] objects);

    static native void transfer(long queue, boolean write, long buffer, long offset, long[] words, Object[] objects);

    static native void flush(long queue);

    static native void finish(long queue);

    static native boolean isIdle(long queue);

    static native long[] queueStats(long queue);

    static native long queueHandle(long queue);

    static native void closeQueue(long queue, boolean leaked);

    static native void abandonRegion(long region, boolean leaked);
}
