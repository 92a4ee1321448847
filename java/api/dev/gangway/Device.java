package dev.gangway;

import dev.gangway.Shared.DeviceFacts;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The host, which runs Rust bodies, or one OpenCL device. There is one object for each device. */
public final class Device {
    private static final Map<Long, Device> KNOWN = new ConcurrentHashMap<>();

    private final long handle;
    private final DeviceType type;
    private final String name;
    private final String vendor;
    private final boolean host;
    private final boolean sharesMemory;
    private final boolean doubles;
    private final int computeUnits;
    private final long memoryBytes;
    private final long maxAllocationBytes;
    private final long localMemoryBytes;

    private Device(long handle) {
        this.handle = handle;
        type = Native.deviceType(handle);
        name = Native.deviceName(handle);
        vendor = Native.deviceVendor(handle);
        long[] facts = Native.deviceFacts(handle);
        host = facts[DeviceFacts.IS_HOST] != 0;
        sharesMemory = facts[DeviceFacts.SHARES_MEMORY] != 0;
        doubles = facts[DeviceFacts.SUPPORTS_DOUBLES] != 0;
        computeUnits = (int) facts[DeviceFacts.COMPUTE_UNITS];
        memoryBytes = facts[DeviceFacts.MEMORY_BYTES];
        maxAllocationBytes = facts[DeviceFacts.MAX_ALLOCATION_BYTES];
        localMemoryBytes = facts[DeviceFacts.LOCAL_MEMORY_BYTES];
    }

    static Device of(long handle) {
        if (!KNOWN.containsKey(handle)) {
            KNOWN.putIfAbsent(handle, new Device(handle));
        }
        return KNOWN.get(handle);
    }

    /**
     * {@return the best device of a type}
     *
     * @param type the type
     * @throws NoSuchDeviceException if there is none
     */
    public static Device select(DeviceType type) {
        return selector().prefer(Objects.requireNonNull(type, "type")).select();
    }

    /**
     * {@return the devices of a type, best first}
     *
     * @param type the type
     */
    public static List<Device> list(DeviceType type) {
        return selector().prefer(Objects.requireNonNull(type, "type")).list();
    }

    /** {@return the device that runs Rust bodies on this CPU} It is always there, and opens no driver. */
    public static Device host() {
        NativeLibrary.ensureLoaded();
        return of(Native.hostDevice());
    }

    /** {@return a selector that takes every device} */
    public static DeviceSelector selector() {
        return DeviceSelector.ALL;
    }

    /** {@return CPU, GPU or ACCELEARTOR} */
    public DeviceType type() {
        return type;
    }

    /** {@return its name} */
    public String name() {
        return name;
    }

    /** {@return its vendor} */
    public String vendor() {
        return vendor;
    }

    /** {@return whether it is the {@link #host()}} */
    public boolean isHost() {
        return host;
    }

    /** {@return whether its kernels use the process's memory} If so, {@link #wrap} and {@link #map} copy nothing. */
    public boolean sharesMemory() {
        return sharesMemory;
    }

    /** {@return the number of its cores or multiprocessors} */
    public int computeUnits() {
        return computeUnits;
    }

    /** {@return whether its kernels can compute in double precision} */
    public boolean supportsDoubles() {
        return doubles;
    }

    /**
     * {@return whether its driver lists an OpenCL extension}
     *
     * @param name the whole name, such as {@code cl_khr_fp16}
     */
    public boolean hasExtension(String name) {
        return Native.hasExtension(handle, Objects.requireNonNull(name, "name"));
    }

    /** {@return the most bytes that its mappings and buffers can hold together} */
    public long memoryBytes() {
        return memoryBytes;
    }

    /** {@return the most bytes of one mapping or buffer} */
    public long maxAllocationBytes() {
        return maxAllocationBytes;
    }

    /** {@return the most memory of one work-group} */
    public long localMemoryBytes() {
        return localMemoryBytes;
    }

    /** {@return the bytes that live mappings and buffers hold} */
    public long allocatedBytes() {
        return Native.allocatedBytes(handle);
    }

    /**
     * {@return whether all of some data is on this device}
     *
     * @param var the data; its attributes make no difference
     */
    public boolean isPresent(Var var) {
        try (Call call = Call.of(var)) {
            return Native.isPresent(handle, call);
        }
    }

    /** {@return a new queue} */
    public CommandQueue newQueue() {
        return CommandQueue.owned(Native.newQueue(handle, false), this);
    }

    /** {@return a new queue whose {@link QueueStats} include times} */
    public CommandQueue newProfilingQueue() {
        return CommandQueue.owned(Native.newQueue(handle, true), this);
    }

    /**
     * {@return new storage that holds zeros}
     *
     * @param elementType {@code float.class}, {@code int.class} and so on
     * @param length the number of elements
     * @throws DeviceException if it does not fit
     */
    public DeviceBuffer allocate(Class<?> elementType, long length) {
        int element = Elements.code(elementType);
        return new DeviceBuffer(Native.allocate(handle, element, length), Release.Kind.BUFFER, this, element, length);
    }

    /**
     * {@return a buffer of the caller's own memory} Leave that alone until {@link DeviceBuffer#close}, after which it
     * has the results. Unless the device {@link #sharesMemory}, it is uploaded now and, if it was written, copied back
     * then.
     *
     * @param direct the memory from its position to its limit, in native order; if it is read-only, so is the result
     * @throws IllegalArgumentException if it is on the heap, or belongs to an {@code Arena} that can be closed
     * @throws DataException if it overlaps memory that is wrapped already, unless both are read-only
     */
    public DeviceBuffer wrap(Buffer direct) {
        Var var = Var.of(Objects.requireNonNull(direct, "direct"));
        Arenas.refuseCloseable(var);
        try (Call call = Call.of(var)) {
            return new DeviceBuffer(Native.wrap(handle, call), Release.Kind.WRAP, this, var.element(), var.length);
        }
    }

    /**
     * {@return a read-only buffer of a part of a file} If the device {@link #sharesMemory} it is the page cache itself,
     * of any size, and otherwise it is uploaded.
     *
     * @param file little-endian elements, which must not change until {@link DeviceBuffer#close}
     * @param elementType {@code float.class}, {@code int.class} and so on
     * @param byteOffset where the first element starts: a multiple of its size
     * @param length the number of elements
     * @throws IOException if the file cannot be read, or is too short
     */
    public DeviceBuffer map(Path file, Class<?> elementType, long byteOffset, long length) throws IOException {
        int element = Elements.code(elementType);
        if (Objects.requireNonNull(file, "file").getFileSystem() != FileSystems.getDefault()) {
            throw new IOException(file.toUri() + " is not a file of the operating system's; copy it to one");
        }
        long buffer = Native.mapFile(handle, file.toString(), element, byteOffset, length);
        return new DeviceBuffer(buffer, Release.Kind.BUFFER, this, element, length);
    }

    @Override
    public String toString() {
        return name;
    }

    long handle() {
        return handle;
    }
}
