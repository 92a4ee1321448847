package dev.gangway;

import static dev.gangway.support.Checks.afterCollection;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.support.ChildJvm;
import dev.gangway.support.Jdks;
import dev.gangway.support.TestDevices;
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import sample.Application;

/** How the library's life ends, which each operating system does in its own way. */
class ResidenceTest {
    /** Several times what the JVM takes to unload a library whose class loader it has collected. */
    private static final int COLLECTIONS = 10;

    @Test
    void theCodeOutlivesItsClassLoader() {
        new ChildJvm().passes(() -> {
            WeakReference<ClassLoader> application = runAndUndeploy();
            afterCollection("the application is gone", () -> application.refersTo(null));
            for (int i = 0; i < COLLECTIONS; i++) {
                System.gc();
                Thread.sleep(50);
            }
            assertTrue(Jdks.diagnose("vmDynlibs").contains(System.mapLibraryName("gangway")), "It was unloaded");
        });
    }

    @Test
    void theProcessEndsWithOpenClWorkInFlight() {
        TestDevices.requireOpenCl();
        new ChildJvm().run(() -> {
            CommandQueue queue = TestDevices.requireOpenCl().newQueue();
            DeviceBuffer values = queue.device().allocate(float.class, 1 << 20);
            queue.launch(Kernel.openCl("kernel void wave(global float* x) { x[get_global_id(0)] = cos(*x); }", "wave"),
                    Range.of(1 << 20), values);
            queue.flush();
            System.exit(7);
        }).exitsWith(7);
    }

    private static WeakReference<ClassLoader> runAndUndeploy() throws Exception {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            path.add(new File(entry).toURI().toURL());
        }
        try (var loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Object application = loader.loadClass(Application.class.getName()).getConstructor().newInstance();
            assertEquals(Application.ANSWER, ((Callable<?>) application).call());
            return new WeakReference<>(loader);
        }
    }
}
