package dev.gangway.bench;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A program that reports figures, each run in a fresh JVM. A figure is the median of the runs. */
record Probe(String name, Class<?> program, int runs, String... jvmOptions) {
    static List<Probe> all() {
        return List.of(new Probe("startup", Startup.class, 9), new Probe("garbage", Garbage.class, 1),
                new Probe("memory", Footprint.class, 1), new Probe("map", MappedFile.class, 3),
                new Probe("peak", Peak.class, 3),
                new Probe("variant-build", VariantBuild.class, 1), new Probe("break-even", BreakEven.class, 1),
                new Probe("first-launch", FirstLaunch.class, 3), new Probe("library-growth", LibraryScaling.class, 1),
                new Probe("pool-server", Server.Ours.class, 3),
                new Probe("pool-server", Server.Jdk.class, 3, Server.VECTOR_MODULE));
    }

    List<Figure> measure() throws IOException, InterruptedException {
        Map<String, List<Figure>> samples = new LinkedHashMap<>();
        for (int run = 0; run < runs; run++) {
            output(program, jvmOptions).lines().flatMap(line -> Figure.parse(line).stream())
                    .forEach(figure -> samples.computeIfAbsent(figure.name(), key -> new ArrayList<>()).add(figure));
        }
        return samples.values().stream().map(same -> same.stream().sorted(Comparator.comparingDouble(Figure::value))
                .toList().get(same.size() / 2)).toList();
    }

    /** What a program prints, in a JVM of its own. */
    static String output(Class<?> program, String... jvmOptions) throws IOException, InterruptedException {
        return output(program, Map.of(), jvmOptions);
    }

    static String output(Class<?> program, Map<String, String> variables, String... jvmOptions)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(Machine.jvmOptions());
        command.addAll(List.of(jvmOptions));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), program.getName()));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(variables);
        Process child = builder.start();
        String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (child.waitFor() != 0) {
            throw new IllegalStateException(program.getSimpleName() + " failed:\n" + output);
        }
        return output;
    }
}
