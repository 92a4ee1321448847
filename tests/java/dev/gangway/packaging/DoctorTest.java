package dev.gangway.packaging;

import static dev.gangway.packaging.Dist.JAR;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("packaging")
class DoctorTest {
    private static final List<Object> JAVA = Run.javaCommand(Path.of(System.getProperty("java.home")));
    /** Spares the drivers' start. */
    private static final Map<String, String> NO_DRIVERS = Map.of("OCL_ICD_VENDORS", "none.icd");

    @TempDir
    Path temp;

    @Test
    void printsVersionsTheLibraryAndEveryDevice() {
        Run run = Run.java("-p", JAR, "--enable-native-access=dev.gangway", "-m", "dev.gangway").succeeds()
                .says(Dist.VERSION, Runtime.version(), "META-INF/native/", "Vector level:");
        Device.list(DeviceType.ALL).forEach(device -> run.says(device.name() + ": ok"));
    }

    @Test
    void jsonListsTheDevicesByRank() {
        JsonObject report = parse(Run.java("-Dgangway.library=" + Dist.LIBRARY, "-jar", JAR, "--json").succeeds());
        assertTrue(report.get("ok").getAsBoolean());
        assertEquals(Dist.VERSION, report.get("version").getAsString());
        assertEquals(System.getProperty("gangway.test.licence"), report.get("licence").getAsString());
        assertTrue(report.get("library").getAsString().startsWith(Dist.LIBRARY.toString()));
        List<Device> expected = Device.list(DeviceType.ALL);
        JsonArray devices = report.getAsJsonArray("devices");
        assertEquals(expected.size(), devices.size());
        for (int i = 0; i < devices.size(); i++) {
            JsonObject device = devices.get(i).getAsJsonObject();
            assertEquals(i + 1, device.get("rank").getAsInt());
            assertEquals(expected.get(i).name(), device.get("name").getAsString());
            assertTrue(device.get("ok").getAsBoolean());
        }
    }

    @Test
    void aDeviceThatFailsItsKernelFailsTheDoctor() {
        Dist.require(Device.selector().named("pthread").list().size() + Device.selector().named("pocl").list().size()
                > 0, "PoCL");
        Map<String, String> brokenCompiler = Map.of("POCL_EXTRA_BUILD_FLAGS", "-no-such-option");
        JsonObject report = parse(Run.of(brokenCompiler, JAVA, "-jar", JAR, "--json").fails());
        assertFalse(report.get("ok").getAsBoolean());
        List<JsonObject> devices = report.getAsJsonArray("devices").asList().stream().map(JsonObject.class::cast)
                .toList();
        assertTrue(devices.stream().anyMatch(device -> device.has("error")), report::toString);
        assertTrue(devices.stream().anyMatch(device -> device.get("ok").getAsBoolean()), report::toString);
    }

    @Test
    void aLibraryThatCannotBeLoadedIsReportedAsJsonToo() throws IOException {
        Path notAFolder = Files.createFile(temp.resolve("a \"quoted\" \\ name\t"));
        JsonObject report = parse(Run.java("-Dgangway.tmpdir=" + notAFolder, "-jar", JAR, "--json").fails());
        assertFalse(report.get("ok").getAsBoolean());
        assertTrue(report.get("error").getAsString().contains(notAFolder.toString()), report::toString);
    }

    @Test
    void saysWhetherArraysArePinnedAndWhy() {
        assertPinning(false, "the serial collector", "-XX:+UseSerialGC");
        assertPinning(false, "the parallel collector", "-XX:+UseParallelGC");
        assertPinning(false, "ZGC", "-XX:+UseZGC");
        assertPinning(Runtime.version().feature() >= 22, "G1", "-XX:+UseG1GC");
        assertPinning(false, "unknown", "--limit-modules=java.base");
        assertPinning(true, "is always", "-Dgangway.pinning=always");
        assertPinning(false, "is never", "-Dgangway.pinning=never");
        assertPinning(false, "-Xcheck:jni", "-Dgangway.pinning=always", "-Xcheck:jni");
        Run.of(NO_DRIVERS, JAVA, "-XX:+UseSerialGC", "-Dgangway.pinning=yes", "-jar", JAR).succeeds()
                .says("Arrays:       copied, never pinned, because the serial", "\"yes\" is not auto, always or never");
    }

    private static void assertPinning(boolean pins, String reason, String... options) {
        JsonObject report = parse(
                Run.of(NO_DRIVERS, JAVA, "-XX:-UseSerialGC", List.of(options), "-jar", JAR, "--json").succeeds());
        assertEquals(pins, report.get("pinning").getAsBoolean(), report::toString);
        assertTrue(report.get("pinningReason").getAsString().contains(reason), report::toString);
    }

    @Test
    void anUnknownOptionGetsTheUsage() {
        Run.java("-jar", JAR, "--xml").fails().says("Usage");
    }

    private static JsonObject parse(Run run) {
        return new GsonBuilder().setStrictness(Strictness.STRICT).create().fromJson(run.out(), JsonObject.class);
    }
}
