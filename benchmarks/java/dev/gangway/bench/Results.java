package dev.gangway.bench;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** All that a run measured. */
record Results(String hardware, List<Outcome> outcomes, List<Figure> figures) implements Serializable {
    static Results read(Path file) throws IOException {
        try (ObjectInputStream stream = new ObjectInputStream(Files.newInputStream(file))) {
            return (Results) stream.readObject();
        } catch (ClassNotFoundException stale) {
            throw new IOException(file + " is from other benchmarks; delete it", stale);
        }
    }

    void write(Path file) throws IOException {
        try (ObjectOutputStream stream = new ObjectOutputStream(Files.newOutputStream(file))) {
            stream.writeObject(this);
        }
    }

    Outcome outcome(String name) {
        return outcomes.stream().filter(outcome -> outcome.name().equals(name)).findFirst()
                .orElseThrow(() -> new IllegalStateException(name + " is not measured yet. Run: ./dev bench"));
    }

    Figure figure(String name) {
        return figures.stream().filter(figure -> figure.name().equals(name)).findFirst()
                .orElseThrow(() -> new IllegalStateException(name + " is not measured yet. Run: ./dev bench"));
    }

    String outcomesJson() {
        return list(outcomes.stream().map(outcome -> object("name", outcome.name(), "peer", outcome.peer(), "speedup",
                outcome.speedup(), "target", outcome.target(), "nanos", outcome.nanos(),
                "peerNanos", outcome.peerNanos())));
    }

    String figuresJson() {
        return list(figures.stream().map(figure -> object("name", figure.name(), "value", figure.value(), "unit",
                figure.unit(), "limit", figure.limit())));
    }

    private static String list(Stream<String> objects) {
        return objects.map(object -> "\n  " + object).collect(Collectors.joining(",", "[", "\n]\n"));
    }

    private static String object(Object... keysAndValues) {
        return IntStream.range(0, keysAndValues.length / 2)
                .mapToObj(i -> value(keysAndValues[2 * i]) + ": " + value(keysAndValues[2 * i + 1]))
                .collect(Collectors.joining(", ", "{", "}"));
    }

    private static String value(Object value) {
        if (value instanceof Double number) {
            return Double.isFinite(number) ? number.toString() : "null";
        }
        return '"' + value.toString().replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
