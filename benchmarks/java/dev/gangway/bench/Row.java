package dev.gangway.bench;

import java.util.List;
import java.util.Map;

/**
 * A comparison. Its speedup is the time of the fastest peer divided by Gangway's, in Gangway's worst case.
 *
 * @param target the least speedup that is aimed for, or NaN
 */
record Row(String name, String work, double target, Side ours, List<Side> peers, List<Case> cases, Pace pace) {
    /** Parameters that all sides share, and the number of threads that call the workload at once. */
    record Case(String label, int threads, Map<String, String> parameters) {
        static Case of(String label, String name, Object value) {
            return new Case(label, 1, Map.of(name, value.toString()));
        }
    }

    /**
     * How one fork is measured. An iteration lasts for at least one call, however long that takes.
     *
     * @param mostRounds has no say in a headline row
     */
    record Pace(int warmUps, int iterations, int mostRounds) {
        static final int ITERATION_MILLIS = 200;
    }

    static Row of(String name, String work, double target, Class<? extends Workload> ours, Side... peers) {
        return of(name, work, target, Side.gangway(ours), peers);
    }

    static Row of(String name, String work, double target, Side ours, Side... peers) {
        return new Row(name, work, target, ours, List.of(peers), List.of(new Case("", 1, Map.of())),
                new Pace(5, 4, Integer.MAX_VALUE));
    }

    Row cases(Case... all) {
        return new Row(name, work, target, ours, peers, List.of(all), pace);
    }

    /** For a row that is not in the headline: less of the whole run's time goes to it. */
    Row brief() {
        return paced(Math.min(pace.warmUps, 3), Math.min(pace.iterations, 3), Double.isNaN(target) ? 1 : 2);
    }

    /** For calls that take about a second: the call that checks the result is warm-up enough. */
    Row slow() {
        return paced(0, 2);
    }

    Row paced(int warmUps, int iterations) {
        return paced(warmUps, iterations, pace.mostRounds);
    }

    Row paced(int warmUps, int iterations, int mostRounds) {
        return new Row(name, work, target, ours, peers, cases, new Pace(warmUps, iterations, mostRounds));
    }

    /** The same comparison on other sizes, with no target. */
    Row resized(String suffix, String newWork, Map<String, String> sizes) {
        return new Row(name + suffix, newWork, Double.NaN, ours, peers, List.of(new Case("", 1, sizes)), pace);
    }
}
