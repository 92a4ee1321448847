package dev.gangway.bench;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** The inner loop of a convolution, written with the Vector API. */
final class VectorFilter {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final int LANES = SPECIES.length();

    /** The pixels that one call computes: four vectors, whose sums are independent and so overlap in the CPU. */
    static final int WIDTH = 4 * LANES;

    private VectorFilter() {
    }

    /** Computes {@link #WIDTH} pixels of row y from column x on. No window may cross the left or right edge. */
    static void pixels(int side, int radius, float[] weights, float[] source, float[] target, int x, int y) {
        FloatVector a = FloatVector.zero(SPECIES);
        FloatVector b = a;
        FloatVector c = a;
        FloatVector d = a;
        int tap = 0;
        for (int j = -radius; j <= radius; j++) {
            int centre = Math.min(Math.max(y + j, 0), side - 1) * side + x;
            for (int at = centre - radius; at <= centre + radius; at++) {
                FloatVector weight = FloatVector.broadcast(SPECIES, weights[tap++]);
                a = FloatVector.fromArray(SPECIES, source, at).fma(weight, a);
                b = FloatVector.fromArray(SPECIES, source, at + LANES).fma(weight, b);
                c = FloatVector.fromArray(SPECIES, source, at + 2 * LANES).fma(weight, c);
                d = FloatVector.fromArray(SPECIES, source, at + 3 * LANES).fma(weight, d);
            }
        }
        int at = y * side + x;
        a.intoArray(target, at);
        b.intoArray(target, at + LANES);
        c.intoArray(target, at + 2 * LANES);
        d.intoArray(target, at + 3 * LANES);
    }
}
