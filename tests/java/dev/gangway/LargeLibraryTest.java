package dev.gangway;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.library.Blas;
import dev.gangway.library.Bulk;
import dev.gangway.library.Comparison;
import dev.gangway.library.Layers;
import dev.gangway.library.Matrix;
import dev.gangway.library.Metric;
import dev.gangway.library.Order;
import dev.gangway.library.Search;
import org.junit.jupiter.api.Test;

/** The library on more than 2^31 bytes, and the bound on its scratch. */
class LargeLibraryTest {
    private static final int WIDTH = 1024;
    private static final int ROWS = (1 << 19) + 3;
    private static final long LENGTH = (long) ROWS * WIDTH;

    private static float last(CommandQueue queue, DeviceBuffer buffer) {
        float[] value = {0};
        queue.read(buffer, buffer.length() - 1, Var.of(value));
        return value[0];
    }

    @Test
    void everyKindOfOperationReachesTheLastElement() {
        assumeTrue(Device.host().memoryBytes() > 8L << 30, "it needs 8 GiB");
        try (CommandQueue queue = Device.host().newQueue();
                DeviceBuffer buffer = queue.device().allocate(float.class, LENGTH)) {
            Var all = Var.of(buffer);
            Matrix rows = Matrix.of(all, ROWS, WIDTH);
            float[] query = new float[WIDTH];
            query[WIDTH - 1] = 2;
            queue.write(buffer, LENGTH - 1, Var.of(new float[] {3}));
            assertEquals(ROWS - 1,
                    Search.nearest(queue, Metric.DOT, rows, Matrix.of(query, 1, WIDTH), 1).indices(0)[0]);
            float[] products = new float[ROWS];
            Blas.gemm(queue, 1, rows, Matrix.of(query, WIDTH, 1), 0, Matrix.of(products, ROWS, 1));
            assertEquals(6, products[ROWS - 1]);
            int[] indices = new int[1];
            Bulk.select(queue, all, Comparison.GREATER, 0, Var.of(indices));
            assertArrayEquals(new int[] {(int) LENGTH - 1}, indices);
            Layers.add(queue, Matrix.of(query, 1, WIDTH), rows);
            assertEquals(2f * ROWS + 3, Bulk.reduce(queue, Reduction.SUM, all));
            Bulk.sort(queue, Order.ASCENDING, all);
            assertEquals(5, last(queue, buffer));
            Bulk.scan(queue, Reduction.SUM, all);
            assertEquals(2f * ROWS + 3, last(queue, buffer));
        }
    }

    @Test
    void queuedSortsDoNotPileUpTheirScratch() {
        Device host = Device.host();
        try (CommandQueue queue = host.newQueue(); DeviceBuffer keys = host.allocate(int.class, 1 << 22)) {
            long before = host.allocatedBytes();
            long most = 0;
            for (int i = 0; i < 40; i++) {
                Bulk.sort(queue, Order.ASCENDING, Var.of(keys));
                most = Math.max(most, host.allocatedBytes() - before);
            }
            queue.finish();
            assertTrue(most <= 128 << 20, most + " bytes");
            assertEquals(before, host.allocatedBytes());
        }
    }
}
