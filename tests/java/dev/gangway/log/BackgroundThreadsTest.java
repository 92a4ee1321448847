package dev.gangway.log;

import static dev.gangway.support.Checks.afterCollection;
import static dev.gangway.support.Checks.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.QueuePool;
import dev.gangway.pool.Pools;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.FullHeap;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** The log's thread and the reaper run for as long as they are needed, whatever is thrown at them, and no longer. */
class BackgroundThreadsTest {
    private static final List<String> BOTH = List.of("gangway-log", "gangway-reaper");

    private static List<String> running() {
        return Thread.getAllStackTraces().keySet().stream().map(Thread::getName).filter(BOTH::contains).sorted()
                .toList();
    }

    @Test
    void theyOutliveAFullHeapAndReleaseWhatWasDroppedInIt() {
        FullHeap.child().passes(() -> {
            FullHeap heap = new FullHeap(1200);
            AtomicReference<QueuePool> dropped = new AtomicReference<>(Pools.onHost(1).build());
            Thread worker = dropped.get().submit(queue -> Thread.currentThread()).join();
            try (CommandQueue queue = Device.host().newQueue()) {
                dropped.set(dropped.get());
                heap.fill();
                dropped.set(null);
                heap.fill();
                heap.awaitEmptied();
                assertEquals(BOTH, running());
                afterCollection("the dropped pool has ended", () -> !worker.isAlive());
                queue.finish();
            }
        }).neverSays("OutOfMemoryError");
    }

    @Test
    void theyOutliveTheClosingOfTheirJar() {
        new ChildJvm().passes(() -> {
            try (ClosingLoader loader = new ClosingLoader()) {
                Class<?> device = loader.loadClass(Device.class.getName());
                Object host = device.getMethod("host").invoke(null);
                Object kept = device.getMethod("allocate", Class.class, long.class).invoke(host, int.class, 1);
                device.getMethod("newQueue").invoke(host);
                loader.closed = true;
                for (int i = 0; i < 5; i++) {
                    System.gc();
                    Thread.sleep(100);
                }
                assertEquals(BOTH, running());
                ((AutoCloseable) kept).close();
                // Only once the reaper has released the dropped queue.
                eventually("both have ended", () -> running().isEmpty());
            }
        }).neverSays("Exception");
    }

    /** Once closed, it fails as a server's class loader does. */
    private static final class ClosingLoader extends URLClassLoader {
        volatile boolean closed;

        ClosingLoader() throws MalformedURLException {
            super(new URL[0], getPlatformClassLoader());
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
                addURL(new File(entry).toURI().toURL());
            }
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (closed) {
                throw new IllegalStateException("zip file closed");
            }
            return super.findClass(name);
        }
    }
}
