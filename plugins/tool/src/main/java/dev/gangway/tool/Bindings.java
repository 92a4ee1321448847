package dev.gangway.tool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.ZipFile;

/**
 * Runs Gangway's {@code bind} command. That loads the library, which is for good, so it gets a JVM of its own.
 *
 * @param runtime Gangway's jar
 * @param enums the user's own Java enums, by the names of their Rust twins
 * @param searched the project's sources and class path, which hold those enums
 */
public record Bindings(Path runtime, String packageName, Map<String, String> enums, List<Path> searched) {
    /** The default of the setting that names the runtime's group and artifact. */
    public static final String RUNTIME = "dev.gangway:gangway";

    /** Makes {@code sources} hold the class of the library that {@link Crate#build} has put in {@code resources}. */
    public void write(Crate crate, Path resources, Path sources, Consumer<String> warnings) throws IOException {
        if (packageName == null || packageName.isBlank()) {
            throw new BuildFailure("Gangway needs the setting 'packageName': the package of the class that it writes.");
        }
        Path platforms = resources.resolve(Platform.FOLDER);
        Path scratch = Files.createTempDirectory("gangway");
        try {
            bind(Folders.contents(platforms.resolve(crate.host().name())).get(0), scratch).forEach(warnings);
            Map<Path, byte[]> files = new HashMap<>();
            for (Path file : Folders.contents(scratch).stream().filter(Files::isRegularFile).toList()) {
                files.put(scratch.relativize(file), Files.readAllBytes(file));
            }
            Folders.sync(sources, files);
        } finally {
            Folders.sync(scratch, Map.of());
            Files.delete(scratch);
        }
        warnOfLackingPlatforms(platforms, warnings);
    }

    /** Returns its warnings. */
    private List<String> bind(Path library, Path out) throws IOException {
        ProcessBuilder java = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1", "-jar", runtime.toString(), "bind", library.toString(),
                "--package", packageName.strip(), "--out", out.toString());
        for (Map.Entry<String, String> own : enums.entrySet()) {
            // Maven gives null for an empty element.
            String type = own.getValue() == null ? "" : own.getValue();
            java.command().addAll(List.of("--enum", own.getKey() + "=" + type));
            JavaEnums.constants(type, searched).ifPresent(constants ->
                    java.command().addAll(List.of("--constants", own.getKey() + "=" + String.join(",", constants))));
        }
        List<String> lines = new ArrayList<>();
        if (!Programs.run(java, lines::add)) {
            throw new BuildFailure(String.join("\n", lines));
        }
        return lines;
    }

    private void warnOfLackingPlatforms(Path platforms, Consumer<String> warnings) throws IOException {
        try (ZipFile jar = new ZipFile(runtime.toFile())) {
            for (Path folder : Folders.contents(platforms).stream().filter(Files::isDirectory).toList()) {
                String prefix = Platform.FOLDER + folder.getFileName() + "/";
                if (jar.stream().noneMatch(entry -> entry.getName().startsWith(prefix))) {
                    warnings.accept(runtime.getFileName() + " has no library of its own for " + folder.getFileName()
                            + ". To run there, see \"Platforms\" in Gangway's docs/deployment.md.");
                }
            }
        }
    }
}
