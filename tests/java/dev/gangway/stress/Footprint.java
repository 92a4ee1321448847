package dev.gangway.stress;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.support.Jdks;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;

/**
 * What the process holds.
 *
 * @param codeKib the JVM's compiled code and class data, which are part of the resident memory
 * @param residentKib after the C library's allocator has given back what is free
 * @param freeKib what it gave back
 */
record Footprint(long threads, long files, long jniReferences, long deviceBytes, long heapKib, long codeKib,
        long residentKib, long freeKib) {
    private static final Pattern REFERENCES = Pattern.compile("JNI global refs: (\\d+), weak refs: (\\d+)");
    /** The JVM starts and ends a few threads, and makes a few references, of its own. */
    private static final int SLACK = 8;

    static Footprint now() throws IOException, JMException {
        System.gc();
        Matcher references = REFERENCES.matcher(Jdks.diagnose("threadPrint", (Object) new String[0]));
        assertTrue(references.find());
        long untrimmed = measureResidentKib();
        Jdks.diagnose("systemTrimNativeHeap");
        long resident = measureResidentKib();
        return new Footprint(new File("/proc/self/task").list().length, new File("/proc/self/fd").list().length,
                Long.parseLong(references.group(1)) + Long.parseLong(references.group(2)),
                Device.list(DeviceType.ALL).stream().mapToLong(Device::allocatedBytes).sum(),
                ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10,
                ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getCommitted() >> 10,
                resident, untrimmed - resident);
    }

    private static long measureResidentKib() throws IOException {
        return Long.parseLong(Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmRSS")).findFirst().orElseThrow().replaceAll("\\D", ""));
    }

    /** Waits for what is released in the background, and fails if the process does not come back to this size. */
    Footprint awaitReturn() throws IOException, JMException, InterruptedException {
        Footprint after = now();
        for (int tries = 0; !covers(after); tries++) {
            assertTrue(tries < 100, "it grew from " + this + " to " + after);
            Thread.sleep(100);
            after = now();
        }
        return after;
    }

    private boolean covers(Footprint after) {
        return after.threads <= threads + SLACK && after.files <= files + SLACK
                && after.jniReferences <= jniReferences + SLACK && after.deviceBytes <= deviceBytes
                && after.heapKib <= heapKib + 2048 && after.residentKib <= residentKib + 32 * 1024;
    }
}
