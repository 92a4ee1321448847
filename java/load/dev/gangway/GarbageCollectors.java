package dev.gangway;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.StringJoiner;

/** What the native library asks before it first pins an array. */
final class GarbageCollectors {
    private GarbageCollectors() {
    }

    /** Empty if the JVM does not tell. */
    static String names() {
        StringJoiner names = new StringJoiner(", ");
        try {
            for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
                names.add(collector.getName());
            }
        } catch (LinkageError | RuntimeException unavailable) {
            // The module java.management is optional.
            return "";
        }
        return names.toString();
    }

    static int release() {
        return Runtime.version().feature();
    }
}
