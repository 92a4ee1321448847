package dev.gangway.enums;

import java.nio.file.Path;

/** The native methods of tests/fixtures/enums, where commands.rs lists the commands. */
public final class Natives {
    static {
        // A copy of this class in another loader needs a file of its own.
        boolean copy = Natives.class.getClassLoader() != ClassLoader.getSystemClassLoader()
                && System.getProperty("gangway.test.enums.copy") != null;
        System.load(copy ? System.getProperty("gangway.test.enums.copy") : library().toString());
    }

    private Natives() {
    }

    static Path library() {
        return Path.of(System.getProperty("gangway.test.fixtures"), System.mapLibraryName("enums_fixture"));
    }

    public static native Object jni21(String command, Object type, Object argument);

    static native Color returned(int rustOrdinal);

    static native Object jni22(String command, Object type, Object argument);

    static native Object jni22Unowned(String command, Object type, Object argument);
}
