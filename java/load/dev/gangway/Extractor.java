package dev.gangway;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Copies a native library to a file that the operating system can load. Each copy has a new folder that only its
 * owner can enter, so JVMs and class loaders never share a file, and nobody can swap one.
 */
final class Extractor {
    static final String FOLDER_PROPERTY = "gangway.tmpdir";

    private static final String PREFIX = "gangway-native-";
    /** Spares the folders of JVMs that are starting in other containers, whose process ids mean nothing here. */
    private static final int GRACE_SECONDS = 60;
    private static final int CHUNK_BYTES = 1 << 18;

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
        Path folder = newPrivateFolder(parent.toAbsolutePath());
        sweep(folder);
        Path file = folder.resolve(fileName);
        URLConnection connection = source.openConnection();
        // A cached connection would hold the jar open after its application is undeployed.
        connection.setUseCaches(false);
        try {
            try (InputStream in = connection.getInputStream(); OutputStream out = new FileOutputStream(file.toFile())) {
                byte[] chunk = new byte[CHUNK_BYTES];
                for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
                    out.write(chunk, 0, length);
                }
            }
            if (!file.toFile().setExecutable(true) || !file.toFile().canExecute()) {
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

    /** Making a folder fails if the name is taken, so the name needs none of {@code SecureRandom}'s slow start. */
    private static Path newPrivateFolder(Path parent) throws IOException {
        FileAttribute<?>[] ownerOnly = Platform.NAME.startsWith("windows") ? new FileAttribute<?>[0]
                : new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(Set.of(PosixFilePermission.OWNER_READ,
                        PosixFilePermission.OWNER_WRITE, PosixFilePermission.OWNER_EXECUTE))};
        while (true) {
            try {
                return Files.createDirectory(parent.resolve(PREFIX + processId() + "-" + System.nanoTime()), ownerOnly);
            } catch (FileAlreadyExistsException taken) {
                // The clock gives another name.
            }
        }
    }

    private static String processId() throws IOException {
        Path self = Path.of("/proc/self");
        // ProcessHandle takes many milliseconds to initialize.
        return Files.isSymbolicLink(self) ? Files.readSymbolicLink(self).toString()
                : Long.toString(ProcessHandle.current().pid());
    }

    /** Removes what this user's killed JVMs left beside {@code ours}. */
    private static void sweep(Path ours) {
        String[] siblings = ours.getParent().toFile().list();
        for (String name : siblings == null ? new String[0] : siblings) {
            if (name.startsWith(PREFIX) && !ours.endsWith(name) && isAbandoned(ours.resolveSibling(name), ours)) {
                delete(ours.resolveSibling(name));
            }
        }
    }

    private static boolean isAbandoned(Path folder, Path ours) {
        try {
            Instant settled = Files.getLastModifiedTime(folder).toInstant().plusSeconds(GRACE_SECONDS);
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
