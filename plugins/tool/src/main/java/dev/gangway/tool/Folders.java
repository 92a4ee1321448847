package dev.gangway.tool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes folders so that a build which compares times sees only real changes. */
final class Folders {
    private Folders() {
    }

    /** Makes the folder hold just these files, by their relative paths. Returns whether that changed anything. */
    static boolean sync(Path folder, Map<Path, byte[]> files) throws IOException {
        boolean changed = false;
        for (Path old : contents(Files.createDirectories(folder))) {
            if (files.keySet().stream().noneMatch(file -> file.startsWith(folder.relativize(old)))) {
                Files.delete(old);
                changed = true;
            }
        }
        for (Map.Entry<Path, byte[]> entry : files.entrySet()) {
            Path file = folder.resolve(entry.getKey());
            if (!Files.exists(file) || !Arrays.equals(Files.readAllBytes(file), entry.getValue())) {
                Files.createDirectories(file.getParent());
                Files.write(file, entry.getValue());
                changed = true;
            }
        }
        return changed;
    }

    /** All that is below a folder, each folder after what it holds. */
    static List<Path> contents(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.skip(1).sorted(Comparator.reverseOrder()).toList();
        }
    }
}
