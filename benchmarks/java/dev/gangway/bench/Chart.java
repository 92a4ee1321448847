package dev.gangway.bench;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Speedups as bars on a logarithmic axis, each with its target. */
final class Chart {
    private static final int WIDTH = 1000;
    private static final int LEFT = 520;
    private static final int RIGHT = WIDTH - 80;
    private static final int TOP = 64;
    private static final int LINE = 28;
    private static final String MET = "#2b6cb0";
    private static final String MISSED = "#dd6b20";
    private static final String INK = "#1a202c";
    private static final String FAINT = "#626d7d";

    private final StringBuilder svg = new StringBuilder();
    /** The axis runs between these powers of two. */
    private final int least;
    private final int most;

    private Chart(List<Outcome> outcomes) {
        var powers = outcomes.stream().flatMap(outcome -> Stream.of(outcome.speedup(), outcome.target(), 0.5, 2.0))
                .mapToDouble(Chart::log2).filter(Double::isFinite).summaryStatistics();
        least = (int) Math.floor(powers.getMin());
        most = (int) Math.ceil(powers.getMax());
    }

    static String svg(List<Outcome> outcomes) {
        return new Chart(outcomes).draw(outcomes);
    }

    private String draw(List<Outcome> outcomes) {
        int bottom = TOP + LINE * outcomes.size();
        add("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d'"
                + " font-family='sans-serif' font-size='13'>", WIDTH, bottom + 32);
        add("<rect width='100%%' height='100%%' fill='white'/>");
        add("<text x='16' y='26' font-size='15' font-weight='bold' fill='%s'>"
                + "Speedup: the peer's time divided by Gangway's</text>", INK);
        legend();
        for (int power = least; power <= most; power++) {
            double value = Math.pow(2, power);
            add("<path d='M%.1f %dV%d' stroke='%s'/>", x(value), TOP, bottom, power == 0 ? FAINT : "#e2e8f0");
            text(x(value), bottom + 18, "middle", FAINT, Format.plain(value) + "x");
        }
        for (int i = 0; i < outcomes.size(); i++) {
            bar(outcomes.get(i), TOP + LINE * i + LINE / 2);
        }
        add("</svg>");
        return svg.toString();
    }

    private void legend() {
        add("<rect x='16' y='38' width='14' height='12' fill='%s'/>", MET);
        text(36, 49, "start", FAINT, "met, or none");
        add("<rect x='126' y='38' width='14' height='12' fill='%s'/>", MISSED);
        text(146, 49, "start", FAINT, "target missed");
        add("<path d='M262 36v16' stroke='%s' stroke-width='2.5'/>", INK);
        text(270, 49, "start", FAINT, "target");
    }

    private void bar(Outcome outcome, int y) {
        double end = x(outcome.speedup());
        text(16, y + 4, "start", INK, outcome.name());
        text(146, y + 4, "start", FAINT, outcome.peer());
        add("<rect x='%.1f' y='%d' width='%.1f' height='16' fill='%s'/>", Math.min(end, x(1)), y - 8,
                Math.max(1.5, Math.abs(end - x(1))), outcome.missed() ? MISSED : MET);
        if (!Double.isNaN(outcome.target())) {
            add("<path d='M%.1f %dv22' stroke='%s' stroke-width='2.5'/>", x(outcome.target()), y - 11, INK);
        }
        text(WIDTH - 16, y + 4, "end", outcome.missed() ? MISSED : INK, Format.number(outcome.speedup()) + "x");
    }

    private double x(double speedup) {
        return LEFT + (log2(speedup) - least) / (most - least) * (RIGHT - LEFT);
    }

    private static double log2(double value) {
        return Math.log(value) / Math.log(2);
    }

    private void text(double x, int y, String anchor, String colour, String words) {
        add("<text x='%.1f' y='%d' text-anchor='%s' fill='%s'>%s</text>", x, y, anchor, colour,
                words.replace("&", "&amp;").replace("<", "&lt;"));
    }

    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
