package dev.gangway.enums;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Looks for leaked JNI references in a JVM of its own, where nothing else makes any and each warning is ours. */
class ReferencesTest {
    private static final int MANY = 100_000;

    @TempDir
    private Path folder;

    @Test
    void nothingLeaks() throws Exception {
        runChild(System.getProperty("java.home"));
    }

    @Test
    void nothingLeaksAndTheFieldsAreRightOnJdk25() throws Exception {
        String home = System.getProperty("gangway.test.jdk25");
        assumeTrue(home != null || "true".equals(System.getenv("CI")), "no JDK 25");
        assertNotNull(home, "no JDK 25");
        runChild(home);
    }

    private void runChild(String javaHome) throws Exception {
        Path output = folder.resolve("output");
        Process child = new ProcessBuilder(Path.of(javaHome, "bin", "java").toString(), "-Xcheck:jni",
                "-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED",
                "-Dgangway.test.fixtures=" + System.getProperty("gangway.test.fixtures"),
                "-cp", System.getProperty("java.class.path"), ReferencesTest.class.getName())
                .redirectErrorStream(true).redirectOutput(output.toFile()).start();
        try {
            assertTrue(child.waitFor(3, TimeUnit.MINUTES), "the child JVM hangs");
        } finally {
            child.destroyForcibly();
        }
        assertEquals("done", Files.readString(output).replaceAll("(?m)^Picked up .*", "").strip());
    }

    public static void main(String[] args) throws JMException {
        assertEquals("(true, true)", Via.JNI_21.call("Color strict uses_fields", Color.class, null));
        // Since JDK 21 an Enum has a second int field. Taken for the ordinal, it must fail the check at binding.
        assertEquals("(false, true)", Via.JNI_21.call("Color hash_as_ordinal uses_fields", Color.class, null));
        assertEquals("Red", Via.JNI_21.call("Color hash_as_ordinal read_unchecked", Color.class, Color.RED));
        returnWeakReferences();
        sendMany("Color strict ");
        sendMany("Color no_fields ");
        dropBindings();
        System.out.println("done");
    }

    /** Long enough to be compiled, and with the constants moved by the collector on the way. */
    private static void returnWeakReferences() {
        Color[] inRustOrder = {Color.RED, Color.DARK_GREEN, Color.BLUE, null};
        for (int i = 0; i < 2000; i++) {
            assertSame(inRustOrder[i % 4], Natives.returned(i % 4));
            if (i == 1000) {
                System.gc();
            }
        }
    }

    /** Under -Xcheck:jni the JVM warns when a call holds more than a few dozen local references. */
    private static void sendMany(String prefix) {
        Color[] colors = new Color[MANY];
        Arrays.fill(colors, Color.RED);
        String reds = "[" + "Red, ".repeat(MANY - 1) + "Red]";
        assertEquals(reds, Via.JNI_21.call(prefix + "read_array", Color.class, colors));
        Object[] objects = Arrays.copyOf(colors, MANY, Object[].class);
        assertEquals(reds, Via.JNI_22.call(prefix + "read_array", Color.class, objects));
        assertEquals("[Red]", Via.JNI_21.call(prefix + "read_set", Color.class, new CrossingTest.ArraySet(objects)));
        assertEquals("[Red]", Via.JNI_21.call(prefix + "read_set", Color.class, EnumSet.of(Color.RED)));
        assertArrayEquals(colors,
                (Color[]) Via.JNI_21.call(prefix + "new_array" + " Red".repeat(MANY), Color.class, null));
    }

    private static void dropBindings() throws JMException {
        Class<?> wide = Generated.color(
                IntStream.range(0, 130).mapToObj(i -> "C" + i).collect(Collectors.joining(", ")));
        int before = globalReferences();
        Via.JNI_21.call("Wide130 strict uses_fields", wide, null);
        Via.JNI_21.failure(IllegalStateException.class, "Color strict uses_fields", wide, null);
        assertEquals(before, globalReferences());

        Via.JNI_21.call("Wide130 drop_detached", wide, null);
        assertTrue(globalReferences() > before + 130, "a thread outside the JVM cannot delete references");
        Via.JNI_21.call("Color strict uses_fields", Color.class, null);
        assertEquals(before, globalReferences());
    }

    private static int globalReferences() throws JMException {
        Object dump = ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
                new Object[] {new String[0]}, new String[] {String[].class.getName()});
        Matcher counts = Pattern.compile("JNI global refs: (\\d+), weak refs: (\\d+)").matcher((String) dump);
        assertTrue(counts.find());
        return Integer.parseInt(counts.group(1)) + Integer.parseInt(counts.group(2));
    }
}
