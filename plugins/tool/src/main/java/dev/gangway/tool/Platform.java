package dev.gangway.tool;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A folder in a jar's {@code META-INF/native}, and Rust's name for the target. */
record Platform(String name, String target) {
    static final String FOLDER = "META-INF/native/";
    private static final List<Platform> ALL = List.of(
            new Platform("linux-x86_64", "x86_64-unknown-linux-gnu"),
            new Platform("linux-aarch64", "aarch64-unknown-linux-gnu"),
            new Platform("linux-musl-x86_64", "x86_64-unknown-linux-musl"),
            new Platform("linux-musl-aarch64", "aarch64-unknown-linux-musl"),
            new Platform("macos-x86_64", "x86_64-apple-darwin"),
            new Platform("macos-aarch64", "aarch64-apple-darwin"),
            new Platform("windows-x86_64", "x86_64-pc-windows-gnu"));

    static Platform named(String name) {
        return ALL.stream().filter(known -> known.name.equals(name.strip().toLowerCase(Locale.ROOT))).findFirst()
                .orElseThrow(() -> unknown(name));
    }

    /** Distributions put their own name in a target's second place, and Windows has several last places. */
    static Platform ofTarget(String target) {
        String system = target.contains("-darwin") ? "macos" : target.contains("-windows") ? "windows"
                : target.endsWith("-linux-musl") ? "linux-musl" : target.contains("-linux") ? "linux" : null;
        if (system == null) {
            throw unknown(target);
        }
        return new Platform(named(system + "-" + target.split("-")[0]).name, target);
    }

    private static BuildFailure unknown(String name) {
        return new BuildFailure("Gangway knows no platform '" + name + "'. It knows "
                + ALL.stream().map(Platform::name).collect(Collectors.joining(", ")) + ".");
    }

    boolean hasMusl() {
        return name.startsWith("linux-musl");
    }

    boolean hasGlibc() {
        return name.startsWith("linux") && !hasMusl();
    }
}
