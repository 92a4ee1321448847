package search;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Fetches a model's files from the model hub, once. */
public final class Hub {
    public static final String MODEL = "sentence-transformers/all-MiniLM-L6-v2";
    static final Path CACHE = Path.of(System.getProperty("user.home"), ".cache", "gangway-search");
    private static final int PATIENCE_MILLIS = 120_000;

    private Hub() {
    }

    public static Path file(String model, String name) throws IOException {
        return file(System.getenv().getOrDefault("HF_ENDPOINT", "https://huggingface.co"), CACHE, model, name);
    }

    static Path file(String endpoint, Path cache, String model, String name) throws IOException {
        Path file = cache.resolve(model).resolve(name);
        if (Files.exists(file)) {
            return file;
        }
        String address = endpoint + "/" + model + "/resolve/main/" + name;
        // It gets its name only when it is whole.
        Path partial = Files.createTempFile(Files.createDirectories(file.getParent()), "partial", null);
        try {
            download(address, name, partial);
            return Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException("cannot fetch " + address + " (" + e + "). Put the model's files into a folder, "
                    + "and name it with --model", e);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private static void download(String address, String name, Path target) throws IOException {
        URLConnection connection = URI.create(address).toURL().openConnection();
        connection.setConnectTimeout(PATIENCE_MILLIS);
        connection.setReadTimeout(PATIENCE_MILLIS);
        try (InputStream in = connection.getInputStream(); OutputStream out = Files.newOutputStream(target)) {
            long total = connection.getContentLengthLong();
            long done = 0;
            for (byte[] piece = in.readNBytes(8 << 20); piece.length > 0; piece = in.readNBytes(8 << 20)) {
                out.write(piece);
                done += piece.length;
                System.err.printf("\rFetching %s: %.1f of %.1f MB", name, done / 1e6, Math.max(total, done) / 1e6);
            }
            System.err.println();
            if (done < total) {
                throw new IOException("it ended after " + done + " of " + total + " bytes");
            }
        }
    }
}
