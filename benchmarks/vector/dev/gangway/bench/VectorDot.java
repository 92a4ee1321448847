package dev.gangway.bench;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** A dot product written with the Vector API. Four sums hide the latency of each multiply-add. */
final class VectorDot {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;

    private VectorDot() {
    }

    /** The length must be a multiple of four vectors. */
    static float of(float[] x, float[] y) {
        int step = SPECIES.length();
        FloatVector a = FloatVector.zero(SPECIES);
        FloatVector b = a;
        FloatVector c = a;
        FloatVector d = a;
        for (int i = 0; i < x.length; i += 4 * step) {
            a = load(x, i).fma(load(y, i), a);
            b = load(x, i + step).fma(load(y, i + step), b);
            c = load(x, i + 2 * step).fma(load(y, i + 2 * step), c);
            d = load(x, i + 3 * step).fma(load(y, i + 3 * step), d);
        }
        return a.add(b).add(c.add(d)).reduceLanes(VectorOperators.ADD);
    }

    private static FloatVector load(float[] array, int at) {
        return FloatVector.fromArray(SPECIES, array, at);
    }
}
