package dev.gangway.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Results as Markdown, for the terminal and the manual. */
final class Tables {
    private Tables() {
    }

    static String outcomes(List<Outcome> outcomes, boolean withWork) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("name", "work", "peer", "Gangway", "peer's time", "speedup", "rounds", "target"));
        for (Outcome outcome : outcomes) {
            lines.add(List.of(outcome.name(), outcome.work(), outcome.peer(), Format.time(outcome.nanos()),
                    Format.time(outcome.peerNanos()), Format.number(outcome.speedup()), range(outcome),
                    Format.plain(outcome.target()) + (outcome.missed() ? ", missed" : "")));
        }
        return Format.table(withWork ? lines : lines.stream()
                .map(line -> Stream.concat(line.stream().limit(1), line.stream().skip(2)).toList()).toList());
    }

    /** For the README. */
    static String summary(List<Outcome> outcomes) {
        return Format.table(Stream.concat(Stream.of(List.of("Work", "Strongest peer", "Speedup", "Rounds")),
                outcomes.stream().map(outcome -> List.of(outcome.work(), outcome.peer(),
                        Format.number(outcome.speedup()), range(outcome)))).toList());
    }

    /** Each row's cases, with their speedups. */
    static String cases(List<Outcome> outcomes) {
        return Format.table(Stream.concat(Stream.of(List.of("name", "speedup in each case")),
                outcomes.stream().filter(outcome -> !outcome.cases().isEmpty())
                        .map(outcome -> List.of(outcome.name(), outcome.cases().stream()
                                .map(one -> one.work() + ": " + Format.number(one.speedup()))
                                .collect(Collectors.joining("; "))))).toList());
    }

    private static String range(Outcome outcome) {
        List<Double> rounds = outcome.rounds();
        return rounds.size() == 1 ? ""
                : Format.number(Collections.min(rounds)) + " to " + Format.number(Collections.max(rounds));
    }

    static String figures(List<Figure> figures) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("name", "what", "measured", "limit"));
        for (Figure figure : figures) {
            lines.add(List.of(figure.name(), figure.what(), amount(figure),
                    Format.plain(figure.limit()) + (figure.missed() ? ", missed" : "")));
        }
        return Format.table(lines);
    }

    static String amount(Figure figure) {
        return Double.isInfinite(figure.value()) ? "never" : Format.plain(figure.value()) + " " + figure.unit();
    }
}
