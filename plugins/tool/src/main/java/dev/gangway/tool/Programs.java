package dev.gangway.tool;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds and runs other programs. */
final class Programs {
    private Programs() {
    }

    /** {@link ProcessBuilder} would search the PATH that a Gradle daemon was started with, and not this build's. */
    static Optional<String> find(String name) {
        String file = File.separatorChar == '\\' ? name + ".exe" : name;
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(folder -> new File(folder, file)).filter(found -> found.isFile() && found.canExecute())
                .map(File::getAbsolutePath).findFirst();
    }

    /** Hands on each line that is printed, as it comes, and returns whether the program succeeded. */
    static boolean run(ProcessBuilder program, Consumer<String> lines) throws IOException {
        // Makes it get this build's variables. A Gradle daemon's process keeps those of earlier builds, as empty ones.
        program.environment();
        boolean keepsOutput = program.redirectOutput().file() != null;
        Process process = program.redirectErrorStream(!keepsOutput).start();
        try (BufferedReader reader = keepsOutput ? process.errorReader(StandardCharsets.UTF_8)
                : process.inputReader(StandardCharsets.UTF_8)) {
            process.getOutputStream().close();
            reader.lines().forEach(lines);
            return process.waitFor() == 0;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(program.command().get(0) + " was interrupted");
        } finally {
            process.destroy();
        }
    }

    /** The standard output of a program that succeeds. What it prints to standard error goes to ours. */
    static Optional<String> output(ProcessBuilder program) throws IOException {
        Path output = Files.createTempFile("gangway", ".out");
        try {
            boolean succeeded = run(program.redirectOutput(output.toFile()), System.err::println);
            return succeeded ? Optional.of(new String(Files.readAllBytes(output), StandardCharsets.UTF_8))
                    : Optional.empty();
        } finally {
            Files.delete(output);
        }
    }
}
