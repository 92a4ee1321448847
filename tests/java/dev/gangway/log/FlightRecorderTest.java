package dev.gangway.log;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.pool.Pools;
import dev.gangway.support.TestDevices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FlightRecorderTest {
    @ParameterizedTest
    @ValueSource(strings = {"host", "opencl"})
    void transfersAndLaunchesAreEventsWhileARecordingRuns(String backEnd, @TempDir Path folder) throws Exception {
        Device device = Pools.device(backEnd);
        try (CommandQueue queue = device.newProfilingQueue()) {
            queue.launch(Kernels.SAXPY, Range.of(7), 2f, new float[7], new float[7]);
            List<RecordedEvent> events = record(folder, () -> {
                queue.launch(Kernels.SAXPY, Range.of(100), 2f, Var.of(new float[100]).copyIn(), new float[100]);
                queue.finish();
            });
            RecordedEvent launch = only(events, "Launch").get(0);
            assertEquals(1, only(events, "Launch").size());
            assertEquals(List.of("saxpy", device.name(), 100L),
                    List.of(launch.getString("kernel"), launch.getString("device"), launch.getLong("indices")));
            assertTrue(launch.getDuration("time").toNanos() > 0);
            assertEquals(Map.of(true, 800L, false, 400L), only(events, "Transfer").stream().collect(
                    Collectors.toMap(each -> each.getBoolean("toDevice"), each -> each.getLong("bytes"), Long::sum)));
        }
    }

    @Test
    void aBuildIsAnEventEvenWithoutAQueue(@TempDir Path folder) throws Exception {
        Device device = TestDevices.requireOpenCl();
        Kernel kernel = Kernel.openCl("__kernel void recorded(__global int* a) { a[0] = 1; }", "recorded");
        RecordedEvent build = only(record(folder, () -> kernel.prepare(device)), "Build").get(0);
        assertEquals("recorded", build.getString("kernel"));
        assertFalse(build.getBoolean("variant"));
        assertTrue(build.getDuration("time").toNanos() > 0);
    }

    private static List<RecordedEvent> record(Path folder, Runnable work) throws IOException {
        Path file = folder.resolve("recording.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            work.run();
            recording.stop();
            recording.dump(file);
        }
        return RecordingFile.readAllEvents(file);
    }

    private static List<RecordedEvent> only(List<RecordedEvent> events, String name) {
        return events.stream().filter(event -> event.getEventType().getName().equals("dev.gangway." + name)).toList();
    }
}
