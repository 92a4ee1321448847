package dev.gangway.drivers;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gangway.support.ChildJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Child JVMs in which the system's ICD loader finds only the drivers of a test's choosing. */
final class Drivers {
    private static final Path SYSTEM_VENDORS = Path.of("/etc/OpenCL/vendors");

    private Drivers() { }

    /** Only PoCL, with cold caches in {@code folder}. */
    static ChildJvm pocl(Path folder) {
        return only(folder, List.of(poclLibrary()));
    }

    /** Only the mock, showing these platforms. It runs no kernels, so it starts quickly. */
    static ChildJvm mock(Path folder, String... platforms) {
        // PoCL brings the loader with it.
        poclLibrary();
        return only(folder, List.of(MockDriver.library())).variable("MOCK_CL_PLATFORMS", String.join(";", platforms));
    }

    /** Only the mock, with PoCL to run its kernels. */
    static ChildJvm runningMock(Path folder, String... platforms) {
        return mock(folder, platforms).variable("MOCK_CL_ENGINE", poclLibrary());
    }

    /** The loader, and these libraries as its drivers. */
    static ChildJvm only(Path folder, List<String> libraries) {
        try {
            Path vendors = Files.createTempDirectory(folder, "vendors");
            for (int i = 0; i < libraries.size(); i++) {
                Files.writeString(vendors.resolve(i + ".icd"), libraries.get(i) + "\n");
            }
            return new ChildJvm().variable("OCL_ICD_VENDORS", vendors).variable("OCL_ICD_PLATFORM_SORT", "none")
                    .variable("POCL_DEVICES", Optional.ofNullable(System.getProperty("gangway.test.poclDevice"))
                            .orElse("pthread"))
                    .variable("XDG_CACHE_HOME", folder).variable("POCL_CACHE_DIR", folder.resolve("pocl"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The system's PoCL, or the library that the property {@code gangway.test.pocl} names. */
    static String poclLibrary() {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "The driver tests are for Linux.");
        String chosen = System.getProperty("gangway.test.pocl");
        if (chosen != null) {
            return chosen;
        }
        try (Stream<Path> files = Files.exists(SYSTEM_VENDORS) ? Files.list(SYSTEM_VENDORS) : Stream.empty()) {
            Optional<Path> pocl = files.filter(file -> file.getFileName().toString().contains("pocl")).findFirst();
            return pocl.isPresent() ? Files.readString(pocl.get()).strip() : missing("Install pocl-opencl-icd.");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static <T> T missing(String reason) {
        return "true".equals(System.getenv("CI")) ? fail(reason) : abort(reason);
    }
}
