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
    /** The latest run of everything, with no option. Nothing else can be published, so no row gets a second chance. */
    private static final Path WHOLE_RUN = FOLDER.resolve("whole-run.ser");
    /** An even number, so that each side goes first as often as last. */
    private static final int HEADLINE_ROUNDS = 4;
    private static final int OTHER_ROUNDS = 2;
    private static final String USAGE = """
            Usage: ./dev bench [OPTION...] [NAME...]

              NAME             a row, a figure, or 'headline' for the main rows; all if none is given
              --quick          one round: seconds for each row
              --rounds N       forks for each side (default: %d for every headline row, at most %d for the others)
              --profile NAME   add a JMH profiler, such as gc or stack; its report is in build/bench/logs
              --build-only     build, and measure nothing
              --no-build       measure what was built before
              --docs           measure nothing: put the latest whole run into the README and docs/performance.md

            The variable GANGWAY_JAR names a jar to measure instead of this checkout's, such as an earlier release.
            """.formatted(HEADLINE_ROUNDS, OTHER_ROUNDS);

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
                    if (!Files.exists(WHOLE_RUN)) {
                        exit(1, "bench: only a whole run is published. Run ./dev bench, with no option or name.");
                    }
                    new Manual(Results.read(WHOLE_RUN)).update();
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
        if (names.isEmpty() && rounds == 0 && profilers.isEmpty() && System.getenv("GANGWAY_JAR") == null) {
            results.write(WHOLE_RUN);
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
        return Rows.headline().contains(row) ? HEADLINE_ROUNDS : Math.min(OTHER_ROUNDS, row.pace().mostRounds());
    }

    private static void save(Results results) throws IOException {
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
