package dev.gangway;

import java.lang.ref.Reference;

/**
 * Device storage: from {@link Device#allocate}, {@link Device#wrap} or {@link Device#map}, or a view of mapped data
 * from {@link CommandQueue#buffer}. Using one that is closed, or a view whose data has been unmapped, is an
 * {@link IllegalStateException}. Writing one that is read-only is a {@link java.nio.ReadOnlyBufferException}.
 */
public final class DeviceBuffer implements AutoCloseable {
    private final long handle;
    private final boolean wraps;
    private final Device device;
    private final int element;
    private final long length;
    private final Reaper.Watch watch;

    DeviceBuffer(long handle, Release.Kind kind, Device device, int element, long length) {
        this.handle = handle;
        wraps = kind == Release.Kind.WRAP;
        this.device = device;
        this.element = element;
        this.length = length;
        watch = Release.when(this, kind, handle);
        Reaper.start();
    }

    /** {@return the device that holds it} */
    public Device device() {
        return device;
    }

    /** {@return {@code float.class}, {@code int.class} and so on} */
    public Class<?> elementType() {
        return Elements.type(element);
    }

    /** {@return the number of its elements} */
    public long length() {
        return length;
    }

    /** {@return the {@code cl_mem}, or on the host the address, of the storage that it lies in} Do not release it. */
    public long nativeHandle() {
        long value = Native.bufferHandle(handle);
        Reference.reachabilityFence(this);
        return value;
    }

    /** {@return where it starts in {@link #nativeHandle()}, in bytes} */
    public long nativeOffset() {
        long value = Native.bufferOffset(handle);
        Reference.reachabilityFence(this);
        return value;
    }

    /**
     * Frees the storage, once the commands that use it are complete. A view leaves its mapping as it is. For wrapped
     * memory it starts those commands and waits, and the memory then has their results.
     *
     * @throws GangwayException if a failed command could have written wrapped memory; it is closed all the same
     */
    @Override
    public void close() {
        if (wraps) {
            Native.closeWrap(handle);
        } else {
            Native.closeBuffer(handle, false);
        }
        watch.cancel();
        Reference.reachabilityFence(this);
    }

    @Override
    public String toString() {
        return elementType() + "[" + length + "] on " + device;
    }

    long handle() {
        return handle;
    }

    int element() {
        return element;
    }
}
