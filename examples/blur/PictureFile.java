import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;

/** Reads and writes picture files. The message of each {@link IOException} is one line for the user. */
final class PictureFile {
    private PictureFile() {
    }

    static Picture read(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException("is a folder; name the files in it");
        }
        if (!Files.isReadable(file)) {
            throw new IOException(Files.exists(file) ? "permission denied" : "no such file");
        }
        byte[] bytes = Files.readAllBytes(file);
        return Orientation.upright(Picture.of(decode(bytes)), bytes);
    }

    static void write(Picture picture, Path file) throws IOException {
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        ImageIO.write(picture.toImage(), "png", png);
        try {
            Path folder = file.toAbsolutePath().getParent();
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            Files.write(file, png.toByteArray());
        } catch (IOException e) {
            throw new IOException("cannot write " + file + " (" + e + "); choose another --out", e);
        }
    }

    private static BufferedImage decode(byte[] bytes) throws IOException {
        ImageInputStream in = new MemoryCacheImageInputStream(new ByteArrayInputStream(bytes));
        Iterator<ImageReader> readers = ImageIO.getImageReaders(in);
        if (!readers.hasNext()) {
            throw new IOException("not a PNG or JPEG picture");
        }
        ImageReader reader = readers.next();
        try (in) {
            List<String> warnings = new ArrayList<>();
            reader.addIIOReadWarningListener((source, warning) -> warnings.add(warning));
            reader.setInput(in, true, true);
            BufferedImage image = reader.read(0);
            // The JPEG reader only warns of a file that is cut short, and paints the rest grey.
            if (warnings.stream().anyMatch(warning -> warning.contains("premature end"))) {
                throw new IOException("the data ends early");
            }
            return image;
        } catch (IOException | RuntimeException e) {
            if (e.getCause() instanceof OutOfMemoryError full) {
                throw full;
            }
            throw new IOException("damaged or unsupported picture (" + e.getMessage() + ")", e);
        } finally {
            reader.dispose();
        }
    }
}
