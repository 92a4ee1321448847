package dev.gangway.enums;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** A class loader for enums that a test compiles, which sees nothing of the class path. */
final class Generated extends ClassLoader {
    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
    private static final JavaFileManager FILES = COMPILER.getStandardFileManager(null, null, null);

    private final Map<String, byte[]> classes;

    Generated(Map<String, byte[]> classes) {
        super(ClassLoader.getPlatformClassLoader());
        this.classes = classes;
    }

    /** A class with the name of {@link Color} and these constants, in a new loader. */
    static Class<?> color(String constants) {
        return color(compileColor(constants));
    }

    static Class<?> color(Map<String, byte[]> classes) {
        try {
            return new Generated(classes).loadClass(Color.class.getName());
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    static Enum<?> constant(Class<?> type, String name) {
        return Arrays.stream(type.getEnumConstants()).map(constant -> (Enum<?>) constant)
                .filter(constant -> constant.name().equals(name)).findFirst().orElseThrow();
    }

    static synchronized Map<String, byte[]> compileColor(String constants) {
        Map<String, byte[]> classes = new HashMap<>();
        JavaFileObject source = new SimpleJavaFileObject(URI.create("memory:/Color.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return "package dev.gangway.enums; enum Color { " + constants + " }";
            }
        };
        JavaFileManager files = new ForwardingJavaFileManager<>(FILES) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return output(classes, name);
            }
        };
        assertTrue(COMPILER.getTask(null, files, null, List.of("-proc:none"), null, List.of(source)).call());
        return classes;
    }

    private static JavaFileObject output(Map<String, byte[]> classes, String name) {
        return new SimpleJavaFileObject(URI.create("memory:/" + name), JavaFileObject.Kind.CLASS) {
            @Override
            public OutputStream openOutputStream() {
                return new ByteArrayOutputStream() {
                    @Override
                    public void close() {
                        classes.put(name, toByteArray());
                    }
                };
            }
        };
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = classes.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }
}
