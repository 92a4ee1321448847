package dev.gangway.plugins;

import static dev.gangway.plugins.Plugins.assertFails;
import static dev.gangway.plugins.Plugins.compile;
import static dev.gangway.plugins.Plugins.launch;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.gangway.Kernel;
import dev.gangway.KernelException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Finding a plug-in, and each way in which a file can fail to be one. */
class LoadingTest {
    @TempDir
    Path folder;

    /** A class for an application's jar. */
    static final class Anchor {
    }

    private static void assertRefused(Path library, String... parts) {
        assertFails(KernelException.class, () -> Kernel.rust(library, "round"), library.getFileName().toString());
        assertFails(KernelException.class, () -> Kernel.rust(library, "round"), parts);
    }

    private static void assertSorts(Kernel kernel) {
        int[] rows = {3, 1, 2, 9, 8, 7};
        launch(kernel, 2, 3, rows);
        assertArrayEquals(new int[] {1, 2, 3, 7, 8, 9}, rows);
    }

    @Test
    void whatIsNotALibraryIsRefused() throws IOException {
        assertRefused(folder.resolve("absent.so"), "does not exist");
        assertRefused(folder, "is not a file");
        assertRefused(Files.createFile(folder.resolve("empty.so")), "is not a library");
        assertRefused(Files.writeString(folder.resolve("text.so"), "text ".repeat(99)), "is not a library");
    }

    @Test
    void anotherLibraryIsRefused() throws Exception {
        assertRefused(compile("int answer = 42;", folder.resolve("other.so")), "not a Gangway plug-in", "export!");
    }

    @Test
    void anotherVersionIsRefused() throws Exception {
        String newer = "const void *gangway_plugin_entry(unsigned v) { static unsigned n; n = v + 1; return &n; }";
        assertRefused(compile(newer, folder.resolve("newer.so")), "has ABI version 2", "Gangway has ABI version 1");
        String unwilling = "const void *gangway_plugin_entry(void) { return 0; }";
        assertRefused(compile(unwilling, folder.resolve("unwilling.so")), "no kernels for ABI version 1");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aMissingSymbolIsFoundBeforeItIsCalled() throws Exception {
        String source = "void *nowhere(void); void *gangway_plugin_entry(void) { return nowhere(); }";
        assertRefused(compile(source, folder.resolve("incomplete.so")), "nowhere");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aTruncatedFileIsRefusedUntilItIsWhole() throws IOException {
        byte[] whole = Files.readAllBytes(Plugins.RUST);
        Path library = folder.resolve("cut.so");
        for (int length = 6; length < 200_000; length = length * 3 / 2) {
            assertRefused(Files.write(library, Arrays.copyOf(whole, length)), "is truncated");
        }
        assertSorts(Kernel.rust(Files.write(library, whole), "sort_rows"));
    }

    @Test
    void anUnknownNameListsTheKernels() {
        assertFails(KernelException.class, () -> Plugins.rust("Round"), "no kernel \"Round\"", "round, histogram, ");
    }

    @Test
    void aPathMayBeRelativeOrOddlyNamed() throws IOException {
        assertSorts(Kernel.rust(Path.of("").toAbsolutePath().relativize(Plugins.RUST), "sort_rows"));
        assertSorts(Kernel.rust(Files.copy(Plugins.RUST, folder.resolve("it's $1 & more.plugin")), "sort_rows"));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aPlugInIsFoundInItsAnchorsJar() throws Exception {
        Path jar = folder.resolve("my application.jar");
        String anchorFile = Anchor.class.getName().replace('.', '/') + ".class";
        String arch = System.getProperty("os.arch").replace("amd64", "x86_64");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
                InputStream anchor = Anchor.class.getResourceAsStream("/" + anchorFile)) {
            out.putNextEntry(new JarEntry(anchorFile));
            anchor.transferTo(out);
            for (String os : new String[] {"linux", "linux-musl"}) {
                out.putNextEntry(new JarEntry("META-INF/native/" + os + "-" + arch + "/libpacked.so"));
                Files.copy(Plugins.RUST, out);
            }
        }
        Kernel kernel;
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
            Class<?> anchor = loader.loadClass(Anchor.class.getName());
            kernel = Kernel.rust(anchor, "packed", "sort_rows");
            assertFails(KernelException.class, () -> Kernel.rust(anchor, "packed", "sort"), "sort_rows");
            assertFails(IllegalArgumentException.class, () -> Kernel.rust(anchor, "absent", "x"),
                    "META-INF/native/", "absent");
        }
        assertSorts(kernel);
        assertFails(IllegalArgumentException.class, () -> Kernel.rust(Anchor.class, "packed", "sort_rows"), "packed");
    }
}
