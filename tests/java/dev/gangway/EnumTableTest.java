package dev.gangway;

import static dev.gangway.support.Checks.afterCollection;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import org.junit.jupiter.api.Test;

/** Rust keeps the names of a user's enum for as long as a class of that shape is loaded. */
class EnumTableTest {
    private static Class<?> loadAfresh() throws Exception {
        URL classes = EnumTableTest.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, null)) {
            // Its simple name needs the outer class, while the loader is open.
            Class<?> type = loader.loadClass(Shape.class.getName());
            type.getSimpleName();
            return type;
        }
    }

    private static boolean isKnown(long handle) {
        try {
            Native.releaseKernel(Native.withEnums(Kernels.SAXPY.open().handle, new long[] {handle}));
            return true;
        } catch (IllegalStateException released) {
            return false;
        }
    }

    @Test
    void theNamesGoWithTheLastClass() throws Exception {
        try (CommandQueue keepsTheReaper = Device.host().newQueue()) {
            Class<?> first = loadAfresh();
            Class<?> second = loadAfresh();
            long handle = Enums.handle(first);
            assertEquals(handle, Enums.handle(second));
            WeakReference<Class<?>> witness = new WeakReference<>(first);
            first = null;
            afterCollection("the first class is unloaded", () -> witness.get() == null);
            Thread.sleep(50);
            assertTrue(isKnown(handle));
            Reference.reachabilityFence(second);
            second = null;
            afterCollection("the names are released", () -> !isKnown(handle));
            keepsTheReaper.finish();
        }
    }

    enum Shape { ROUND, SQUARE }
}
