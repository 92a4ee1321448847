package dev.gangway;

import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * A Rust body, an OpenCL C body, or both. It is immutable and tied to no device. Each method that returns a kernel
 * makes a new one, whose {@link #specialization} starts afresh, so keep the kernel that you launch.
 */
public final class Kernel {
    private static final int NOT_BUILT_IN = -1;

    private final int builtin;
    /** A built-in gets it on first use, so that a library which cannot be loaded does not break {@link Kernels}. */
    private volatile long handle;

    private Kernel(int builtin, long handle) {
        this.builtin = builtin;
        this.handle = handle;
    }

    static Kernel builtin(int index) {
        return new Kernel(index, 0);
    }

    private static Kernel own(long handle) {
        Kernel kernel = new Kernel(NOT_BUILT_IN, handle);
        Release.when(kernel, Release.Kind.KERNEL, handle);
        return kernel;
    }

    /**
     * {@return a kernel in OpenCL C} It is built for a device on first use there. Kernels of one source share a build.
     *
     * @param source the program
     * @param name the name of a {@code __kernel} function in it
     */
    public static Kernel openCl(String source, String name) {
        Native.ensureLoaded();
        return own(Native.openClKernel(Objects.requireNonNull(source, "source"), Objects.requireNonNull(name, "name")));
    }

    /**
     * {@return a kernel of a plug-in} Loading runs the library's code, and it is never unloaded.
     *
     * @param library the plug-in's file
     * @param name the kernel's name
     * @throws KernelException if the file is missing, is no plug-in, or lacks the kernel
     */
    public static Kernel rust(Path library, String name) {
        String path = Objects.requireNonNull(library, "library").toAbsolutePath().toString();
        Native.ensureLoaded();
        return own(Native.rustKernel(path, Objects.requireNonNull(name, "name")));
    }

    /**
     * {@return a kernel of a plug-in inside the application's jar}
     *
     * @param anchor a class of that jar
     * @param library the plug-in's name: {@code score} for {@code META-INF/native/linux-x86_64/libscore.so}
     * @param name the kernel's name
     */
    public static Kernel rust(Class<?> anchor, String library, String name) {
        Objects.requireNonNull(name, "name");
        return rust(Loader.extract(anchor, library), name);
    }

    /**
     * {@return one kernel with both bodies}
     *
     * @param other a kernel with the kind of body that this one lacks, and the same parameters
     */
    public Kernel or(Kernel other) {
        Kernel joined = derived(Native.joinKernels(handle(), Objects.requireNonNull(other, "other").handle()));
        Reference.reachabilityFence(other);
        return joined;
    }

    /**
     * {@return this kernel with more options for the OpenCL compiler}
     *
     * @param more options such as {@code -D TILE=16}
     */
    public Kernel buildOptions(String more) {
        return derived(Native.withBuildOptions(handle(), Objects.requireNonNull(more, "more")));
    }

    /**
     * {@return this kernel with enums declared for its OpenCL C body} For an enum {@code Edge}, the source then sees
     * the type {@code Edge} and the constants {@code Edge_CLAMP} and so on.
     *
     * @param types the enums' classes
     */
    public Kernel enums(Class<?>... types) {
        long own = handle();
        return derived(Native.withEnums(own, List.of(types).stream().mapToLong(Enums::handle).toArray()));
    }

    /**
     * {@return this kernel with a variant for each set of values of some parameters}
     *
     * @param parameters the names of numbers and enums, which replace any given before; none means no variants
     */
    public Kernel specializeOn(String... parameters) {
        return derived(Native.specializedOn(handle(), List.of(parameters).toArray(new String[0])));
    }

    /**
     * {@return this kernel with a limit on its variants for each device} Without a call, OpenCL builds at most 3, and
     * a Rust body uses all that it was compiled with.
     *
     * @param limit how many variants there may be before the general body takes over
     */
    public Kernel variantLimit(int limit) {
        return derived(Native.withVariantLimit(handle(), limit));
    }

    /**
     * Builds the general body now.
     *
     * @param device the device to build for
     * @throws KernelException with the compiler's log, or if there is no body for the device
     */
    public void prepare(Device device) {
        maxGroupSize(device);
    }

    /**
     * {@return the most work-items that a group of this kernel can have} It builds the kernel if need be.
     *
     * @param device the device to ask about
     */
    public int maxGroupSize(Device device) {
        long target = Objects.requireNonNull(device, "device").handle();
        Reaper.start();
        long size = Blocking.onVirtualThread()
                ? Blocking.call(() -> Native.maxGroupSize(handle(), target))
                : Native.maxGroupSize(handle(), target);
        Reference.reachabilityFence(this);
        return (int) Math.min(size, Integer.MAX_VALUE);
    }

    /**
     * {@return which of its bodies have run}
     *
     * @param device the device to ask about
     */
    public SpecializationKind specialization(Device device) {
        SpecializationKind state = Native.specialization(handle(), Objects.requireNonNull(device, "device").handle());
        Reference.reachabilityFence(this);
        return state;
    }

    @Override
    public String toString() {
        String name = Native.kernelName(handle());
        Reference.reachabilityFence(this);
        return name;
    }

    /** The caller keeps this kernel reachable while it uses the handle. */
    long handle() {
        long known = handle;
        return known != 0 ? known : openBuiltin();
    }

    private long openBuiltin() {
        Native.ensureLoaded();
        synchronized (this) {
            if (handle == 0) {
                handle = Native.builtinKernel(builtin);
            }
            return handle;
        }
    }

    private Kernel derived(long newHandle) {
        Reference.reachabilityFence(this);
        return own(newHandle);
    }
}
