package dev.gangway.bench;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The inner loop of a convolution of radius 2, written with the Vector API. It takes one row of weights at a time,
 * which was the fastest form tried on Java 17. Sums that live across nested loops are over ten times slower there.
 */
final class VectorFilter {
    static final int RADIUS = 2;

    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;

    private VectorFilter() {
    }

    /** Adds five weights times five neighbours to each of {@code length} pixels. */
    static void addTaps(float[] weights, int first, float[] source, int from, float[] target, int to, int length) {
        FloatVector a = FloatVector.broadcast(SPECIES, weights[first]);
        FloatVector b = FloatVector.broadcast(SPECIES, weights[first + 1]);
        FloatVector c = FloatVector.broadcast(SPECIES, weights[first + 2]);
        FloatVector d = FloatVector.broadcast(SPECIES, weights[first + 3]);
        FloatVector e = FloatVector.broadcast(SPECIES, weights[first + 4]);
        int whole = SPECIES.loopBound(length);
        for (int x = 0; x < whole; x += SPECIES.length()) {
            FloatVector sum = load(source, from + x).fma(a, load(target, to + x));
            sum = load(source, from + x + 1).fma(b, sum);
            sum = load(source, from + x + 2).fma(c, sum);
            sum = load(source, from + x + 3).fma(d, sum);
            load(source, from + x + 4).fma(e, sum).intoArray(target, to + x);
        }
        for (int x = whole; x < length; x++) {
            int at = from + x;
            target[to + x] += weights[first] * source[at] + weights[first + 1] * source[at + 1]
                    + weights[first + 2] * source[at + 2] + weights[first + 3] * source[at + 3]
                    + weights[first + 4] * source[at + 4];
        }
    }

    private static FloatVector load(float[] array, int at) {
        return FloatVector.fromArray(SPECIES, array, at);
    }
}
