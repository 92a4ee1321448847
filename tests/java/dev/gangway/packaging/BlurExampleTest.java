package dev.gangway.packaging;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.awt.image.Raster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** examples/blur, on files as users have them. */
@Tag("packaging")
class BlurExampleTest {
    private static final int WIDTH = 48;
    private static final int HEIGHT = 32;

    @TempDir
    static Path classes;
    @TempDir
    Path temp;

    @BeforeAll
    static void compile() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("examples/blur"))) {
            Dist.compile(files.filter(file -> file.toString().endsWith(".java")).toList(), classes);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"clamp", "Wrap", "ZERO"})
    void agreesWithPlainJava(String edge) throws IOException {
        Run run = blur(save(noise(BufferedImage.TYPE_INT_RGB), "noise.jpg"), "--edge", edge, "--device", "cpu",
                "--finish", "do_nothing", "--log=info", "--radius", 2).succeeds().says("(CPU)", "SPECIALIZED");
        String difference = Pattern.compile("difference: (\\S+)").matcher(run.out()).results().findFirst()
                .orElseThrow().group(1);
        assertTrue(Double.parseDouble(difference) < 1e-5, run::toString);
    }

    @Test
    void radiusZeroKeepsEverySampleOfGreyDeepAndColourPictures() throws IOException {
        List<Path> files = new ArrayList<>();
        for (int type : new int[] {BufferedImage.TYPE_BYTE_GRAY, BufferedImage.TYPE_USHORT_GRAY,
            BufferedImage.TYPE_3BYTE_BGR, BufferedImage.TYPE_4BYTE_ABGR}) {
            files.add(save(noise(type), type + ".png"));
        }
        Path palette = save(noise(BufferedImage.TYPE_BYTE_INDEXED), "palette.png");
        blur(files, palette, "--radius", 0).succeeds();
        for (Path file : files) {
            assertArrayEquals(samples(ImageIO.read(file.toFile())), samples(result(file)), file.toString());
        }
        assertArrayEquals(colours(ImageIO.read(palette.toFile())), colours(result(palette)));
    }

    @Test
    void theColourOfInvisiblePixelsDoesNotBleed() throws IOException {
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_ARGB);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            image.setRGB(i % WIDTH, i / WIDTH, i % WIDTH < WIDTH / 2 ? 0xffff0000 : 0x0000ff00);
        }
        Path file = save(image, "half.png");
        blur(file).succeeds();
        Color border = new Color(result(file).getRGB(WIDTH / 2, 5), true);
        assertEquals(0xff0000, border.getRGB() & 0xffffff);
        assertTrue(border.getAlpha() > 50 && border.getAlpha() < 128, border::toString);
    }

    @Test
    void cmykKeepsItsColour() throws IOException {
        // Its inks are 55, 235, 155 and 51 throughout.
        Path file = Path.of("tests/resources/dev/gangway/packaging/cmyk.jpg");
        blur(file).succeeds();
        assertArrayEquals(new float[] {160, 16, 80}, result(file).getRaster().getPixel(4, 4, (float[]) null), 2);
    }

    @Test
    void aCamerasOrientationIsApplied() throws IOException {
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        Graphics2D graphics = image.createGraphics();
        graphics.fillRect(0, 0, 8, 8);
        byte[] jpeg = Files.readAllBytes(save(image, "plain.jpg"));
        List<Path> files = new ArrayList<>();
        for (int code = 1; code <= 8; code++) {
            byte[] exif = HexFormat.of().parseHex("ffe10022457869660000" + "4d4d002a00000008" + "0001"
                    + "0112000300000001000" + code + "0000" + "00000000");
            files.add(Files.write(temp.resolve(code + ".jpg"), ByteBuffer.allocate(jpeg.length + exif.length)
                    .put(jpeg, 0, 2).put(exif).put(jpeg, 2, jpeg.length - 2).array()));
        }
        blur(files).succeeds();
        // For each code, the corner in which the first stored pixel is seen, clockwise from the top left.
        int[] corners = {0, 1, 2, 3, 0, 1, 2, 3};
        for (int i = 0; i < files.size(); i++) {
            BufferedImage upright = result(files.get(i));
            assertEquals(i < 4 ? WIDTH : HEIGHT, upright.getWidth());
            int x = corners[i] == 1 || corners[i] == 2 ? upright.getWidth() - 1 : 0;
            int y = corners[i] >= 2 ? upright.getHeight() - 1 : 0;
            assertTrue(new Color(upright.getRGB(x, y)).getRed() > 200, files.get(i).toString());
        }
    }

    @Test
    void eachBadFileGetsOneLineAndTheOthersAreDone() throws IOException {
        Path good = save(noise(BufferedImage.TYPE_INT_RGB), "good.png");
        Path sameName = save(noise(BufferedImage.TYPE_INT_RGB), "good.jpg");
        List<Path> bad = List.of(temp.resolve("absent.png"), temp, Files.createFile(temp.resolve("empty.png")),
                Files.writeString(temp.resolve("text.jpg"), "no picture"), cutShort(good, "short.png"),
                cutShort(sameName, "shorter.jpg"));
        Run run = blur(bad, good, sameName).fails();
        assertEquals(bad.size() + 1, run.err().lines().count(), run::toString);
        bad.forEach(file -> run.says("blur: " + file + ": "));
        run.says(sameName + ": ", "already holds");
        assertEquals(WIDTH, result(good).getWidth());
    }

    @Test
    void anInputIsNeverOverwritten() throws IOException {
        Path file = save(noise(BufferedImage.TYPE_INT_RGB), "photo.png");
        byte[] before = Files.readAllBytes(file);
        blur(file, "--out", temp).fails().says("would overwrite");
        assertArrayEquals(before, Files.readAllBytes(file));
    }

    @ParameterizedTest
    @CsvSource({"--device, fpga, GPU", "--edge, mirror, WRAP", "--radius, -1, 0 to 100", "--colour, red, --help"})
    void aBadOptionGetsOneLine(String option, String value, String hint) {
        assertEquals(1, blur(option, value).fails().says(option, hint).err().lines().count());
    }

    private Run blur(Object... arguments) {
        return Run.java(Dist.NATIVE_ACCESS, "-cp", Dist.path(Dist.JAR, classes), "Blur", "--out", temp.resolve("out"),
                List.of(arguments));
    }

    private BufferedImage result(Path input) throws IOException {
        String name = input.getFileName().toString().replace(".jpg", ".png");
        return ImageIO.read(temp.resolve("out").resolve(name).toFile());
    }

    private Path save(BufferedImage image, String name) throws IOException {
        assertTrue(ImageIO.write(image, name.substring(name.indexOf('.') + 1), temp.resolve(name).toFile()));
        return temp.resolve(name);
    }

    private Path cutShort(Path file, String name) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        return Files.write(temp.resolve(name), Arrays.copyOf(bytes, bytes.length * 3 / 4));
    }

    /** No sample is zero, because the colour of a wholly transparent pixel is not kept. */
    private static BufferedImage noise(int type) {
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, type);
        int bound = 1 << image.getSampleModel().getSampleSize(0);
        image.getRaster().setPixels(0, 0, WIDTH, HEIGHT,
                new Random(type).ints(WIDTH * HEIGHT * 4, 1, bound).toArray());
        return image;
    }

    private static int[] samples(BufferedImage image) {
        Raster raster = image.getRaster();
        return raster.getPixels(0, 0, WIDTH, HEIGHT, (int[]) null);
    }

    private static int[] colours(BufferedImage image) {
        return image.getRGB(0, 0, WIDTH, HEIGHT, null, 0, WIDTH);
    }
}
