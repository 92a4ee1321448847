package search;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Var;
import dev.gangway.library.Hits;
import dev.gangway.library.Matrix;
import dev.gangway.library.Metric;
import dev.gangway.library.Search;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A file with a digest of the paragraphs, and then the embedding of each. It is mapped, not read. */
final class Index implements AutoCloseable {
    private static final int DIGEST_BYTES = 64;
    private static final int BATCH = 64;

    private final DeviceBuffer vectors;
    private final Matrix rows;

    /** Writes the file first, unless it has these texts' embeddings by this model. */
    Index(Device device, Path file, String model, List<String> texts,
            Function<String, CompletableFuture<float[]>> embed) throws IOException {
        byte[] digest = Arrays.copyOf(nameFor(model + "\n" + String.join("\n", texts)).getBytes(StandardCharsets.UTF_8),
                DIGEST_BYTES);
        long length = (long) texts.size() * Encoder.WIDTH;
        if (!Files.exists(file) || Files.size(file) != DIGEST_BYTES + length * Float.BYTES || !starts(file, digest)) {
            write(file, digest, texts, embed);
        }
        vectors = device.map(file, float.class, DIGEST_BYTES, length);
        rows = Matrix.of(Var.of(vectors), texts.size(), Encoder.WIDTH);
    }

    static String nameFor(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
    }

    private static boolean starts(Path file, byte[] digest) throws IOException {
        try (InputStream stream = Files.newInputStream(file)) {
            return Arrays.equals(digest, stream.readNBytes(digest.length));
        }
    }

    private static void write(Path file, byte[] digest, List<String> texts,
            Function<String, CompletableFuture<float[]>> embed) throws IOException {
        // Another process may have mapped the old file, so it is replaced and not changed.
        Path partial = Files.createTempFile(Files.createDirectories(file.getParent()), "partial", null);
        try {
            try (OutputStream stream = Files.newOutputStream(partial)) {
                stream.write(digest);
                ByteBuffer bytes = ByteBuffer.allocate(Encoder.WIDTH * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
                for (int first = 0; first < texts.size(); first += BATCH) {
                    int end = Math.min(first + BATCH, texts.size());
                    for (var embedding : texts.subList(first, end).stream().map(embed).toList()) {
                        bytes.asFloatBuffer().put(embedding.join());
                        stream.write(bytes.array());
                    }
                    System.err.printf("\rIndexing: %d of %d paragraphs", end, texts.size());
                }
                System.err.println();
            }
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** The embeddings have the length 1, so their dot product is their cosine. */
    Hits nearest(CommandQueue queue, float[] query, int count) {
        return Search.nearest(queue, Metric.DOT, rows, Matrix.of(query, 1, Encoder.WIDTH), count);
    }

    @Override
    public void close() {
        vectors.close();
    }
}
