package dev.gangway;

import java.util.Objects;
import java.util.function.BiConsumer;

/** Loading, the version and the log. */
public final class Gangway {
    private Gangway() {
    }

    /**
     * Loads the native library now. Otherwise first use does.
     *
     * @throws UnsatisfiedLinkError with each place that was tried
     */
    public static void load() {
        NativeLibrary.ensureLoaded();
    }

    /** {@return the version of this jar, which the native library must share} */
    public static String version() {
        return Loader.version();
    }

    /**
     * Sets the last level that is logged. It starts as the property {@code gangway.log} says, or else as LOG_ERROR.
     *
     * @param level the level
     */
    public static void setLogLevel(LogLevel level) {
        NativeLibrary.ensureLoaded();
        Native.setLogLevel(Objects.requireNonNull(level, "level").ordinal());
    }

    /** {@return the last level that is logged} */
    public static LogLevel logLevel() {
        NativeLibrary.ensureLoaded();
        return Native.logLevel();
    }

    /**
     * Sends the records somewhere else than to the {@link System.Logger} named {@code dev.gangway}.
     *
     * @param sink is called on any thread, and may throw or call Gangway; null goes back to the logger
     */
    public static void setLogSink(BiConsumer<LogLevel, String> sink) {
        Log.setSink(sink);
    }
}
