package dev.gangway.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Numbers as the tables show them. */
final class Format {
    private Format() {
    }

    /** About three significant digits. */
    static String number(double value) {
        int decimals = value == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.1 ? 2 : 3;
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }

    /** As {@link #number}, without zeros at the end of the fraction; nothing for NaN. */
    static String plain(double value) {
        return Double.isNaN(value) ? "" : number(value).replaceAll("(\\.\\d*?)0+$", "$1").replaceAll("\\.$", "");
    }

    static String time(double nanos) {
        String[] units = {"ns", "us", "ms", "s"};
        int unit = (int) Math.min(units.length - 1, Math.max(0, Math.log10(nanos) / 3));
        return number(nanos / Math.pow(1000, unit)) + " " + units[unit];
    }

    /** A Markdown table, padded so that it reads well in a terminal too. The first line is the heading. */
    static String table(List<List<String>> lines) {
        int[] widths = IntStream.range(0, lines.get(0).size())
                .map(column -> lines.stream().mapToInt(line -> line.get(column).length()).max().getAsInt()).toArray();
        List<List<String>> ruled = new ArrayList<>(lines);
        ruled.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
        StringBuilder text = new StringBuilder();
        for (List<String> line : ruled) {
            for (int column = 0; column < widths.length; column++) {
                text.append("| ").append(line.get(column));
                text.append(" ".repeat(widths[column] - line.get(column).length() + 1));
            }
            text.append("|\n");
        }
        return text.toString();
    }
}
