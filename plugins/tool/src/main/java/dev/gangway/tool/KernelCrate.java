package dev.gangway.tool;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The source of {@code gangway-kernel}, which is in no registry, and so travels in this jar. */
final class KernelCrate {
    private static final String FOLDER = ".gangway/crates";

    private KernelCrate() {
    }

    /** Brings the project's copy to this version, if the crate or a workspace around it depends on one. */
    static void supply(Path project, Path crate) throws IOException {
        for (Path folder = crate; folder != null; folder = folder.startsWith(project) ? folder.getParent() : null) {
            Path manifest = folder.resolve("Cargo.toml");
            if (Files.isRegularFile(manifest)
                    && Files.readString(manifest, StandardCharsets.ISO_8859_1).contains(FOLDER)) {
                Folders.sync(project.resolve(FOLDER), files());
                return;
            }
        }
    }

    private static Map<Path, byte[]> files() throws IOException {
        Map<Path, byte[]> files = new HashMap<>();
        try (ZipInputStream zip = new ZipInputStream(KernelCrate.class.getResourceAsStream("crates.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (!entry.isDirectory()) {
                    files.put(Path.of(entry.getName()), zip.readAllBytes());
                }
            }
        }
        return files;
    }
}
