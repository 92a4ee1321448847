package dev.gangway;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A choice among the devices. It is immutable: each method returns a narrower one.
 *
 * <p>Devices rank as discrete GPU, integrated GPU, accelerator, the host, OpenCL CPU; and within a class by compute
 * units times clock, and then by memory.
 */
public final class DeviceSelector {
    static final DeviceSelector ALL =
            new DeviceSelector(new DeviceType[] {DeviceType.ALL}, new String[0], new Kernel[0], 0, false);

    private final DeviceType[] types;
    private final String[] names;
    private final Kernel[] kernels;
    private final long minMemory;
    private final boolean doubles;

    private DeviceSelector(DeviceType[] types, String[] names, Kernel[] kernels, long minMemory, boolean doubles) {
        this.types = types;
        this.names = names;
        this.kernels = kernels;
        this.minMemory = minMemory;
        this.doubles = doubles;
    }

    /** Tells Rust what DEFAULT means. The property is read for each selection, so a program can set it. */
    static void applyProperty() {
        NativeLibrary.ensureLoaded();
        Native.setDefaultDevice(System.getProperty("gangway.device"));
    }

    /**
     * {@return a selector that takes only these types, in this order}
     *
     * @param types the types, which replace any given before; none means all
     */
    public DeviceSelector prefer(DeviceType... types) {
        return new DeviceSelector(List.of(types).toArray(new DeviceType[0]), names, kernels, minMemory, doubles);
    }

    /**
     * {@return a selector that takes only devices which can run a body of a kernel} It builds nothing.
     *
     * @param kernel the kernel
     */
    public DeviceSelector supporting(Kernel kernel) {
        return new DeviceSelector(types, names, plus(kernels, kernel, "kernel"), minMemory, doubles);
    }

    /** {@return a selector that takes only devices with double precision} */
    public DeviceSelector requireDoubles() {
        return new DeviceSelector(types, names, kernels, minMemory, true);
    }

    /**
     * {@return a selector that takes only devices with enough memory}
     *
     * @param bytes the least {@link Device#memoryBytes()}
     */
    public DeviceSelector minMemory(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("minMemory must not be negative: " + bytes);
        }
        return new DeviceSelector(types, names, kernels, Math.max(minMemory, bytes), doubles);
    }

    /**
     * {@return a selector that takes only devices with some text in their name or vendor}
     *
     * @param part the text, in any letter case
     */
    public DeviceSelector named(String part) {
        return new DeviceSelector(types, plus(names, part, "part"), kernels, minMemory, doubles);
    }

    /**
     * {@return the best device}
     *
     * @throws NoSuchDeviceException with {@link #explain()} in its message, if there is none
     */
    public Device select() {
        applyProperty();
        try (KernelHandles needed = new KernelHandles(List.of(kernels))) {
            return Device.of(Native.selectDevice(types, names, needed.handles, minMemory, doubles));
        }
    }

    /** {@return the devices, best first} */
    public List<Device> list() {
        List<Device> devices = new ArrayList<>();
        applyProperty();
        try (KernelHandles needed = new KernelHandles(List.of(kernels))) {
            for (long handle : Native.listDevices(types, names, needed.handles, minMemory, doubles)) {
                devices.add(Device.of(handle));
            }
        }
        return List.copyOf(devices);
    }

    /** {@return a line for each device, with its rank or why it is out, and for each driver that cannot be used} */
    public String explain() {
        applyProperty();
        try (KernelHandles needed = new KernelHandles(List.of(kernels))) {
            return Native.explainDevices(types, names, needed.handles, minMemory, doubles);
        }
    }

    private static <T> T[] plus(T[] array, T element, String name) {
        T[] longer = Arrays.copyOf(array, array.length + 1);
        longer[array.length] = Objects.requireNonNull(element, name);
        return longer;
    }
}
