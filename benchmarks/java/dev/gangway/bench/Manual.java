package dev.gangway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Rewrites the tables of the README and docs/performance.md, which stand between marks, and the chart. */
final class Manual {
    private final Results results;

    Manual(Results results) {
        this.results = results;
    }

    void update() throws IOException {
        List<Outcome> headline = outcomes(Rows.headline());
        rewrite(Path.of("README.md"), Map.of("headline", Tables.summary(headline)));
        rewrite(Path.of("docs", "performance.md"), Map.of(
                "headline", Tables.outcomes(headline, true),
                "cases", Tables.cases(results.outcomes()),
                "portable", Tables.outcomes(outcomes(PortableRows.rows()), true),
                "runtime", Tables.outcomes(outcomes(Rows.runtime()), true),
                "further", Tables.outcomes(outcomes(Rows.further()), true),
                "hardware", results.hardware(),
                "peak", peak(),
                "scaling", scaling(),
                "break-even", breakEven(),
                "costs", Tables.figures(results.figures().stream()
                        .filter(figure -> !figure.name().matches("(peak|break-even)-.*")).toList())));
        Files.writeString(Path.of("docs", "performance.svg"), Chart.svg(headline));
        System.out.println("Rewrote the tables of README.md and docs/performance.md. Check the text around them.");
    }

    private static void rewrite(Path page, Map<String, String> tables) throws IOException {
        String text = Files.readString(page);
        for (Map.Entry<String, String> table : tables.entrySet()) {
            String mark = "<!-- table: " + table.getKey() + " -->\n";
            int start = text.indexOf(mark);
            int end = text.indexOf("<!-- end -->", start);
            if (start < 0 || end < 0) {
                throw new IllegalStateException(page + " lacks the mark " + mark.trim() + " or its end");
            }
            text = text.substring(0, start) + mark + "\n" + table.getValue() + "\n" + text.substring(end);
        }
        Files.writeString(page, text);
    }

    private List<Outcome> outcomes(List<Row> rows) {
        return rows.stream().map(row -> results.outcome(row.name())).toList();
    }

    private String peak() {
        double floats = (double) Rows.VECTOR * Float.BYTES;
        double product = 2 * Math.pow(Rows.MATRIX, 3);
        double pixels = (double) Rows.IMAGE * Rows.IMAGE;
        return Format.table(List.of(List.of("row", "Gangway", "the machine's peak", "share"),
                share("saxpy", 3 * floats, "peak-update"), share("sdot", 2 * floats, "peak-read"),
                share("sgemm", product, "peak-flops"), share("convolve", 2 * 25 * pixels, "peak-flops"),
                share("sgemm-opencl", product, "peak-flops")));
    }

    /** Bytes or operations in a nanosecond are as many thousand millions in a second. */
    private List<String> share(String row, double amount, String limit) {
        Figure peak = results.figure(limit);
        double rate = amount / results.outcome(row).nanos();
        return List.of(row, Format.number(rate) + " " + peak.unit(),
                Format.number(peak.value()) + " " + peak.unit() + ", " + peak.what(),
                Math.round(100 * rate / peak.value()) + "%");
    }

    private String scaling() {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("row", "sizes", "picoseconds for each", "a tenth", "as above", "ten times"));
        for (Scaling.Series series : Scaling.series()) {
            List<String> line = new ArrayList<>(List.of(series.row(),
                    series.sizes().stream().map(Scaling.Size::words).collect(Collectors.joining("; ")), series.unit()));
            for (Scaling.Size size : series.sizes()) {
                Outcome outcome = results.outcome(series.row() + size.suffix());
                line.add(Format.number(1000 * outcome.nanos() / size.units())
                        + " (" + Format.number(1000 * outcome.peerNanos() / size.units()) + ")");
            }
            lines.add(line);
        }
        return Format.table(lines);
    }

    private String breakEven() {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("kernel", "resident data", "Java arrays, copies included"));
        for (String kernel : List.of("SAXPY", "SDOT", "SGEMM", "CONVOLVE")) {
            lines.add(List.of(kernel, Tables.amount(results.figure("break-even-" + kernel + "-resident")),
                    Tables.amount(results.figure("break-even-" + kernel + "-copied"))));
        }
        return Format.table(lines);
    }
}
