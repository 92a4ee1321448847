package dev.gangway.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Results as Markdown, for the terminal and the manual. */
final class Tables {
    private Tables() {
    }

    static String outcomes(List<Outcome> outcomes, boolean withWork) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("name", "work", "peer", "Gangway", "peer's time", "speedup", "rounds", "target"));
        for (Outcome outcome : outcomes) {
            String rounds = outcome.lowest() == outcome.highest() ? ""
                    : Format.number(outcome.lowest()) + " to " + Format.number(outcome.highest());
            lines.add(List.of(outcome.name(),
                    outcome.work() + (outcome.worstCase().isEmpty() ? "" : " (worse: " + outcome.worstCase() + ")"),
                    outcome.peer(), Format.time(outcome.nanos()), Format.time(outcome.peerNanos()),
                    Format.number(outcome.speedup()), rounds,
                    Format.plain(outcome.target()) + (outcome.missed() ? ", missed" : "")));
        }
        return Format.table(withWork ? lines : lines.stream()
                .map(line -> Stream.concat(line.stream().limit(1), line.stream().skip(2)).toList()).toList());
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
