package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** What a file of 3 GiB costs before the host can launch on it, and in memory once a launch has read all of it. */
final class MappedFile {
    private static final long LENGTH = (3L << 30) / Float.BYTES;
    private static final int TAIL = 1024;

    private MappedFile() {
    }

    public static void main(String[] arguments) throws IOException {
        Path file = Files.createTempFile(Path.of("build", "bench"), "mapped", ".f32");
        try (CommandQueue queue = Device.host().newQueue()) {
            writeZerosAndThen(file, 3);
            double before = Machine.mebibytes("RssAnon");
            long start = System.nanoTime();
            try (DeviceBuffer mapped = Device.host().map(file, float.class, 0, LENGTH)) {
                requireSquares(queue, Var.of(mapped).section(LENGTH - TAIL, TAIL), TAIL, 9);
                Figure.report("map", "from map of a 3 GiB file to the result of a small launch on its end, host",
                        (System.nanoTime() - start) / 1e6, "ms", 50);
                requireSquares(queue, Var.of(mapped), LENGTH, 9);
                Figure.report("map-memory", "more anonymous memory, after a launch has read all of that file",
                        Machine.mebibytes("RssAnon") - before, "MiB", 64);
            }
        } finally {
            Files.delete(file);
        }
    }

    private static void writeZerosAndThen(Path file, float last) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.allocate(Float.BYTES).order(ByteOrder.LITTLE_ENDIAN).putFloat(0, last),
                    (LENGTH - 1) * Float.BYTES);
        }
    }

    private static void requireSquares(CommandQueue queue, Var values, long length, float expected) {
        float[] sum = {0};
        queue.launch(Kernels.SDOT, Range.of(length), values, values, Var.of(sum).reduce(Reduction.SUM));
        if (sum[0] != expected) {
            throw new IllegalStateException("the squares add up to " + sum[0]);
        }
    }
}
