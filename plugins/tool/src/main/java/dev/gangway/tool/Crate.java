package dev.gangway.tool;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A project's crate of kernels, and what Cargo does with it. Cargo's own messages go to standard error unchanged. */
public final class Crate {
    private final Path project;
    private final Path folder;
    private final boolean quiet;
    private final String cargo;

    /** With {@code quiet}, Cargo prints no progress. */
    public Crate(Path project, Path folder, boolean quiet) {
        this.project = project.toAbsolutePath().normalize();
        this.folder = folder.toAbsolutePath().normalize();
        this.quiet = quiet;
        if (!Files.isRegularFile(folder.resolve("Cargo.toml"))) {
            throw new BuildFailure("There is no Cargo.toml in " + folder + ". Put the crate of kernels there, or give"
                    + " its folder as the setting 'crate'.");
        }
        cargo = Programs.find("cargo").orElseThrow(() -> new BuildFailure("The kernels in " + folder + " need Cargo,"
                + " which is not on the PATH. Install Rust with rustup (https://rustup.rs), and add ~/.cargo/bin to"
                + " the PATH."));
    }

    /**
     * Builds the library for this machine and for further platforms, and lays them out in {@code resources} as a jar
     * holds them. Returns whether any has changed.
     */
    public boolean build(List<String> platforms, Path resources, Consumer<String> warnings) throws IOException {
        Platform host = host();
        List<Platform> further = platforms.stream().map(Platform::named).distinct()
                .filter(platform -> !platform.name().equals(host.name())).toList();
        if (!further.isEmpty() && !hasZig()) {
            throw new BuildFailure("A build for " + further.get(0).name() + " needs cargo-zigbuild and Zig on the PATH."
                    + " Install both with: pip install cargo-zigbuild");
        }
        KernelCrate.supply(project, folder);
        Map<Platform, Path> built = new HashMap<>(Map.of(host, buildForHost(host)));
        for (Platform platform : further) {
            built.put(platform, buildWithZig(platform));
        }
        Map<Path, byte[]> files = new HashMap<>();
        for (Platform platform : built.keySet()) {
            Path name = built.get(platform).getFileName();
            byte[] library = Files.readAllBytes(built.get(platform));
            files.put(Path.of(Platform.FOLDER, platform.name()).resolve(name), library);
            int minor = platform.hasGlibc() ? Glibc.minorNeededBy(library) : 0;
            if (minor > Glibc.OLD_MINOR) {
                warnings.accept("On " + platform.name() + ", the jar's " + name + " will need glibc 2." + minor
                        + " or later. For 2." + Glibc.OLD_MINOR + ", install cargo-zigbuild and Zig:"
                        + " pip install cargo-zigbuild");
            }
        }
        return Folders.sync(resources, files);
    }

    /** Runs its tests, in the profile that has been built already. */
    public void test() throws IOException {
        KernelCrate.supply(project, folder);
        List<String> heldBack = new ArrayList<>();
        if (!Programs.run(cargo("test", List.of("--release")), quiet ? heldBack::add : System.out::println)) {
            heldBack.forEach(System.err::println);
            throw new BuildFailure("The tests of the crate in " + folder + " failed. Cargo's output is above.");
        }
    }

    Platform host() throws IOException {
        String about = Programs.output(new ProcessBuilder(cargo, "-vV").directory(folder.toFile())).orElse("");
        return about.lines().filter(line -> line.startsWith("host: ")).findFirst()
                .map(line -> Platform.ofTarget(line.substring("host: ".length())))
                .orElseThrow(() -> new BuildFailure(cargo + " does not run. Install Rust with: rustup default stable"));
    }

    private Path buildForHost(Platform host) throws IOException {
        Optional<Path> sysroot = host.hasGlibc() ? Glibc.sysroot(host) : Optional.empty();
        if (sysroot.isPresent()) {
            List<String> options = new ArrayList<>(List.of("--"));
            options.addAll(Glibc.linkOptions(sysroot.get()));
            return library(host, "rustc", options);
        }
        return host.hasGlibc() && hasZig() ? buildWithZig(host) : library(host, "build", List.of());
    }

    private Path buildWithZig(Platform platform) throws IOException {
        String target = platform.target() + (platform.hasGlibc() ? ".2." + Glibc.OLD_MINOR : "");
        return library(platform, "zigbuild", List.of("--target", target));
    }

    private static boolean hasZig() throws IOException {
        Optional<String> zigbuild = Programs.find("cargo-zigbuild");
        return zigbuild.isPresent()
                && Programs.run(new ProcessBuilder(zigbuild.get(), "zig", "cc", "--", "--version"), line -> { });
    }

    /** Builds the library, and asks Cargo where it is: a workspace or a setting may have moved it. */
    private Path library(Platform platform, String command, List<String> more) throws IOException {
        List<String> options =
                new ArrayList<>(List.of("--release", "--lib", "--message-format=json-render-diagnostics"));
        if (platform.hasMusl()) {
            // Its default is static linking, which rules out a shared library.
            options.add("--config=target." + platform.target() + ".rustflags=['-Ctarget-feature=-crt-static']");
        }
        options.addAll(more);
        String messages = Programs.output(cargo(command, options)).orElseThrow(() -> new BuildFailure(
                "Cargo could not build " + folder + " for " + platform.name() + ". Its errors are above."));
        for (String line : messages.lines().filter(line -> line.startsWith("{\"reason\":")).toList()) {
            JsonObject message = JsonParser.parseString(line).getAsJsonObject();
            if (message.get("reason").getAsString().equals("compiler-artifact") && isOwnLibrary(message)) {
                for (JsonElement file : message.getAsJsonArray("filenames")) {
                    if (file.getAsString().matches("(?s).*\\.(so|dylib|dll)")) {
                        return Path.of(file.getAsString());
                    }
                }
            }
        }
        throw new BuildFailure("The crate in " + folder + " makes no shared library. In its Cargo.toml, put"
                + " crate-type = [\"cdylib\"] under [lib].");
    }

    private boolean isOwnLibrary(JsonObject artifact) throws IOException {
        return Files.isSameFile(Path.of(artifact.get("manifest_path").getAsString()), folder.resolve("Cargo.toml"));
    }

    /** It runs in the crate's folder, where rustup and Cargo look for their settings. */
    private ProcessBuilder cargo(String command, List<String> options) {
        ProcessBuilder program = new ProcessBuilder(cargo, command).directory(folder.toFile());
        program.command().addAll(quiet ? List.of("--quiet") : List.of());
        program.command().addAll(options);
        return program;
    }
}
