package dev.gangway.bench;

import dev.gangway.Device;
import dev.gangway.DeviceType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** The machine, and what every side is given of it. */
final class Machine {
    static final int THREADS = Runtime.getRuntime().availableProcessors();
    /** The part of its name by which PoCL's platform is found. */
    static final String POCL = "Portable Computing Language";

    private Machine() {
    }

    /** Answers the questions that {@code benchmarks/run} asks before it sets the environment. */
    public static void main(String[] arguments) {
        if (arguments[0].equals("threads")) {
            System.out.println(THREADS);
            return;
        }
        try {
            System.out.println(OpenBlas.betterCore().orElse(""));
        } catch (UnsatisfiedLinkError missing) {
            System.err.println("OpenBLAS cannot be loaded: " + missing.getMessage());
        }
    }

    /** The options of every JVM that is measured. Gangway's library is not on the path: it comes from the jar. */
    static List<String> jvmOptions() {
        return List.of("--enable-native-access=ALL-UNNAMED",
                "-Djava.library.path=" + System.getProperty("java.library.path"));
    }

    /** The host for "host", and otherwise PoCL's device, which is the one that the OpenCL peers take. */
    static Device device(String name) {
        if (name.equals("host")) {
            return Device.host();
        }
        return Device.list(DeviceType.CPU).stream()
                .filter(device -> !device.isHost() && device.name().matches("(pthread|cpu)-.*")).findFirst()
                .orElseThrow(() -> new IllegalStateException("no PoCL device: " + Device.selector().explain()));
    }

    /** A line of a file such as /proc/cpuinfo, after its key and colon. */
    static String field(String file, String key) {
        try {
            return Files.readAllLines(Path.of(file)).stream().filter(line -> line.matches(key + "\\s*:.*"))
                    .map(line -> line.substring(line.indexOf(':') + 1).trim()).findFirst().orElse("");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** One of the sizes in this process's status, such as VmRSS. */
    static double mebibytes(String key) {
        return Long.parseLong(field("/proc/self/status", key).split(" ")[0]) / 1024.0;
    }

    static boolean has(String feature) {
        return List.of(field("/proc/cpuinfo", "flags").split(" ")).contains(feature);
    }

    /** Does parts of a job on the common pool and this thread, which together are {@link #THREADS}. */
    static void inParallel(int parts, IntConsumer part) {
        IntStream.range(0, parts).parallel().forEach(part);
    }
}
