package dev.gangway;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** How a kernel was made: a first body and the steps since. It lies on the heap, where the collector can weigh it. */
final class KernelRecipe {
    /** What {@link KernelCache} reckons for any kernel, and for the driver's builds of one, besides its text. */
    private static final long KERNEL_BYTES = 16 << 10;
    private static final long BUILD_BYTES = 256 << 10;
    private static final long[] NO_HISTORY = {};
    /** The directive or the option. To find too much costs only memory. */
    private static final Pattern INCLUDE = Pattern.compile("[#/-]\\s*+include");

    /** The handle of a built-in or of a plug-in's kernel, which stays; or 0. */
    private final long lasting;
    private final String source;
    private final String name;
    private final List<Step> steps;
    private final long textLength;
    private final boolean hasOpenCl;
    private final boolean readsFiles;

    private KernelRecipe(long lasting, String source, String name, List<Step> steps, long textLength,
            boolean hasOpenCl, boolean readsFiles) {
        this.lasting = lasting;
        this.source = source;
        this.name = name;
        this.steps = steps;
        this.textLength = textLength;
        this.hasOpenCl = hasOpenCl;
        this.readsFiles = readsFiles;
    }

    static KernelRecipe openCl(String source, String name) {
        return new KernelRecipe(0, source, name, List.of(), source.length(), true, includes(source));
    }

    static KernelRecipe lasting(long handle, boolean hasOpenCl) {
        return new KernelRecipe(handle, null, null, List.of(), 0, hasOpenCl, false);
    }

    private static boolean includes(String text) {
        return text.contains("include") && INCLUDE.matcher(text).find();
    }

    /** It leaves out the steps that this one makes needless, so that deriving in a loop does not fill the heap. */
    KernelRecipe then(Step step) {
        List<Step> all = new ArrayList<>(steps.size() + 1);
        for (Step earlier : steps) {
            if (!step.replaces(earlier)) {
                all.add(earlier);
            }
        }
        all.add(step);
        KernelRecipe other = step instanceof Join join ? join.other : null;
        return new KernelRecipe(lasting, source, name, all, textLength + (other == null ? 0 : other.textLength),
                hasOpenCl || other != null && other.hasOpenCl,
                readsFiles || other != null && other.readsFiles || step instanceof Options more && includes(more.more));
    }

    /** Whether making it again may give another kernel. */
    boolean readsFiles() {
        return readsFiles;
    }

    long bytes() {
        long length = textLength;
        for (Step step : steps) {
            length += step instanceof Options options ? options.more.length() : 0;
        }
        return KERNEL_BYTES + 2 * length;
    }

    long buildBytes() {
        return hasOpenCl ? BUILD_BYTES + 4 * textLength : 0;
    }

    /** A new handle. */
    long make() {
        long handle = lasting != 0 ? Native.resumeKernel(lasting, NO_HISTORY) : Native.openClKernel(source, name);
        for (Step step : steps) {
            long before = handle;
            try {
                handle = step.apply(before);
            } finally {
                Native.releaseKernel(before);
            }
        }
        return handle;
    }

    /** A new handle, of a kernel that goes on from {@link Native#kernelHistory}. */
    long remake(long[] history) {
        long fresh = make();
        try {
            return Native.resumeKernel(fresh, history);
        } finally {
            Native.releaseKernel(fresh);
        }
    }

    interface Step {
        /** Gives a new handle, and leaves the old one as it is. */
        long apply(long kernel);

        boolean replaces(Step earlier);
    }

    record Join(KernelRecipe other) implements Step {
        @Override
        public long apply(long kernel) {
            long second = other.make();
            try {
                return Native.joinKernels(kernel, second);
            } finally {
                Native.releaseKernel(second);
            }
        }

        @Override
        public boolean replaces(Step earlier) {
            return false;
        }
    }

    record Options(String more) implements Step {
        @Override
        public long apply(long kernel) {
            return Native.withBuildOptions(kernel, more);
        }

        @Override
        public boolean replaces(Step earlier) {
            return earlier instanceof Options options && options.more.isEmpty();
        }
    }

    record Declare(List<Class<?>> types) implements Step {
        @Override
        public long apply(long kernel) {
            long derived = Native.withEnums(kernel, types.stream().mapToLong(Enums::handle).toArray());
            Reference.reachabilityFence(types);
            return derived;
        }

        @Override
        public boolean replaces(Step earlier) {
            return earlier instanceof Declare declared && types.containsAll(declared.types);
        }
    }

    record Specialize(List<String> parameters) implements Step {
        @Override
        public long apply(long kernel) {
            return Native.specializedOn(kernel, parameters.toArray(new String[0]));
        }

        @Override
        public boolean replaces(Step earlier) {
            return earlier instanceof Specialize;
        }
    }

    record Limit(int variants) implements Step {
        @Override
        public long apply(long kernel) {
            return Native.withVariantLimit(kernel, variants);
        }

        @Override
        public boolean replaces(Step earlier) {
            return earlier instanceof Limit;
        }
    }
}
