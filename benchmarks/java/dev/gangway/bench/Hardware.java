package dev.gangway.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Prints what a run ran on, as a table. It loads the peers, so it has a JVM of its own. */
final class Hardware {
    private Hardware() {
    }

    public static void main(String[] arguments) {
        String vectors = Machine.has("avx512f") ? ", AVX-512" : Machine.has("avx2") ? ", AVX2" : "";
        long gibibytes = Math.round(Long.parseLong(Machine.field("/proc/meminfo", "MemTotal").split(" ")[0]) / 0x1p20);
        System.out.print(Format.table(List.of(
                List.of("part", "this run"),
                List.of("CPU", Machine.field("/proc/cpuinfo", "model name") + vectors
                        + (Machine.has("hypervisor") ? ", virtual machine" : "")),
                List.of("threads for every side", String.valueOf(Machine.THREADS)),
                List.of("caches", orMissing(Hardware::caches)),
                List.of("memory", gibibytes + " GiB"),
                List.of("Java", System.getProperty("java.vm.name") + " " + System.getProperty("java.version")),
                List.of("OpenBLAS", orMissing(() -> OpenBlas.configuration().split(" ")[1] + ", " + OpenBlas.core()
                        + " kernel")),
                List.of("OpenCL", orMissing(() -> new RawOpenCl().version().replaceAll("\\s+", " ")
                        .replaceAll(".*(PoCL [\\d.]+).*(LLVM [\\d.]+).*", "$1, $2"))))));
    }

    private static String caches() {
        return IntStream.of(0, 2, 3).mapToObj(index -> Path.of("/sys/devices/system/cpu/cpu0/cache/index" + index))
                .filter(Files::exists)
                .map(cache -> "L" + read(cache.resolve("level")) + " " + read(cache.resolve("size")))
                .collect(Collectors.joining(", "));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file).trim();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static String orMissing(Supplier<String> description) {
        try {
            return description.get();
        } catch (LinkageError | RuntimeException failure) {
            return "missing (" + failure.getMessage() + ")";
        }
    }
}
