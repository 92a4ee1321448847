package dev.gangway.support;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Path;

/** The JDKs that child JVMs run on. */
public final class Jdks {
    private Jdks() {
    }

    /** The home of JDK 17 or 25, whichever the number asks for. The tests' own JDK stands for 17. */
    public static Path home(int version) {
        String home = System.getProperty(version == 25 ? "gangway.test.jdk25" : "java.home");
        if (home != null) {
            return Path.of(home);
        }
        String reason = "No JDK 25; set JDK25_HOME.";
        return "true".equals(System.getenv("CI")) ? fail(reason) : abort(reason);
    }
}
