package dev.gangway;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Copies a native library to a file that the operating system can load. Each copy has a new folder that only its
 * owner can enter, so JVMs and class loaders never share a file, and nobody can swap one.
 */
final class Extractor {
    static final String FOLDER_PROPERTY = "gangway.tmpdir";

    private static final String PREFIX = "gangway-native-";
    /** Spares the folders of JVMs that are starting in other containers, whose process ids mean nothing here. */
    private static final Duration GRACE = Duration.ofMinutes(1);

    private Extractor() {
    }

    /** The folders to try, in order. */
    static List<Path> folders() {
        String chosen = System.getProperty(FOLDER_PROPERTY, "");
        if (!chosen.isEmpty()) {
            return List.of(Path.of(chosen));
        }
        List<Path> folders = new ArrayList<>(List.of(Path.of(System.getProperty("java.io.tmpdir"))));
        Path home = Path.of(System.getProperty("user.home", ""));
        if (home.isAbsolute() && Files.isDirectory(home)) {
            folders.add(home.resolve(".cache").resolve("gangway"));
        }
        return folders;
    }

    /** Copies {@code source} into a new private folder below {@code parent}, and returns the copy. */
    static Path copy(URL source, String fileName, Path parent) throws IOException {
        if (!Files.isDirectory(parent)) {
            Files.createDirectories(parent);
        }
        Path folder = Files.createTempDirectory(parent.toAbsolutePath(), PREFIX + ProcessHandle.current().pid() + "-");
        sweep(folder);
        Path file = folder.resolve(fileName);
        URLConnection connection = source.openConnection();
        // A cached connection would hold the jar open after its application is undeployed.
        connection.setUseCaches(false);
        try (InputStream in = connection.getInputStream()) {
            Files.copy(in, file);
            if (!file.toFile().setExecutable(true) || !Files.isExecutable(file)) {
                throw new IOException("its file system does not allow execution (noexec)");
            }
            return file;
        } catch (IOException e) {
            delete(folder);
            throw e;
        }
    }

    /** Removes a copy now. Windows refuses that for a loaded library; a later JVM then sweeps it up. */
    static void discard(Path copy) {
        delete(copy.getParent());
    }

    static void discardOnExit(Path copy) {
        copy.getParent().toFile().deleteOnExit();
        copy.toFile().deleteOnExit();
    }

    /** Removes what this user's killed JVMs left beside {@code ours}. */
    private static void sweep(Path ours) {
        try (DirectoryStream<Path> siblings = Files.newDirectoryStream(ours.getParent())) {
            for (Path folder : siblings) {
                if (folder.getFileName().toString().startsWith(PREFIX) && isAbandoned(folder, ours)) {
                    delete(folder);
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            // A folder that cannot be listed can still be used.
        }
    }

    private static boolean isAbandoned(Path folder, Path ours) {
        try {
            Instant settled = Files.getLastModifiedTime(folder, LinkOption.NOFOLLOW_LINKS).toInstant().plus(GRACE);
            if (settled.isAfter(Instant.now()) || !Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
                    || !Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(ours))) {
                return false;
            }
            String pid = folder.getFileName().toString().substring(PREFIX.length()).split("-", 2)[0];
            Optional<ProcessHandle> process = ProcessHandle.of(Long.parseLong(pid));
            // A process that is younger than the folder has merely inherited the id.
            return process.isEmpty() || process.get().info().startInstant().orElse(Instant.MIN).isAfter(settled);
        } catch (IOException | NumberFormatException e) {
            return false;
        }
    }

    private static void delete(Path folder) {
        File[] files = folder.toFile().listFiles();
        for (File file : files == null ? new File[0] : files) {
            file.delete();
        }
        folder.toFile().delete();
    }
}
