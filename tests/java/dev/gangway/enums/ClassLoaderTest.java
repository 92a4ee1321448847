package dev.gangway.enums;

import static dev.gangway.enums.Generated.constant;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Classes that share a name, come and go, or are first used by many threads at once. */
@Timeout(120)
class ClassLoaderTest {
    private static final Via VIA = Via.JNI_21;
    private static final Map<String, byte[]> REORDERED = Generated.compileColor("DARK_GREEN { }, BLUE, RED");

    @ParameterizedTest
    @EnumSource
    void twoClassesOfOneNameAreNotConfused(Via via) {
        Class<?> twin = Generated.color(REORDERED);
        assertSame(Color.RED, via.call("Color to_java Red", null, null));
        for (int round = 0; round < 2; round++) {
            for (Class<?> type : List.of(twin, Color.class)) {
                for (String read : List.of("Color from_java", "Color cache read", "Color lenient_cache read")) {
                    assertEquals("DarkGreen", via.call(read, null, constant(type, "DARK_GREEN")));
                    assertEquals("Red", via.call(read, null, constant(type, "RED")));
                }
                assertSame(constant(type, "BLUE"), via.call("Color lenient_cache constant Blue", type, null));
            }
        }
        assertSame(Color.RED, via.call("Color to_java Red", null, null));
        assertEquals("true", via.call("Color strict is_for", twin, twin));
        assertEquals("false", via.call("Color strict is_for", twin, Color.class));
        assertEquals("expected a dev.gangway.enums.Color, but got one from another class loader",
                via.failure(IllegalArgumentException.class, "Color strict read", twin, Color.RED));
    }

    @Test
    void bindingsLetALoaderGoAndSurviveIt() throws InterruptedException {
        awaitCollection(bindEveryWay());
        for (String operation : List.of("constant Red", "new_array Red", "new_set Red")) {
            assertEquals("dev.gangway.enums.Color has been unloaded since it was bound; bind the new class",
                    VIA.failure(IllegalStateException.class, "Color kept " + operation, null, null));
        }
        VIA.failure(IllegalArgumentException.class, "Color kept read", null, Color.RED);
        VIA.failure(IllegalArgumentException.class, "Color kept read_array", null, Color.values());
        assertEquals("Red", VIA.call("Color cache read", null, Color.RED));
    }

    @Test
    void theCacheForgetsUnloadedClasses() throws InterruptedException {
        for (int i = 0; i < 20; i++) {
            bindEveryWay();
        }
        awaitCollection(bindEveryWay());
        bindEveryWay();
        assertTrue(cacheSize() < 5, () -> cacheSize() + " bindings");
    }

    @Test
    void manyThreadsMakeOneBinding() throws Exception {
        int threads = 8;
        List<Class<?>> loaded = new ArrayList<>();
        ExecutorService executor = Executors.newFixedThreadPool(threads);
        try {
            for (int round = 0; round < 30; round++) {
                Class<?> type = Generated.color(REORDERED);
                loaded.add(type);
                CyclicBarrier start = new CyclicBarrier(threads);
                Callable<Object> firstUse = () -> {
                    Object blue = constant(type, "BLUE");
                    start.await();
                    return VIA.call("Color cache read", null, blue) + " " + VIA.call("Color from_java", null, blue);
                };
                int before = cacheSize();
                for (Future<Object> result : executor.invokeAll(Collections.nCopies(threads, firstUse))) {
                    assertEquals("Blue Blue", result.get());
                }
                assertTrue(cacheSize() <= before + 1);
            }
            assertTrue(cacheSize() >= loaded.size());
        } finally {
            executor.shutdownNow();
        }
    }

    @Test
    void aLibraryThatOutlivesItsLoaderBindsTheNewClass(@TempDir Path folder) throws Exception {
        Path copy = Files.copy(Natives.library(), folder.resolve(Natives.library().getFileName()));
        System.setProperty("gangway.test.enums.copy", copy.toString());
        try {
            awaitCollection(deploy("RED, DARK_GREEN, BLUE", "bind_all good"));
            awaitCollection(deploy("BLUE, RED, DARK_GREEN", "bind_all good"));
            awaitCollection(deploy("DARK_GREEN, BLUE, RED", "Color to_java Red"));
        } finally {
            System.clearProperty("gangway.test.enums.copy");
        }
    }

    /** Loads the library as an application server would, with the application's own {@code Color}. */
    private static WeakReference<ClassLoader> deploy(String constants, String firstCommand) throws Exception {
        Map<String, byte[]> classes = Generated.compileColor(constants);
        try (InputStream in = Natives.class.getResourceAsStream("Natives.class")) {
            classes.put(Natives.class.getName(), in.readAllBytes());
        }
        Class<?> natives = null;
        while (natives == null) {
            try {
                natives = Class.forName(Natives.class.getName(), true, new Generated(classes));
            } catch (UnsatisfiedLinkError e) {
                // The JVM lets go of the library a little after it has collected the previous loader.
                assertTrue(e.getMessage().contains("already loaded"), e.getMessage());
                System.gc();
                Thread.sleep(20);
            }
        }
        Class<?> color = natives.getClassLoader().loadClass(Color.class.getName());
        Method call = natives.getMethod("jni21", String.class, Object.class, Object.class);
        call.invoke(null, firstCommand, null, null);
        assertEquals("Blue", call.invoke(null, "Color declared read_unchecked", null, constant(color, "BLUE")));
        assertInstanceOf(color, call.invoke(null, "Color to_java Blue", null, null));
        return new WeakReference<>(natives.getClassLoader());
    }

    private static WeakReference<ClassLoader> bindEveryWay() {
        Class<?> type = Generated.color(REORDERED);
        VIA.call("Color keep", type, null);
        for (String read : List.of("Color kept read", "Color from_java", "Color cache read")) {
            assertEquals("Red", VIA.call(read, null, constant(type, "RED")));
        }
        assertEquals("[Red]", VIA.call("Color kept read_set", null, VIA.call("Color kept new_set Red", null, null)));
        return new WeakReference<>(type.getClassLoader());
    }

    private static int cacheSize() {
        return Integer.parseInt((String) VIA.call("Color cache size", null, null));
    }

    private static void awaitCollection(WeakReference<ClassLoader> loader) throws InterruptedException {
        for (int attempt = 0; attempt < 20 && !loader.refersTo(null); attempt++) {
            System.gc();
            Thread.sleep(10);
        }
        assertTrue(loader.refersTo(null), "the class loader is still reachable");
    }
}
