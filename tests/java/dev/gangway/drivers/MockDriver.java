package dev.gangway.drivers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** Controls the driver of tests/fixtures/mock-driver, from inside the JVM that uses it. */
final class MockDriver {
    static final int OUT_OF_RESOURCES = -5;

    private static boolean loaded;

    /** How a call fails. The order is that of the driver's own enum. */
    enum Manner {
        /** The call returns an error. */
        ONCE,
        /** So does every later call of any function, as when a device is lost. */
        FOR_GOOD,
        /** The call succeeds, and the command that it enqueued fails. */
        LATE
    }

    private MockDriver() { }

    static String library() {
        return Path.of(System.getProperty("gangway.test.fixtures"), System.mapLibraryName("mock_driver")).toString();
    }

    /** Makes that function's {@code nth} call from now fail with {@code CL_OUT_OF_RESOURCES}. */
    static void fail(String function, int nth, Manner manner) {
        fail(function, nth, manner, OUT_OF_RESOURCES);
    }

    static void fail(String function, int nth, Manner manner, int code) {
        ask("fail " + function + " " + nth + " " + code + " " + manner.ordinal());
    }

    /** Ends the failure, and says whether its call was reached. */
    static boolean heal() {
        return Boolean.parseBoolean(ask("heal"));
    }

    /** Keeps the calls of a function from starting, until {@link #proceed}. */
    static void hold(String function) {
        ask("hold " + function);
    }

    static int heldCalls() {
        return Integer.parseInt(ask("held"));
    }

    static void proceed() {
        ask("proceed");
    }

    /** Tells this to the callback of the latest context. */
    static void remark(String text) {
        ask("remark " + text);
    }

    /** The calls of each of the mock's functions since this was last asked. */
    static Map<String, Integer> takeCalls() {
        return counts("calls");
    }

    /** Likewise, those that were made to return an error. */
    static Map<String, Integer> takeFailures() {
        return counts("failures");
    }

    /** How many contexts, queues, buffers, programs, kernels and events have not been released. */
    static Map<String, Integer> objects() {
        return counts("objects");
    }

    /** Has the process go on for a moment after the libraries that it loads from now on have been torn down. */
    static void lingerAtExit() {
        ask("linger");
    }

    static void assertNoViolations() {
        assertEquals("", ask("violations"), "Rules of the specification were broken");
    }

    private static Map<String, Integer> counts(String command) {
        Map<String, Integer> counts = new TreeMap<>();
        for (String pair : ask(command).split(" ")) {
            counts.put(pair.split("=")[0], Integer.valueOf(pair.split("=")[1]));
        }
        return counts;
    }

    @SuppressWarnings("restricted")
    private static synchronized String ask(String command) {
        if (!loaded) {
            System.load(library());
            loaded = true;
        }
        return control(command);
    }

    private static native String control(String command);
}
