package dev.gangway.bench;

import java.util.stream.IntStream;

/** The machine's arithmetic peak, and its bandwidth on as much memory as the saxpy and sdot rows use. */
final class Peak {
    private Peak() {
    }

    private static native double flops();

    private static native double bandwidth(long bytes, boolean writes);

    public static void main(String[] arguments) {
        System.loadLibrary("bench_peak");
        long bytes = 2L * Rows.VECTOR * Float.BYTES;
        double flops = IntStream.range(0, 30).mapToDouble(round -> flops()).max().getAsDouble();
        Figure.report("peak-flops", "multiply-adds in registers", flops / 1e9, "GFLOP/s", Double.NaN);
        Figure.report("peak-read", "reading 128 MiB", bandwidth(bytes, false) / 1e9, "GB/s", Double.NaN);
        Figure.report("peak-update", "reading 128 MiB and writing half", bandwidth(bytes, true) / 1e9, "GB/s",
                Double.NaN);
    }
}
