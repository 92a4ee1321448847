package dev.gangway.library;

import static dev.gangway.internal.Operations.NATIVE;

import dev.gangway.CommandQueue;
import dev.gangway.internal.Operations.Name;

/** Linear algebra, of {@code float} or {@code double}. */
public final class Blas {
    private Blas() {
    }

    /**
     * {@code c = alpha * a * b + beta * c}, also for batches of one count.
     *
     * @param queue where it runs
     * @param alpha the factor of the product
     * @param a m by k
     * @param b k by n
     * @param beta the factor of the old {@code c}; with 0, that is not read
     * @param c m by n
     */
    public static void gemm(CommandQueue queue, double alpha, Matrix a, Matrix b, double beta, Matrix c) {
        NATIVE.call(Name.GEMM, queue, alpha, a.data, a.layout, b.data, b.layout, beta, c.data, c.layout);
    }
}
