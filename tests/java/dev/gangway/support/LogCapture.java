package dev.gangway.support;

import dev.gangway.Gangway;
import dev.gangway.LogLevel;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Collects Gangway's records until it is closed, which restores the level and the default sink. */
public final class LogCapture implements AutoCloseable {
    private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();
    private final LogLevel previous = Gangway.logLevel();

    /** One record. */
    public record Entry(LogLevel level, String message) {
    }

    private LogCapture() {
    }

    /** Starts to collect the records that pass this level. */
    public static LogCapture at(LogLevel level) {
        LogCapture capture = new LogCapture();
        Gangway.setLogSink((severity, message) -> capture.entries.add(new Entry(severity, message)));
        Gangway.setLogLevel(level);
        return capture;
    }

    /** All records so far, oldest first. */
    public List<Entry> entries() {
        return List.copyOf(entries);
    }

    /** The messages of exactly this level. */
    public List<String> messages(LogLevel level) {
        return entries.stream().filter(entry -> entry.level() == level).map(Entry::message).toList();
    }

    @Override
    public void close() {
        Gangway.setLogLevel(previous);
        Gangway.setLogSink(null);
    }
}
