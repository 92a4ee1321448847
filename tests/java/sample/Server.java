package sample;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.concurrent.Callable;

/** An application server in small: it has no Gangway itself, and gives each application a class loader. */
public final class Server {
    private static final int COLLECTION_ATTEMPTS = 300;

    private Server() {
    }

    public static void main(String[] args) throws Exception {
        URL jar = Path.of(args[1]).toUri().toURL();
        switch (args[0]) {
            case "together" -> {
                ClassLoader first = deploy(jar);
                ClassLoader second = deploy(jar);
                for (ClassLoader application : new ClassLoader[] {first, second, first}) {
                    call(application);
                }
            }
            case "redeploy" -> {
                for (int round = 0; round < 3; round++) {
                    awaitCollection(runAndUndeploy(jar));
                }
            }
            case "nested" -> call(new NestedLoader(deploy(jar)));
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    private static URLClassLoader deploy(URL jar) {
        return new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader());
    }

    private static void call(ClassLoader application) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        thread.setContextClassLoader(application);
        try {
            Object instance = application.loadClass("sample.Application").getConstructor().newInstance();
            System.out.println(((Callable<?>) instance).call());
        } finally {
            thread.setContextClassLoader(own);
        }
    }

    private static WeakReference<ClassLoader> runAndUndeploy(URL jar) throws Exception {
        try (URLClassLoader application = deploy(jar)) {
            call(application);
            return new WeakReference<>(application);
        }
    }

    private static void awaitCollection(WeakReference<ClassLoader> application) throws InterruptedException {
        for (int attempt = 0; !application.refersTo(null); attempt++) {
            if (attempt == COLLECTION_ATTEMPTS) {
                throw new AssertionError("Never collected. Threads: " + Thread.getAllStackTraces().keySet());
            }
            System.gc();
            Thread.sleep(100);
        }
        // The JVM unloads the library a little later, on a thread of its own.
        System.gc();
        Thread.sleep(100);
    }

    /** Serves what lies below a prefix inside another jar, as the launchers of fat jars do. */
    private static final class NestedLoader extends ClassLoader {
        private final ClassLoader outer;

        NestedLoader(ClassLoader outer) {
            super(getPlatformClassLoader());
            this.outer = outer;
        }

        @Override
        protected URL findResource(String name) {
            return outer.getResource("nested/" + name);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                if (in == null) {
                    throw new ClassNotFoundException(name);
                }
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
