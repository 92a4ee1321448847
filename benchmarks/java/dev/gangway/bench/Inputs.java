package dev.gangway.bench;

/** Pseudo-random inputs that are the same in every JVM. */
final class Inputs {
    private Inputs() {
    }

    /** A number from 0 to 1. */
    static float fraction(int seed, int index) {
        long mixed = (index + ((long) seed << 32)) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
        return (mixed >>> 40) * 0x1p-24f;
    }

    static float[] fractions(int seed, int length) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = fraction(seed, i);
        }
        return values;
    }

    /** Ones and minus ones, whose dot product is exact in whatever order it is summed. */
    static float[] signs(int seed, int length) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = 2 * (int) (2 * fraction(seed, i)) - 1;
        }
        return values;
    }
}
