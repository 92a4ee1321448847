package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.Range;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** First launches on PoCL, each in a JVM for which Gangway's cache and PoCL's are empty. */
final class FirstLaunch {
    private static final int KERNELS = 30;
    private static final int SIDE = 256;

    private FirstLaunch() {
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        double without = inNewJvm(OneOfMany.class, false);
        double with = inNewJvm(OneOfMany.class, true);
        String what = "first launch on PoCL of one kernel of " + KERNELS;
        Figure.report("first-launch", what + ", with gangway.cache=off", without, "ms", Double.NaN);
        Figure.report("first-launch-cache", what + ", with an empty disk cache, over that with none", with / without,
                "times", 1.25);
        Figure.report("first-launch-convolve", "CPU time of CONVOLVE's first launch on PoCL, radius 3, empty caches",
                inNewJvm(Filter.class, true), "ms", 1500);
    }

    private static double inNewJvm(Class<?> program, boolean caches) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("gangway-first-launch");
        try {
            String output = Probe.output(program, Map.of("POCL_CACHE_DIR", folder.resolve("pocl").toString()),
                    "-Dgangway.cache=" + (caches ? folder.resolve("gangway") : "off"));
            return Double.parseDouble(output.lines().reduce((first, second) -> second).orElseThrow());
        } finally {
            try (Stream<Path> files = Files.walk(folder)) {
                files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
            }
        }
    }

    /** Prints the milliseconds. */
    static final class OneOfMany {
        public static void main(String[] arguments) {
            String source = IntStream.range(0, KERNELS).mapToObj(n -> """
                    kernel void wave%d(global float* x) { x[get_global_id(0)] = cos(x[get_global_id(0)]) + %<d; }
                    """.formatted(n)).collect(Collectors.joining());
            float[] x = new float[1024];
            try (CommandQueue queue = Machine.device("pocl").newQueue()) {
                long start = System.nanoTime();
                queue.launch(Kernel.openCl(source, "wave7"), Range.of(x.length), x);
                double millis = (System.nanoTime() - start) / 1e6;
                require(x[x.length - 1] == 8);
                System.out.println(millis);
            }
        }
    }

    /** Prints the milliseconds of CPU time, of all threads and of the linker that PoCL starts. */
    static final class Filter {
        public static void main(String[] arguments) throws IOException {
            float[] weights = new float[7 * 7];
            weights[weights.length / 2] = 2;
            float[] source = Inputs.fractions(1, SIDE * SIDE);
            float[] target = new float[source.length];
            try (CommandQueue queue = Machine.device("pocl").newQueue()) {
                Duration start = cpuTime();
                queue.launch(Kernels.CONVOLVE, Range.of(SIDE, SIDE), 3, Kernels.Edge.CLAMP, weights, source, target);
                long millis = cpuTime().minus(start).toMillis();
                require(IntStream.range(0, source.length).allMatch(i -> target[i] == 2 * source[i]));
                System.out.println(millis);
            }
        }

        /** Linux gives four times, in hundredths of a second: this process's and its children's, user and system. */
        private static Duration cpuTime() throws IOException {
            String line = Files.readString(Path.of("/proc/self/stat"));
            Stream<String> fields = Stream.of(line.substring(line.lastIndexOf(')') + 2).split(" "));
            return Duration.ofMillis(10 * fields.skip(11).limit(4).mapToLong(Long::parseLong).sum());
        }
    }

    private static void require(boolean isRight) {
        if (!isRight) {
            throw new IllegalStateException("the launch gave a wrong result");
        }
    }
}
