package dev.gangway.bench;

import java.io.Serializable;
import java.util.Optional;

/**
 * A measurement that has no peer.
 *
 * @param limit the most that is aimed for, or NaN
 */
record Figure(String name, String what, double value, String unit, double limit) implements Serializable {
    /** Sends a figure from a probe's JVM to the one that started it. */
    static void report(String name, String what, double value, String unit, double limit) {
        System.out.println(String.join("\t", "figure", name, what, String.valueOf(value), unit, String.valueOf(limit)));
    }

    static Optional<Figure> parse(String line) {
        String[] fields = line.split("\t");
        if (!fields[0].equals("figure")) {
            return Optional.empty();
        }
        return Optional.of(new Figure(fields[1], fields[2], Double.parseDouble(fields[3]), fields[4],
                Double.parseDouble(fields[5])));
    }

    boolean missed() {
        return value > limit;
    }
}
