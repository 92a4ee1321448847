package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Kernel;
import dev.gangway.Range;

/** What the first launch of a new variant costs on PoCL. The divisors are random, so that no cache holds them. */
final class VariantBuild {
    private static final int VARIANTS = 3;

    private VariantBuild() {
    }

    public static void main(String[] arguments) {
        Kernel kernel = Modulo.RESIDUES.specializeOn("divisor").variantLimit(VARIANTS);
        double[] millis = new double[VARIANTS];
        try (CommandQueue queue = Machine.device("pocl").newQueue()) {
            for (int i = 0; i < VARIANTS; i++) {
                int divisor = 2 + (int) (Math.random() * 1e9);
                long start = System.nanoTime();
                queue.launch(kernel, Range.of(1024), divisor, new float[1024]);
                millis[i] = (System.nanoTime() - start) / 1e6;
            }
        }
        Figure.report("variant-build", "first launch of a new variant on PoCL, not cached", Comparison.median(millis),
                "ms", Double.NaN);
    }
}
