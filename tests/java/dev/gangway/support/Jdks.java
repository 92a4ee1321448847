package dev.gangway.support;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/** The JDKs that the tests and their child JVMs run on. */
public final class Jdks {
    private Jdks() {
    }

    /** The home of JDK 17 or 25, whichever the number asks for. The tests' own JDK stands for 17. */
    public static Path home(int version) {
        String home = version == 25 ? System.getProperty("gangway.test.jdk25")
                // An emulated JVM cannot start another directly.
                : System.getProperty("gangway.test.jdk17", System.getProperty("java.home"));
        if (home != null) {
            return Path.of(home);
        }
        String reason = "No JDK 25; set JDK25_HOME.";
        return "true".equals(System.getenv("CI")) ? fail(reason) : abort(reason);
    }

    /** Runs one of {@code jcmd}'s commands in this JVM, and returns what it prints. */
    public static String diagnose(String command, Object... parameters) throws JMException {
        String[] types = Stream.of(parameters).map(each -> each.getClass().getName()).toArray(String[]::new);
        return ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), command, parameters, types).toString();
    }
}
