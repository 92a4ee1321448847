package dev.gangway.tool;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A library needs the glibc that it was linked against, or a newer one. */
final class Glibc {
    /** That of Gangway's own library: 2.17. */
    static final int OLD_MINOR = 17;
    private static final Pattern VERSION = Pattern.compile("(?<=\\x00)GLIBC_2\\.(\\d{1,4})(?:\\.\\d+)?\\x00");

    private Glibc() {
    }

    /** The one that {@code GANGWAY_SYSROOT} names, or else the one that {@code ./dev} has fetched. */
    static Optional<Path> sysroot(Platform host) {
        String named = System.getenv().getOrDefault("GANGWAY_SYSROOT", "");
        if (!named.isEmpty()) {
            if (!Files.isDirectory(Path.of(named))) {
                throw new BuildFailure("GANGWAY_SYSROOT is " + named + ", which is no folder.");
            }
            return Optional.of(Path.of(named).toAbsolutePath());
        }
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
        Path fetched = Path.of(cache, "gangway/tools/sysroot-2." + OLD_MINOR, "x86_64-conda-linux-gnu/sysroot");
        return Optional.of(fetched).filter(folder -> host.name().equals("linux-x86_64") && Files.isDirectory(folder));
    }

    /** For rustc. Without the last three, the C compiler would find this system's files first. */
    static List<String> linkOptions(Path sysroot) {
        return List.of("--sysroot=" + sysroot, "-B" + sysroot + "/usr/lib64", "-L" + sysroot + "/usr/lib64",
                "-L" + sysroot + "/lib64").stream().map(option -> "-Clink-arg=" + option).toList();
    }

    /** The {@code N} of the newest {@code GLIBC_2.N} among a library's symbol versions. */
    static int minorNeededBy(byte[] library) {
        return VERSION.matcher(new String(library, StandardCharsets.ISO_8859_1)).results()
                .mapToInt(found -> Integer.parseInt(found.group(1))).max().orElse(0);
    }
}
