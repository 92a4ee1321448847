package dev.gangway;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** The default sink. It is a class of its own so that a program that logs nothing loads no logging classes. */
final class SystemLog {
    /** Not set by an initialiser: one that met a full heap would make this class unusable for good. */
    private static volatile Logger known;
    private static boolean jdkDefaults;

    private SystemLog() {
    }

    static void write(LogLevel level, String text) {
        if (known == null) {
            jdkDefaults = usesJdkDefaults();
            known = System.getLogger("dev.gangway");
        }
        Logger logger = known;
        Level[] levels = {Level.ERROR, Level.ERROR, Level.WARNING, Level.INFO, Level.DEBUG, Level.TRACE, Level.TRACE};
        Level mapped = levels[level.ordinal()];
        if (logger.isLoggable(mapped)) {
            // This overload takes the text as it is, never as a format.
            logger.log(mapped, text);
        } else if (jdkDefaults && logger.isLoggable(Level.INFO) && !logger.isLoggable(Level.DEBUG)) {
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
