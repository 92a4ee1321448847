package dev.gangway.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import javax.tools.ToolProvider;
import sample.Application;

/** The jar under test, and ways to repackage it. */
final class Dist {
    static final Path JAR = Path.of(System.getProperty("gangway.test.jar"));
    static final Path LIBRARY = JAR.resolveSibling(System.mapLibraryName("gangway"));
    static final String VERSION = System.getProperty("gangway.test.version");
    static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
    /** Where the programs that child JVMs run were compiled to. */
    static final Path PROGRAMS = Path.of(Dist.class.getProtectionDomain().getCodeSource().getLocation().getPath());

    private Dist() {
    }

    /** Skips the test for a user, and fails it in CI. */
    static void require(boolean available, String what) {
        assertTrue(available || !"true".equals(System.getenv("CI")), "CI needs " + what);
        assumeTrue(available, "needs " + what);
    }

    static String path(Path... parts) {
        return Stream.of(parts).map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    static Map<String, byte[]> entries(Path jar) throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>();
        try (ZipInputStream in = new ZipInputStream(Files.newInputStream(jar))) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                if (!entry.isDirectory()) {
                    entries.put(entry.getName(), in.readAllBytes());
                }
            }
        }
        return entries;
    }

    /** The entries of a fat jar: Gangway and {@link Application}. */
    static Map<String, byte[]> withApplication() throws IOException {
        return with(Application.class);
    }

    /** The jar, with a program's classes in it. */
    static Map<String, byte[]> with(Class<?> program) throws IOException {
        Map<String, byte[]> entries = entries(JAR);
        entries.remove("module-info.class");
        for (Class<?> member : program.getNestMembers()) {
            String name = member.getName().replace('.', '/') + ".class";
            entries.put(name, Files.readAllBytes(PROGRAMS.resolve(name)));
        }
        return entries;
    }

    static Path write(Map<String, byte[]> entries, Path jar) throws IOException {
        try (OutputStream file = Files.newOutputStream(jar); ZipOutputStream out = new ZipOutputStream(file)) {
            out.setLevel(Deflater.NO_COMPRESSION);
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                out.putNextEntry(new ZipEntry(entry.getKey()));
                out.write(entry.getValue());
            }
        }
        return jar;
    }

    /** Rewrites the names and class files of a jar. Equal lengths keep the constant pools valid. */
    static Map<String, byte[]> replace(Map<String, byte[]> entries, String from, String to) {
        assertEquals(from.length(), to.length());
        Map<String, byte[]> replaced = new LinkedHashMap<>();
        entries.forEach((name, bytes) -> replaced.put(name.replace(from, to), !name.endsWith(".class") ? bytes
                : new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to)
                        .getBytes(StandardCharsets.ISO_8859_1)));
        return replaced;
    }

    /** Compiles against the jar. */
    static void compile(List<Path> sources, Path classes) {
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-encoding", "UTF-8", "-cp", JAR.toString(), "-d", classes.toString()));
        sources.forEach(source -> arguments.add(source.toString()));
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, messages, messages, arguments.toArray(String[]::new));
        assertEquals(0, status, messages::toString);
    }
}
