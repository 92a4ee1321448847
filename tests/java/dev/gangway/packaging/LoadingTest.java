package dev.gangway.packaging;

import static dev.gangway.packaging.Dist.JAR;
import static dev.gangway.packaging.Dist.LIBRARY;
import static dev.gangway.packaging.Dist.NATIVE_ACCESS;
import static dev.gangway.packaging.Dist.PROGRAMS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static sample.Application.ANSWER;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Each way in which the library is found or is not: the right result, or an error with the cause and the cure. */
@Tag("packaging")
@EnabledOnOs(OS.LINUX)
class LoadingTest {
    private static final Path THIS_JDK = Path.of(System.getProperty("java.home"));
    private static final String ON_LIBRARY_PATH = "-Djava.library.path=" + LIBRARY.getParent();
    private static final String ERROR = "java.lang.UnsatisfiedLinkError";

    @TempDir
    Path temp;

    @Test
    void theApplicationMayLoadTheLibraryItself() throws IOException {
        Path other = Files.copy(LIBRARY, temp.resolve(LIBRARY.getFileName()));
        Run run = Run.java(ON_LIBRARY_PATH, "-Dgangway.library=" + other, scenario(JAR, "loadLibrary"));
        assertEquals(LIBRARY.toRealPath().toString(), onlyMapping(run));
    }

    @Test
    void thePropertyNamesAFileOrFolderAndComesFirst() throws IOException {
        Path file = Files.copy(LIBRARY, temp.resolve(LIBRARY.getFileName())).toRealPath();
        for (Path value : List.of(file, temp, Path.of("").toAbsolutePath().relativize(file))) {
            Run run = Run.java(ON_LIBRARY_PATH, "-Dgangway.library=" + value, scenario(JAR, "plain"));
            assertEquals(file.toString(), onlyMapping(run));
        }
    }

    @Test
    void theLibraryPathComesBeforeTheJar() throws IOException {
        assertEquals(LIBRARY.toRealPath().toString(), onlyMapping(Run.java(ON_LIBRARY_PATH, scenario(JAR, "plain"))));
    }

    @Test
    void aPropertyThatNamesNoLibraryIsPassedOverWithAWarning() throws IOException {
        Path text = Files.writeString(temp.resolve("notes.txt"), "no library");
        for (Path value : List.of(temp.resolve("absent.so"), text, THIS_JDK.resolve("lib/libzip.so"))) {
            Run.java("-Dgangway.library=" + value, scenario(JAR, "plain")).succeeds().says(ANSWER, "WARNING", value);
        }
    }

    @Test
    void manyJvmsAndThreadsExtractAtOnceAndLeaveNothing() throws IOException {
        List<CompletableFuture<Run>> runs = Stream.generate(() -> CompletableFuture.supplyAsync(
                () -> Run.java("-Djava.io.tmpdir=" + temp, scenario(JAR, "threads")), task -> new Thread(task).start()))
                .limit(8).toList();
        for (CompletableFuture<Run> run : runs) {
            String mapping = onlyMapping(run.join());
            assertTrue(mapping.startsWith(temp.toRealPath().toString()) && mapping.endsWith("(deleted)"), mapping);
        }
        assertEquals(Set.of(), contents(temp));
    }

    @Test
    void whatKilledJvmsLeftIsSweptUpAndNothingElse() throws IOException {
        FileTime old = FileTime.from(Instant.now().minus(Duration.ofDays(3650)));
        String unusedPid = "gangway-native-99999999-";
        leftover(unusedPid + "dead", old);
        leftover("gangway-native-" + ProcessHandle.current().pid() + "-reused", old);
        Path precious = leftover("precious", old);
        Set<Path> kept = Set.of(precious, leftover(unusedPid + "starting", FileTime.from(Instant.now())),
                leftover("gangway-native-notes", old),
                Files.createSymbolicLink(temp.resolve(unusedPid + "link"), precious));
        Run.java("-Djava.io.tmpdir=" + temp, scenario(JAR, "plain")).succeeds();
        assertEquals(kept, contents(temp));
        assertEquals(1, contents(precious).size());
    }

    @Test
    void aReadOnlyTempFolderGivesWayToTheCacheFolder() throws IOException {
        triesTheCacheFolderThenExplains("ro", "Read-only file system");
    }

    @Test
    void aNoexecTempFolderGivesWayToTheCacheFolder() throws IOException {
        triesTheCacheFolderThenExplains("noexec", "does not allow execution");
    }

    @Test
    void anUnknownPlatformIsToldHowToBuild() {
        Run.java(scenario(JAR, "arch", "vax")).fails()
                .says(ERROR, "no library for linux-vax", "cargo build", "-Dgangway.library", "java.library.path");
    }

    @Test
    void muslIsNotGivenTheGlibcLibrary() throws IOException {
        Path loader = Files.writeString(temp.resolve("ld-musl-x86_64.so.1"), "a stand-in");
        Map<String, byte[]> entries = Dist.entries(JAR);
        entries.keySet().removeIf(name -> name.startsWith("META-INF/native/linux-musl-"));
        Run.java(scenario(Dist.write(entries, temp.resolve("glibc.jar")), "map", loader)).fails()
                .says(ERROR, "no library for linux-musl-", "cargo build");
    }

    @Test
    void aFailureRepeatsOnEveryUseAndCanBeMended() throws IOException {
        Map<String, byte[]> entries = Dist.entries(JAR);
        entries.keySet().removeIf(name -> name.startsWith("META-INF/native/"));
        Run.java(scenario(Dist.write(entries, temp.resolve("bare.jar")), "retry", LIBRARY)).succeeds().says(ANSWER);
    }

