package dev.gangway;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** Names this operating system and architecture as the folders in a jar do. */
final class Platform {
    /** Such as {@code linux-x86_64}, {@code linux-musl-x86_64}, {@code macos-aarch64} or {@code windows-x86_64}. */
    static final String NAME = os() + "-" + architecture();

    private Platform() {
    }

    /** Where a jar keeps this platform's build of a library. Modules do not hide META-INF, nor shading move it. */
    static String resource(String library) {
        return "META-INF/native/" + NAME + "/" + System.mapLibraryName(library);
    }

    private static String os() {
        String name = System.getProperty("os.name").toLowerCase(Locale.ROOT).replace(" ", "");
        if (name.startsWith("mac")) {
            return "macos";
        }
        if (name.startsWith("windows")) {
            return "windows";
        }
        return name.equals("linux") && runsOnMusl() ? "linux-musl" : name;
    }

    private static String architecture() {
        String name = System.getProperty("os.arch").toLowerCase(Locale.ROOT);
        return switch (name) {
            case "amd64" -> "x86_64";
            case "arm64" -> "aarch64";
            default -> name;
        };
    }

    /** Asks what this process has mapped, because musl may be installed beside glibc. */
    private static boolean runsOnMusl() {
        try (InputStream maps = new FileInputStream("/proc/self/maps")) {
            return new String(maps.readAllBytes(), StandardCharsets.ISO_8859_1).contains("/ld-musl-");
        } catch (IOException e) {
            return false;
        }
    }
}
