package dev.gangway;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** The default sink. It is a class of its own so that a program that logs nothing loads no logging classes. */
final class SystemLog {
    private static final Logger LOGGER = System.getLogger("dev.gangway");
    private static final boolean JDK_DEFAULTS = usesJdkDefaults();

    private SystemLog() {
    }

    static void write(LogLevel level, String text) {
        Level mapped = switch (level) {
            case LOG_QUIET, LOG_ERROR -> Level.ERROR;
            case LOG_WARNING -> Level.WARNING;
            case LOG_INFO -> Level.INFO;
            case LOG_DEBUG -> Level.DEBUG;
            case LOG_TRACE, LOG_DEBUGTRACE -> Level.TRACE;
        };
        if (LOGGER.isLoggable(mapped)) {
            // This overload takes the text as it is, never as a format.
            LOGGER.log(mapped, text);
        } else if (JDK_DEFAULTS && LOGGER.isLoggable(Level.INFO) && !LOGGER.isLoggable(Level.DEBUG)) {
            // The JDK's defaults stop at INFO, and whoever raised Gangway's level wants to see the rest.
            System.err.println("gangway " + level + ": " + text);
        }
    }

    private static boolean usesJdkDefaults() {
        return System.LoggerFinder.getLoggerFinder().getClass().getClassLoader() == null
                && System.getProperty("java.util.logging.config.file") == null
                && System.getProperty("java.util.logging.config.class") == null
                && System.getProperty("jdk.system.logger.level") == null;
    }
}
