package dev.gangway;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * A Rust body, an OpenCL C body, or both. It is immutable and tied to no device. Each method that returns a kernel
 * makes a new one, whose {@link #specialization} starts afresh, so keep the kernel that you launch.
 */
public final class Kernel {
    /** The name of a built-in, or null. */
    private final String builtin;
    /** Null for a built-in. */
    private final KernelRecipe recipe;
    /** A built-in gets it on first use, so that a library which cannot be loaded does not break {@link Kernels}. */
    private volatile KernelCache.Entry entry;

    private Kernel(String builtin, KernelRecipe recipe) {
        this.builtin = builtin;
        this.recipe = recipe;
    }

    static Kernel builtin(String name) {
        return new Kernel(name, null);
    }

    private static Kernel of(KernelRecipe recipe) {
        return new Kernel(null, recipe).own(recipe.make());
    }

    /**
     * {@return a kernel in OpenCL C} It is built for a device on first use there. Kernels of one source share a build.
     * The headers that it includes are read for its first build, and later changes to them show only in new kernels.
     *
     * @param source the program
     * @param name the name of a {@code __kernel} function in it
     */
    public static Kernel openCl(String source, String name) {
        NativeLibrary.ensureLoaded();
        return of(KernelRecipe.openCl(Objects.requireNonNull(source, "source"), Objects.requireNonNull(name, "name")));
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
        NativeLibrary.ensureLoaded();
        return of(KernelRecipe.lasting(Native.rustKernel(path, Objects.requireNonNull(name, "name")), false));
    }

    /**
     * {@return a kernel of a plug-in inside the application's jar}
     *
     * @param anchor a class of that jar
     * @param library the plug-in's name: {@code score} for {@code META-INF/native/linux-x86_64/libscore.so}
     * @param name the kernel's name
     * @throws IllegalArgumentException if the jar has no such plug-in for this platform
     */
    public static Kernel rust(Class<?> anchor, String library, String name) {
        Objects.requireNonNull(name, "name");
        return rust(Loader.extract(anchor, library), name);
    }

    /**
     * {@return one kernel with both bodies}
     *
     * @param other a kernel with the kind of body that this one lacks, and the same parameters
     * @throws IllegalArgumentException if it is no such kernel
     */
    public Kernel or(Kernel other) {
        return then(new KernelRecipe.Join(Objects.requireNonNull(other, "other").recipe()));
    }

    /**
     * {@return this kernel with more options for the OpenCL compiler}
     *
     * @param more options such as {@code -D TILE=16}
     */
    public Kernel buildOptions(String more) {
        return then(new KernelRecipe.Options(Objects.requireNonNull(more, "more")));
    }

    /**
     * {@return this kernel with enums declared for its OpenCL C body} For an enum {@code Edge}, the source then sees
     * the type {@code Edge} and the constants {@code Edge_CLAMP} and so on.
     *
     * @param types the enums' classes
     */
    public Kernel enums(Class<?>... types) {
        return then(new KernelRecipe.Declare(List.of(types)));
    }

    /**
     * {@return this kernel with a variant for each set of values of some parameters}
     *
     * @param parameters the names of numbers and enums, which replace any given before; none means no variants
     */
    public Kernel specializeOn(String... parameters) {
        return then(new KernelRecipe.Specialize(List.of(parameters)));
    }

    /**
     * {@return this kernel with a limit on its variants for each device} Without a call, OpenCL builds at most 3, and
     * a Rust body uses all that it was compiled with.
     *
     * @param limit how many variants there may be before the general body takes over
     */
    public Kernel variantLimit(int limit) {
        return then(new KernelRecipe.Limit(limit));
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
        try (KernelCache.Entry own = open()) {
            own.expectBuilds();
            return (int) Math.min(Native.maxGroupSize(own.handle, target), Integer.MAX_VALUE);
        }
    }

    /**
     * {@return which of its bodies have run}
     *
     * @param device the device to ask about
     */
    public SpecializationKind specialization(Device device) {
        try (KernelCache.Entry own = open()) {
            return Native.specialization(own.handle, Objects.requireNonNull(device, "device").handle());
        }
    }

    @Override
    public String toString() {
        try (KernelCache.Entry own = open()) {
            return Native.kernelName(own.handle);
        }
    }

    /** Its handle, which is valid until the caller closes the entry. */
    KernelCache.Entry open() {
        while (true) {
            KernelCache.Entry known = entry;
            if (known == null) {
                openBuiltin();
            } else if (known.open()) {
                return known;
            } else {
                KernelCache.Entry remade = remake(known);
                if (remade != null) {
                    return remade;
                }
            }
        }
    }

    private void openBuiltin() {
        NativeLibrary.ensureLoaded();
        synchronized (this) {
            if (entry == null) {
                entry = new KernelCache.Entry(Native.builtinKernel(builtin));
            }
        }
    }

    /** An open entry in place of the released one, or null if another thread has been quicker. */
    private KernelCache.Entry remake(KernelCache.Entry released) {
        KernelCache.Entry fresh = KernelCache.add(this, recipe, recipe.remake(released.history()), true);
        synchronized (this) {
            if (entry == released) {
                entry = fresh;
                return fresh;
            }
        }
        fresh.close();
        fresh.discard();
        return null;
    }

    private KernelRecipe recipe() {
        return recipe != null ? recipe : KernelRecipe.lasting(open().handle, true);
    }

    private Kernel then(KernelRecipe.Step step) {
        try (KernelCache.Entry own = open()) {
            return new Kernel(null, recipe().then(step)).own(step.apply(own.handle));
        }
    }

    private Kernel own(long handle) {
        try (KernelCache.Entry first = KernelCache.add(this, recipe, handle, false)) {
            entry = first;
        }
        return this;
    }
}
