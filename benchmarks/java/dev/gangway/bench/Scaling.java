package dev.gangway.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The array rows again, with about a tenth and about ten times the elements. */
final class Scaling {
    /** A size, and the units of work in one operation of that size. */
    record Size(String suffix, String words, Map<String, String> parameters, double units) {
    }

    /** A row at its three sizes, the smallest first. */
    record Series(String row, String unit, List<Size> sizes) {
    }

    private static final List<String> SUFFIXES = List.of("-small", "", "-large");

    private Scaling() {
    }

    static List<Series> series() {
        List<Size> vectors = sizes(1, Rows.VECTOR / 10, Rows.VECTOR, Rows.VECTOR * 10);
        List<Size> matrices = sizes(3, 320, Rows.MATRIX, 3200);
        List<Size> images = sizes(2, 648, Rows.IMAGE, 6480);
        // Fewer sweeps of the largest grid keep the run short; the unit is one cell in one sweep.
        List<Size> grids = List.of(grid(0, 320, Rows.SWEEPS), grid(1, Rows.MATRIX, Rows.SWEEPS), grid(2, 3200, 100));
        return List.of(new Series("saxpy", "element", vectors), new Series("sdot", "element", vectors),
                new Series("sgemm", "multiply-add", matrices), new Series("convolve", "pixel", images),
                new Series("convolve-java", "pixel", images), new Series("jacobi", "cell and sweep", grids),
                new Series("sgemm-opencl", "multiply-add", matrices));
    }

    static List<Row> rows() {
        List<Row> rows = new ArrayList<>();
        for (Series series : series()) {
            Row row = Stream.concat(Rows.headline().stream(), Rows.runtime().stream())
                    .filter(found -> found.name().equals(series.row())).findFirst().get();
            // The last peer is the fastest, and is enough to check the result and to show what the caches explain.
            Side peer = row.peers().get(row.peers().size() - 1);
            Row shorter = Row.of(row.name(), row.work(), Double.NaN, row.ours(), peer);
            Size small = series.sizes().get(0);
            Size large = series.sizes().get(2);
            int warmUps = row.pace().warmUps();
            rows.add(shorter.resized(small.suffix(), small.words(), small.parameters()).paced(warmUps / 2 + 1, 4, 1));
            rows.add(shorter.resized(large.suffix(), large.words(), large.parameters())
                    .paced(warmUps / 3, warmUps == 0 ? 1 : 3, 1));
        }
        return rows;
    }

    /** Sizes whose work is n to the power of {@code order}. */
    private static List<Size> sizes(int order, int... lengths) {
        return IntStream.range(0, lengths.length).mapToObj(i -> new Size(SUFFIXES.get(i),
                order == 1 ? Format.number(lengths[i]) : lengths[i] + " x " + lengths[i],
                Map.of("n", String.valueOf(lengths[i])), Math.pow(lengths[i], order))).toList();
    }

    private static Size grid(int index, int n, int sweeps) {
        return new Size(SUFFIXES.get(index), n + " x " + n,
                Map.of("n", String.valueOf(n), "sweeps", String.valueOf(sweeps)), (double) n * n * sweeps);
    }
}
