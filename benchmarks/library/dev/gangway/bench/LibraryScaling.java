package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.library.Bulk;
import dev.gangway.library.Layers;
import dev.gangway.library.Matrix;
import dev.gangway.library.Metric;
import dev.gangway.library.Order;
import dev.gangway.library.Search;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** How the library's time grows from the usual size to ten times that, and how much memory it then takes. */
final class LibraryScaling {
    private static final int WIDTH = 384;
    private static final CommandQueue QUEUE = Device.host().newQueue();

    private LibraryScaling() {
    }

    public static void main(String[] arguments) throws IOException {
        Matrix queries = Matrix.of(Inputs.fractions(2, 64 * WIDTH), 64, WIDTH);
        measure("nearest", "64 queries among", 200_000 * WIDTH,
                data -> Search.nearest(QUEUE, Metric.DOT, rows(data), queries, 10));
        measure("softmax", "rows of 384 in", Rows.VECTOR, data -> Layers.softmax(QUEUE, 1, rows(data)));
        measure("scan", "a sum of", Rows.VECTOR, data -> Bulk.scan(QUEUE, Reduction.SUM, Var.of(data)));
        measure("sort", "a sort of", Rows.VECTOR, data -> Bulk.sort(QUEUE, Order.ASCENDING, Var.of(data)));
        QUEUE.close();
    }

    private static Matrix rows(DeviceBuffer data) {
        return Matrix.of(Var.of(data), (int) (data.length() / WIDTH), WIDTH);
    }

    private static void measure(String name, String what, int length, Consumer<DeviceBuffer> work) throws IOException {
        double[] usual = run(length, work);
        double[] large = run(10L * length, work);
        String size = what + " " + Format.plain(Math.rint(10.0 * length * Float.BYTES / (1 << 20))) + " MiB";
        Figure.report(name + "-growth", size + ", against a tenth of that", large[0] / usual[0], "times", Double.NaN);
        Figure.report(name + "-memory", "its peak memory beyond the data", large[1], "MiB", Double.NaN);
    }

    /** The median time of three calls, and the rise of the resident size. */
    private static double[] run(long length, Consumer<DeviceBuffer> work) throws IOException {
        float[] piece = Inputs.fractions(1, 3_000_017);
        double[] times = new double[3];
        double rise = 0;
        try (DeviceBuffer data = QUEUE.device().allocate(float.class, length)) {
            for (int round = 0; round < times.length; round++) {
                for (long at = 0; at < length; at += piece.length) {
                    QUEUE.write(data, at, Var.of(piece).section(0, Math.min(piece.length, length - at)));
                }
                // Resets the process's peak.
                Files.writeString(Path.of("/proc/self/clear_refs"), "5");
                double before = Machine.mebibytes("VmRSS");
                long start = System.nanoTime();
                work.accept(data);
                QUEUE.finish();
                times[round] = System.nanoTime() - start;
                rise = Math.max(rise, Machine.mebibytes("VmHWM") - before);
            }
        }
        return new double[] {Comparison.median(times), rise};
    }
}
