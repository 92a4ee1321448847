package dev.gangway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** {@code ./dev bench}. */
final class Main {
    private static final Path FOLDER = Path.of("build", "bench").toAbsolutePath();
    /** The latest measurement of everything in this checkout, quick and profiled ones aside. */
    private static final Path LATEST = FOLDER.resolve("latest.ser");
    private static final String USAGE = """
            Usage: ./dev bench [OPTION...] [NAME...]

              NAME             a row, a figure, or 'headline' for the main rows; all if none is given
              --quick          one round: seconds for each row
              --rounds N       forks for each side (default: 5 for most headline rows, 1 or 2 for the others)
              --profile NAME   add a JMH profiler, such as gc or stack; its report is in build/bench/logs
              --build-only     build, and measure nothing
              --no-build       measure what was built before
              --docs           measure nothing: put each row's latest result into docs/performance.md and its chart

            The variable GANGWAY_JAR names a jar to measure instead of this checkout's, such as an earlier release.
            """;

    private final List<String> names = new ArrayList<>();
    private final List<String> profilers = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();
    private int rounds;

    private Main() {
    }

    public static void main(String[] arguments) throws Exception {
        Main main = new Main();
        Deque<String> rest = new ArrayDeque<>(List.of(arguments));
        while (!rest.isEmpty()) {
            String argument = rest.pop();
            switch (argument) {
                case "--help", "-h" -> exit(0, USAGE + "\nNames: " + String.join(" ", known()));
                case "--docs" -> {
                    if (!Files.exists(LATEST)) {
                        exit(1, "bench: nothing is measured yet. Run ./dev bench first.");
                    }
                    new Manual(Results.read(LATEST)).update(Path.of("docs"));
                    return;
                }
                case "--quick" -> main.rounds = 1;
                case "--rounds" -> main.rounds = Integer.parseInt(value(rest, "[1-9]\\d?", "a number from 1 to 99"));
                case "--profile" -> main.profilers.add(value(rest, "\\w.*", "a profiler's name"));
                case "headline" -> Rows.headline().forEach(row -> main.names.add(row.name()));
                default -> main.names.add(argument);
            }
        }
        for (String name : main.names) {
            if (!known().contains(name)) {
                exit(2, "bench: '" + name + "' is no option, and none of: " + String.join(" ", known()));
            }
        }
        main.run();
    }

    private void run() throws IOException, InterruptedException {
        Path logs = Files.createDirectories(FOLDER.resolve("logs"));
        Results results = new Results(Probe.output(Hardware.class), new ArrayList<>(), new ArrayList<>());
        System.out.println(results.hardware());
        save(results);
        for (Row row : Rows.all()) {
            attempt(row.name(), results,
                    () -> results.outcomes().add(new Comparison(row, rounds(row), profilers, logs).measure()));
        }
        for (Probe probe : Probe.all()) {
            attempt(probe.name(), results, () -> results.figures().addAll(probe.measure()));
        }
        if (!results.outcomes().isEmpty()) {
            System.out.print("\n" + Tables.outcomes(results.outcomes(), false));
        }
        if (!results.figures().isEmpty()) {
            System.out.print("\n" + Tables.figures(results.figures()));
        }
        if (!failures.isEmpty()) {
            exit(1, "\nbench: failed: " + String.join(", ", failures));
        }
    }

    private interface Step {
        void run() throws IOException, InterruptedException;
    }

    /** Runs a step if it was asked for. Its failure fails the run, after the other steps. */
    private void attempt(String name, Results results, Step step) throws IOException, InterruptedException {
        if (!names.isEmpty() && !names.contains(name)) {
            return;
        }
        try {
            step.run();
            save(results);
        } catch (IllegalStateException failure) {
            System.out.println("  " + name + " FAILED: " + failure.getMessage());
            failures.add(name);
        }
    }

    private int rounds(Row row) {
        if (rounds > 0) {
            return rounds;
        }
        return Math.min(5, row.pace().mostRounds());
    }

    private void save(Results results) throws IOException {
        if (rounds != 1 && profilers.isEmpty() && System.getenv("GANGWAY_JAR") == null) {
            (Files.exists(LATEST) ? results.after(Results.read(LATEST)) : results).write(LATEST);
        }
        Files.writeString(FOLDER.resolve("results.json"), results.outcomesJson());
        Files.writeString(FOLDER.resolve("figures.json"), results.figuresJson());
    }

    private static List<String> known() {
        return Stream.concat(Rows.all().stream().map(Row::name), Probe.all().stream().map(Probe::name)).distinct()
                .toList();
    }

    private static String value(Deque<String> rest, String pattern, String expected) {
        if (rest.isEmpty() || !rest.peek().matches(pattern)) {
            exit(2, "bench: that option needs " + expected + "\n\n" + USAGE);
        }
        return rest.pop();
    }

    private static void exit(int status, String message) {
        (status == 0 ? System.out : System.err).println(message);
        System.exit(status);
    }
}
