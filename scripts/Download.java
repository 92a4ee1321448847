import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * {@code java Download.java URL SHA256 FOLDER} unpacks the top folder of a zip file as FOLDER. It is Java because a
 * JDK is sure to be there, and curl, unzip and sha256sum are not.
 */
final class Download {
    private static final int TIMEOUT_MILLIS = 30_000;

    private Download() {
    }

    public static void main(String[] args) throws NoSuchAlgorithmException {
        try {
            unpack(download(args[0], args[1]), Path.of(args[2]));
        } catch (IOException e) {
            System.err.println("dev: cannot download " + args[0] + ": " + e);
            System.exit(1);
        }
    }

    private static byte[] download(String url, String sha256) throws IOException, NoSuchAlgorithmException {
        URLConnection connection = URI.create(url).toURL().openConnection();
        connection.setConnectTimeout(TIMEOUT_MILLIS);
        connection.setReadTimeout(TIMEOUT_MILLIS);
        try (InputStream in = connection.getInputStream()) {
            byte[] zip = in.readAllBytes();
            String actual = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(zip));
            if (!actual.equals(sha256)) {
                throw new IOException("its SHA-256 is " + actual + ", not " + sha256);
            }
            return zip;
        }
    }

    private static void unpack(byte[] zip, Path folder) throws IOException {
        try (ZipInputStream in = new ZipInputStream(new ByteArrayInputStream(zip))) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                if (!entry.isDirectory()) {
                    Path file = folder.resolve(entry.getName().substring(entry.getName().indexOf('/') + 1));
                    Files.createDirectories(file.getParent());
                    Files.copy(in, file);
                }
            }
        }
    }
}