    @Test
    void aLibraryWithOtherOperationsIsRefused() throws Exception {
        Field field = Class.forName("dev.gangway.Native").getDeclaredField("FINGERPRINT");
        field.setAccessible(true);
        String fingerprint = (String) field.get(null);
        Path jar = Dist.write(Dist.replace(Dist.entries(JAR), fingerprint, "00000000"), temp.resolve("stale.jar"));
        Run.java(ON_LIBRARY_PATH, scenario(jar, "plain")).fails()
                .says(ERROR, Dist.VERSION + "+00000000", "is version " + Dist.VERSION + "+" + fingerprint, "Replace");
    }

    @Test
    void aLibraryOfAnotherVersionIsRefused() throws IOException {
        String other = Dist.VERSION.replaceAll("\\d", "9");
        Path jar = Dist.write(Dist.replace(Dist.entries(JAR), Dist.VERSION, other), temp.resolve("other.jar"));
        Run.java(ON_LIBRARY_PATH, scenario(jar, "plain")).fails()
                .says(ERROR, "classes are version " + other, LIBRARY, "is version " + Dist.VERSION, "Replace");
        Run.java(ON_LIBRARY_PATH, scenario(jar, "loadLibrary")).fails().says(ERROR, "the application", other);
    }

    @Test
    void aRelocatedPackageIsToldToStayPut() throws IOException {
        Map<String, byte[]> shaded = Dist.replace(
                Dist.replace(Dist.withApplication(), "dev/gangway", "our/shadows"), "dev.gangway", "our.shadows");
        Run.java("-cp", Dist.write(shaded, temp.resolve("shaded.jar")), "sample.Application").fails()
                .says(ERROR, "our.shadows.Loader", "Exclude dev.gangway from relocation");
    }

    @Test
    void jdk25IsSilentWithTheFlagAndNamesItWhenAccessIsDenied() {
        String jdk = System.getProperty("gangway.test.jdk25");
        Dist.require(jdk != null, "JDK 25 (set JDK25_HOME)");
        List<Object> java = Run.javaCommand(Path.of(jdk));
        List<Object> classPath = List.of("-cp", Dist.path(JAR, PROGRAMS), "sample.Application");
        List<Object> modulePath = List.of("-p", JAR, "--add-modules", "dev.gangway", "-cp", PROGRAMS,
                "sample.Application");
        Map.of(NATIVE_ACCESS, classPath, "--enable-native-access=dev.gangway", modulePath).forEach((flag, program) -> {
            assertEquals(new Run(0, ANSWER + "\n", ""), Run.of(Map.of(), java, flag, program));
            Run.of(Map.of(), java, "--illegal-native-access=deny", program).fails().says(ERROR, flag);
        });
        assertEquals("", Run.of(Map.of(), java, "-jar", JAR).succeeds().err());
    }

    @Test
    void javaBaseIsTheOnlyModuleNeeded() {
        Run.java("--limit-modules", "java.base", scenario(JAR, "plain")).succeeds().says(ANSWER);
    }

    /** The mount lives in a namespace of the child's own, so it needs no privilege and ends with the child. */
    private void triesTheCacheFolderThenExplains(String mountOption, String reason) throws IOException {
        Path mounted = Files.createDirectory(temp.resolve("mounted"));
        Path home = Files.createDirectory(temp.resolve("home"));
        List<Object> mount = List.of("sh", "-c", "exec unshare -rm \"$@\"", "sh",
                "sh", "-c", "mount -t tmpfs -o " + mountOption + " none \"$0\" && exec \"$@\"", mounted);
        Dist.require(Run.of(Map.of(), mount, "true").status() == 0, "mount namespaces (unshare -rm)");
        List<Object> java = List.of(mount, Run.javaCommand(THIS_JDK), "-Djava.io.tmpdir=" + mounted);

        String mapping = onlyMapping(Run.of(Map.of(), java, "-Duser.home=" + home, scenario(JAR, "plain")));
        assertTrue(mapping.startsWith(home.toRealPath().resolve(".cache/gangway").toString()), mapping);
        Run.of(Map.of(), java, "-Duser.home=" + mounted, scenario(JAR, "plain")).fails()
                .says(ERROR, mounted, reason, "-Dgangway.tmpdir");
        Run.of(Map.of(), java, "-Duser.home=" + mounted, "-Dgangway.tmpdir=" + home, scenario(JAR, "plain"))
                .succeeds().says(ANSWER);
    }

    private Path leftover(String name, FileTime modified) throws IOException {
        Path folder = Files.createDirectory(temp.resolve(name));
        Files.createFile(folder.resolve("libscore.so"));
        return Files.setLastModifiedTime(folder, modified);
    }

    private static List<Object> scenario(Path jar, Object... arguments) {
        return List.of(NATIVE_ACCESS, "-cp", Dist.path(jar, PROGRAMS), "sample.Scenario", List.of(arguments));
    }

    private static String onlyMapping(Run run) {
        List<String> mappings = run.succeeds().says(ANSWER).out().lines().filter(line -> line.startsWith("mapped "))
                .toList();
        assertEquals(1, mappings.size(), run::toString);
        return mappings.get(0).substring("mapped ".length());
    }

    private static Set<Path> contents(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.collect(Collectors.toSet());
        }
    }
}
