package dev.gangway.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The library asks little of the machine: glibc 2.17 and SSE2. */
@Tag("packaging")
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class OldMachineTest {
    private static final int OLDEST_GLIBC_MINOR = 17;
    private static final Set<String> SYSTEM_LIBRARIES = Set.of("ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2",
            "libgcc_s.so.1", "libm.so.6", "libpthread.so.0", "librt.so.1", "libutil.so.1");

    @Test
    void needsNoNewerGlibc() {
        Dist.require(System.getenv("GANGWAY_SYSROOT") != null, "a build against conda-forge's glibc 2.17 sysroot");
        String elf = Run.of(Map.of(), "readelf", "--wide", "--dynamic", "--dyn-syms", Dist.LIBRARY).succeeds().out();
        int newest = find("@GLIBC_2\\.(\\d+)", elf).stream().mapToInt(Integer::parseInt).max().orElseThrow();
        assertTrue(newest <= OLDEST_GLIBC_MINOR, "The library needs glibc 2." + newest);
        // A function that the old glibc lacks would be linked without a version, and fail only on an old machine.
        assertEquals(List.of(), find("(?m)GLOBAL +DEFAULT +UND ([^@\\s]+)$", elf));
        List<String> needed = find("Shared library: \\[(.+)]", elf);
        assertTrue(SYSTEM_LIBRARIES.containsAll(needed), needed::toString);
    }

    @Test
    void runsOnACpuWithoutAvx() {
        Dist.require(Run.of(Map.of(), "sh", "-c", "command -v qemu-x86_64").status() == 0, "qemu-user");
        List<Object> emulated = List.of("qemu-x86_64", "-cpu", "qemu64",
                Run.javaCommand(Path.of(System.getProperty("java.home"))), "-Xint", "-Xmx128m", Dist.NATIVE_ACCESS,
                "-Dgangway.library=" + Dist.LIBRARY);
        Run.of(Map.of("OCL_ICD_VENDORS", "/nonexistent"), emulated, "-cp", Dist.path(Dist.JAR, Dist.PROGRAMS),
                "sample.EveryKernel").succeeds().says("every kernel is right");
    }

    private static List<String> find(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
    }
}
