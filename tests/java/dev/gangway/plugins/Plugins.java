package dev.gangway.plugins;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.Range;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.function.Executable;

/** The test plug-ins, and what their tests have in common. */
final class Plugins {
    static final Path RUST =
            Path.of(System.getProperty("gangway.test.fixtures"), System.mapLibraryName("test_kernels"));
    static final Path HEADERS = Path.of("rust/kernel/include");

    private Plugins() {
    }

    static Kernel rust(String name) {
        return Kernel.rust(RUST, name);
    }

    /** Builds a shared library from C source, as the manual says to. */
    static Path compile(String source, Path library) throws IOException, InterruptedException {
        return compile(source, HEADERS, library);
    }

    static Path compile(String source, Path headers, Path library) throws IOException, InterruptedException {
        Process cc = new ProcessBuilder("cc", "-shared", "-fPIC", "-O2", "-Wall", "-Wextra", "-Werror",
                "-I", headers.toString(), "-xc", "-", "-o", library.toString()).redirectErrorStream(true).start();
        try (OutputStream input = cc.getOutputStream()) {
            input.write(source.getBytes(StandardCharsets.UTF_8));
        }
        String output = new String(cc.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(0, cc.waitFor(), output);
        return library;
    }

    static void launch(Kernel kernel, long size, Object... arguments) {
        try (CommandQueue queue = Device.host().newQueue()) {
            queue.launch(kernel, Range.of(size), arguments);
        }
    }

    static void assertFails(Class<? extends Throwable> type, Executable action, String... parts) {
        String message = assertThrows(type, action).getMessage();
        for (String part : parts) {
            assertTrue(message.contains(part), () -> "No '" + part + "' in: " + message);
        }
    }
}
