package dev.gangway.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A child process that has ended, with assertions on how. */
record Run(int status, String out, String err) {
    private static final int TIMEOUT_SECONDS = 240;

    /** Runs this JDK's {@code java}. An argument that is a list is spread out. */
    static Run java(Object... arguments) {
        return of(Map.of(), javaCommand(Path.of(System.getProperty("java.home"))), List.of(arguments));
    }

    /** The launcher, with options that make a short-lived JVM cheap. */
    static List<Object> javaCommand(Path jdk) {
        return List.of(jdk.resolve("bin/java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData");
    }

    static Run of(Map<String, String> environment, Object... command) {
        try {
            Path out = Files.createTempFile("gangway-test", ".out");
            Path err = Files.createTempFile("gangway-test", ".err");
            ProcessBuilder builder = new ProcessBuilder(flatten(List.of(command), new ArrayList<>()))
                    .redirectOutput(out.toFile()).redirectError(err.toFile());
            builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
            builder.environment().putAll(environment);
            Process process = builder.start();
            try {
                assertTrue(process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS), "Hung: " + builder.command());
                return new Run(process.exitValue(), read(out), read(err));
            } finally {
                process.destroyForcibly();
                Files.delete(out);
                Files.delete(err);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    Run succeeds() {
        assertEquals(0, status, this::toString);
        return this;
    }

    Run fails() {
        assertNotEquals(0, status, this::toString);
        return this;
    }

    Run says(Object... parts) {
        for (Object part : parts) {
            assertTrue((out + err).contains(part.toString()), () -> "No '" + part + "' in " + this);
        }
        return this;
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }

    private static List<String> flatten(List<?> nested, List<String> flat) {
        for (Object item : nested) {
            if (item instanceof List<?> list) {
                flatten(list, flat);
            } else {
                flat.add(item.toString());
            }
        }
        return flat;
    }
}
