package dev.gangway.bench;

import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.bench.Duel.Work;
import dev.gangway.library.Activation;
import dev.gangway.library.Bulk;
import dev.gangway.library.Layers;
import dev.gangway.library.Matrix;
import dev.gangway.library.Metric;
import dev.gangway.library.Order;
import dev.gangway.library.Search;
import java.util.List;

/** The library's operations. They have no peer here, and the suite checks their results. */
final class OperationRows {
    private static final int WIDTH = 384;

    private final Rig rig;
    private final DeviceBench table;

    OperationRows(Rig rig, DeviceBench table) {
        this.rig = rig;
        this.table = table;
    }

    void measure() {
        int n = rig.isLarge() ? rig.length : rig.length / 8;
        int height = n / WIDTH;
        Var x = Var.of(rig.x.ours()).section(0, n);
        Var out = Var.of(rig.out.ours()).section(0, n);
        Matrix rows = Matrix.of(x, height, WIDTH);
        Matrix results = Matrix.of(out, height, WIDTH);
        Matrix others = Matrix.of(Var.of(rig.y.ours()), WIDTH, WIDTH);
        table.heading("Library, on %,d floats".formatted(n), "Time", "Rate");
        row("linear, GELU", 2.0 * n * WIDTH, "GFLOP/s",
                () -> Layers.linear(rig.queue, rows, others, null, Activation.GELU, results));
        row("softmax", 8.0 * n, "GB/s", () -> Layers.softmax(rig.queue, 1, results));
        row("nearest, one query", 4.0 * n, "GB/s",
                () -> Search.nearest(rig.queue, Metric.DOT, rows, others.block(0, 0, 1, WIDTH), 10));
        row("nearest, 64 queries", 128.0 * n, "GFLOP/s",
                () -> Search.nearest(rig.queue, Metric.DOT, rows, others.block(0, 0, 64, WIDTH), 10));
        row("reduce", 4.0 * n, "GB/s", () -> Bulk.reduce(rig.queue, Reduction.SUM, x));
        row("scan", 8.0 * n, "GB/s", () -> Bulk.scan(rig.queue, Reduction.MAX, out));
        row("sort, with a copy", n, "G keys/s", () -> {
            rig.queue.copy(rig.x.ours(), 0, rig.out.ours(), 0, n);
            Bulk.sort(rig.queue, Order.ASCENDING, out);
        });
    }

    private void row(String name, double amount, String unit, Runnable call) {
        table.row("library " + name, () -> {
            double nanos = Duel.time(new Work(call, rig.queue::finish))[0];
            return List.of(Format.time(nanos), Format.number(amount / nanos) + " " + unit);
        });
    }
}
