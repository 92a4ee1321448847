package dev.gangway.bench;

import java.io.Serializable;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a row, or one of its cases, measured. Times are medians, in nanoseconds for one operation.
 *
 * @param work what was done; for a case, its label
 * @param rounds the speedup in each round
 * @param cases those that it sums up, if there are several
 */
record Outcome(String name, String work, String peer, double nanos, double peerNanos, List<Double> rounds,
        double target, List<Outcome> cases) implements Serializable {
    static Outcome worstOf(Row row, List<Outcome> cases) {
        Outcome worst = worst(cases);
        boolean several = cases.size() > 1;
        return new Outcome(row.name(), row.work() + (several ? " (the worst case: " + worst.work + ")" : ""),
                worst.peer, worst.nanos, worst.peerNanos, worst.rounds, row.target(), several ? cases : List.of());
    }

    static Outcome meanOf(Row row, List<Outcome> cases) {
        Outcome worst = worst(cases);
        String work = "%s (the geometric mean; the worst is %s, %s)".formatted(row.work(), worst.work,
                Format.number(worst.speedup()));
        String peers = cases.stream().map(Outcome::peer).distinct().collect(Collectors.joining(" or "));
        List<Double> rounds = IntStream.range(0, worst.rounds.size())
                .mapToObj(round -> mean(cases, one -> one.rounds.get(round))).toList();
        return new Outcome(row.name(), work, peers, mean(cases, Outcome::nanos), mean(cases, Outcome::peerNanos),
                rounds, row.target(), cases);
    }

    private static Outcome worst(List<Outcome> cases) {
        return Collections.min(cases, Comparator.comparingDouble(Outcome::speedup));
    }

    private static double mean(List<Outcome> cases, ToDoubleFunction<Outcome> figure) {
        return Math.exp(cases.stream().mapToDouble(figure).map(Math::log).average().orElseThrow());
    }

    double speedup() {
        return peerNanos / nanos;
    }

    boolean missed() {
        return speedup() < target;
    }
}
