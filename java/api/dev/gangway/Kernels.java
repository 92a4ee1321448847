package dev.gangway;

/** The built-in kernels. Each has a Rust and an OpenCL C body, works on row-major floats, and checks its lengths. */
public final class Kernels {
    /** {@code y = a * x + y} over {@code Range.of(n)}. The arguments are {@code float a, x, y}. */
    public static final Kernel SAXPY = Kernel.builtin("saxpy");

    /** {@code sum[0] += x . y} over {@code Range.of(n)}. The arguments are {@code x, y, Var.of(sum).reduce(SUM)}. */
    public static final Kernel SDOT = Kernel.builtin("sdot");

    /**
     * {@code c = alpha * a * b + beta * c} over {@code Range.of(n, m)}. The arguments are {@code int k, float alpha, a,
     * b, float beta, c}, with arrays of m*k, k*n and m*n elements. If {@code beta} is 0, {@code c} is not read.
     */
    public static final Kernel SGEMM = Kernel.builtin("sgemm");

    /**
     * A square filter over {@code Range.of(width, height)}. The arguments are {@code int radius, Edge edge, weights,
     * source, target}. With {@code r} for the radius, {@code target[y][x]} is the sum of {@code weights[j+r][i+r] *
     * source[y+j][x+i]} for {@code i} and {@code j} from {@code -r} to {@code r}. It specializes on radius and edge.
     */
    public static final Kernel CONVOLVE = Kernel.builtin("convolve");

    private Kernels() {
    }

    /** What {@link #CONVOLVE} reads outside the picture. */
    public enum Edge {
        /** The nearest pixel inside. */
        CLAMP,
        /** The opposite side. */
        WRAP,
        /** Zero. */
        ZERO
    }
}
