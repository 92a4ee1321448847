package dev.gangway.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * A result, made small enough to pass between JVMs. Every element goes into one of some thousand sums, with a weight
 * that depends on its place, so a wrong or a misplaced element shows.
 */
record Fingerprint(int length, double[] sums) {
    /** Names the file to which a fork writes its fingerprint. */
    static final String PROPERTY = "bench.fingerprint";

    private static final int SUMS = 16_381;
    /** Allows for another order of additions, and for fused multiply-adds. */
    private static final double TOLERANCE = 1e-5;

    static Fingerprint of(float[] values) {
        double[] sums = new double[Math.min(SUMS, values.length)];
        for (int start = 0; start < values.length; start += SUMS) {
            double weight = 1 + Inputs.fraction(0, start);
            for (int i = 0; i < Math.min(SUMS, values.length - start); i++) {
                sums[i] += weight * values[start + i];
            }
        }
        return new Fingerprint(values.length, sums);
    }

    static Fingerprint read(Path file) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
        int length = bytes.getInt();
        double[] sums = new double[bytes.remaining() / Double.BYTES];
        bytes.asDoubleBuffer().get(sums);
        return new Fingerprint(length, sums);
    }

    void write(Path file) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + sums.length * Double.BYTES).putInt(length);
        bytes.asDoubleBuffer().put(sums);
        Files.write(file, bytes.array());
    }

    /** Throws unless the two results agree. Results that are all zeros prove nothing, and are refused too. */
    void requireAgreement(Fingerprint other, String sides) {
        if (length != other.length) {
            throw new IllegalStateException(sides + " disagree: " + length + " and " + other.length + " elements");
        }
        if (Arrays.stream(sums).allMatch(sum -> sum == 0)) {
            throw new IllegalStateException(sides + " cannot be compared: the result is all zeros");
        }
        for (int i = 0; i < sums.length; i++) {
            if (!(Math.abs(sums[i] - other.sums[i]) <= TOLERANCE * Math.abs(sums[i]))) {
                throw new IllegalStateException(sides + " disagree at the elements whose index is " + i + " modulo "
                        + SUMS + ": their weighted sums are " + sums[i] + " and " + other.sums[i]);
            }
        }
    }
}
