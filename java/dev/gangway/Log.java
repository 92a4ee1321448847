package dev.gangway;

import java.util.function.BiConsumer;

/**
 * Takes the runtime's records and events. A call delivers its own; the pump thread delivers those that Rust's threads
 * make while no call ends.
 */
final class Log {
    private static final int PUMP_ROUND_MILLIS = 1000;
    private static final Object PUMP_LOCK = new Object();

    private static volatile BiConsumer<LogLevel, String> sink;
    /** Whether the pump was asked for in its current round. If so, it runs, and will run another. */
    private static volatile boolean pumpWanted;
    private static boolean pumpRuns;
    private static Boolean hasFlightRecorder;

    private Log() {
    }

    static void setSink(BiConsumer<LogLevel, String> newSink) {
        sink = newSink;
    }

    /** Makes sure that the pump runs. It ends by itself once the runtime holds nothing that could make a record. */
    static void wake() {
        if (!pumpWanted) {
            startPump();
        }
    }

    private static void startPump() {
        synchronized (PUMP_LOCK) {
            if (!pumpRuns) {
                if (hasFlightRecorder()) {
                    FlightEvents.attachIfRecorderRuns();
                }
                Reaper.daemon("gangway-log", new Pump()).start();
                pumpRuns = true;
            }
            pumpWanted = true;
        }
    }

    private static boolean hasFlightRecorder() {
        if (hasFlightRecorder == null) {
            Module recorder = ModuleLayer.boot().findModule("jdk.jfr").orElse(null);
            hasFlightRecorder = recorder != null && Log.class.getModule().canRead(recorder);
        }
        return hasFlightRecorder;
    }

    /** Called by Rust. */
    private static void record(int ordinal, String text) {
        try {
            LogLevel level = LogLevel.values()[ordinal];
            BiConsumer<LogLevel, String> current = sink;
            if (current != null) {
                current.accept(level, text);
            } else {
                SystemLog.write(level, text);
            }
        } catch (Throwable ignored) {
            // A broken sink must not fail the call that happened to deliver the record.
        }
    }

    /** Called by Rust, and only after {@code observe(true)}. */
    private static void event(int kind, String kernel, String device, long amount, boolean flag, long nanos) {
        FlightEvents.commit(kind, kernel, device, amount, flag, nanos);
    }

    private static native void pump(int millis);

    static native void observe(boolean on);

    private static final class Pump implements Runnable {
        /** The first round is short, and keeps the loading of Flight Recorder's classes out of a program's start. */
        private static final int FIRST_ROUND_MILLIS = 100;

        @Override
        public void run() {
            pump(FIRST_ROUND_MILLIS);
            synchronized (PUMP_LOCK) {
                try {
                    if (hasFlightRecorder()) {
                        FlightEvents.attach();
                    }
                } catch (LinkageError undeployed) {
                    // A server may have closed our class loader since this thread began.
                    hasFlightRecorder = false;
                }
            }
            do {
                pump(PUMP_ROUND_MILLIS);
            } while (continues());
        }

        private static boolean continues() {
            // Outside the lock, because any call may run the sink.
            boolean holdsResources = Native.holdsResources();
            synchronized (PUMP_LOCK) {
                pumpRuns = pumpWanted || holdsResources;
                pumpWanted = false;
                if (!pumpRuns && hasFlightRecorder()) {
                    FlightEvents.detach();
                }
                return pumpRuns;
            }
        }
    }
}
