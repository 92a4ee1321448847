package dev.gangway.bench;

import java.nio.FloatBuffer;
import java.util.List;
import java.util.Optional;
import org.lwjgl.system.MemoryUtil;

/** The system's OpenBLAS, and native memory for it. */
final class OpenBlas {
    static {
        System.loadLibrary("bench_openblas");
    }

    private OpenBlas() {
    }

    static native String core();

    static native String configuration();

    static native int threads();

    static native void saxpy(int n, float a, long x, long y);

    static native float sdot(int n, long x, long y);

    static native void sgemm(int n, long a, long b, long c);

    /** By the routine for vectors where a side is 1. */
    static native void product(int m, int k, int n, boolean isDouble, boolean isTransposed, long a, long b, long c);

    /** The kernel that OpenBLAS should run, if the one that it chose leaves this CPU's widest vectors unused. */
    static Optional<String> betterCore() {
        List<String> fitting = Machine.has("avx512vl") ? List.of("SkylakeX", "Cooperlake", "SapphireRapids")
                : Machine.has("avx2") ? List.of("Haswell", "Zen") : List.of(core());
        return fitting.stream().anyMatch(core()::equalsIgnoreCase) ? Optional.empty() : Optional.of(fitting.get(0));
    }

    /** Refuses to be measured with a handicap. */
    static void requireFullSpeed() {
        if (betterCore().isPresent() || threads() != Machine.THREADS) {
            throw new IllegalStateException("OpenBLAS runs its " + core() + " kernel on " + threads()
                    + " threads, which is not its best here. Set OPENBLAS_CORETYPE and OPENBLAS_NUM_THREADS.");
        }
    }

    /** The address of an aligned copy, which lasts as long as the fork. */
    static long copyOf(float[] values) {
        FloatBuffer copy = MemoryUtil.memAlignedAlloc(64, values.length * Float.BYTES).asFloatBuffer();
        return MemoryUtil.memAddress(copy.put(values).flip());
    }

    static float[] read(long address, int length) {
        float[] values = new float[length];
        MemoryUtil.memFloatBuffer(address, length).get(values);
        return values;
    }
}
