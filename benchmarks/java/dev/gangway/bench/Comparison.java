package dev.gangway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Measures a row: every side in forks of its own, so that one's spinning threads never slow another. */
final class Comparison {
    /** Marks a workload whose row has the geometric mean of its cases, and not the worst. */
    interface MeanOfCases {
    }

    /** Marks a workload that the JIT compiler takes seconds over, and that is many times slower until then. */
    interface SlowToWarm {
    }

    private static final int LONG_WARM_UP = 15;

    private final Row row;
    private final int rounds;
    private final List<String> profilers;
    private final Path folder;

    Comparison(Row row, int rounds, List<String> profilers, Path folder) {
        this.row = row;
        this.rounds = rounds;
        this.profilers = profilers;
        this.folder = folder;
    }

    Outcome measure() throws IOException {
        List<Outcome> outcomes = new ArrayList<>();
        for (Row.Case which : row.cases()) {
            outcomes.add(measure(which));
        }
        boolean isMean = MeanOfCases.class.isAssignableFrom(row.ours().workload());
        return isMean ? Outcome.meanOf(row, outcomes) : Outcome.worstOf(row, outcomes);
    }

    private Outcome measure(Row.Case which) throws IOException {
        List<Side> sides = new ArrayList<>(row.peers());
        sides.add(0, row.ours());
        double[][][] times = new double[sides.size()][rounds][];
        for (int round = 0; round < rounds; round++) {
            // The order turns round each time, so that a drift of the machine's speed favours no side.
            for (int turn = 0; turn < sides.size(); turn++) {
                int side = round % 2 == 0 ? turn : sides.size() - 1 - turn;
                times[side][round] = fork(sides.get(side), which, side);
            }
            Fingerprint ours = Fingerprint.read(fingerprint(0));
            for (int side = 1; side < sides.size(); side++) {
                ours.requireAgreement(Fingerprint.read(fingerprint(side)), "Gangway and " + sides.get(side).label());
            }
        }
        double[] medians = Arrays.stream(times)
                .mapToDouble(side -> median(Arrays.stream(side).flatMapToDouble(Arrays::stream).toArray())).toArray();
        for (int side = 0; side < sides.size(); side++) {
            System.out.printf("  %-24s %-12s %-44s %10s%n", row.name(), which.label(), sides.get(side).label(),
                    Format.time(medians[side]));
        }
        int peer = IntStream.range(1, sides.size()).boxed().min(Comparator.comparing(side -> medians[side])).get();
        List<Double> speedups = IntStream.range(0, rounds)
                .mapToObj(round -> median(times[peer][round]) / median(times[0][round])).toList();
        return new Outcome(row.name(), which.label(), sides.get(peer).label(), medians[0], medians[peer], speedups,
                Double.NaN, List.of());
    }

    /** The time of one operation, in each iteration of one fork. */
    private double[] fork(Side side, Row.Case which, int index) throws IOException {
        Files.deleteIfExists(fingerprint(index));
        Path log = folder.resolve(row.name() + "-" + index + ".log");
        List<String> jvmOptions = new ArrayList<>(Machine.jvmOptions());
        jvmOptions.add("-D" + Fingerprint.PROPERTY + "=" + fingerprint(index));
        jvmOptions.addAll(side.jvmOptions());
        TimeValue iteration = TimeValue.milliseconds(Row.Pace.ITERATION_MILLIS);
        int warmUps = SlowToWarm.class.isAssignableFrom(side.workload()) ? LONG_WARM_UP : row.pace().warmUps();
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include("^" + Pattern.quote(side.workload().getCanonicalName() + ".run") + "$")
                .mode(Mode.AverageTime).timeUnit(TimeUnit.NANOSECONDS)
                .warmupIterations(warmUps).warmupTime(iteration)
                .measurementIterations(row.pace().iterations()).measurementTime(iteration)
                .forks(1).threads(which.threads()).syncIterations(which.threads() > 1)
                .jvmArgs(jvmOptions.toArray(String[]::new)).shouldFailOnError(true).output(log.toString());
        if (ChainsSignals.class.isAssignableFrom(side.workload())) {
            options.jvm(ChainsSignals.launcher(folder).toString());
        }
        if (IntelRuntime.class.isAssignableFrom(side.workload())) {
            options.jvm(IntelRuntime.launcher(folder).toString());
        }
        if (side.isOnJdk25()) {
            String home = System.getProperty("gangway.bench.jdk25", "");
            if (home.isEmpty()) {
                throw new IllegalStateException("there is no JDK 25; set JDK25_HOME");
            }
            options.jvm(Path.of(home, "bin", "java").toString());
        }
        Map<String, String> parameters = new HashMap<>(which.parameters());
        parameters.putAll(side.parameters());
        parameters.forEach(options::param);
        profilers.forEach(profiler -> {
            String[] nameAndOptions = (profiler + ":").split(":", 3);
            options.addProfiler(nameAndOptions[0], nameAndOptions[1]);
        });
        try {
            // JMH gives the time that each thread takes for an operation, while the other threads do theirs.
            return new Runner(options.build()).runSingle().getBenchmarkResults().stream()
                    .flatMap(result -> result.getIterationResults().stream())
                    .mapToDouble(result -> result.getPrimaryResult().getScore() / which.threads()).toArray();
        } catch (RunnerException failure) {
            Throwable cause = failure.getCause() == null ? failure : failure.getCause();
            cause = cause.getSuppressed().length == 0 ? cause : cause.getSuppressed()[0];
            throw new IllegalStateException(side.label() + " could not run (see " + log + "): " + cause, failure);
        }
    }

    private Path fingerprint(int side) {
        return folder.resolve("fingerprint-" + side);
    }

    static double median(double[] values) {
        double[] sorted = values.clone();
        Arrays.sort(sorted);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
