package dev.gangway.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs a lambda as the {@code main} of a new JVM, for whatever happens only once in a process or ends it. */
public final class ChildJvm {
    private final List<String> options = new ArrayList<>(List.of("-ea", "-XX:+UseSerialGC", "-XX:-UsePerfData",
            "-XX:TieredStopAtLevel=1", "-XX:-CreateCoredumpOnCrash", "--enable-native-access=ALL-UNNAMED"));
    private final Map<String, String> environment = new HashMap<>();
    private Path jdk = Jdks.home(17);
    private int timeoutSeconds = 240;

    /** The child's work. It may capture serializable values, so not the test instance and not a {@link Path}. */
    public interface Body extends Serializable {
        /** Runs on the child's main thread. If it throws, the child's status is 1. */
        void run() throws Exception;
    }

    /** How a child ended, with its standard output and error interleaved. */
    public record Result(int status, String output) {
        /** Asserts the exit status. */
        public Result exitsWith(int expected) {
            assertEquals(expected, status, output);
            return this;
        }

        /** Asserts that the output has each of these parts. */
        public Result says(String... parts) {
            for (String part : parts) {
                assertTrue(output.contains(part), () -> "No '" + part + "' in:\n" + output);
            }
            return this;
        }

        /** Asserts that the output lacks this part. */
        public Result neverSays(String part) {
            assertFalse(output.contains(part), () -> "'" + part + "' in:\n" + output);
            return this;
        }
    }

    /** Uses this JDK instead of the test's own. */
    public ChildJvm jdk(Path home) {
        jdk = home;
        return this;
    }

    /** Adds JVM options, which override earlier ones. */
    public ChildJvm options(String... more) {
        options.addAll(List.of(more));
        return this;
    }

    /** Sets when the child counts as hung. */
    public ChildJvm timeout(int seconds) {
        timeoutSeconds = seconds;
        return this;
    }

    /** Sets an environment variable. */
    public ChildJvm variable(String name, Object value) {
        environment.put(name, value.toString());
        return this;
    }

    /** Runs {@code body} and asserts that the child ends with status 0. */
    public Result passes(Body body) {
        return run(body).exitsWith(0);
    }

    /** Runs {@code body} and waits for the child to end. */
    public Result run(Body body) {
        try {
            Path input = Files.createTempFile("gangway-child", ".ser");
            Path output = Files.createTempFile("gangway-child", ".out");
            Path crash = Path.of(output + ".crash");
            try {
                try (ObjectOutputStream stream = new ObjectOutputStream(Files.newOutputStream(input))) {
                    stream.writeObject(body);
                }
                Process process = builder(input, crash).redirectOutput(output.toFile()).start();
                try {
                    boolean ended = process.waitFor(timeoutSeconds, TimeUnit.SECONDS);
                    String text = read(output) + (Files.exists(crash) ? read(crash).split("P R O C E S S")[0] : "");
                    assertTrue(ended, () -> "The child hung after:\n" + text);
                    return new Result(process.exitValue(), text);
                } finally {
                    process.destroyForcibly();
                }
            } finally {
                // Windows may hold a file for a moment after the child has ended.
                List.of(input, output, crash).forEach(file -> file.toFile().delete());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private ProcessBuilder builder(Path input, Path crash) {
        List<String> command = new ArrayList<>(List.of(jdk.resolve("bin/java").toString(), "-XX:ErrorFile=" + crash));
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("gangway.test.") || name.startsWith("org.lwjgl.")) {
                command.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        command.addAll(options);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName(), input.toString()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "GANGWAY_DEVICE"));
        builder.environment().putAll(environment);
        return builder;
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }

    /** The child's entry point. */
    static final class Main {
        private Main() { }

        public static void main(String[] arguments) throws Exception {
            Body body;
            try (ObjectInputStream stream = new ObjectInputStream(Files.newInputStream(Path.of(arguments[0])))) {
                body = (Body) stream.readObject();
            }
            body.run();
        }
    }
}
